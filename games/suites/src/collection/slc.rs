//! `.slc` files: XML with a `Level` for each board and an `L` for each of its rows.

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::{Board, Problem};

pub(super) fn boards(text: &str) -> Result<Vec<Board>, Problem> {
    let line_starts: Vec<_> = text.match_indices('\n').map(|(at, _)| at as u64 + 1).collect();
    let line_at = |offset: u64| line_starts.partition_point(|&start| start <= offset) + 1;
    let broken = |offset, cause: &dyn std::fmt::Display| Problem {
        line: line_at(offset),
        cause: format!("the XML is broken: {cause}"),
    };
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    // Descriptions are often typed by hand.
    reader.config_mut().allow_dangling_amp = true;
    let (mut boards, mut open_elements) = (Vec::<Board>::new(), 0);
    loop {
        let offset = reader.buffer_position();
        let event = reader.read_event().map_err(|bad| broken(reader.error_position(), &bad))?;
        match (event, boards.last_mut()) {
            (Event::Start(tag), Some(board)) if is_named(&tag, "L") => {
                let row = reader.read_text(tag.name()).map_err(|bad| broken(offset, &bad))?;
                board.lines.push((line_at(offset), unescaped(&row)));
            }
            (Event::Start(tag), _) => {
                open_elements += 1;
                if is_named(&tag, "Level") {
                    let mut attributes = tag.attributes().flatten();
                    let id = attributes.find(|it| it.key.as_ref().eq_ignore_ascii_case("Id"));
                    let title = id.map_or_default(|id| unescaped(&id.value));
                    boards.push(Board { title, line: line_at(offset), ..Board::default() });
                }
            }
            (Event::End(_), _) => open_elements -= 1,
            (Event::Eof, _) if open_elements == 0 => return Ok(boards),
            (Event::Eof, _) => return Err(broken(offset, &"the file ends inside an element")),
            _ => {}
        }
    }
}

fn is_named(tag: &BytesStart<'_>, name: &str) -> bool {
    tag.local_name().as_ref().eq_ignore_ascii_case(name)
}

/// An entity that XML does not know stays as it was typed.
fn unescaped(text: &str) -> String {
    let literal = text.strip_circumfix("<![CDATA[", "]]>");
    literal.map_or_else(|| unescape(text).unwrap_or(text.into()).into_owned(), str::to_owned)
}
