//! Which lines answer a query best.
//!
//! A first pass over every file finds which words each holds, and so how rare each word is. Only
//! the most promising files are then scored line by line.

use memchr::memmem::Finder;

use super::Scope;
use super::mentions::stands_alone;
use crate::Project;
use crate::outline::{Item, Kind};
use crate::source::{IndexedFile, Language, fold};

const MAX_WORDS: usize = 8;
const FILES_SCORED: usize = 30;
/// A line is scored if it holds one of this many of a file's rarest words.
const WORDS_FOLLOWED: usize = 2;
const LINES_PER_WORD: usize = 40;
const MATCHES: usize = 5;

pub(super) struct Query<'a> {
    written: &'a str,
    phrase: &'a str,
    words: Vec<Word<'a>>,
}

struct Word<'a> {
    text: &'a str,
    finder: Finder<'a>,
    /// Its share of the query, which is larger the rarer it is. The shares add up to 1.
    weight: f32,
}

/// One bit for each word of the query.
type Words = u8;

pub(super) struct Candidate<'a> {
    pub path: &'a str,
    pub source: &'a IndexedFile,
    in_text: Words,
    in_path: Words,
}

pub(super) struct Hit<'a> {
    pub file: &'a Candidate<'a>,
    pub line: u32,
    score: f32,
}

impl<'q> Query<'q> {
    pub fn new(written: &'q str, phrase: &'q str) -> Query<'q> {
        let mut words: Vec<Word> = Vec::new();
        // `Type::method` finds the method in the file of its type.
        let parts = phrase.split_whitespace().flat_map(|word| word.split("::"));
        let mut parts = parts.filter(|word| !word.is_empty()).peekable();
        let whole = parts.peek().is_none().then_some(phrase);
        for text in parts.chain(whole) {
            if words.len() < MAX_WORDS && words.iter().all(|word| word.text != text) {
                words.push(Word {
                    text,
                    finder: Finder::new(text),
                    weight: 0.0,
                });
            }
        }
        Query {
            written,
            phrase,
            words,
        }
    }

    /// The files that hold every word. With `true`, there is none, and these hold some.
    pub fn matching_files<'a>(
        &mut self,
        project: &'a Project,
        scope: Scope,
    ) -> (Vec<Candidate<'a>>, bool) {
        let mut files = self.candidates(project, scope);
        self.weigh(&files, project.files.len());
        let is_complete =
            |it: &Candidate| (it.in_text | it.in_path).count_ones() as usize == self.words.len();
        let partial = !files.is_empty() && !files.iter().any(is_complete);
        files.retain(|file| partial || is_complete(file));
        (files, partial)
    }

    /// The rarest first.
    pub fn words(&self) -> Vec<&'q str> {
        let mut words: Vec<&Word<'q>> = self.words.iter().collect();
        words.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        words.iter().map(|word| word.text).collect()
    }

    pub fn first_word_in(&self, folded: &[u8]) -> Option<usize> {
        self.words
            .iter()
            .filter_map(|word| word.finder.find(folded))
            .min()
    }

    fn those(&self, holds: impl Fn(&Word) -> bool) -> Words {
        let words = self.words.iter().enumerate();
        words
            .map(|(bit, word)| Words::from(holds(word)) << bit)
            .sum()
    }

    fn words_in(&self, folded: &str) -> Words {
        self.those(|word| word.finder.find(folded.as_bytes()).is_some())
    }

    fn share(&self, found: Words) -> f32 {
        let words = self.words.iter().enumerate();
        words
            .filter(|(bit, _)| found >> bit & 1 == 1)
            .map(|(_, word)| word.weight)
            .sum()
    }

    fn candidates<'a>(&self, project: &'a Project, scope: Scope) -> Vec<Candidate<'a>> {
        let files = project.files.iter().filter(|(_, source)| match scope {
            Scope::Code => source.language != Language::Prose,
            Scope::Docs => source.language == Language::Prose,
            Scope::All => true,
        });
        let found = files.filter_map(|(path, source)| {
            let in_text = Some(self.words_in(source.folded())).filter(|&found| found != 0)?;
            Some(Candidate {
                path,
                source,
                in_text,
                in_path: self.words_in(&fold(path)),
            })
        });
        found.collect()
    }

    fn weigh(&mut self, files: &[Candidate], all_files: usize) {
        for (bit, word) in self.words.iter_mut().enumerate() {
            let holders = files.iter().filter(|file| file.in_text >> bit & 1 == 1);
            word.weight = (2.0 + all_files as f32 / (1 + holders.count()) as f32).ln();
        }
        let total = self.share(Words::MAX);
        self.words.iter_mut().for_each(|word| word.weight /= total);
    }

    /// The lines that declare a word of the query as a name, each with what that is worth.
    fn definitions<'a>(&'a self, source: &'a IndexedFile) -> impl Iterator<Item = (u32, f32)> {
        let declares = |item: &&Item| !matches!(item.kind, Kind::Impl | Kind::Reexport);
        source
            .outline()
            .items
            .iter()
            .filter(declares)
            .filter_map(|item| {
                let named = self.those(|word| item.name.eq_ignore_ascii_case(word.text));
                let worth = if item.kind == Kind::Module { 2.0 } else { 8.0 };
                if named == 0 {
                    return None;
                }
                Some((item.line, worth * self.share(named)))
            })
    }

    pub fn best_lines<'a>(&self, files: &'a [Candidate<'a>]) -> Vec<Hit<'a>> {
        let phrase = Finder::new(self.phrase);
        let promise = |file: &Candidate| {
            let is_several = self.words.len() > 1;
            let has_phrase = is_several && phrase.find(file.source.folded().as_bytes()).is_some();
            let defines = self.definitions(file.source).map(|(_, worth)| worth);
            let words = 10.0 * self.share(file.in_text) + 2.0 * self.share(file.in_path);
            (words + defines.fold(0.0, f32::max) + 6.0 * f32::from(has_phrase)) * file.standing()
        };
        let mut ranked: Vec<(f32, &Candidate)> = files.iter().map(|it| (promise(it), it)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let scored = ranked.iter().take(FILES_SCORED);
        let mut hits: Vec<Hit> = scored.flat_map(|(_, file)| self.hits(file)).collect();
        let mut best = Vec::new();
        while best.len() < MATCHES {
            let places = (0..hits.len()).rev();
            let Some(top) = places.max_by(|&a, &b| hits[a].score.total_cmp(&hits[b].score)) else {
                break;
            };
            let top = hits.remove(top);
            // Its neighbours are in its context, and other files should get their turn.
            hits.retain_mut(|hit| {
                let is_same_file = std::ptr::eq(hit.file, top.file);
                hit.score *= if is_same_file { 0.85 } else { 1.0 };
                !is_same_file || hit.line.abs_diff(top.line) > 1
            });
            best.push(top);
        }
        best
    }

    fn hits<'a>(&self, file: &'a Candidate<'a>) -> Vec<Hit<'a>> {
        let (source, folded) = (file.source, file.source.folded());
        let definitions: Vec<(u32, f32)> = self.definitions(source).take(LINES_PER_WORD).collect();
        let mut lines: Vec<u32> = definitions.iter().map(|&(line, _)| line).collect();
        let phrase = Finder::new(self.phrase);
        let whole = (self.words.len() > 1).then_some(&phrase);
        let held = self
            .words
            .iter()
            .enumerate()
            .filter(|(bit, _)| file.in_text >> bit & 1 == 1);
        let mut rarest: Vec<&Word> = held.map(|(_, word)| word).collect();
        rarest.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        rarest.truncate(WORDS_FOLLOWED);
        for finder in rarest.iter().map(|word| &word.finder).chain(whole) {
            let next_from = |start: usize| {
                let found = finder.find(&folded.as_bytes()[start..])?;
                Some(source.line_at(start + found))
            };
            let next = |&line: &u32| next_from(source.line_range(line).end);
            lines.extend(std::iter::successors(next_from(0), next).take(LINES_PER_WORD));
        }
        lines.sort_unstable();
        lines.dedup();
        let hit = |line: u32| {
            let text = &folded[source.line_range(line)];
            let first = source.line_range(line.saturating_sub(2).max(1)).start;
            let near = self.words_in(&folded[first..source.line_range(line + 2).end]);
            let own = self.words_in(text);
            let defined = definitions.iter().find(|(at, _)| *at == line);
            let has_phrase = phrase.find(text.as_bytes()).is_some();
            let is_exact = has_phrase && source.line(line).contains(self.written);
            let is_import = ["use ", "pub use ", "import "]
                .iter()
                .any(|it| text.starts_with(it));
            let score = 6.0 * self.share(own)
                + 4.0 * self.share(near | file.in_path)
                + 2.0 * self.share(self.those(|word| stands_alone(&word.finder, text)))
                + self.share(file.in_path)
                + defined.map_or(0.0, |&(_, worth)| worth)
                + 4.0 * f32::from(has_phrase)
                + 2.0 * f32::from(is_exact)
                - f32::from(is_import);
            Hit {
                file,
                line,
                score: score * file.standing(),
            }
        };
        lines.into_iter().map(hit).collect()
    }
}

impl Candidate<'_> {
    /// Tests and data come after the code that they are about.
    fn standing(&self) -> f32 {
        let is_aside = self.path.starts_with("tests/")
            || self.path.contains("/tests/")
            || self.path.ends_with(".json");
        if is_aside { 0.85 } else { 1.0 }
    }
}
