//! String and character literals. An interpolated string becomes its pieces of text, with the
//! ordinary tokens of each part between them.

use std::borrow::Cow;

use super::formats::Awaited;
use super::{Lexer, RAW_QUOTES, is_name_char};
use crate::token::Kind;
use crate::{Code, Diagnostic, Fix};

/// A `${` that is still open.
pub(super) struct Interpolation {
    /// The index of the string's first token.
    first_token: usize,
    open_braces: u32,
    /// How many brackets were open at the `${`.
    pub outer_brackets: u32,
    /// What the conditionals and lambdas directly inside it still lack, the innermost last.
    pub awaited: Vec<Awaited>,
}

impl Lexer<'_> {
    pub(super) fn string(&mut self) {
        if self.rest().starts_with(RAW_QUOTES) {
            return self.raw_string();
        }
        self.string_piece(self.tokens.len(), Kind::Str, Kind::StrOpen);
    }

    pub(super) fn brace(&mut self, brace: u8) {
        if brace == b'}'
            && let Some(part) = self.interpolations.pop_if(|part| part.open_braces == 0)
        {
            return self.string_piece(part.first_token, Kind::StrClose, Kind::StrMiddle);
        }
        if let Some(part) = self.interpolations.last_mut() {
            part.open_braces = if brace == b'{' {
                part.open_braces + 1
            } else {
                part.open_braces - 1
            };
        }
        self.at += 1;
        self.push(
            if brace == b'{' {
                Kind::OpenBrace
            } else {
                Kind::CloseBrace
            },
            self.at - 1,
        );
    }

    /// Reads from a `"` or `}` to the closing quote, giving `closed`, or to a `${`, giving `open`.
    fn string_piece(&mut self, first_token: usize, closed: Kind, open: Kind) {
        let start = self.at;
        self.at += 1;
        loop {
            match self.text.as_bytes()[self.at..] {
                [b'"', ..] => {
                    self.at += 1;
                    return self.push(closed, start);
                }
                [b'$', b'{', ..] => {
                    self.at += 2;
                    self.interpolations.push(Interpolation {
                        first_token,
                        open_braces: 0,
                        outer_brackets: self.open_brackets,
                        awaited: Vec::new(),
                    });
                    return self.push(open, start);
                }
                [] | [b'\n' | b'\r', ..] => {
                    self.push(Kind::Error, start);
                    return self.unterminated(first_token);
                }
                [b'\\', ..] => self.check_escape(),
                _ => self.at += 1,
            }
        }
    }

    /// At the end of a line, gives up on a `${` that is still open.
    pub(super) fn abandon_interpolation(&mut self) {
        if let Some(part) = self.interpolations.first() {
            self.unterminated(part.first_token);
        }
    }

    /// Turns the outermost open string, up to here, into one error token.
    fn unterminated(&mut self, first_token: usize) {
        let outermost = self.interpolations.first().map(|part| part.first_token);
        let first_token = outermost.unwrap_or(first_token);
        self.interpolations.clear();
        self.tokens.truncate(first_token + 1);
        let token = &mut self.tokens[first_token];
        (token.kind, token.end) = (Kind::Error, self.at as u32);
        let start = token.start as usize;
        let text = self.text[start..self.at].trim_end();
        let span = self.span(start..start + text.len());
        self.errors.forget_since(span.start);

        let hint = match outermost {
            Some(_) => {
                "Close the `${` with `}` and the string with `\"`. Write `\\$` for a plain `$`."
            }
            None => &format!(
                "Close `{}` with `\"` on the same line. Write `\\n` for a line break.",
                crate::errors::excerpt(text)
            ),
        };
        let mut error =
            Diagnostic::error(Code::UnterminatedString, span, "Unterminated string", hint);
        // A string with a raw line break has been reported, and this is its closing quote.
        if text[1..].chars().all(|c| matches!(c, ')' | ']'))
            && self.errors.has(Code::UnterminatedString)
        {
            return;
        }
        // With a quote or code in it, or another open string below, its end is anyone's guess.
        let is_plain = text.len() > 1
            && !text[1..].contains(['"', '(', ')', '[', ']', '{', '}', '+', '\\', '|', ':', '-']);
        let odd_quotes = |line: &str| line.matches('"').count() % 2 == 1;
        let others_open =
            self.errors.has(Code::UnterminatedString) || self.nearby().lines().any(odd_quotes);
        if is_plain && !others_open && self.tokens[first_token].spaced {
            error = error.with_fix(span.after(), "\"");
        }
        self.errors.push(error);
    }

    fn check_escape(&mut self) {
        sno_budget::checkpoint();
        let start = self.at;
        if let Some((_, length)) = escape(self.rest()) {
            self.at += length;
            return;
        }
        self.at += 1;
        let Some(letter) = self.peek().filter(|c| !matches!(c, '\n' | '\r')) else {
            return;
        };
        self.at += letter.len_utf8();
        let digits = match letter {
            'x' => 2,
            'u' => 4,
            _ => 0,
        };
        let code = self
            .rest()
            .get(..digits)
            .filter(|hex| scalar(hex).is_some());
        self.at += code.map_or(0, str::len);
        let span = self.span(start..self.at);
        let written = &self.text[start..self.at];
        let error = Diagnostic::error(
            Code::UnknownEscape,
            span,
            format!("Unknown escape: {written}"),
            format!(
                r#"`{written}` is not one of `\n \r \t \0 \\ \" \' \$ \u{{1F600}}`. Write `\\` for a backslash."#
            ),
        );
        self.errors.push(match (code, letter) {
            (Some(hex), _) => {
                let hint = format!("Write `\\u{{{hex}}}` in place of `{written}`.");
                Diagnostic { hint, ..error }.with_fix(span, format!("\\u{{{hex}}}"))
            }
            // These mean a character in other languages, so a plain backslash may not be meant.
            (
                None,
                'a' | 'b' | 'e' | 'f' | 'v' | 'u' | 'U' | 'x' | 'N' | '1'..='9' | '{' | '}' | '/',
            ) => error,
            (None, _) => error.with_fix(span, format!("\\{written}")),
        });
    }

    pub(super) fn single_quoted(&mut self) {
        let start = self.at;
        let inside = &self.rest()[1..];
        let one = match inside.chars().next() {
            Some('\\') => escape(inside).map(|(_, length)| length),
            Some('\'' | '\n' | '\r') | None => None,
            Some(plain) => Some(plain.len_utf8()),
        };
        if let Some(length) = one.filter(|&length| inside[length..].starts_with('\'')) {
            self.at += length + 2;
            return self.push(Kind::Char, start);
        }
        let close = closing_quote(&self.nearby()[1..], &['\'']);
        match close.filter(|&at| !inside[at + 1..].starts_with(is_name_char)) {
            Some(2) if inside.starts_with('\\') => {
                self.at += 1;
                self.check_escape();
                self.at = start + 4;
                self.push(Kind::Error, start);
            }
            Some(length) => self.single_quoted_string(length),
            None => self.lone_quote(),
        }
    }

    fn single_quoted_string(&mut self, length: usize) {
        let start = self.at;
        self.at += length + 2;
        let inside = self.text[start + 1..self.at - 1].replace("\\\"", "\"");
        let string = format!("\"{}\"", inside.replace('"', "\\\"").replace("${", "\\${"));
        let span = self.span(start..self.at);
        let message = "Single quotes hold exactly one character";
        let hint = format!(
            "Strings take double quotes: write `{}`.",
            crate::errors::excerpt(&string)
        );
        let error = Diagnostic::error(Code::UnexpectedChar, span, message, hint);
        self.errors.merge(error.with_fix(span, string));
        self.push(Kind::Str, start);
    }

    /// Reads JavaScript's string in backticks, whose interpolation is already ours.
    pub(super) fn template_string(&mut self) -> bool {
        let inside = &self.nearby()[1..];
        let Some(length) = closing_quote(inside, &['`']).filter(|&at| !inside[..at].contains('"'))
        else {
            return false;
        };
        let start = self.at;
        self.at += length + 2;
        let quotes = [start, self.at - 1].map(|at| self.span(at..at + 1));
        let hint = "Write `\"` in place of each backtick. Any string may hold `${value}`.";
        let error = Diagnostic::error(
            Code::UnexpectedChar,
            quotes[0],
            "A string takes double quotes",
            hint,
        );
        self.errors
            .merge(error.with_fixes(quotes.map(|quote| Fix::new(quote, "\""))));
        self.push(Kind::Str, start);
        true
    }

    fn lone_quote(&mut self) {
        let start = self.at;
        self.at += 1;
        let quote = self.span(start..self.at);
        let line = self
            .tokens
            .iter()
            .rev()
            .take(40)
            .scan(true, |on_line, token| {
                std::mem::replace(on_line, !token.starts_line).then_some(token.kind)
            });
        let mut after = self.rest().chars().skip(1).take(12).collect::<String>();
        after.retain(|c| c != ' ');
        let is_applied = ["list", "option", "->"]
            .iter()
            .any(|next| after.starts_with(next));
        let in_type = is_applied
            || line
                .into_iter()
                .any(|kind| matches!(kind, Kind::Type | Kind::Of | Kind::Bar));
        if in_type && self.rest().starts_with(char::is_lowercase) {
            let hint = "A type variable is a plain lower-case name, such as `a`.";
            let error = Diagnostic::error(
                Code::UnexpectedChar,
                quote,
                "Unexpected `'` before a name",
                hint,
            );
            return self.errors.merge(error.with_fix(quote, ""));
        }
        self.at += self.rest_of_line().len();
        let hint = "Write one character between single quotes, as in `'a'` or `'\\n'`.";
        self.errors.push(Diagnostic::error(
            Code::UnterminatedString,
            quote,
            "Unterminated character",
            hint,
        ));
        self.push(Kind::Error, start);
    }

    /// Reads text between typographic quotes as the literal that it was meant to be.
    pub(super) fn curly_quoted(&mut self, open: char, mut error: Diagnostic) {
        let is_double = matches!(open, '“' | '”' | '„');
        let closers: &[char] = if is_double {
            &['”', '“', '"']
        } else {
            &['’', '‘', '\'']
        };
        let start = self.at;
        let inside = start + open.len_utf8();
        let Some(length) = closing_quote(&self.nearby()[open.len_utf8()..], closers) else {
            self.at += self.rest_of_line().len();
            self.errors.push(error);
            return self.push(Kind::Error, start);
        };
        self.at = inside + length;
        self.at += self.peek().map_or(0, char::len_utf8);
        let is_char = !is_double && self.text[inside..inside + length].chars().count() == 1;
        let quote = if is_char { "'" } else { "\"" };
        let quotes = [start..inside, inside + length..self.at];
        error = error.with_fixes(quotes.map(|range| Fix::new(self.span(range), quote)));
        self.errors.push(error);
        self.push(if is_char { Kind::Char } else { Kind::Str }, start);
    }
}

/// Where on this line the first of `quotes` stands that no backslash escapes.
fn closing_quote(text: &str, quotes: &[char]) -> Option<usize> {
    let mut escaped = false;
    let mut line = text
        .char_indices()
        .take_while(|(_, c)| !matches!(c, '\n' | '\r'));
    let found = line.find(|&(_, c)| {
        let closes = !escaped && quotes.contains(&c);
        escaped = !escaped && c == '\\';
        closes
    });
    found.map(|(at, _)| at)
}

fn scalar(hex: &str) -> Option<char> {
    let is_hex = hex.bytes().all(|byte| byte.is_ascii_hexdigit());
    char::from_u32(u32::from_str_radix(hex, 16).ok().filter(|_| is_hex)?)
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
fn escape(text: &str) -> Option<(char, usize)> {
    let meant = match text.as_bytes().get(1)? {
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'0' => '\0',
        &same @ (b'\\' | b'"' | b'\'' | b'$') => char::from(same),
        b'u' => {
            let digits = text.strip_prefix("\\u{")?;
            let length = digits.bytes().take(7).position(|byte| byte == b'}')?;
            return Some((scalar(&digits[..length])?, length + 4));
        }
        _ => return None,
    };
    Some((meant, 2))
}

/// The text that a string or character token stands for.
pub(crate) fn unescape(token: &str, kind: Kind) -> Cow<'_, str> {
    let mut inside = token.chars();
    inside.next();
    inside.next_back();
    if matches!(kind, Kind::StrOpen | Kind::StrMiddle) {
        inside.next_back();
    }
    let mut rest = inside.as_str();
    if !rest.contains('\\') {
        return Cow::Borrowed(rest);
    }
    let mut text = String::with_capacity(rest.len());
    while let Some(at) = rest.find('\\') {
        sno_budget::checkpoint();
        let (meant, length) = escape(&rest[at..]).unwrap_or(('\\', 1));
        text.push_str(&rest[..at]);
        text.push(meant);
        rest = &rest[at + length..];
    }
    Cow::Owned(text + rest)
}
