//! Reading a whole file, item by item, and choosing the items to rewrite.

use std::ops::Range;

use rustc_hash::FxHashSet;
use sno_syntax::Code;
use sno_syntax::token::Kind;

use crate::reader::{Found, Read, Reader, Stuck};
use crate::survey::{DEFINING, Definitions, Survey};
use crate::words::{Comment, Lexicon, Word, items};
use crate::{Failed, Rewrite, report};

/// Further declarations wait for the next round.
const MAX_REWRITES: usize = 200;
/// How many values from above a script it may change.
const MAX_SCRIPT_VALUES: usize = 200;

/// What came of reading one item.
pub(crate) struct Reading {
    pub range: Range<usize>,
    pub found: Vec<Found>,
    pub translation: Read<String>,
    /// The offset of the word at which the reader stopped.
    pub stopped_at: u32,
    /// The function or value that it seems to define, and whether it has parameters.
    pub defines: Option<(String, bool)>,
    defined: Definitions,
}

struct File<'a> {
    failed: &'a Failed<'a>,
    words: &'a [Word<'a>],
    comments: &'a [Comment<'a>],
    survey: &'a Survey<'a>,
}

pub(crate) fn rewrites(failed: &Failed) -> Vec<Rewrite> {
    let lexicon = Lexicon::new(failed.text);
    let words = lexicon.words();
    let mut survey = Survey::of(&words);
    let unbound = failed
        .errors
        .iter()
        .filter(|error| error.code == Code::UnboundVariable);
    survey.unbound = unbound
        .filter_map(|error| failed.text.get(error.span?.range()))
        .collect();
    let read = |survey: &Survey| {
        File {
            failed,
            words: &words,
            comments: &lexicon.comments,
            survey,
        }
        .readings()
    };
    // The first reading finds what is defined, on which the meaning of calls and names depends.
    for reading in read(&survey) {
        survey.defined.names.extend(
            reading
                .defined
                .names
                .into_iter()
                .chain(reading.defines.map(|(name, _)| name)),
        );
        survey.defined.arities.extend(reading.defined.arities);
        survey.defined.records.extend(reading.defined.records);
        survey.defined.accessors.extend(reading.defined.accessors);
    }
    let readings = read(&survey);
    let is_certain = |reading: &Reading| reading.found.iter().any(|found| found.habit.is_certain);
    let error_in = |reading: &Reading| {
        failed.errors.iter().find(|error| {
            error
                .span
                .is_some_and(|span| reading.range.contains(&(span.start as usize)))
        })
    };
    // Code that could be correct is read as another language's only when the file shows other signs.
    let is_foreign = lexicon.has_fixes()
        || survey
            .unbound
            .iter()
            .any(|name| crate::is_foreign_function(name))
        || readings.iter().any(|reading| {
            is_certain(reading) || !reading.found.is_empty() && error_in(reading).is_some()
        });
    let rewrite = |reading: &Reading| {
        let error = error_in(reading);
        let is_wanted =
            is_certain(reading) || error.is_some() || is_foreign && reading.translation.is_ok();
        is_wanted.then(|| report::rewrite(failed, reading, error))?
    };
    readings
        .iter()
        .filter_map(rewrite)
        .take(MAX_REWRITES)
        .collect()
}

impl<'a> File<'a> {
    fn reader(&self, item: &Range<usize>) -> Reader<'a> {
        let before = |offset: u32| {
            self.comments
                .partition_point(|comment| comment.start < offset)
        };
        let comments = &self.comments
            [before(self.words[item.start].start)..before(self.words[item.end - 1].end)];
        Reader::new(
            self.words,
            item.clone(),
            comments,
            self.survey,
            self.failed.library,
        )
    }

    fn read(
        &self,
        item: &Range<usize>,
        rule: impl FnOnce(&mut Reader<'a>) -> Read<String>,
    ) -> Reading {
        let mut reader = self.reader(item);
        // Early returns copy what follows them. A translation that is mostly copies helps nobody.
        let longest =
            1024 + 16 * (self.words[item.end - 1].end - self.words[item.start].start) as usize;
        let translation = rule(&mut reader).and_then(|text| {
            if text.len() > longest {
                Err(Stuck(None))
            } else {
                Ok(text)
            }
        });
        let (stopped_at, mut found) = (reader.word().start, reader.found);
        if let Err(Stuck(Some(refusal))) = translation {
            found.insert(0, refusal);
        }
        let range = self.words[item.start].start as usize..self.words[item.end - 1].end as usize;
        Reading {
            range,
            found,
            translation,
            stopped_at,
            defines: self.defined_name(item),
            defined: reader.defined,
        }
    }

    fn defined_name(&self, item: &Range<usize>) -> Option<(String, bool)> {
        let is_keyword =
            |word: &&Word| word.is_any(DEFINING) || word.is_any(&["rec", "and", "async"]);
        let mut words = self.words[item.clone()].iter().skip_while(is_keyword);
        let (name, next) = (words.next()?, words.next()?);
        let is_definition = name.kind == Kind::Lower
            && !next.is_any(&[":", "::", ","])
            && !self.reader(item).at_script();
        let has_parameters = next.text != "=" && name.text != "main";
        (is_definition && next.kind != Kind::Upper
            || is_definition
                && words.any(|word| word.is_any(&["=", "|"]))
                && !name.is_any(&["data", "class", "instance", "newtype"]))
        .then(|| (name.text.to_owned(), has_parameters))
    }

    fn readings(&self) -> Vec<Reading> {
        let items = items(self.words);
        let names: Vec<_> = items.iter().map(|item| self.defined_name(item)).collect();
        let has_main = names.iter().flatten().any(|(name, _)| name == "main");
        let mut seen = FxHashSet::default();
        let is_script = |index: &usize| {
            let assigns_again = names[*index]
                .as_ref()
                .is_some_and(|name| !name.1 && !seen.insert(&name.0));
            self.is_script(&items[*index]) || assigns_again && !has_main
        };
        let scripts: Vec<usize> = (0..items.len()).filter(is_script).collect();
        let mut readings = Vec::new();
        for (index, item) in items.iter().enumerate() {
            match (scripts.first(), scripts.last()) {
                _ if has_main && scripts.binary_search(&index).is_ok() => {
                    readings.extend(
                        Some(self.read(item, Reader::main_call))
                            .filter(|reading| reading.translation.is_ok()),
                    );
                }
                (Some(&first), Some(&last)) if !has_main && (first..=last).contains(&index) => {
                    // After a declaration that cannot be read, this may be a misplaced part of it.
                    if index == first
                        && readings
                            .iter()
                            .all(|reading: &Reading| reading.translation.is_ok())
                    {
                        let values = names[..first]
                            .iter()
                            .rev()
                            .flatten()
                            .filter(|name| !name.1)
                            .take(MAX_SCRIPT_VALUES);
                        let (shared, scope): (Vec<String>, Vec<String>) =
                            values.map(|name| name.0.clone()).partition(|name| {
                                self.is_read_by_function(name, &items[..first], &names)
                            });
                        readings.push(self.read(&(item.start..items[last].end), |reader| {
                            reader.script(!self.failed.is_snippet, &scope, &shared)
                        }));
                    }
                }
                _ => readings.push(self.read(item, Reader::top_level)),
            }
        }
        readings
    }

    fn is_script(&self, item: &Range<usize>) -> bool {
        let (words, reader) = (&self.words[item.clone()], self.reader(item));
        if self.failed.is_snippet {
            // `x = 2; x + 1` ends in the snippet's expression.
            let is_one_line =
                item.end == self.words.len() && !words[1..].iter().any(|word| word.starts_line);
            return reader.at_script()
                || is_one_line
                    && words[0].text != "main"
                    && words[..words.len() - 1].iter().any(|word| word.text == ";");
        }
        // Prose, or a definition that lacks its `=`, was not meant to run.
        let first = words[0];
        let is_known =
            (self.failed.library)(first.text).is_some() || crate::is_foreign_function(first.text);
        let is_statement = first.is_any(&[
            "for",
            "if",
            "while",
            "assert",
            "let",
            "const",
            "console",
            "Printf",
            "List",
            "print_int",
            "print_string",
        ]);
        let is_marked = words
            .get(1)
            .is_some_and(|next| !next.spaced || next.is_any(&["+=", "-=", "*=", "|>"]));
        reader.at_script() && (is_known || is_statement || is_marked && first.kind != Kind::Upper)
    }

    /// A function would not see a change that `main` makes to its own copy of a value.
    fn is_read_by_function(
        &self,
        value: &str,
        items: &[Range<usize>],
        names: &[Option<(String, bool)>],
    ) -> bool {
        let functions = items
            .iter()
            .zip(names)
            .filter(|(_, name)| name.as_ref().is_some_and(|name| name.1));
        functions
            .map(|(item, _)| &self.words[item.clone()])
            .any(|words| {
                let first = words.iter().position(|word| word.text == value);
                first.is_some_and(|first| {
                    !words[first.saturating_sub(1)].is_any(&["(", ","])
                        && words.get(first + 1).is_none_or(|next| next.text != "=")
                })
            })
    }
}
