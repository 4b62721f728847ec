//! Frame times recorded on a real computer.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use csv::{ReaderBuilder, StringRecord};

use super::plan::is_duration;

/// Several hours of PresentMon's widest rows.
const FILE_BYTES_MAX: u64 = 1 << 30;

/// How far down the header may be. MangoHud's is on line 3 or 7.
const TITLE_LINES_MAX: usize = 100;

/// The headers of a column of frame times, as [`key`] spells them, the most trusted first.
const COLUMNS: [&str; 5] =
    ["msbetweenpresents", "frametime", "frametimems", "frametimes", "frametimeus"];

/// The unit of the numbers in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// 0.0167 at 60 fps.
    Seconds,
    /// 16.7 at 60 fps.
    Milliseconds,
    /// 16,667 at 60 fps.
    Microseconds,
}

impl Unit {
    fn per_second(self) -> f64 {
        match self {
            Unit::Seconds => 1.0,
            Unit::Milliseconds => 1e3,
            Unit::Microseconds => 1e6,
        }
    }

    fn named(word: &str) -> Option<Self> {
        match word.to_lowercase().as_str() {
            "s" | "sec" | "seconds" => Some(Unit::Seconds),
            "ms" | "milliseconds" | "msbetweenpresents" => Some(Unit::Milliseconds),
            "us" | "µs" | "microseconds" => Some(Unit::Microseconds),
            _ => None,
        }
    }

    /// The unit that a header such as `Frame time (ms)` ends with.
    fn of_header(header: &str) -> Option<Self> {
        Unit::named(header.rsplit(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty())?)
    }

    /// The unit in which the usual frame is between 4 and 2,000 fps. At most one fits.
    fn fitting(numbers: &[f64]) -> Result<Self, String> {
        let mut lengths = Vec::from_iter(numbers.iter().copied().filter(|&number| number > 0.0));
        if lengths.len() >= 10 && lengths.is_sorted_by(|a, b| a < b) {
            let cause = "the numbers only rise, like times of day; if they are lengths of frames";
            return Err(format!("{cause}, say so with `.unit(..)`"));
        }
        let middle = lengths.len() / 2;
        let usual = *lengths.select_nth_unstable_by(middle, f64::total_cmp).1;
        let units = [Unit::Seconds, Unit::Milliseconds, Unit::Microseconds];
        let fits = |unit: &Unit| (4.0..=2000.0).contains(&(unit.per_second() / usual));
        units.into_iter().find(fits).ok_or_else(|| {
            format!("cannot tell the unit of frames that usually last {usual}: add `.unit(..)`")
        })
    }
}

#[derive(Clone, Debug)]
enum Source {
    File(PathBuf),
    Seconds(String, Vec<f64>),
}

/// Frame times from a real computer, for [`Plan::recorded`](super::Plan::recorded).
///
/// Every frame is played: a short recording repeats, and a long one is covered by several runs.
#[derive(Clone, Debug)]
#[must_use]
pub struct Recording {
    source: Source,
    column: Option<String>,
    unit: Option<Unit>,
    application: Option<String>,
}

/// What is wrong with a file, and on which line if on one.
type Damage = (Option<u64>, String);

impl Recording {
    /// A UTF-8 file with one frame time a line, or a CSV file as PresentMon or MangoHud writes it.
    /// Under `cargo test`, a relative path starts at the package's folder.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Recording::of(Source::File(path.into()))
    }

    /// Frame times given in code, as a cell called `label`.
    pub fn seconds(label: &str, seconds: impl IntoIterator<Item = f64>) -> Self {
        Recording::of(Source::Seconds(label.to_owned(), seconds.into_iter().collect()))
    }

    fn of(source: Source) -> Self {
        Recording { source, column: None, unit: None, application: None }
    }

    /// The file's column of frame times. Default: `MsBetweenPresents`, or else `FrameTime`.
    pub fn column(self, header: &str) -> Self {
        Recording { column: Some(header.to_owned()), ..self }
    }

    /// The unit of the file's numbers. Default: the one that the file names, or else the only one
    /// in which its usual frame is between 4 and 2,000 fps.
    pub fn unit(self, unit: Unit) -> Self {
        Recording { unit: Some(unit), ..self }
    }

    /// The program whose frames to play, from a PresentMon file that has several.
    pub fn application(self, name: &str) -> Self {
        Recording { application: Some(name.to_owned()), ..self }
    }

    /// The label of its cell, and its frames in seconds.
    pub(super) fn load(&self) -> Result<(String, Vec<f64>), String> {
        let path = match &self.source {
            Source::File(path) => path,
            Source::Seconds(label, seconds) => {
                let checked = match seconds.iter().position(|frame| !is_duration(*frame)) {
                    Some(at) => {
                        Err(format!("frame {} cannot last {} seconds", at + 1, seconds[at]))
                    }
                    None => has_time(seconds),
                };
                checked.map_err(|cause| format!("{label}: {cause}"))?;
                return Ok((label.clone(), seconds.clone()));
            }
        };
        let shown = path.display();
        if fs::metadata(path).is_ok_and(|file| file.len() > FILE_BYTES_MAX) {
            return Err(format!("{shown} is over the limit of {FILE_BYTES_MAX} bytes"));
        }
        let text =
            fs::read_to_string(path).map_err(|error| format!("cannot read {shown}: {error}"))?;
        let seconds = self.parse(&text).map_err(|(line, cause)| match line {
            Some(line) => format!("{shown}:{line}: {cause}"),
            None => format!("{shown}: {cause}"),
        })?;
        Ok((path.file_name().unwrap_or_default().to_string_lossy().into_owned(), seconds))
    }

    fn parse(&self, text: &str) -> Result<Vec<f64>, Damage> {
        let mut text = Cow::from(text.trim_start_matches('\u{feff}'));
        if !text.contains('\n') {
            text = text.replace('\r', "\n").into();
        }
        let mut numbers = Numbers::default();
        match (self.find_header(&text), &self.column) {
            (Some(header), _) => self.read_table(&text, &header, &mut numbers)?,
            (None, None) if self.application.is_none() => read_list(&text, &mut numbers)?,
            (None, column) => {
                let column = column.as_deref().unwrap_or("MsBetweenPresents or FrameTime");
                return Err((None, format!("there is no column {column}")));
            }
        }
        let unit = self.unit.or(numbers.unit);
        if let Some(text) = numbers.ambiguous_comma(unit) {
            let cause = format!("the comma in {text} may mark thousands: save the file without it");
            return Err((None, cause));
        }
        let values = numbers.values;
        has_time(&values).map_err(|cause| (None, cause))?;
        let unit = unit.map_or_else(|| Unit::fitting(&values), Ok);
        let per_second = unit.map_err(|cause| (None, cause))?.per_second();
        Ok(values.into_iter().map(|value| value / per_second).collect())
    }

    fn find_header(&self, text: &str) -> Option<Header> {
        let wanted = match &self.column {
            Some(column) => vec![key(column)],
            None => COLUMNS.map(str::to_owned).into(),
        };
        let lines = (1..).zip(text.lines()).take(TITLE_LINES_MAX);
        let headers = lines.filter_map(|(line, text)| {
            let split = |separator| Some((separator, rows(text, separator).next()?.ok()?));
            let splits = (*b",\t|;").into_iter().filter_map(split);
            // A lone column splits alike every way, and the last keeps a decimal comma whole.
            let (separator, names) = splits.max_by_key(|(_, names)| names.len())?;
            let column = wanted.iter().find_map(|wanted| position(&names, wanted))?;
            Some(Header { line, separator, names, column })
        });
        // A title such as "Frame times" may stand above the real header.
        headers
            .min_by_key(|header| header.names.iter().filter(|name| !name.is_empty()).count() == 1)
    }

    fn read_table(&self, text: &str, header: &Header, numbers: &mut Numbers) -> Result<(), Damage> {
        let Header { names, column, .. } = header;
        let [application, process, swap_chain] =
            ["application", "processid", "swapchainaddress"].map(|name| position(names, name));
        numbers.unit = Unit::of_header(&names[*column]);
        let (mut applications, mut streams) = (BTreeSet::new(), Vec::new());
        let (mut counted_to, mut line) = (0, 1);
        for row in rows(text, header.separator) {
            let row = row.map_err(|error| (None, error.to_string()))?;
            // The reader's own line is that of any blank lines before the row.
            let begins = row.position().map_or(0, |at| at.byte() as usize);
            let begins = text.len() - text[begins..].trim_start_matches(['\r', '\n']).len();
            line += text[counted_to..begins].matches('\n').count() as u64;
            counted_to = begins;
            let field = |at: Option<usize>| at.and_then(|at| row.get(at)).unwrap_or("").trim();
            let is_blank = row.iter().all(|field| field.trim().is_empty());
            if line <= header.line || is_blank || row == *names || field(Some(0)).starts_with('#') {
                continue;
            }
            let (name, value) = (field(application), field(Some(*column)));
            applications.insert(name.to_lowercase());
            let is_wanted =
                self.application.as_ref().is_none_or(|it| it.eq_ignore_ascii_case(name));
            // PresentMon writes NA for a time that it could not take.
            if !is_wanted || value == "NA" {
                continue;
            }
            if (names.len()..row.len()).any(|extra| !field(Some(extra)).is_empty()) {
                let cause = format!("{} fields under {} headers", row.len(), names.len());
                return Err((Some(line), cause));
            }
            numbers.push(value).map_err(|cause| (Some(line), cause))?;
            streams.push([field(process), field(swap_chain)].join(" "));
        }
        let listed = || Vec::from_iter(applications.iter().map(String::as_str)).join(", ");
        match (&self.application, application) {
            (Some(_), None) => return Err((None, "there is no column Application".to_owned())),
            (Some(name), _) if numbers.values.is_empty() => {
                return Err((None, format!("it has no frames of {name}, only of {}", listed())));
            }
            (None, _) if applications.len() > 1 => {
                let cause =
                    format!("it has frames of {}: choose with `.application(..)`", listed());
                return Err((None, cause));
            }
            _ => {}
        }
        // Each window has frames of its own. Interleaved, they would be a pace that nobody saw.
        let mut frames = Vec::from_iter(streams.iter().zip(&numbers.values));
        frames.sort_by_key(|(stream, _)| *stream);
        numbers.values = frames.into_iter().map(|(_, value)| *value).collect();
        Ok(())
    }
}

struct Header {
    line: u64,
    separator: u8,
    names: StringRecord,
    column: usize,
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = csv::Result<StringRecord>> {
    let mut reader = ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(separator);
    reader.from_reader(text.as_bytes()).into_records()
}

/// A header without its case, spaces and punctuation.
fn key(header: &str) -> String {
    header.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn position(names: &StringRecord, wanted: &str) -> Option<usize> {
    names.iter().position(|name| key(name) == wanted)
}

/// Reads one time a line, below any title.
fn read_list(text: &str, numbers: &mut Numbers) -> Result<(), Damage> {
    let mut title = "";
    for (line, text) in (1..).zip(text.lines()) {
        let text = text.split('#').next().unwrap_or_default();
        let text = text.trim_matches(|c: char| c.is_whitespace() || "\",;".contains(c));
        let is_numeric = text.trim_start_matches(['-', '+', '.']).starts_with(char::is_numeric)
            || text.parse::<f64>().is_ok();
        if text.is_empty() {
            continue;
        } else if numbers.values.is_empty() && !is_numeric {
            (title, numbers.unit) = (text, Unit::of_header(text));
        } else if key(title) == "fps" {
            return Err((Some(line), "these are rates, not the lengths of frames".to_owned()));
        } else if title.contains([',', ';', '\t']) && text.contains([',', ';', '\t']) {
            let cause = "no column is MsBetweenPresents or FrameTime: name one with `.column(..)`";
            return Err((Some(line), cause.to_owned()));
        } else {
            numbers.push(text).map_err(|cause| (Some(line), cause))?;
        }
    }
    Ok(())
}

/// The numbers of a file, which must agree on their unit and decimal mark.
#[derive(Default)]
struct Numbers {
    values: Vec<f64>,
    unit: Option<Unit>,
    decimal_mark: Option<char>,
    /// The first number whose comma could mark thousands, as in `1,200`.
    like_thousands: Option<String>,
    /// Whether some mark cannot, as in `16,5`.
    has_decimals: bool,
    has_whole_numbers: bool,
}

impl Numbers {
    fn push(&mut self, text: &str) -> Result<(), String> {
        let digits = text.trim_end_matches(char::is_alphabetic);
        let unit = Unit::named(&text[digits.len()..]);
        let digits = if unit.is_some() { digits.trim_end() } else { text };
        let value = digits.replace(',', ".").parse();
        let value = value.map_err(|_| format!("{text:?} is not the length of a frame"))?;
        if !is_duration(value) {
            return Err(format!("a frame cannot last {text}"));
        }
        if unit.is_some_and(|unit| *self.unit.get_or_insert(unit) != unit) {
            return Err(format!("{text} is in another unit than the lines above"));
        }
        let mark = digits.chars().find(|c| ".,".contains(*c));
        if mark.is_some_and(|mark| *self.decimal_mark.get_or_insert(mark) != mark) {
            return Err(format!("{text} has another decimal mark than the lines above"));
        }
        match digits.split_once(',') {
            Some((whole, part))
                if part.len() == 3 && (1..=3).contains(&whole.len()) && whole != "0" =>
            {
                self.like_thousands.get_or_insert_with(|| text.to_owned());
            }
            Some(_) => self.has_decimals = true,
            None => self.has_whole_numbers |= value > 0.0,
        }
        self.values.push(value);
        Ok(())
    }

    /// Among whole numbers, `1,200` could be the very hitch that the file was recorded for.
    fn ambiguous_comma(&self, unit: Option<Unit>) -> Option<&str> {
        let has_doubt = self.has_whole_numbers || unit == Some(Unit::Microseconds);
        self.like_thousands.as_deref().filter(|_| has_doubt && !self.has_decimals)
    }
}

fn has_time(frames: &[f64]) -> Result<(), String> {
    match frames.iter().any(|frame| *frame > 0.0) {
        true => Ok(()),
        false if frames.is_empty() => Err("it has no frame times".to_owned()),
        false => Err("every frame lasts 0, so no time would pass".to_owned()),
    }
}
