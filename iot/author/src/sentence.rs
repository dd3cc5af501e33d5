//! Splits a prompt into words, signs and numbers.

const SMALL_NUMBERS: [&str; 20] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
const TENS: [&str; 8] = [
    "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety",
];
const SIGNS: [&str; 7] = [">=", "<=", "==", "!=", "&&", "||", "->"];

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    /// A word in lower case, or a sign.
    Word(String),
    /// As the language writes it: `-18`, `1200`, `2.5`.
    Number(String),
}

impl Piece {
    pub fn text(&self) -> &str {
        let (Piece::Word(text) | Piece::Number(text)) = self;
        text
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Piece::Number(_))
    }
}

pub fn pieces(prompt: &str) -> Vec<Piece> {
    let text = prompt.to_lowercase().replace('−', "-").replace('’', "'");
    let text = text
        .replace('≥', ">=")
        .replace('≤', "<=")
        .replace('≠', "!=");
    let mut pieces = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let before = text[..text.len() - rest.len()].chars().next_back();
        // The dash of `10-20` or `5%-10%` is no sign.
        let may_be_signed = before.is_none_or(|c| c.is_whitespace() || "(<>=:".contains(c));
        let length = if let Some((number, length)) = number(rest, may_be_signed) {
            push_number(&mut pieces, number);
            length
        } else if first.is_alphabetic() {
            let word = &rest[..word_length(rest)];
            push_word(&mut pieces, word);
            word.len()
        } else {
            let sign = SIGNS.iter().find(|sign| rest.starts_with(**sign));
            let length = sign.map_or(first.len_utf8(), |sign| sign.len());
            pieces.push(Piece::Word(rest[..length].to_owned()));
            length
        };
        rest = rest[length..].trim_start();
    }
    pieces
}

/// `co2`, `pm2.5`, `don't` and `twenty-five` are one word each.
fn word_length(text: &str) -> usize {
    let is_inside = |at: usize, c: char| {
        let after = text[at + c.len_utf8()..].chars().next().unwrap_or(' ');
        match c {
            '.' => after.is_ascii_digit() && text[..at].ends_with(|c: char| c.is_ascii_digit()),
            '-' | '\'' => after.is_alphabetic(),
            _ => c.is_alphanumeric() || c == '_',
        }
    };
    let end = text.char_indices().find(|&(at, c)| !is_inside(at, c));
    end.map_or(text.len(), |(at, _)| at)
}

/// A comma before exactly three digits groups thousands. Before one or two it is a decimal comma.
fn number(text: &str, may_be_signed: bool) -> Option<(String, usize)> {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let sign = usize::from(may_be_signed && text.starts_with(['-', '+']));
    let mut end = sign + digits(&text[sign..]);
    if end == sign
        && !(may_be_signed && text[end..].strip_prefix('.').is_some_and(|r| digits(r) > 0))
    {
        return None;
    }
    let is_zero = &text[sign..end] == "0";
    while !is_zero && text[end..].strip_prefix([',', '_']).map(digits) == Some(3) {
        end += 4;
    }
    let whole = text[sign..end].replace([',', '_'], "");
    let whole = Some(whole.trim_start_matches('0')).filter(|whole| !whole.is_empty());
    let minus = if text.starts_with('-') { "-" } else { "" };
    let mut number = format!("{minus}{}", whole.unwrap_or("0"));
    if let Some(places @ 1..) = text[end..].strip_prefix(['.', ',']).map(digits) {
        number = format!("{number}.{}", &text[end + 1..][..places]);
        end += 1 + places;
    }
    Some((number, end))
}

fn push_word(pieces: &mut Vec<Piece>, word: &str) {
    let small = |word| SMALL_NUMBERS.iter().position(|known| *known == word);
    let tens = |word| Some(20 + 10 * TENS.iter().position(|known| *known == word)?);
    let value = match word.split_once('-') {
        Some((first, second)) => tens(first).zip(small(second)).map(|(a, b)| a + b),
        // More often than not, "one" is no amount.
        None => small(word).or(tens(word)).filter(|value| *value != 1),
    };
    match value {
        Some(value) => push_number(pieces, value.to_string()),
        None => pieces.push(Piece::Word(word.to_owned())),
    }
}

fn push_number(pieces: &mut Vec<Piece>, mut number: String) {
    let is_sign_word = |piece: &Piece| ["minus", "negative"].contains(&piece.text());
    // In `outlet minus 5`, the word is a subtraction.
    let starts_amount = |piece: &Piece| {
        let leads =
            "above below under over than of to from and at is between exceeds reaches < > <= >= =";
        leads.split(' ').any(|lead| lead == piece.text())
    };
    if let [.., lead, sign] = &pieces[..]
        && is_sign_word(sign)
        && starts_amount(lead)
    {
        pieces.pop();
        number.insert(0, '-');
    }
    pieces.push(Piece::Number(number));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_people_write_them() {
        for (prompt, expected) in [
            ("above 25°C.", "25"),
            ("CO2 over 1,200 ppm, PM2.5 over 35.5", "1200 35.5"),
            ("10-20, or 5%-8%", "10 20 5 8"),
            ("below −18, below minus 5, <-3, (+4)", "-18 -5 -3 4"),
            ("37,5 or 0,125 or .5 or 007", "37.5 0.125 0.5 7"),
            ("the one at twenty-five, or Thirty", "25 30"),
            ("the setpoint minus 5", "5"),
        ] {
            let pieces = pieces(prompt);
            let numbers = pieces.iter().filter(|piece| piece.is_number());
            let numbers: Vec<_> = numbers.map(Piece::text).collect();
            assert_eq!(numbers.join(" "), expected, "{prompt}");
        }
    }
}
