//! `(value : Type)`, and the other place where a last `:` is no cons: `${n:x}`.

use sno_syntax::token::Kind;

use super::{Read, Reader, require};
use crate::code::Code;
use crate::library::is_foreign_function;
use crate::words::Word;

impl Reader<'_> {
    /// What is left of the parentheses, if it ends in a type.
    pub(super) fn annotated(&mut self) -> Option<Read<Code>> {
        if self.place.in_pattern {
            return None;
        }
        let colon = self.last_free_colon()?;
        let (start, noted) = (self.at, self.found.len());
        self.at = colon + 1;
        let ty = self
            .ty()
            .ok()
            .filter(|_| self.word().kind == Kind::CloseParen);
        let end = std::mem::replace(&mut self.at, start);
        let Some(ty) = ty.filter(|_| self.is_surely_type(&self.words[colon + 1..end])) else {
            self.found.truncate(noted);
            return None;
        };
        // It may be a cons after all, where parentheses that a type does not need would count.
        let ty = if self.found.len() == noted {
            as_written(&self.words[colon + 1..end])
        } else {
            ty.text
        };
        let value = self.until(colon, Self::enclosed_expr);
        self.at = end;
        Some(value.map(|value| Code::atom(format!("({} : {ty})", value.enclosed()))))
    }

    fn is_surely_type(&self, words: &[Word]) -> bool {
        let is_type = |word: &Word| {
            let is_value = self.arity(word.text).is_some()
                || word.is_any(&["Nil", "Cons"])
                || is_foreign_function(word.text)
                || self.survey.constants.contains(word.text);
            self.is_type_name(*word) || word.kind == Kind::Upper && !is_value
        };
        let is_shaped = words.iter().any(|word| word.kind == Kind::Arrow);
        let reads_value = |two: &[Word]| two[0].kind == Kind::Dot && two[1].kind != Kind::Upper;
        (is_shaped || words.iter().any(is_type)) && !words.windows(2).any(reads_value)
    }

    /// The last `:` from here to the closing bracket, if no conditional or arm needs it.
    pub(super) fn last_free_colon(&self) -> Option<usize> {
        let (mut last, mut awaited, mut has_arms) = (None, 0_usize, false);
        for index in self.outer_words(self.at) {
            match self.words[index].text {
                "," => return None,
                "?" | "lambda" => awaited += 1,
                "of" => has_arms = true,
                "->" if has_arms => last = None,
                ":" if awaited > 0 => (awaited, last) = (awaited - 1, None),
                ":" => last = Some(index),
                _ => {}
            }
        }
        last.filter(|colon| *colon > self.at)
    }

    /// Reads all the words before the one at `end`, and no others.
    pub(super) fn until(
        &mut self,
        end: usize,
        rule: impl FnOnce(&mut Self) -> Read<Code>,
    ) -> Read<Code> {
        let all = self.words;
        self.words = &all[..end];
        let code = rule(self);
        self.words = all;
        let code = code?;
        require(self.at == end).map(|()| code)
    }
}

/// Words on one line, with a space wherever they had any.
pub(super) fn as_written(words: &[Word]) -> String {
    let mut text = String::new();
    for word in words {
        if word.spaced && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(word.text);
    }
    text
}
