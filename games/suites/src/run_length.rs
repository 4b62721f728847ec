//! Run-length encoding, as Sokoban's boards and solutions use it.

/// The most groups that may be open at once.
const NESTING_MAX: usize = 64;

/// Why a text cannot be expanded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum BadRun {
    #[error("a count has nothing to repeat")]
    LoneCount,
    #[error("a bracket has no partner")]
    LoneBracket,
    #[error("brackets nest more than {NESTING_MAX} deep")]
    TooDeep,
    #[error("too large: it expands to more than {0} characters")]
    TooLong(usize),
}

/// Writes out each count, which repeats the next character or bracketed group.
pub(crate) fn expand(text: &str, len_max: usize) -> Result<String, BadRun> {
    let mut expanded = String::new();
    // Where each open group begins, and its count.
    let mut groups = Vec::new();
    let mut count: Option<usize> = None;
    for letter in text.chars() {
        if let Some(digit) = letter.to_digit(10) {
            count = Some(count.unwrap_or(0).saturating_mul(10).saturating_add(digit as usize));
            continue;
        }
        let (start, times) = match (letter, count.take()) {
            ('(', _) if groups.len() == NESTING_MAX => return Err(BadRun::TooDeep),
            ('(', count) => {
                groups.push((expanded.len(), count.unwrap_or(1)));
                continue;
            }
            (')', Some(_)) => return Err(BadRun::LoneCount),
            (')', None) => groups.pop().ok_or(BadRun::LoneBracket)?,
            (_, count) => {
                let start = expanded.len();
                expanded.push(letter);
                (start, count.unwrap_or(1))
            }
        };
        let run = expanded.split_off(start);
        if run.len().saturating_mul(times) > len_max - start {
            return Err(BadRun::TooLong(len_max));
        }
        expanded += &run.repeat(times);
    }
    match (count, groups.is_empty()) {
        (Some(_), _) => Err(BadRun::LoneCount),
        (None, false) => Err(BadRun::LoneBracket),
        (None, true) => Ok(expanded),
    }
}
