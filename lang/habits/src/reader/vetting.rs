//! What a translation must not hold, though each rule that made it was right.

use super::{Read, Reader, Stuck, refuse};
use crate::Dialect;
use crate::code::{Code, uses};
use crate::habit;
use crate::library::foreign_definition;
use crate::words::Word;

impl<'a> Reader<'a> {
    /// The outcome of reading the whole item, or the refusal that takes its place.
    pub fn vetted(&self, translation: Read<String>) -> Read<String> {
        // Without another habit, the text is left as it is and keeps our meaning.
        if self.found.is_empty() {
            return translation;
        }
        if let Err(Stuck(Some(_))) = translation {
            return translation;
        }
        if let Some(doubt) = self.doubt {
            return Err(Stuck(Some(doubt)));
        }
        let text = translation.map_err(|stuck| self.obstacle().unwrap_or(stuck))?;
        self.check_captures(&text).map(|()| text)
    }

    /// The words of the item.
    pub(super) fn own_words(&self) -> &'a [Word<'a>] {
        &self.words[self.first..]
    }

    /// The habit at which the reader stopped, if it knows one there.
    fn obstacle(&self) -> Option<Stuck> {
        let word = self.word();
        let habit = match word.text {
            "--" | "++" => habit::STEP,
            "&" | "<<" | "~" => habit::BITS,
            "=" if self.previous().text == "]" => habit::ELEMENT_CHANGE,
            _ => return None,
        };
        Some(refuse(habit, word))
    }

    /// A translation calls the library, and must not reach a function of the program in its place.
    fn check_captures(&self, text: &str) -> Read<()> {
        let is_shadowing = |name: &&str| {
            self.survey.defined.arities.contains_key(*name)
                && !self.survey.helpers.contains(name)
                && ((self.library)(name).is_some() || foreign_definition(name).is_some())
        };
        let used = uses(text).into_iter().map(|place| &text[place]);
        match self.multiplied(used.filter(is_shadowing), self.own_words()) {
            Some(word) => Err(refuse(habit::SHADOWING, word)),
            None => Ok(()),
        }
    }

    /// Refuses `code`, read from word `first` on, if it repeats a call that prints.
    pub(super) fn check_repeats(&self, first: Word, code: &Code) -> Read<()> {
        let printers = &self.survey.printers;
        if self.dialect != Dialect::Rust
            || !crate::code::words(&code.text).any(|word| printers.contains(word))
        {
            return Ok(());
        }
        let read = &self.words[..self.at.min(self.words.len())];
        let read = &read[read.partition_point(|word| word.start < first.start)..];
        let used = uses(&code.text).into_iter().map(|place| &code.text[place]);
        match self.multiplied(used.filter(|name| printers.contains(*name)), read) {
            Some(word) => Err(refuse(habit::REPEATED, word)),
            None => Ok(()),
        }
    }

    /// A word to blame, if one of `names` comes more often than it was written.
    fn multiplied<'n>(
        &self,
        names: impl Iterator<Item = &'n str>,
        written: &[Word<'a>],
    ) -> Option<Word<'a>> {
        let mut counts = rustc_hash::FxHashMap::<&str, usize>::default();
        names.for_each(|name| *counts.entry(name).or_default() += 1);
        for (index, word) in written.iter().enumerate() {
            let is_member = index > 0 && written[index - 1].text == "." && !word.spaced;
            // An f-string or a template holds code.
            for name in crate::code::words(word.text).filter(|_| !is_member) {
                if let Some(count) = counts.get_mut(name) {
                    *count = count.saturating_sub(1);
                }
            }
        }
        let (name, _) = counts.into_iter().filter(|(_, count)| *count > 0).min()?;
        written
            .iter()
            .find(|word| word.text == name)
            .or(written.first())
            .copied()
    }
}
