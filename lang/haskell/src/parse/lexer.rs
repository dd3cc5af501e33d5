//! Haskell's tokens, with the columns that its layout needs.

use crate::ast::{Literal, Span};
use crate::refusal::{Refusal, Refused};

const RESERVED: &[&str] = &[
    "case", "class", "data", "deriving", "do", "else", "if", "import", "in", "infix", "infixl",
    "infixr", "instance", "let", "module", "newtype", "of", "then", "type", "where", "_", "..",
    "::", "=", "\\", "|", "<-", "->", "@", "~", "=>",
];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    Lower,
    Upper,
    Operator,
    /// A reserved word, or punctuation.
    Reserved,
    Literal(Literal),
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Token<'t> {
    pub kind: Kind,
    pub text: &'t str,
    pub span: Span,
    /// From 1.
    pub column: usize,
    pub starts_line: bool,
    pub follows_space: bool,
}

#[derive(Default)]
pub(super) struct Lexed<'t> {
    pub tokens: Vec<Token<'t>>,
    pub comments: Vec<(usize, String)>,
}

fn is_symbol(c: char) -> bool {
    "!#$%&*+./<=>?@\\^|-~:".contains(c)
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '\''
}

fn run_of(text: &str, is_part: impl Fn(char) -> bool) -> usize {
    text.find(|c| !is_part(c)).unwrap_or(text.len())
}

pub(super) fn lex(text: &str) -> Refused<Lexed<'_>> {
    let mut lexed = Lexed::default();
    let (mut at, mut column) = (0, 1);
    let (mut starts_line, mut follows_space) = (true, true);
    while let Some(first) = text[at..].chars().next() {
        sno_budget::checkpoint();
        let rest = &text[at..];
        let here = Span { start: at, end: at };
        let unreadable = || Refusal::not_haskell(here, "This is not a token of Haskell");
        let symbols = &rest[..run_of(rest, is_symbol)];
        let mut kind = None;
        let length = if first.is_whitespace() || first == '\u{FEFF}' {
            first.len_utf8()
        } else if symbols.len() >= 2 && symbols.bytes().all(|byte| byte == b'-')
            || at == 0 && rest.starts_with("#!")
        {
            let length = run_of(rest, |c| c != '\n');
            let words = rest[..length].trim_start_matches('-').trim_end();
            lexed.comments.push((at, format!("--{words}")));
            length
        } else if rest.starts_with("{-") {
            let length = block_comment(rest).ok_or_else(unreadable)?;
            if !rest.starts_with("{-#") {
                lexed.comments.push((at, rest[..length].replace('\r', "")));
            }
            length
        } else {
            let (found, length) = token(rest, first).ok_or_else(unreadable)?;
            kind = Some(found);
            length
        };
        let written = &rest[..length];
        let is_token = kind.is_some();
        if let Some(kind) = kind {
            lexed.tokens.push(Token {
                kind,
                text: written,
                span: Span {
                    start: at,
                    end: at + length,
                },
                column,
                starts_line,
                follows_space,
            });
        }
        starts_line = !is_token && (starts_line || written.contains('\n'));
        follows_space = !is_token;
        for c in written.chars() {
            column = match c {
                '\n' => 1,
                '\t' => (column - 1) / 8 * 8 + 9,
                '\u{FEFF}' => column,
                _ => column + 1,
            };
        }
        at += length;
    }
    Ok(lexed)
}

fn block_comment(text: &str) -> Option<usize> {
    let (bytes, mut at, mut depth) = (text.as_bytes(), 0, 0);
    loop {
        match bytes.get(at..at + 2)? {
            b"{-" => (at, depth) = (at + 2, depth + 1),
            b"-}" if depth == 1 => return Some(at + 2),
            b"-}" => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
}

fn token(text: &str, first: char) -> Option<(Kind, usize)> {
    let (kind, length) = match first {
        '(' | ')' | '[' | ']' | '{' | '}' | ',' | ';' | '`' => (Kind::Reserved, 1),
        '"' | '\'' => return quoted(text, first),
        '0'..='9' => return number(text),
        _ if first.is_alphabetic() || first == '_' => name(text),
        _ if is_symbol(first) => (Kind::Operator, run_of(text, is_symbol)),
        _ => return None,
    };
    if RESERVED.contains(&&text[..length]) {
        return Some((Kind::Reserved, length));
    }
    Some((kind, length))
}

/// A name, with the modules that qualify it.
fn name(text: &str) -> (Kind, usize) {
    let mut start = 0;
    loop {
        let end = start + run_of(&text[start..], is_word);
        if !text[start..].starts_with(char::is_uppercase) {
            return (Kind::Lower, end);
        }
        match text[end..].strip_prefix('.') {
            Some(rest) if rest.starts_with(char::is_alphabetic) => start = end + 1,
            Some(rest) if rest.starts_with(is_symbol) && !rest.starts_with('.') => {
                return (Kind::Operator, end + 1 + run_of(rest, is_symbol));
            }
            _ => return (Kind::Upper, end),
        }
    }
}

fn number(text: &str) -> Option<(Kind, usize)> {
    let whole = |digits: String, length| Some((Kind::Literal(Literal::Whole(digits)), length));
    for (prefix, radix) in [("0x", 16), ("0X", 16), ("0o", 8), ("0b", 2)] {
        if let Some(rest) = text.strip_prefix(prefix) {
            let length = run_of(rest, |c| c.is_digit(radix) || c == '_');
            let value = u128::from_str_radix(&rest[..length].replace('_', ""), radix).ok()?;
            return whole(value.to_string(), 2 + length);
        }
    }
    let digits_after = |prefix: &str, at: usize| {
        let rest = text[at..].strip_prefix(prefix)?;
        let length = run_of(rest, |c| c.is_ascii_digit() || c == '_');
        if !rest.starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        Some(at + prefix.len() + length)
    };
    let whole_end = digits_after("", 0)?;
    let fraction_end = digits_after(".", whole_end).unwrap_or(whole_end);
    let exponents = ["e", "E", "e-", "E-", "e+", "E+"];
    let end = (exponents.iter())
        .find_map(|prefix| digits_after(prefix, fraction_end))
        .unwrap_or(fraction_end);
    let written = text[..end].replace('_', "");
    if end > whole_end {
        return Some((Kind::Literal(Literal::Fraction(written.parse().ok()?)), end));
    }
    match written.trim_start_matches('0') {
        "" => whole("0".to_owned(), end),
        digits => whole(digits.to_owned(), end),
    }
}

fn quoted(text: &str, quote: char) -> Option<(Kind, usize)> {
    let (mut value, mut at) = (String::new(), 1);
    loop {
        match text[at..].chars().next()? {
            '\n' => return None,
            '\\' => {
                let (escaped, length) = escape(&text[at + 1..])?;
                value.extend(escaped);
                at += 1 + length;
            }
            c if c == quote => break,
            c => {
                value.push(c);
                at += c.len_utf8();
            }
        }
    }
    let literal = match quote {
        '"' => Literal::Text(value),
        _ => Literal::Char(value.parse().ok()?),
    };
    Some((Kind::Literal(literal), at + 1))
}

/// What follows a backslash: its character, if it stands for one, and its length.
fn escape(text: &str) -> Option<(Option<char>, usize)> {
    const NAMED: &[(&str, char)] = &[
        ("NUL", '\0'),
        ("ESC", '\x1b'),
        ("DEL", '\x7f'),
        ("n", '\n'),
        ("t", '\t'),
        ("r", '\r'),
        ("a", '\x07'),
        ("b", '\x08'),
        ("f", '\x0c'),
        ("v", '\x0b'),
        ("\\", '\\'),
        ("\"", '"'),
        ("'", '\''),
    ];
    if let Some((name, c)) = NAMED.iter().find(|(name, _)| text.starts_with(name)) {
        return Some((Some(*c), name.len()));
    }
    let gap = run_of(text, char::is_whitespace);
    if text.starts_with('&') || gap > 0 && text[gap..].starts_with('\\') {
        return Some((None, gap + 1));
    }
    let (start, radix) = match text.chars().next()? {
        'x' => (1, 16),
        'o' => (1, 8),
        _ => (0, 10),
    };
    let end = start + run_of(&text[start..], |c| c.is_digit(radix));
    let code = u32::from_str_radix(&text[start..end], radix).ok()?;
    Some((Some(char::from_u32(code)?), end))
}
