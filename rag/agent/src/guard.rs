//! Refuses a patch that makes a program pass by promising less.
//!
//! Whether one condition is weaker than another cannot be decided in general. So every contract and
//! test must stay as it is, and the names in it must keep their meaning.

use std::ops::Range;

use sno_syntax::ast::{Decl, Function, PatternKind};
use sno_syntax::{Code, FileId, Origin, Report, SourceFile};

use crate::promises::{self, Promise, Sort};

/// A name that is this near to another may be a slip of the keyboard.
const MISSPELLING: usize = 2;

type Verdict = Result<(), String>;

pub struct Guard<'a> {
    before: Outline<'a>,
    /// Where the errors are, and whether each is an unknown name.
    errors: Vec<(Range<usize>, bool)>,
}

struct Outline<'a> {
    text: &'a str,
    promises: Vec<Promise<'a>>,
    functions: Vec<Function>,
    /// The `impl`s through which a test compares or shows.
    comparers: usize,
}

impl<'a> Outline<'a> {
    fn of(text: &'a str) -> Outline<'a> {
        let mut outline = Outline {
            text,
            promises: promises::find(text),
            functions: Vec::new(),
            comparers: 0,
        };
        let mut decls = sno_syntax::parse(FileId(0), text).module.decls;
        while let Some(decl) = decls.pop() {
            match decl {
                Decl::Function(function) => outline.functions.push(function),
                Decl::Mod(module) => decls.extend(module.decls),
                Decl::Impl(written) => {
                    outline.comparers +=
                        usize::from(["Eq", "Ord", "Show"].contains(&&*written.trait_name.name));
                }
                _ => {}
            }
        }
        outline
    }

    fn function(&self, name: &str) -> Option<&Function> {
        self.functions
            .iter()
            .find(|function| function.name.name == name)
    }

    fn words_of(&self, function: &Function) -> Vec<&'a str> {
        let words = function
            .equations
            .iter()
            .flat_map(|equation| promises::words(self.text, equation.span.range()));
        words.map(|(word, _)| word).collect()
    }

    fn quote(&self, promise: &Promise) -> String {
        let words = Vec::from_iter(self.text[promise.place.clone()].split_whitespace());
        format!("`{:.120}`", sno_llm::printable(&words.join(" ")))
    }
}

impl<'a> Guard<'a> {
    /// `errors` are those of `text`, against which every later version is held.
    pub fn new(text: &'a str, errors: &[Report]) -> Guard<'a> {
        let source = SourceFile::new(FileId(0), Origin::User, text);
        let place = |error: &Report| {
            let at = error.span.filter(|_| error.source_origin == Origin::User)?;
            let [start, end] = [
                source.offset(at.line, at.col),
                source.offset(at.end_line, at.end_col),
            ];
            Some((
                start as usize..end as usize,
                error.code == Code::UnboundVariable,
            ))
        };
        Guard {
            before: Outline::of(text),
            errors: errors.iter().filter_map(place).collect(),
        }
    }

    pub fn admits(&self, text: &str) -> Verdict {
        let after = Outline::of(text);
        self.keeps_promises(&after)?;
        self.keeps_definitions(&after)?;
        self.keeps_meanings(&after)
    }

    fn keeps_promises(&self, after: &Outline) -> Verdict {
        let mut added: Vec<&Promise> = after.promises.iter().collect();
        for old in &self.before.promises {
            let Some(at) = added.iter().position(|new| self.is_kept(old, new)) else {
                let what = if old.function().is_some() {
                    "contract"
                } else {
                    "test"
                };
                return Err(format!(
                    "it changes or removes the {what} {}",
                    self.before.quote(old)
                ));
            };
            added.remove(at);
        }
        let excuse = added.into_iter().find(|new| match new.sort {
            Sort::Requires(name) => self.before.function(name).is_some(),
            Sort::Marker => true,
            Sort::Ensures(_) | Sort::Test => false,
        });
        excuse.map_or(Ok(()), |new| {
            Err(format!(
                "it adds {}, which weakens a contract or a test",
                after.quote(new)
            ))
        })
    }

    /// One that holds an error may have its brackets mended, and an unknown name replaced.
    fn is_kept(&self, old: &Promise, new: &Promise) -> bool {
        let is_faulty = self.has_error(&old.place);
        let counts =
            |(word, _): &&(&str, usize)| !is_faulty || !["(", ")", "[", "]", ","].contains(word);
        let (olds, news) = (
            old.words.iter().filter(counts),
            new.words.iter().filter(counts),
        );
        let is_same = |(&(was, at), &(is, _)): (&(&str, usize), &(&str, usize))| {
            let is_unknown = self.errors.contains(&(at..at + was.len(), true));
            let is_name = is.starts_with(char::is_lowercase) && !["true", "false"].contains(&is);
            was == is || is_unknown && is_name && !old.mentions(is)
        };
        old.sort == new.sort
            && olds.clone().count() == news.clone().count()
            && olds.zip(news).all(is_same)
    }

    fn has_error(&self, place: &Range<usize>) -> bool {
        (self.errors.iter()).any(|(error, _)| error.start <= place.end && place.start <= error.end)
    }

    /// An empty file checks too.
    fn keeps_definitions(&self, after: &Outline) -> Verdict {
        let is_lost = |old: &&Function| {
            let (name, new_names) = (
                &*old.name.name,
                after.functions.iter().map(|new| &*new.name.name),
            );
            let is_slip = |new: &str| {
                let distance = strsim::damerau_levenshtein(name, new);
                name != "main" && distance <= MISSPELLING && 2 * distance < name.len()
            };
            // What does not parse may be no definition at all, as with `def f(x):`.
            let is_real = name == "main" || !old.broken && !old.equations.is_empty();
            is_real && !new_names.into_iter().any(|new| new == name || is_slip(new))
        };
        match self.before.functions.iter().find(is_lost) {
            Some(lost) => Err(format!("it removes the definition of `{}`", lost.name.name)),
            None if after.functions.is_empty() && !self.before.functions.is_empty() => {
                Err("it removes every definition".to_owned())
            }
            None => Ok(()),
        }
    }

    fn keeps_meanings(&self, after: &Outline) -> Verdict {
        for promise in &self.before.promises {
            let refuse = |name: &str| {
                Err(format!(
                    "it changes what `{name}` means in {}",
                    self.before.quote(promise)
                ))
            };
            if after.comparers > self.before.comparers {
                return refuse("==");
            }
            let mut names = promise.words.iter().map(|(word, _)| *word);
            if let Some(name) = names.find(|name| self.is_redefined(name, promise, after)) {
                return refuse(name);
            }
        }
        Ok(())
    }

    fn is_redefined(&self, name: &str, promise: &Promise, after: &Outline) -> bool {
        let is_in_library = || {
            sno_types::library_names()
                .iter()
                .any(|known| known.name == name)
        };
        let owner = promise.function();
        let position = |outline: &Outline| parameter(outline.function(owner?)?, name);
        let is_readable = owner
            .and_then(|name| self.before.function(name))
            .is_some_and(|old| !old.broken);
        match (position(&self.before), position(after)) {
            (Some(was), Some(is)) => return was != is,
            (Some(_), None) => return after.function(name).is_some(),
            (None, Some(_)) if is_readable => {
                return name == "result" || self.before.function(name).is_some() || is_in_library();
            }
            _ => {}
        }
        match (self.before.function(name), after.function(name)) {
            (None, Some(_)) => is_in_library(),
            (Some(old), Some(new)) if owner != Some(name) && !self.has_error(&old.span.range()) => {
                let words = self.before.words_of(old);
                // A test also names what it tests, which may change. Its constants may not.
                let is_constant = || {
                    !words.iter().skip(1).any(|word| {
                        word.starts_with(char::is_lowercase) && !["true", "false"].contains(word)
                    })
                };
                (owner.is_some()
                    || is_constant() && old.equations.iter().all(|e| e.params.is_empty()))
                    && words != after.words_of(new)
            }
            _ => false,
        }
    }
}

/// The position to which a contract's `name` refers.
fn parameter(function: &Function, name: &str) -> Option<usize> {
    function.equations.iter().find_map(|equation| {
        let mut params = equation.params.iter();
        params.position(|param| matches!(&param.kind, PatternKind::Var(var) if var.name == name))
    })
}
