//! Makes a pattern of the program's into one of ours, or says what in it has no translation.

use super::Pattern;
use super::reader::{Parsed, leading_flags, read};
use super::shape::{Presence, Shape};
use super::tree::{self, Atom, Item};
use crate::code::{self, Code, Piece, text};
use crate::emit::{Outcome, Translator};
use crate::library::text::{HOLE, Rare, between, pieces, plain};

/// Below that of the library, which counts parts in its own way.
const MAX_SIZE: u64 = 20_000;

/// Signs of what the library's patterns lack.
const LACKING: &[&str] = &[
    "(?=", "(?!", "(?<", "(?>", "(?(", "(?#", "(?P=", r"\N{", "[:", "*+", "++", "?+", "}+", r"\1",
    r"\2",
];

/// Signs of what JavaScript reads in another way.
const DIFFERING: &[&str] = &["\\", "(?", "[]", "[^]", "[:", "{,", "\r"];

const HINT: &str =
    "The `regex_` functions read Python's syntax, without look-around and back-references.";

/// A part of a pattern that Python computes.
pub(crate) enum Source {
    Known(String),
    /// Escaped text.
    Inert,
    Computed,
}

impl Translator<'_> {
    fn refuse_pattern<T>(&self, what: &str) -> Outcome<T> {
        self.refuse(format!("A pattern with {what} has no translation"), HINT)
    }

    fn parsed(&self, source: &str, flags: &str) -> Outcome<(Parsed, Shape)> {
        let parsed = match read(self.program.language, source, flags) {
            Ok(parsed) => parsed,
            Err(what) => return self.refuse_pattern(what),
        };
        let mut shape = Shape::of(&parsed, self.is_python());
        shape.is_global = flags.contains('g');
        let has = |test: &dyn Fn(&Item) -> bool| tree::has(&parsed.branches, test);
        if tree::size(&parsed.branches) > MAX_SIZE {
            return self.refuse_pattern("such large counts");
        }
        // Each engine has its own rule for a turn of a loop that matches nothing.
        let has_empty_turn = has(&|item| {
            item.is_repeated()
                && item.atom.may_be_empty()
                && !matches!(item.atom, Atom::Reference(_))
        });
        if has_empty_turn && (shape.backtracks || !self.is_python()) {
            return self.refuse_pattern("a repeat of what may be empty");
        }
        if !self.is_python() {
            self.check_javascript(&parsed, &shape, source)?;
        }
        Ok((parsed, shape))
    }

    fn check_javascript(&self, parsed: &Parsed, shape: &Shape, source: &str) -> Outcome<()> {
        let has = |test: &dyn Fn(&Item) -> bool| tree::has(&parsed.branches, test);
        self.check_characters("A pattern", Rare::Blanks)?;
        if parsed.flags.contains('i') {
            self.check_characters("A pattern for any case", Rare::Letters)?;
        }
        if parsed.flags.contains('m') && self.literals.texts.iter().any(|it| it.contains('\r')) {
            return self.refuse_pattern(r"the flag `m`, on text that has `\r`,");
        }
        if source.chars().any(|c| c.len_utf16() > 1) {
            return self.refuse_pattern("a character that JavaScript counts as two");
        }
        // JavaScript takes a reference to a group that took no part as empty.
        let is_doubtful = |item: &Item| match item.atom {
            Atom::Reference(number) => shape.groups[number - 1].presence != Presence::Always,
            _ => false,
        };
        if has(&is_doubtful) {
            return self.refuse_pattern("a back-reference to an optional group");
        }
        // After an empty match JavaScript moves on, where we first try for a longer one.
        let may_pass_over = |branches: &[Vec<Item>]| {
            let (_, earlier) = branches.split_last().unzip();
            earlier.is_some_and(tree::may_be_empty) && tree::consumes(&branches[1..])
        };
        let prefers_less = |item: &Item| match &item.atom {
            Atom::Group { branches, .. } => item.repeat.is_lazy || may_pass_over(branches),
            _ => item.repeat.is_lazy,
        };
        if shape.may_be_empty && (may_pass_over(&parsed.branches) || has(&prefers_less)) {
            return self.refuse_pattern("an empty match that hides a longer one");
        }
        Ok(())
    }

    /// `flags` are letters.
    pub fn constant_pattern(&self, source: &str, flags: &str) -> Outcome<Pattern> {
        let (parsed, shape) = self.parsed(source, flags)?;
        if !shape.backtracks {
            let code = flagged(text(&tree::written(&parsed.branches)), &parsed.flags);
            return Ok(Pattern { code, shape });
        }
        match tree::matcher(&parsed.branches, &parsed.flags) {
            Some(code) => Ok(Pattern { code, shape }),
            None => self.refuse_pattern("this look-around"),
        }
    }

    /// The shape of a pattern with holes. `signs` must be in no other text of the program, since
    /// what fills the holes is made from those.
    fn with_holes(&self, skeleton: &str, flags: &str, signs: &[&str]) -> Outcome<(Parsed, Shape)> {
        let (parsed, mut shape) = self.parsed(skeleton, flags)?;
        if shape.backtracks {
            return self.refuse_pattern("computed parts, and look-around or a back-reference,");
        }
        let texts = self.literals.texts.iter();
        for other in texts.filter(|text| !signs.is_empty() && !skeleton.contains(*text)) {
            let mut signs = signs.iter().filter(|sign| other.contains(**sign));
            let flags = leading_flags(other).map(|_| &"(?");
            if let Some(sign) = signs.next().or(flags) {
                return self.refuse_pattern(&format!("a computed part that may hold {sign:?}"));
            }
            shape.may_have_more_groups |= other.contains('(');
        }
        shape.may_be_empty = true;
        for group in &mut shape.groups {
            if group.presence == Presence::UnlessEmpty {
                group.presence = Presence::Unknown;
            }
        }
        Ok((parsed, shape))
    }

    /// A pattern of Python's, which `code` computes from these parts.
    pub fn computed_python_pattern(
        &self,
        code: Code,
        parts: &[Source],
        flags: &str,
    ) -> Outcome<Pattern> {
        let mut skeleton = String::new();
        for part in parts {
            match part {
                Source::Known(known) => skeleton += known,
                Source::Inert | Source::Computed => skeleton.push(HOLE),
            }
        }
        if flags.contains('x') || leading_flags(&skeleton).is_some() {
            return self.refuse_pattern("computed parts and these flags");
        }
        // A count, as in `{2,n}`, is a number.
        let is_count = |at: usize| {
            let Some(Source::Known(before)) = parts[..at].last() else {
                return false;
            };
            let opening = before.trim_end_matches(|c: char| c.is_ascii_digit() || c == ',');
            opening.ends_with('{')
        };
        let is_open =
            (0..parts.len()).any(|at| matches!(parts[at], Source::Computed) && !is_count(at));
        let (parsed, shape) =
            self.with_holes(&skeleton, flags, if is_open { LACKING } else { &[] })?;
        let code = flagged(code, &parsed.flags);
        Ok(Pattern { code, shape })
    }

    /// JavaScript's `new RegExp(source, flags)`.
    pub fn computed_javascript_pattern(&self, source: &Code, flags: &str) -> Outcome<Pattern> {
        let (mut skeleton, mut holes) = (String::new(), Vec::new());
        for piece in pieces(source) {
            match piece {
                Piece::Plain(known) => skeleton += &known,
                hole @ Piece::Value(..) => {
                    skeleton.push(HOLE);
                    holes.push(hole);
                }
            }
        }
        if holes.is_empty() {
            return self.constant_pattern(&skeleton, flags);
        }
        let mut signs = DIFFERING.to_vec();
        // Our `$` also matches before a last line break.
        if self.literals.texts.iter().any(|text| text.contains('\n')) {
            signs.push("$");
        }
        let (parsed, shape) = self.with_holes(&skeleton, flags, &signs)?;
        let written = tree::written(&parsed.branches);
        if written.matches(HOLE).count() != holes.len() {
            return self.refuse_pattern("these computed parts");
        }
        let (mut filled, mut holes) = (Vec::new(), holes.into_iter());
        for known in written.split(HOLE) {
            filled.push(plain(known));
            filled.extend(holes.next());
        }
        let code = flagged(code::template(filled), &parsed.flags);
        Ok(Pattern { code, shape })
    }
}

/// The flags are given for a group, so that the pattern can stand inside another.
fn flagged(pattern: Code, flags: &str) -> Code {
    if flags.is_empty() {
        return pattern;
    }
    between(&format!("(?{flags}:"), pattern, ")")
}
