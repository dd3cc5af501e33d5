//! Item a whole file, item by item, and choosing the items to rewrite.

use std::ops::Range;

use rustc_hash::FxHashSet;
use sno_syntax::Code;
use sno_syntax::token::Kind;

use crate::reader::{Found, Read, Reader, Stuck};
use crate::survey::{DEFINING, Definitions, Survey};
use crate::words::{Comment, Lexicon, Word, items};
use crate::{Dialect, Failed, Reading, Rewrite, habit, report};

/// Further declarations wait for the next round, if their meaning does not depend on the file's language.
const MAX_REWRITES: usize = 200;
/// How many values from above a script it may change.
const MAX_SCRIPT_VALUES: usize = 200;

/// What came of reading one item.
pub(crate) struct Item {
    pub range: Range<usize>,
    pub found: Vec<Found>,
    pub translation: Read<String>,
    /// The offset of the word at which the reader stopped.
    pub stopped_at: u32,
    /// The function or value that it seems to define, and whether it has parameters.
    pub defines: Option<(String, bool)>,
    pub dialect: Dialect,
    defined: Definitions,
}

struct File<'a> {
    failed: &'a Failed<'a>,
    words: &'a [Word<'a>],
    comments: &'a [Comment<'a>],
    survey: &'a Survey<'a>,
}

pub(crate) fn read(failed: &Failed) -> Reading {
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
    let helpers = survey
        .words
        .iter()
        .filter(|name| crate::has_helper(failed.text, name));
    survey.helpers = helpers.copied().collect();
    let comments = &lexicon.comments;
    (survey.globals, survey.printers) = File {
        failed,
        words: &words,
        comments,
        survey: &survey,
    }
    .globals();
    let read = |survey: &Survey| {
        File {
            failed,
            words: &words,
            comments,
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
    let is_certain = |reading: &Item| reading.found.iter().any(|found| found.habit.is_certain);
    let error_in = |reading: &Item| {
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
    let rewrite = |reading: &Item| {
        let error = error_in(reading);
        let is_wanted = is_certain(reading)
            || error.is_some()
            || is_foreign && (reading.translation.is_ok() || reading.dialect != Dialect::Synoema);
        is_wanted.then(|| report::rewrite(failed, reading, error))?
    };
    let most = match survey.dialect {
        Dialect::Synoema => MAX_REWRITES,
        _ => usize::MAX,
    };
    let rewrites: Vec<Rewrite> = readings.iter().filter_map(rewrite).take(most).collect();
    Reading {
        rewrites,
        dialect: survey.dialect,
    }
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
            self.survey.dialect.of_item(&self.words[item.clone()]),
        )
    }

    /// The names that the top level defines, and those among them that print.
    fn globals(&self) -> (FxHashSet<String>, FxHashSet<String>) {
        /// How many calls away a `print` is still found.
        const DEEPEST: usize = 8;
        let named = |item: Range<usize>| Some((self.defined_name(&item)?.0, &self.words[item]));
        let named: Vec<(String, &[Word])> =
            items(self.words).into_iter().filter_map(named).collect();
        let mut printers = FxHashSet::default();
        for _ in 0..DEEPEST {
            let prints = |word: &Word| {
                word.is_any(&["print", "console", "println"]) || printers.contains(word.text)
            };
            let found = named.iter().filter(|(_, words)| words.iter().any(prints));
            printers = found.map(|(name, _)| name.clone()).collect();
        }
        (named.into_iter().map(|(name, _)| name).collect(), printers)
    }

    fn read(
        &self,
        item: &Range<usize>,
        rule: impl FnOnce(&mut Reader<'a>) -> Read<String>,
    ) -> Item {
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
        let translation = reader.vetted(translation);
        let (stopped_at, mut found) = (reader.word().start, reader.found);
        if let Err(Stuck(Some(refusal))) = translation {
            found.insert(0, refusal);
        }
        let range = self.words[item.start].start as usize..self.words[item.end - 1].end as usize;
        Item {
            range,
            found,
            translation,
            stopped_at,
            defines: self.defined_name(item),
            dialect: reader.dialect,
            defined: reader.defined,
        }
    }

    fn defined_name(&self, item: &Range<usize>) -> Option<(String, bool)> {
        let is_keyword =
            |word: &&Word| word.is_any(DEFINING) || word.is_any(&["rec", "and", "async"]);
        let start = item.start + usize::from(self.reader(item).at_exported_definition());
        let mut words = self.words[start..item.end].iter().skip_while(is_keyword);
        let (name, next) = (words.next()?, words.next()?);
        let is_definition = name.kind == Kind::Lower
            && !next.is_any(&[":", "::", ","])
            && !self.reader(item).at_export_list()
            && !self.reader(item).at_script();
        let has_parameters = next.text != "=" && name.text != "main";
        (is_definition && next.kind != Kind::Upper
            || is_definition
                && words.any(|word| word.is_any(&["=", "|"]))
                && !name.is_any(&["data", "class", "instance", "newtype"]))
        .then(|| (name.text.to_owned(), has_parameters))
    }

    fn readings(&self) -> Vec<Item> {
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
                    let is_placed = || readings.iter().all(|it: &Item| it.translation.is_ok());
                    if index == first && is_placed() {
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
                        let mut borrowed = scope.clone();
                        borrowed.retain(|name| !self.is_unshared(name, item.start));
                        readings.push(self.read(&(item.start..items[last].end), |reader| {
                            reader.script(!self.failed.is_snippet, &scope, &borrowed, &shared)
                        }));
                    }
                }
                _ => readings.push(self.read(item, Reader::top_level)),
            }
        }
        refuse_redefinitions(&mut readings);
        readings
    }

    /// Whether a value is a literal in brackets, and nothing else before word `end` mentions it.
    fn is_unshared(&self, value: &str, end: usize) -> bool {
        let mut mentions = (0..end).filter(|&index| self.words[index].text == value);
        let is_literal = |index: usize| {
            self.words
                .get(index + 2)
                .is_some_and(|word| word.is_any(&["[", "{"]))
        };
        mentions.next().is_some_and(is_literal) && mentions.next().is_none()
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
        let is_marked = words.get(1).is_some_and(|next| {
            !next.spaced || next.is_any(&["+=", "-=", "*=", "|>"]) || next.written == "/="
        }) || words
            .get(2)
            .is_some_and(|sign| sign.text == "=" && !sign.spaced && !words[1].kind.is_name());
        reader.at_script()
            && (is_known
                || is_statement
                || is_marked
                    && (first.kind != Kind::Upper || self.survey.constants.contains(first.text)))
    }

    /// A function would not see a change that `main` makes to its own copy of a value.
    fn is_read_by_function(
        &self,
        value: &str,
        items: &[Range<usize>],
        names: &[Option<(String, bool)>],
    ) -> bool {
        let has_lambda = |item: &Range<usize>| {
            self.words[item.clone()]
                .iter()
                .any(|word| word.is_any(&["=>", "lambda", "function"]))
        };
        let functions = items.iter().zip(names).filter(|(item, name)| {
            name.as_ref()
                .is_some_and(|name| name.1 || name.0 != value && has_lambda(item))
        });
        functions
            .map(|(item, _)| &self.words[item.clone()])
            .any(|words| {
                let first = words.iter().position(|word| word.text == value);
                first.is_some_and(|first| {
                    let is_parameter = words[..first].iter().all(|word| !word.is_any(&[")", "="]));
                    let is_bound = words[first.saturating_sub(1)]
                        .is_any(&["let", "const", "var", "for"])
                        || words.get(first + 1).is_some_and(|next| next.text == "=");
                    !is_parameter && !is_bound
                })
            })
    }
}

/// Elsewhere a second definition replaces the first. Here it would be an equation that is never tried.
fn refuse_redefinitions(readings: &mut [Item]) {
    let mut whole = FxHashSet::default();
    for reading in readings {
        let (Some((name, true)), Ok(text)) = (&reading.defines, &reading.translation) else {
            continue;
        };
        let keyword = reading
            .found
            .iter()
            .find(|found| [habit::DEF, habit::LET].contains(&found.habit));
        let Some(&keyword) = keyword.filter(|found| found.start as usize == reading.range.start)
        else {
            continue;
        };
        let head = text
            .lines()
            .filter_map(|line| line.strip_prefix(name.as_str())?.split_once(" ="))
            .next();
        if whole.contains(name) {
            let refusal = Found {
                habit: habit::SHADOWING,
                ..keyword
            };
            reading.found.insert(0, refusal);
            reading.translation = Err(Stuck(Some(refusal)));
        } else if head.is_some_and(|(params, _)| crate::flow::takes_everything(params)) {
            whole.insert(name.clone());
        }
    }
}
