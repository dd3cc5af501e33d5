//! Where two values first differ. The host finds it, since only the start of a value leaves a run.

use crate::Note;

/// What an excerpt shows before the difference, and from it on.
const BYTES_BEFORE: usize = 60;
const BYTES_AFTER: usize = 100;
/// The most that is quoted of the part that differs.
const QUOTED_CHARS: usize = 24;
/// The steps of a longer way to the difference are left out from the outside in.
const MAX_STEPS: usize = 8;
const LABELS: [&str; 5] = [
    "(difference)",
    "(got part)",
    "(expected part)",
    "(got there)",
    "(expected there)",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// As in `index 2, field name, character 4`.
    pub place: String,
    /// What each side has there, in backquotes, or `the end`.
    pub got_part: String,
    pub expected_part: String,
    /// Each side around the place.
    pub got: String,
    pub expected: String,
}

impl Difference {
    /// For two values as `repr` writes them. `None` if the texts are the same.
    pub fn of_sources(got: &str, expected: &str) -> Option<Difference> {
        let at = common_start(got, expected)?;
        let mut walk = Walk::over(&got[..at]);
        let next = [got, expected].map(|text| text[at..].chars().next());
        let is_in_list = matches!(walk.enclosing.last(), Some(Enclosing::List { .. }));
        // One list ends where the other goes on.
        if walk.text.is_none()
            && is_in_list
            && next.contains(&Some(']'))
            && next.contains(&Some(' '))
        {
            walk.step(at, ' ');
            walk.word_start = at;
        }
        let part = |text: &str| match &walk.text {
            Some(literal) => quoted(rest_of_literal(&text[literal.last_start..], literal.quote)),
            None => quoted(first_value(text[walk.word_start..].trim_start())),
        };
        let parts = [part(got), part(expected)];
        Some(Difference::new(
            &walk.place(got),
            parts,
            [got, expected],
            at,
        ))
    }

    /// For two texts of any form.
    pub fn of_texts(got: &str, expected: &str) -> Option<Difference> {
        let at = common_start(got, expected)?;
        let line_start = got[..at].rfind('\n').map_or(0, |end| end + 1);
        let column = got[line_start..at].chars().count() + 1;
        let place = match got[..at].matches('\n').count() {
            0 => format!("column {column}"),
            breaks => format!("line {}, column {column}", breaks + 1),
        };
        let parts = [got, expected].map(|text| quoted(&text[at..]));
        Some(Difference::new(&place, parts, [got, expected], at))
    }

    fn new(place: &str, parts: [String; 2], sides: [&str; 2], at: usize) -> Difference {
        let [got, expected] = sides.map(|text| excerpt(text, at));
        let [got_part, expected_part] = parts;
        let place = if place.is_empty() { "the top" } else { place };
        Difference {
            place: place.to_owned(),
            got_part,
            expected_part,
            got,
            expected,
        }
    }

    pub(crate) fn notes(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let texts = [
            &*self.place,
            &*self.got_part,
            &*self.expected_part,
            &*self.got,
            &*self.expected,
        ];
        LABELS.into_iter().zip(texts)
    }

    /// The one that a run has noted.
    pub fn among(notes: &[Note]) -> Option<Difference> {
        let [place, got_part, expected_part, got, expected] = LABELS.map(|label| {
            let note = notes.iter().rfind(|note| note.label == label);
            note.map(|note| note.text.clone())
        });
        Some(Difference {
            place: place?,
            got_part: got_part?,
            expected_part: expected_part?,
            got: got?,
            expected: expected?,
        })
    }
}

/// The length of what both start with, unless they are the same.
fn common_start(one: &str, other: &str) -> Option<usize> {
    if one == other {
        return None;
    }
    let same = one.bytes().zip(other.bytes()).take_while(|(a, b)| a == b);
    Some(one.floor_char_boundary(same.count()))
}

fn excerpt(text: &str, at: usize) -> String {
    let start = text.floor_char_boundary(at.saturating_sub(BYTES_BEFORE));
    let end = text.floor_char_boundary(at + BYTES_AFTER);
    let before = if start > 0 { "..." } else { "" };
    let after = if end < text.len() { "..." } else { "" };
    format!("{before}{}{after}", &text[start..end])
}

fn quoted(part: &str) -> String {
    if part.is_empty() {
        return "the end".to_owned();
    }
    let start: String = part.chars().take(QUOTED_CHARS).collect();
    let more = if start.len() < part.len() { "..." } else { "" };
    format!("`{}{more}`", start.replace('\n', "\\n"))
}

/// Up to the closing quote.
fn rest_of_literal(text: &str, quote: char) -> &str {
    let mut is_escaped = false;
    for (at, c) in text.char_indices() {
        if c == quote && !is_escaped {
            return &text[..at];
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    text
}

/// The word, literal or bracketed value that a text starts with.
fn first_value(text: &str) -> &str {
    let mut walk = Walk::default();
    for (at, c) in text.char_indices() {
        let is_outside = walk.text.is_none() && walk.enclosing.is_empty();
        if is_outside && " ,)]}".contains(c) || at > BYTES_AFTER {
            return &text[..at];
        }
        walk.step(at, c);
    }
    text
}

enum Enclosing {
    List { index: usize },
    Record { field_start: usize },
    Parentheses,
}

/// The string or the Char that a walk is in.
struct Literal {
    quote: char,
    /// The characters and the line breaks before the one that is being read.
    index: usize,
    breaks: usize,
    /// Where that character starts, which an escape makes longer.
    last_start: usize,
    escape: Escape,
}

#[derive(Clone, Copy)]
enum Escape {
    None,
    Begun,
    /// Inside `\u{...}`.
    Code,
}

/// Follows a value's source from its start.
#[derive(Default)]
struct Walk {
    enclosing: Vec<Enclosing>,
    text: Option<Literal>,
    word_start: usize,
}

impl Walk {
    fn over(start: &str) -> Walk {
        let mut walk = Walk::default();
        start.char_indices().for_each(|(at, c)| walk.step(at, c));
        walk
    }

    fn step(&mut self, at: usize, c: char) {
        let next = at + c.len_utf8();
        if let Some(literal) = &mut self.text {
            match (literal.escape, c) {
                (Escape::None, _) if c == literal.quote => self.text = None,
                (Escape::None, '\\') => literal.escape = Escape::Begun,
                (Escape::Begun, 'u') => literal.escape = Escape::Code,
                (Escape::Code, _) if c != '}' => {}
                (escape, _) => {
                    if matches!((escape, c), (Escape::Begun, 'n')) {
                        literal.breaks += 1;
                    }
                    literal.index += 1;
                    (literal.last_start, literal.escape) = (next, Escape::None);
                }
            }
            return;
        }
        match (c, self.enclosing.last_mut()) {
            ('"' | '\'', _) => {
                self.text = Some(Literal {
                    quote: c,
                    index: 0,
                    breaks: 0,
                    last_start: next,
                    escape: Escape::None,
                });
            }
            ('[', _) => self.enclosing.push(Enclosing::List { index: 0 }),
            ('{', _) => self.enclosing.push(Enclosing::Record { field_start: next }),
            ('(', _) => self.enclosing.push(Enclosing::Parentheses),
            (']' | '}' | ')', _) => drop(self.enclosing.pop()),
            (' ', Some(Enclosing::List { index })) => *index += 1,
            (',', Some(Enclosing::Record { field_start })) => *field_start = next,
            _ => {}
        }
        if " [{(".contains(c) {
            self.word_start = next;
        }
    }

    fn place(&self, source: &str) -> String {
        let step = |enclosing: &Enclosing| match enclosing {
            Enclosing::List { index } => Some(format!("index {index}")),
            Enclosing::Record { field_start } => {
                let field = source[*field_start..].split_whitespace().next()?;
                Some(format!("field {}", quoted(field)))
            }
            Enclosing::Parentheses => None,
        };
        let innermost = self.enclosing.iter().rev().filter_map(step);
        let mut steps: Vec<String> = innermost.take(MAX_STEPS + 1).collect();
        if let Some(outermost) = steps.get_mut(MAX_STEPS) {
            *outermost = "...".to_owned();
        }
        steps.reverse();
        if let Some(literal) = self.text.as_ref().filter(|literal| literal.quote == '"') {
            steps.push(match literal.breaks {
                0 => format!("character {}", literal.index),
                breaks => format!("character {} (line {})", literal.index, breaks + 1),
            });
        }
        steps.join(", ")
    }
}
