//! Interpolation, and the format strings that become it.

use sno_syntax::RAW_QUOTES;
use sno_syntax::ast::Format;
use sno_syntax::token::Kind;

use super::annotation::as_written;
use super::{Place, Read, Reader, refuse, require};
use crate::code::{Code, OPEN, Shape};
use crate::habit;
use crate::words::{Lexicon, Word};

fn inside(string: &Code) -> Option<&str> {
    if !string.is_string() || string.text.starts_with(RAW_QUOTES) {
        return None;
    }
    string.text.strip_prefix('"')?.strip_suffix('"')
}

/// A value in one of our formats, as a part of a string.
fn formatted(value: &Code, format: &str) -> Option<String> {
    let read = Format::parse(format)?;
    if read.fault().is_some() || !value.is_one_line() {
        return None;
    }
    // A lone letter could be read as the name of a list.
    let format = match format {
        "" | "s" => return part(value),
        "b" | "d" | "e" | "f" | "g" | "o" | "x" => &format!("-{format}"),
        _ if read.width == 0 && format.starts_with(['_', ' ']) => &format!(">{format}"),
        _ => format,
    };
    Some(format!("${{{}:{format}}}", value.at(OPEN + 1)))
}

/// A value as a part of a string. `None` if it does not fit on one line.
fn part(value: &Code) -> Option<String> {
    let shown = || format!("${{{}}}", value.enclosed());
    value.is_one_line().then(|| {
        inside(value)
            .filter(|text| !text.ends_with('$'))
            .map_or_else(shown, String::from)
    })
}

/// The values with spaces between them, as Python prints several.
pub(super) fn spaced(values: &[Code]) -> Option<Code> {
    let parts: Option<Vec<String>> = values.iter().map(part).collect();
    Some(Code::atom(format!("\"{}\"", parts?.join(" "))))
}

/// C's `%-8.2f` as one of our formats, from the `flags` between its `%` and its `kind`.
fn percent_as_format(flags: &str, kind: char) -> Option<String> {
    let size = flags.trim_start_matches(['-', '+', ' ', '#', '0']);
    let has = |flag: char| flags[..flags.len() - size.len()].contains(flag);
    let align = match (has('-'), kind) {
        (true, _) => "<",
        (false, 's') => ">",
        (false, _) => "",
    };
    let sign = ['+', ' '].into_iter().find(|sign| has(*sign));
    let zero = if has('0') && align.is_empty() {
        "0"
    } else {
        ""
    };
    let kind = if kind == 's' { None } else { Some(kind) };
    if has('#') {
        return None;
    }
    Some(format!(
        "{align}{}{zero}{size}{}",
        String::from_iter(sign),
        String::from_iter(kind)
    ))
}

/// Fills `%d`, `%s` and their kin.
fn with_percents(format: &str, values: &[Code]) -> Option<Code> {
    let (mut text, mut rest, mut values) = (String::new(), format, values.iter());
    while let Some((before, after)) = rest.split_once('%') {
        let (flags, after) = after.split_at(after.find(|c: char| c.is_alphabetic() || c == '%')?);
        let kind = after.chars().next()?;
        let fill = |value: &Code, kind: char| match (flags, kind) {
            ("", 'd' | 's') => part(value),
            _ => formatted(value, &percent_as_format(flags, kind)?),
        };
        let filled = match kind {
            '%' if flags.is_empty() => "%".to_owned(),
            'd' | 'i' => fill(values.next()?, 'd')?,
            's' | 'b' | 'c' => fill(values.next()?, 's')?,
            'f' | 'e' | 'E' | 'g' | 'G' => fill(values.next()?, kind)?,
            _ => return None,
        };
        text = text + before + &filled;
        rest = &after[1..];
    }
    values
        .next()
        .is_none()
        .then(|| Code::atom(format!("\"{text}{rest}\"")))
}

impl Reader<'_> {
    /// A string without interpolation.
    pub(super) fn string(&mut self) -> Code {
        let word = self.bump();
        Code::atom(word.text.replace("\r\n", "\n"))
    }

    /// What stands between `${` and `}`: the value, and its format with the `:`.
    fn inserted(&mut self) -> Read<(Code, String)> {
        // In `${n:x}`, the spaces around the `:` decide whether it can start a format.
        let is_format = |colon: &usize| {
            let [colon, name, end] = [0, 1, 2].map(|count| self.word_at(colon + count));
            name.kind == Kind::Lower
                && matches!(end.kind, Kind::StrMiddle | Kind::StrClose)
                && !(colon.spaced && name.spaced)
                && Format::parse(name.text).is_some()
        };
        if let Some(colon) = self.last_free_colon().filter(is_format) {
            let value = self.until(colon, Self::expr)?;
            self.at += 2;
            return Ok((value, as_written(&self.words[colon..self.at])));
        }
        let value = self.expr()?;
        let has_format = self.word().kind == Kind::Format;
        let format = if has_format { self.bump().text } else { "" };
        Ok((value, format.to_owned()))
    }

    pub(super) fn interpolation(&mut self) -> Read<Code> {
        let mut text = self.bump().text.to_owned();
        loop {
            let (value, format) = self.within(Place::at_margin(-1), Self::inserted)?;
            let piece = self.bump();
            require(value.is_one_line() && matches!(piece.kind, Kind::StrMiddle | Kind::StrClose))?;
            text = text + &value.enclosed() + &format + piece.text;
            if piece.kind == Kind::StrClose {
                return Ok(Code::atom(text));
            }
        }
    }

    /// JavaScript's string in backticks, whose parts the lexer has left as text.
    pub(super) fn template(&mut self) -> Read<Code> {
        let word = self.bump();
        let (mut text, mut rest) = (String::new(), word.text);
        while let Some((before, after)) = rest.split_once("${") {
            let is_escaped = before.ends_with('\\');
            let part = after.split_once('}').filter(|_| !is_escaped);
            let part = part.and_then(|(code, after)| {
                Some((self.embedded(code).filter(Code::is_one_line)?, after))
            });
            let (code, after) = part.ok_or_else(|| refuse(habit::FORMAT, word))?;
            (text, rest) = (format!("{text}{before}${{{}}}", code.enclosed()), after);
        }
        if !text.is_empty() {
            self.note(habit::TEMPLATE, word);
        }
        Ok(Code::atom(text + rest))
    }

    /// Python's `f"{x}"`.
    pub(super) fn format_string(&mut self) -> Read<Code> {
        let prefix = self.bump();
        let string = self.string();
        self.brace_format(prefix, &string, &[])
    }

    /// Fills `{}` from `values` in order, and turns `{x}` into `${x}`.
    pub(super) fn brace_format(&mut self, at: Word, format: &Code, values: &[Code]) -> Read<Code> {
        self.note(habit::FORMAT, at);
        let is_macro = self
            .words
            .get(self.words.partition_point(|word| word.start < at.end))
            .is_some_and(|next| next.text == "!");
        self.with_braces(format, values, is_macro)
            .ok_or_else(|| refuse(habit::FORMAT, at))
    }

    fn with_braces(&self, format: &Code, values: &[Code], is_rust: bool) -> Option<Code> {
        let (mut text, mut rest, mut values) = (String::new(), inside(format)?, values.iter());
        while let Some(at) = rest.find(['{', '}']) {
            text += &rest[..at].replace("\\$", "$").replace('$', "\\$");
            let (brace, after) = rest[at..].split_at(1);
            if let Some(after) = after.strip_prefix(brace) {
                (text, rest) = (text + brace, after);
                continue;
            }
            let (hole, after) = after.split_once('}').filter(|_| brace == "{")?;
            let (code, format) = hole
                .rsplit_once(':')
                .filter(|(_, format)| Format::parse(format).is_some())
                .unwrap_or((hole, ""));
            let value = match code {
                "" | ":?" => values.next()?.clone(),
                _ => self.embedded(&code.replace("\\\"", "\""))?,
            };
            // Rust's precision counts decimals, and its kinds differ from Python's.
            let read = Format::parse(format)?;
            text += &match (is_rust, read.kind, read.precision) {
                (true, Some(_), _) => return None,
                (true, None, Some(_)) => formatted(&value, &format!("{format}f"))?,
                _ => formatted(&value, format)?,
            };
            rest = after;
        }
        values
            .next()
            .is_none()
            .then(|| Code::atom(format!("\"{text}{rest}\"")))
    }

    fn embedded(&self, text: &str) -> Option<Code> {
        let lexicon = Lexicon::new(text);
        let words = lexicon.words();
        let mut reader = Reader::new(
            &words,
            0..words.len(),
            &lexicon.comments,
            self.survey,
            self.library,
            self.dialect,
        );
        reader.depth = self.depth;
        let code = reader
            .within(
                Place {
                    awaits_colon: true,
                    ..Place::at_margin(-1)
                },
                Reader::expr,
            )
            .ok()?;
        // A number is a position among the arguments.
        let is_whole = reader.word().kind == Kind::End
            && lexicon.comments.is_empty()
            && reader.doubt.is_none();
        (is_whole && text.parse::<u32>().is_err()).then_some(code)
    }

    pub(super) fn percent_format(&mut self, at: Word, format: &Code, values: Code) -> Read<Code> {
        self.note(habit::FORMAT, at);
        let values = match values.shape {
            Shape::Tuple(parts) => parts,
            _ => vec![values],
        };
        inside(format)
            .and_then(|format| with_percents(format, &values))
            .ok_or_else(|| refuse(habit::FORMAT, at))
    }

    /// `print` always ends the line, so only a format that does has a translation.
    pub(super) fn printf(&mut self, at: Word, name: &str, args: &[Code]) -> Read<Code> {
        self.note(habit::FORMAT, at);
        let translated =
            args.split_first()
                .and_then(|(format, values)| match name.ends_with("sprintf") {
                    true => with_percents(inside(format)?, values),
                    false => Some(Code::call(
                        "print",
                        &[with_percents(inside(format)?.strip_suffix("\\n")?, values)?],
                    )),
                });
        translated.ok_or_else(|| refuse(habit::FORMAT, at))
    }
}
