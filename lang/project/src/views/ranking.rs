//! Which lines answer a query best.
//!
//! A first pass over every file finds which words each holds, and so how rare each word is. Only
//! the most promising files are then scored line by line. If the query is a name, its declarations go
//! before them all.

use memchr::memmem::Finder;
use rustc_hash::FxHashMap;

use super::Scope;
use super::mentions::stands_alone;
use super::named::{self, Sign};
use crate::Project;
use crate::declarations::{Name, is_test_path};
use crate::outline::{Item, Kind};
use crate::source::{IndexedFile, Language, fold};

const MAX_WORDS: usize = 8;
const FILES_SCORED: usize = 30;
/// A line is scored if it holds one of this many of a file's rarest words.
const WORDS_FOLLOWED: usize = 2;
const LINES_PER_WORD: usize = 40;
/// Looking at each place of a shorter word would take too long.
const SHORTEST_ANNOUNCED: usize = 3;
const DEFINITION: f32 = 8.0;
const MATCHES: usize = 5;
/// The place of a file that the query names. A deeper one comes later still.
const AFTER_DECLARATIONS: usize = usize::MAX / 2;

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
    /// The lines that declare the name that was asked for, each with its place among all of those.
    declared: Vec<(usize, u32)>,
    /// Whether the query is its name, or the end of its path. Its first line then counts as declared.
    pub is_named: bool,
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
        let is_complete = |it: &Candidate| {
            let held = (it.in_text | it.in_path).count_ones() as usize;
            held == self.words.len() || !it.declared.is_empty()
        };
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
        let mut lines: FxHashMap<&str, Vec<(usize, u32)>> = FxHashMap::default();
        if let Some(name) = Name::parse(self.written) {
            let files = files.clone().map(|(path, source)| (path, &**source));
            for (place, (path, line)) in named::declarations(&name, files).into_iter().enumerate() {
                lines.entry(path).or_default().push((place, line));
            }
        }
        let found = files.filter_map(|(path, source)| {
            let in_text = self.words_in(source.folded());
            let mut declared = lines.remove(path.as_str()).unwrap_or_default();
            let is_named = self.names_file(path);
            if is_named && declared.iter().all(|&(_, line)| line != 1) {
                declared.push((AFTER_DECLARATIONS + path.matches('/').count(), 1));
            }
            if in_text == 0 && declared.is_empty() {
                return None;
            }
            Some(Candidate {
                path,
                source,
                in_text,
                in_path: self.words_in(&fold(path)),
                declared,
                is_named,
            })
        });
        found.collect()
    }

    fn names_file(&self, path: &str) -> bool {
        let end = self.written.trim_start_matches("./");
        let folders = path.strip_suffix(end);
        folders.is_some_and(|it| it.is_empty() || it.ends_with('/'))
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
                let is_minor = matches!(item.kind, Kind::Module | Kind::Field);
                let worth = if is_minor { 2.0 } else { DEFINITION };
                if named == 0 {
                    return None;
                }
                Some((item.line, worth * self.share(named)))
            })
    }

    /// The most that a file seems to declare of the query. Nothing is parsed for it.
    fn announced(&self, file: &Candidate) -> f32 {
        let held = self
            .words
            .iter()
            .enumerate()
            .filter(|(bit, _)| file.in_text >> bit & 1 == 1);
        let announced = held.map(|(_, word)| word).filter(|word| {
            let mut signs = named::signs(file.source, &word.finder);
            word.text.len() >= SHORTEST_ANNOUNCED && signs.any(|(_, sign)| sign <= Sign::Head)
        });
        announced
            .map(|word| DEFINITION * word.weight)
            .fold(0.0, f32::max)
    }

    pub fn best_lines<'a>(&self, files: &'a [Candidate<'a>]) -> Vec<Hit<'a>> {
        let phrase = Finder::new(self.phrase);
        let promise = |file: &Candidate| {
            let is_several = self.words.len() > 1;
            let has_phrase = is_several && phrase.find(file.source.folded().as_bytes()).is_some();
            let defines = match file.source.language {
                Language::Foreign(_) => self.announced(file),
                _ => self
                    .definitions(file.source)
                    .map(|it| it.1)
                    .fold(0.0, f32::max),
            };
            let words = 10.0 * self.share(file.in_text) + 2.0 * self.share(file.in_path);
            (words + defines + 6.0 * f32::from(has_phrase)) * file.standing()
        };
        let mut ranked: Vec<(f32, &Candidate)> = files.iter().map(|it| (promise(it), it)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let scored = ranked.iter().take(FILES_SCORED);
        let mut hits: Vec<Hit> = scored.flat_map(|(_, file)| self.hits(file)).collect();
        let mut best = declared_lines(files);
        best.truncate(MATCHES);
        hits.retain(|hit| !best.iter().any(|top| hit.is_beside(top)));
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
                !hit.is_beside(&top)
            });
            best.push(top);
        }
        best
    }

    fn hits<'a>(&self, file: &'a Candidate<'a>) -> Vec<Hit<'a>> {
        let (source, folded) = (file.source, file.source.folded());
        let mut definitions: Vec<(u32, f32)> = Vec::new();
        if !matches!(source.language, Language::Foreign(_)) || self.announced(file) > 0.0 {
            definitions.extend(self.definitions(source).take(LINES_PER_WORD));
        }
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
            let is_import = ["use ", "pub use ", "import ", "from "]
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

fn declared_lines<'a>(files: &'a [Candidate<'a>]) -> Vec<Hit<'a>> {
    let mut lines = Vec::new();
    for file in files {
        lines.extend(
            file.declared
                .iter()
                .map(|&(place, line)| (place, file, line)),
        );
    }
    lines.sort_by_key(|(place, ..)| *place);
    let score = f32::INFINITY;
    lines
        .into_iter()
        .map(|(_, file, line)| Hit { file, line, score })
        .collect()
}

impl Hit<'_> {
    fn is_beside(&self, other: &Hit) -> bool {
        std::ptr::eq(self.file, other.file) && self.line.abs_diff(other.line) <= 1
    }
}

impl Candidate<'_> {
    /// Tests and data come after the code that they are about.
    fn standing(&self) -> f32 {
        let is_aside = is_test_path(self.path) || self.path.ends_with(".json");
        if is_aside { 0.85 } else { 1.0 }
    }
}
