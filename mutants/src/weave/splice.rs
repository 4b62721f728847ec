//! Inserts text around ranges of a file, and remembers where each insertion ended up.

use std::cmp::Reverse;
use std::ops::Range;

/// Text to insert, with labels on parts of it.
#[derive(Debug)]
pub struct Text<L> {
    text: String,
    labels: Vec<(Range<usize>, L)>,
}

impl<L> Text<L> {
    pub fn new(text: impl Into<String>) -> Self {
        Text { text: text.into(), labels: Vec::new() }
    }

    pub fn push(&mut self, text: &str) {
        self.text += text;
    }

    pub fn push_labelled(&mut self, text: &str, label: L) {
        self.labels.push((self.text.len()..self.text.len() + text.len(), label));
        self.text += text;
    }

    pub fn append(&mut self, other: Text<L>) {
        let shift = self.text.len();
        self.labels.extend(
            other
                .labels
                .into_iter()
                .map(|(range, label)| (range.start + shift..range.end + shift, label)),
        );
        self.text += &other.text;
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn into_string(self) -> String {
        self.text
    }

    /// The labels on the text at `offset`, from the inside out.
    pub fn labels_at(&self, offset: usize) -> Vec<&L> {
        let mut found: Vec<_> =
            self.labels.iter().filter(|(range, _)| range.contains(&offset)).collect();
        found.sort_by_key(|(range, _)| range.len());
        found.into_iter().map(|(_, label)| label).collect()
    }

    pub fn labels_within(&self, outer: Range<usize>) -> impl Iterator<Item = &L> {
        let is_within =
            move |range: &Range<usize>| outer.start <= range.start && range.end <= outer.end;
        self.labels.iter().filter(move |(range, _)| is_within(range)).map(|(_, label)| label)
    }
}

/// Text to put before and after a range. Ranges nest and never overlap.
pub struct Wrap<L> {
    pub range: Range<usize>,
    pub before: Text<L>,
    pub after: Text<L>,
    /// Covers the range and both insertions.
    pub label: Option<L>,
}

impl<L> Wrap<L> {
    pub fn new(range: Range<usize>, before: impl Into<String>, after: impl Into<String>) -> Self {
        Wrap { range, before: Text::new(before), after: Text::new(after), label: None }
    }
}

/// Makes the insertions. Of two wraps around one range, the earlier is the outer.
pub fn splice<L>(source: &str, mut wraps: Vec<Wrap<L>>) -> Text<L> {
    wraps.sort_by_key(|wrap| (wrap.range.start, Reverse(wrap.range.end)));
    let mut spliced = Text::new(String::with_capacity(source.len()));
    let mut open: Vec<(usize, usize, Text<L>, Option<L>)> = Vec::new();
    let mut copied = 0;
    for wrap in wraps.into_iter().map(Some).chain([None]) {
        let next = wrap.as_ref().map_or(source.len(), |wrap| wrap.range.start);
        while let Some((end, began, after, label)) = open.pop_if(|(end, ..)| *end <= next) {
            spliced.push(&source[std::mem::replace(&mut copied, end)..end]);
            spliced.append(after);
            spliced.labels.extend(label.map(|label| (began..spliced.text.len(), label)));
        }
        spliced.push(&source[std::mem::replace(&mut copied, next)..next]);
        if let Some(wrap) = wrap {
            open.push((wrap.range.end, spliced.text.len(), wrap.after, wrap.label));
            spliced.append(wrap.before);
        }
    }
    spliced
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wraps_nest_and_neighbours_stay_apart() {
        let labelled = |range, label| Wrap { label: Some(label), ..Wrap::new(range, "(", ")") };
        let wraps = vec![
            labelled(1..2, 'b'),
            Wrap::new(0..2, "[", "]"),
            labelled(0..1, 'a'),
            labelled(0..2, 'c'),
        ];
        let spliced = splice("xyz", wraps);
        assert_eq!(spliced.as_str(), "[((x)(y))]z");
        assert_eq!(spliced.labels_at(6), [&'b', &'c']);
    }
}
