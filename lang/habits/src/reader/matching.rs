//! `case`, `match` and `function`, with guards and alternatives.

use sno_syntax::token::Kind;

use super::{END_OF_LINE, Place, Read, Reader, names_in, require};
use crate::code::{Code, OPEN};
use crate::habit;
use crate::words::Word;

/// All that stands before the `->`, and the body.
type Arm = (Code, Code);

/// The value of a chain of guards of which none holds.
pub(super) fn no_guard_holds() -> Code {
    Code::call("error", &[Code::atom("\"no case matches\"")])
}

impl<'a> Reader<'a> {
    /// A match, if one starts here.
    pub(super) fn matching(&mut self) -> Option<Read<Code>> {
        let (word, next) = (self.peek(), self.ahead(1));
        if word.text == "case" && self.first_ahead(&["of", "="]) == "of" {
            return Some(self.case());
        }
        if self.is_keyword(word, &["function"])
            && (next.kind == Kind::Bar
                || next.text != "(" && self.first_ahead(&["->", "{"]) == "->")
        {
            self.note(habit::MATCH, word);
            self.bump();
            let subject = Code::name(self.made_name("arg"));
            return Some(
                self.arms(word, &subject)
                    .map(|body| Code::lambda(vec![subject], body)),
            );
        }
        let has_arms = || {
            !self
                .first_ahead(&["with", "of", "{", "->", "=>", "case"])
                .is_empty()
        };
        (self.is_keyword(word, &["match"]) && next.kind.starts_atom() && has_arms())
            .then(|| self.case())
    }

    fn case(&mut self) -> Read<Code> {
        let word = self.bump();
        let is_ours = word.text == "case";
        // A `match` may lack its `with`, so its subject ends with the line.
        let margin = if is_ours {
            self.place.margin
        } else {
            END_OF_LINE
        };
        let awaits_colon = !is_ours && self.first_ahead(&["with", "case"]) == "case";
        let place = Place {
            awaits_colon,
            awaits_brace: !is_ours,
            in_test: false,
            margin,
            ..self.place
        };
        let subject = self.within(place, Self::bare_tuple)?;
        let has_word = self.eat_continuation("of");
        if !(is_ours && has_word) {
            require(
                has_word
                    || self.eat_continuation("with")
                    || self.eat(":")
                    || self.word().starts_line
                    || self.word().text == "{",
            )?;
            self.note(habit::MATCH, word);
        }
        if self.word().text == "{"
            && (!has_word || self.first_ahead(&["->"]).is_empty())
            && self.previous().text != "with"
        {
            self.note(habit::MATCH, word);
            return self.bracketed(|reader| reader.arms(word, &subject));
        }
        self.arms(word, &subject)
    }

    /// Expressions with commas between them.
    pub(super) fn bare_tuple(&mut self) -> Read<Code> {
        let mut parts = vec![self.expr()?];
        while self.place.margin >= 0 && self.eat(",") {
            self.note(habit::BARE_TUPLE, self.previous());
            parts.push(self.expr()?);
        }
        Ok(Code::tuple(parts))
    }

    fn arms(&mut self, keyword: Word, subject: &Code) -> Read<Code> {
        let first = self.word();
        let (outer, in_braces) = (self.place, self.previous().text == "{");
        let mut arms = Vec::new();
        let mut column = (first.starts_line || first.kind != Kind::Bar && keyword.text == "case")
            .then_some(first.col);
        loop {
            self.item_start = self.at;
            let margin = if self.word().starts_line || column.is_some() && arms.is_empty() {
                self.word().col
            } else {
                outer.margin
            };
            let place = Place {
                margin,
                operator_margin: margin.saturating_add(1),
                semicolon_ends: keyword.text == "case" && !first.starts_line,
                in_test: false,
                ..outer
            };
            let is_wrapped = self.within(place, |reader| reader.arm(&mut arms, in_braces))?;
            let next = self.word();
            let is_separated = (in_braces || place.semicolon_ends && self.at_arm(self.at + 1))
                && (self.eat(",") || self.eat(";"));
            if is_separated {
                self.note(habit::MATCH, next);
            }
            let goes_on = match next.kind {
                _ if in_braces => {
                    !self.at_closer() && (is_separated || is_wrapped || next.starts_line)
                }
                Kind::Bar if next.starts_line => {
                    next.col >= outer.margin
                        && [next.col, next.col + 2].contains(column.get_or_insert(next.col))
                }
                Kind::Bar => self.at_arm(self.at + 1),
                _ => {
                    is_separated
                        || next.starts_line && Some(next.col) == column && self.at_arm(self.at)
                }
            };
            if !goes_on {
                return Ok(Code::case(subject, &arms));
            }
        }
    }

    fn at_arm(&self, start: usize) -> bool {
        let line = self
            .outer_words(start)
            .map(|index| self.words[index])
            .enumerate();
        let mut line = line
            .take_while(|(count, word)| *count == 0 || !word.starts_line || word.kind == Kind::Bar);
        let first = self.word_at(start);
        let sign = line.find(|(_, word)| word.is_any(&["->", "=>", "=", "?", "\\"]));
        self.is_keyword(first, &["case"]) && self.reads_python()
            || sign.is_some_and(|(_, word)| word.is_any(&["->", "=>"]))
    }

    /// Adds an arm, or in Haskell one for each of its guards. True if its body was in braces.
    fn arm(&mut self, arms: &mut Vec<Arm>, in_braces: bool) -> Read<bool> {
        let is_python = self.word().text == "case" && self.ahead(1).kind.starts_atom();
        if is_python || self.word().kind == Kind::Bar {
            self.note(habit::MATCH, self.word());
            self.bump();
        }
        let head = Place {
            awaits_colon: is_python && self.first_ahead(&["=>"]).is_empty(),
            ..self.place
        };
        let pattern = self.within(head, Self::alternatives)?;
        let aliases = std::mem::take(&mut self.aliases);
        loop {
            let mark = self.word();
            let guard = (self.eat("when") || self.eat("if") || self.eat("|"))
                .then(|| self.test(head))
                .transpose()?;
            if guard.is_some() && mark.kind != Kind::When {
                self.note(habit::GUARD_WORD, mark);
            }
            let (body, is_wrapped) = self.arm_body(in_braces)?;
            require(guard.is_none() || aliases.is_empty())?;
            self.count_parts(1)?;
            let left = match guard.filter(|guard| guard.text != "true") {
                Some(guard) => Code::atom(format!("{} when {}", pattern.text, guard.at(OPEN + 1))),
                None => pattern.clone(),
            };
            arms.push((left, Code::block(aliases.clone(), body)));
            // Haskell's further guards for the same pattern.
            if mark.kind != Kind::Bar || self.peek().kind != Kind::Bar {
                return Ok(is_wrapped);
            }
            self.copy(1, &pattern.text)?;
        }
    }

    /// The patterns of one arm, with `|` between them.
    fn alternatives(&mut self) -> Read<Code> {
        let first = self.loop_pattern()?;
        if matches!(&first.shape, crate::code::Shape::Tuple(_)) && self.previous().text != ")" {
            self.note(habit::BARE_TUPLE, self.previous());
        }
        let mut text = first.text.clone();
        while self.at_continuation("|") && self.is_alternative(self.at + 1, &first) {
            self.bump();
            self.item_start = self.at;
            self.count_parts(1)?;
            text = text + " | " + &self.loop_pattern()?.text;
            require(self.aliases.is_empty())?;
        }
        Ok(if text == first.text {
            first
        } else {
            Code::atom(text)
        })
    }

    /// The same in parentheses, where a `|` can be no guard.
    pub(super) fn nested_alternatives(&mut self) -> Read<Code> {
        let aliases = self.aliases.len();
        let first = self.aliased_pattern()?;
        let mut text = first.text.clone();
        while self.eat("|") {
            text = text + " | " + &self.aliased_pattern()?.text;
            require(self.aliases.len() == aliases)?;
        }
        Ok(if text == first.text {
            first
        } else {
            Code::atom(format!("({text})"))
        })
    }

    /// Whether what starts at `start`, after a `|`, is a further pattern and not Haskell's guard.
    fn is_alternative(&self, start: usize, first: &Code) -> bool {
        let is_end = |index: &usize| {
            let word = self.words[*index];
            word.is_any(&["|", "->", "=>", "=", "when", "if"])
                || word.text == ":" && self.place.awaits_colon
        };
        let Some(end) = self.outer_words(start).find(is_end) else {
            return false;
        };
        let words = &self.words[start..end];
        if let [only] = words
            && (only.kind == Kind::Lower || only.text == "True")
        {
            return first.text == "false" || names_in(first).iter().any(|name| name == only.text);
        }
        let computes = |index: usize| {
            let (before, word, next) = (
                self.words[index - 1],
                self.words[index],
                self.word_at(index + 1),
            );
            let is_call = word.kind == Kind::Lower
                && before.is_any(&["|", "("])
                && next.kind.starts_atom()
                && index + 1 < end;
            let is_operator = matches!(word.kind, Kind::Op(_) | Kind::Foreign);
            is_call || is_operator && !word.is_any(&[":", "::", "-", ";", "@"])
        };
        !(start..end).any(computes)
    }

    fn arm_body(&mut self, in_braces: bool) -> Read<(Code, bool)> {
        let arrow = self.word();
        if arrow.text != "->" {
            require(arrow.is_any(&["=>", ":"]))?;
            self.note(habit::MATCH, arrow);
        }
        self.at += usize::from(arrow.text != ":");
        if arrow.text == ":" || in_braces && self.at_brace_block() {
            let body = self.suite()?;
            return Ok((self.inner_value(arrow, &body)?, true));
        }
        let body = if in_braces && !self.word().starts_line && !self.at_keyword("return") {
            self.expr()
        } else {
            self.branch()
        };
        Ok((body?, false))
    }
}
