//! Chooses among the translations of a program by running them.
//!
//! Only a run shows whether an integer outgrows an Int, or an `undefined` is computed with. The
//! short translation is offered if it runs, and else a longer one that allows for what stopped it.

use std::ops::Range;

use sno_syntax::{Code, Diagnostic};
use sno_translate::ast::Language;
use sno_translate::{Integers, Options};
use sno_types::Checked;

use super::assemble::Assembled;
use super::border::Border;
use super::{Errors, Subject};
use crate::recheck::Recheck;

/// Runs the `main` and tests of a program that checks: briefly, with no I/O, and always with the same result.
/// It may be given a limit on the depth of calls.
pub type Runner<'a> = &'a dyn Fn(&Checked, Option<usize>) -> Ending;

/// How deep Python's calls may go, and a few for the library's.
const PYTHON_DEPTH: usize = 1_010;

pub enum Ending {
    /// Also that of a program which cannot be run in this way.
    Finished,
    /// It needs more time or memory than a trial has, or one of its tests stops.
    Unfinished,
    Failed(Cause, Box<Diagnostic>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Overflow,
    /// A call of `error`.
    Raised,
    /// A broken contract. In a helper, it is a tie among the members of a Python set.
    Contract,
    Other,
}

/// A translation that checks, and how its run ended.
struct Candidate {
    assembled: Assembled,
    checked: Checked,
    ending: Ending,
}

impl Subject<'_> {
    pub(super) fn choose(
        &self,
        border: &Border,
        recheck: &mut Recheck,
    ) -> Result<Assembled, Errors> {
        let mut options = Options {
            integers: Integers::Guarded,
            is_lenient: false,
        };
        let mut tried = self.candidate(options, border, recheck)?;
        loop {
            let cause = match &tried.ending {
                Ending::Finished => return self.unguarded(tried, options, border, recheck),
                Ending::Unfinished => return Ok(self.safest(tried, options, border, recheck)),
                Ending::Failed(cause, _) => *cause,
            };
            if self.is_own_failure(&tried) {
                return self.unguarded(tried, options, border, recheck);
            }
            match self.further(&tried, cause, options, border, recheck) {
                Some((further, _))
                    if matches!(further.ending, Ending::Unfinished) && self.is_too_deep(&tried) =>
                {
                    return Err(self.obstacle(
                        Code::UnexpectedToken,
                        self.failing_place(&tried),
                        "This recursion goes deeper than Python allows, and may never end".to_owned(),
                        "Check that it reaches its base case. Python's `/` gives a fraction, and `//` a whole number.",
                    ));
                }
                Some(further) => (tried, options) = further,
                None => return self.failed(tried),
            }
        }
    }

    /// A translation that allows for more, and gets past the failure of this one.
    fn further(
        &self,
        tried: &Candidate,
        cause: Cause,
        options: Options,
        border: &Border,
        recheck: &mut Recheck,
    ) -> Option<(Candidate, Options)> {
        let wide = Options {
            integers: Integers::Wide,
            ..options
        };
        let lenient = Options {
            is_lenient: true,
            ..options
        };
        // Reading too large a number from text fails, and is no overflow.
        let choices = match cause {
            Cause::Overflow => [wide, lenient],
            _ => [lenient, wide],
        };
        for next in choices.into_iter().filter(|next| *next != options) {
            if let Ok(further) = self.candidate(next, border, recheck)
                && !further.fails_like(tried)
            {
                return Some((further, next));
            }
        }
        None
    }

    fn candidate(
        &self,
        options: Options,
        border: &Border,
        recheck: &mut Recheck,
    ) -> Result<Candidate, Errors> {
        let assembled = self.translate(border, options)?;
        let mut checked = self.confirm(&assembled, recheck)?;
        if assembled.text.lines().any(|line| line.starts_with("test ")) {
            checked = recheck.check_with_tests(&assembled.text);
        }
        let ending = match self.runner {
            Some(run) if checked.type_of("main").is_some() || !checked.tests.is_empty() => {
                run(&checked, None)
            }
            _ => Ending::Finished,
        };
        Ok(Candidate {
            assembled,
            checked,
            ending,
        })
    }

    /// The same program without the guards, which its run has not met.
    fn unguarded(
        &self,
        tried: Candidate,
        options: Options,
        border: &Border,
        recheck: &mut Recheck,
    ) -> Result<Assembled, Errors> {
        if options.integers != Integers::Guarded {
            return Ok(tried.assembled);
        }
        let plain = self.translate(
            border,
            Options {
                integers: Integers::Plain,
                ..options
            },
        )?;
        if plain.text != tried.assembled.text {
            self.confirm(&plain, recheck)?;
        }
        Ok(plain)
    }

    /// A long run may meet anything later, so it gets the translation that allows for the most.
    /// If there is none, the guards stay.
    fn safest(
        &self,
        tried: Candidate,
        options: Options,
        border: &Border,
        recheck: &mut Recheck,
    ) -> Assembled {
        let choices = [
            (Integers::Wide, true),
            (Integers::Wide, options.is_lenient),
            (options.integers, true),
        ];
        for (integers, is_lenient) in choices {
            let safer = Options {
                integers,
                is_lenient,
            };
            if safer == options {
                break;
            }
            if let Ok(safer) = self.candidate(safer, border, recheck)
                && !matches!(safer.ending, Ending::Failed(..))
            {
                return safer.assembled;
            }
        }
        tried.assembled
    }

    /// Whether Python would have given up before the failure of this run.
    fn is_too_deep(&self, tried: &Candidate) -> bool {
        let ending = |run: Runner| run(&tried.checked, Some(PYTHON_DEPTH));
        self.language() == Language::Python
            && !self.text.contains("setrecursionlimit")
            && matches!(self.runner.map(ending), Some(Ending::Unfinished))
    }

    fn failing_place(&self, tried: &Candidate) -> Range<usize> {
        let source = tried.failing_source();
        self.first_line(source.unwrap_or(self.split.sign.place.clone()))
    }

    /// Whether the run stopped where the writer meant it to, or in a declaration that was ours.
    fn is_own_failure(&self, tried: &Candidate) -> bool {
        let (Ending::Failed(cause, _), Some(source)) = (&tried.ending, tried.failing_source())
        else {
            return false;
        };
        if self.split.ours.contains(&source) {
            return true;
        }
        let raises = |word: &&str| self.text[source.clone()].contains(word);
        *cause == Cause::Raised && ["raise", "assert", "throw"].iter().any(raises)
    }

    /// The original may fail there too, or go on: a run of the translation cannot tell.
    fn failed(&self, tried: Candidate) -> Result<Assembled, Errors> {
        let place = self.failing_place(&tried);
        let Ending::Failed(cause, error) = tried.ending else {
            return Ok(tried.assembled);
        };
        let hint = match cause {
            Cause::Overflow => {
                "An Int has 64 bits. Write it in Synoema with BigInts, which `big n` makes, or with Floats."
            }
            Cause::Contract => {
                "A `Set` is sorted here. Break the tie with a second key, or use `set_min`."
            }
            _ => "Test for that case first, and a fix will translate the program.",
        };
        let message = match cause {
            Cause::Contract => {
                "This depends on the order of a set, which Python takes from hashes".to_owned()
            }
            _ => format!(
                "This gets no fix, since its translation stops with: {}",
                error.message
            ),
        };
        Err(self.obstacle(Code::UnexpectedToken, place, message, hint))
    }
}

impl Candidate {
    fn failing_source(&self) -> Option<Range<usize>> {
        let Ending::Failed(_, error) = &self.ending else {
            return None;
        };
        self.assembled.source_of(error.span?.start as usize)
    }

    fn fails_like(&self, other: &Candidate) -> bool {
        match (&self.ending, &other.ending) {
            (Ending::Failed(_, first), Ending::Failed(_, second)) => {
                first.message == second.message && self.failing_source() == other.failing_source()
            }
            _ => false,
        }
    }
}
