//! Every line that matches a query, in an order that does not depend on how many are wanted.

use memchr::memmem::Finder;

use super::ranking::{Candidate, Query};
use crate::source::IndexedFile;

#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub path: &'a str,
    pub source: &'a IndexedFile,
    pub line: u32,
}

/// The lines that hold every word. If there is none, each file's lines with the rarest word that it
/// has. The best few by rank are among them either way.
pub(super) struct Mentions<'a> {
    pub first: Vec<Place<'a>>,
    pub total: usize,
}

/// Lines other than the best, of which only as many are kept as could be shown.
#[derive(Default)]
struct Rest<'a> {
    /// Where the word is a whole name, and not part of a longer one.
    whole: Vec<Place<'a>>,
    inside: Vec<Place<'a>>,
    count: usize,
}

/// What some files have.
struct Group<'a> {
    best: Vec<Place<'a>>,
    with_every_word: Rest<'a>,
    with_some: Rest<'a>,
    has_line_with_every_word: bool,
}

impl<'a> Mentions<'a> {
    /// `files` has data and generated files last, and so has the result.
    pub fn of(query: &Query, files: &'a [Candidate<'a>], wanted: usize) -> Mentions<'a> {
        let written = files.partition_point(|file| !file.source.kind.is_bulk());
        let groups = [&files[..written], &files[written..]].map(|it| Group::of(query, it, wanted));
        let needs_every_word = groups.iter().any(|group| group.has_line_with_every_word);
        let (mut first, mut total) = (Vec::new(), 0);
        for group in groups {
            let rest = if needs_every_word {
                group.with_every_word
            } else {
                group.with_some
            };
            total += group.best.len() + rest.count;
            first.extend([group.best, rest.whole, rest.inside].concat());
        }
        first.truncate(wanted);
        Mentions { first, total }
    }
}

impl<'a> Group<'a> {
    fn of(query: &Query, files: &'a [Candidate<'a>], wanted: usize) -> Group<'a> {
        let best = query.best_lines(files).into_iter().map(|hit| Place {
            path: hit.file.path,
            source: hit.file.source,
            line: hit.line,
        });
        let mut group = Group {
            best: best.collect(),
            with_every_word: Rest::default(),
            with_some: Rest::default(),
            has_line_with_every_word: false,
        };
        let words: Vec<Finder> = query.words().into_iter().map(Finder::new).collect();
        for file in files {
            group.add_file(file, &words, wanted);
        }
        group
    }

    fn is_among_best(&self, source: &IndexedFile, line: u32) -> bool {
        let is_this = |it: &Place| it.line == line && std::ptr::eq(it.source, source);
        self.best.iter().any(is_this)
    }

    /// It stands for a file that the query names.
    fn add_first_line(&mut self, file: &Candidate<'a>, wanted: usize) {
        let (path, source, line) = (file.path, file.source, 1);
        self.has_line_with_every_word = true;
        if self.is_among_best(source, line) {
            return;
        }
        let rest = &mut self.with_every_word;
        rest.count += 1;
        if rest.whole.len() < wanted {
            rest.whole.push(Place { path, source, line });
        }
    }

    fn add_file(&mut self, file: &Candidate<'a>, words: &[Finder], wanted: usize) {
        let (path, source, folded) = (file.path, file.source, file.source.folded());
        let is_in = |word: &Finder, text: &str| word.find(text.as_bytes()).is_some();
        let mut searched = 0;
        if file.is_named {
            self.add_first_line(file, wanted);
            searched = source.line_range(1).end;
        }
        let Some(rarest) = words.iter().find(|word| is_in(word, folded)) else {
            return;
        };
        while let Some(found) = rarest.find(&folded.as_bytes()[searched..]) {
            sno_budget::checkpoint();
            let line = source.line_at(searched + found);
            let range = source.line_range(line);
            searched = range.end;
            let text = &folded[range];
            let has_every_word = words.len() == 1 || words.iter().all(|word| is_in(word, text));
            self.has_line_with_every_word |= has_every_word;
            if self.is_among_best(source, line) {
                continue;
            }
            let rest = if has_every_word {
                &mut self.with_every_word
            } else {
                &mut self.with_some
            };
            rest.count += 1;
            if rest.whole.len() >= wanted {
                continue;
            }
            if stands_alone(rarest, text) {
                rest.whole.push(Place { path, source, line });
            } else if rest.inside.len() < wanted {
                rest.inside.push(Place { path, source, line });
            }
        }
    }
}

/// Whether a word is somewhere in a folded text as a whole name.
pub(super) fn stands_alone(word: &Finder, folded: &str) -> bool {
    let is_name = |c: char| c.is_alphanumeric() || c == '_';
    word.find_iter(folded.as_bytes()).any(|at| {
        !folded[..at].ends_with(is_name) && !folded[at + word.needle().len()..].starts_with(is_name)
    })
}
