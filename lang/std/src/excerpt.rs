//! The part of the library that one program can reach, found from the words of both.
//!
//! A word that only looks like a library name keeps too much, which is harmless. Every data type
//! and trait is kept, so their ids are those of the whole library.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::LibraryFile;
use crate::table::LibraryFn;

/// What the compiler may use in any program, beside each [`LibraryFn`].
const ALWAYS: &str = "Show Eq Ord Num Seq Pair Failure";

/// The compiler calls into each of these files only for a program that reaches one of its cues,
/// and then all of the file is kept.
const CUES: &[(&str, &str)] = &[("intrinsics", "Show"), ("testing", "test prop example")];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Value,
    /// A data type, an alias or a trait.
    Type,
    Impl,
}

/// The lines from one that starts in the first column to the next, with the doc comment above.
struct Declaration<'a> {
    file: usize,
    kind: Kind,
    text: &'a str,
    is_public: bool,
    is_reached: bool,
}

fn is_word_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c| !is_word_part(c));
    words.filter(|word| !word.is_empty())
}

fn is_capitalised(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_uppercase())
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with("--")
}

fn declarations(file: usize, text: &str) -> Vec<Declaration<'_>> {
    let mut found: Vec<Declaration> = Vec::new();
    let (mut start, mut end, mut has_doc) = (0, 0, false);
    for line in text.split_inclusive('\n') {
        let line_start = end;
        end += line.len();
        if line.starts_with(is_word_part) {
            start = line_start;
            let kind = match words(line).next() {
                Some("impl") => Kind::Impl,
                Some("trait" | "type") => Kind::Type,
                _ if is_capitalised(line) => Kind::Type,
                _ => Kind::Value,
            };
            found.push(Declaration {
                file,
                kind,
                text: &text[start..end],
                is_public: std::mem::take(&mut has_doc),
                is_reached: false,
            });
        } else if line.starts_with("--") {
            has_doc |= line.starts_with("---");
        } else if let Some(open) = found.last_mut()
            && !line.trim_start().is_empty()
        {
            open.text = &text[start..end];
        }
    }
    found
}

impl<'a> Declaration<'a> {
    fn code(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.text.lines().filter(|line| !is_comment(line))
    }

    /// Gives each name that it declares to `declare`.
    fn names(&self, mut declare: impl FnMut(&'a str)) {
        let name_in = |text: &'a str| {
            words(text).find(|word| !matches!(*word, "async" | "fn" | "trait" | "type"))
        };
        match self.kind {
            Kind::Impl => {}
            Kind::Value => name_in(self.text).into_iter().for_each(declare),
            // Each line of a trait starts with a name, and so does each variant of a data type.
            Kind::Type => {
                for part in self.code().flat_map(|line| line.split(['=', '|'])) {
                    name_in(part).into_iter().for_each(&mut declare);
                }
            }
        }
    }
}

struct Search<'a> {
    declarations: Vec<Declaration<'a>>,
    by_name: FxHashMap<&'a str, Vec<usize>>,
    seen: FxHashSet<&'a str>,
    waiting: Vec<usize>,
}

impl<'a> Search<'a> {
    fn new(files: &[&'a LibraryFile]) -> Search<'a> {
        let numbered = files.iter().enumerate();
        let declarations: Vec<_> = numbered
            .flat_map(|(index, file)| declarations(index, file.text))
            .collect();
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (index, declaration) in declarations.iter().enumerate() {
            declaration.names(|name| by_name.entry(name).or_default().push(index));
        }
        Search {
            declarations,
            by_name,
            seen: FxHashSet::default(),
            waiting: Vec::new(),
        }
    }

    fn mention(&mut self, word: &'a str) {
        if self.seen.insert(word) {
            self.waiting
                .extend(self.by_name.get(word).into_iter().flatten());
        }
    }

    /// The first declaration of a name, which is the one that has its doc comment.
    fn find(&self, name: &str) -> Option<&Declaration<'a>> {
        Some(&self.declarations[self.by_name.get(name)?[0]])
    }

    fn is_reached(&self, name: &str) -> bool {
        self.find(name).is_none_or(|found| found.is_reached)
    }

    /// `None` for a file without cues.
    fn is_cued(&self, file: &LibraryFile) -> Option<bool> {
        if file.name.starts_with("system/") {
            return Some(true);
        }
        let (_, cues) = CUES.iter().find(|(name, _)| *name == file.name)?;
        Some(words(cues).any(|cue| self.seen.contains(cue)))
    }

    /// Adds what no word names: the compiler's own calls, and the impls of the types in use.
    fn add_unnamed(&mut self, files: &[&LibraryFile]) {
        let cued: Vec<_> = files.iter().map(|file| self.is_cued(file)).collect();
        for function in LibraryFn::ALL {
            let found = self.find(function.name());
            if found.is_some_and(|found| cued[found.file].is_none()) {
                self.mention(function.name());
            }
        }
        for (index, found) in self.declarations.iter().enumerate() {
            if found.is_reached {
                continue;
            }
            let is_needed = match found.kind {
                Kind::Impl => {
                    let head = found.text.split(['\n', '?']).next().unwrap_or_default();
                    let mut names = words(head).filter(|word| is_capitalised(word));
                    let declaring = names.next().and_then(|name| self.find(name));
                    declaring.is_none_or(|it| cued[it.file] != Some(false))
                        && names.all(|name| self.is_reached(name))
                }
                _ => cued[found.file] == Some(true),
            };
            if is_needed {
                self.waiting.push(index);
            }
        }
    }

    fn follow(&mut self) {
        while let Some(index) = self.waiting.pop() {
            let found = &mut self.declarations[index];
            if !std::mem::replace(&mut found.is_reached, true) {
                for word in found.code().flat_map(words) {
                    self.mention(word);
                }
            }
        }
    }
}

/// The text of each file, without the functions and impls that a program of these texts cannot reach.
pub fn excerpts<'a>(files: &[&'a LibraryFile], program: &[&'a str]) -> Vec<String> {
    let mut search = Search::new(files);
    for word in program.iter().copied().chain([ALWAYS]).flat_map(words) {
        search.mention(word);
    }
    while !search.waiting.is_empty() {
        search.follow();
        search.add_unnamed(files);
    }
    let mut texts = vec![String::new(); files.len()];
    for found in &search.declarations {
        if found.is_reached || found.kind == Kind::Type {
            let text = &mut texts[found.file];
            if found.is_public {
                text.push_str("--- Public.\n");
            }
            text.push_str(found.text);
        }
    }
    texts
}
