//! The rest of a sentence, from which entries of the word lists are taken.

use sno_syntax::Report;

use crate::sentence::Piece;

#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a [Piece]);

impl<'a> Cursor<'a> {
    /// The next piece, or nothing at the end.
    pub fn text(self) -> &'a str {
        self.0.first().map_or("", Piece::text)
    }

    pub fn is_at_number(self) -> bool {
        self.0.first().is_some_and(Piece::is_number)
    }

    pub fn after(self, pieces: usize) -> Cursor<'a> {
        Cursor(self.0.get(pieces..).unwrap_or_default())
    }

    /// The number of words in the longest entry of `list` that comes next.
    pub fn longest(self, list: &str) -> usize {
        let matched = |entry: &str| {
            let length = entry.split(' ').count();
            let next = self.0.iter().take(length).map(Piece::text);
            next.eq(entry.split(' ')).then_some(length)
        };
        match list {
            "," => matched(list),
            _ => list.split(',').filter_map(matched).max(),
        }
        .unwrap_or(0)
    }

    pub fn is_at(self, list: &str) -> bool {
        self.longest(list) > 0
    }

    pub fn eat(&mut self, list: &str) -> bool {
        self.eat_one_of(&[("", list)]).is_some()
    }

    /// Takes the longest entry of any list, and gives that list's meaning.
    pub fn eat_one_of(&mut self, lists: &[(&'static str, &str)]) -> Option<&'static str> {
        let found = lists
            .iter()
            .map(|(meaning, list)| (self.longest(list), *meaning));
        let (length, meaning) = found.max().filter(|(length, _)| *length > 0)?;
        *self = self.after(length);
        Some(meaning)
    }

    /// The refusal that quotes what comes next.
    pub fn refusal(self) -> Box<Report> {
        let words: Vec<&str> = self.0.iter().take(6).map(Piece::text).collect();
        super::refuse(match words.is_empty() {
            true => "a sentence that ends before its comparison does".to_owned(),
            false => format!("`{}`", sno_llm::printable(&words.join(" "))),
        })
    }
}
