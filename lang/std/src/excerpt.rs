//! The part of the library that one program can reach, found from the words of both.
//!
//! A word that only looks like a library name keeps too much, which is harmless. Every data type
//! and trait is kept, and so is the signature of each function that the compiler knows by name.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::LibraryFile;
use crate::table::{LibraryFn, Primitive};

/// The public types and traits that a program can use without a word for them.
const ALWAYS: &str = "Show Eq Ord Num Seq Pair Maybe Result";

/// What the checker calls for each keyword.
const KEYWORDS: &[(&str, &str)] = &[
    ("async", "task_async"),
    ("await", "task_await"),
    ("chan", "chan_new"),
    ("scope", "task_scope"),
    ("spawn", "task_spawn"),
];

/// Counts as a word of any text that may hold a format.
const FORMAT: &str = "${:}";
const POWER: &str = "**";
/// A doc comment may hold a doctest or a safe state.
const DOC: &str = "---";
const TASKS: &[&str] = &["suspend", "start_task", "resume_task"];
const JSON: &[&str] = &["ToJson", "FromJson", "HasJsonForm"];

/// The compiler calls into each of these files only for a program that reaches one of its cues.
const CUES: &[(&str, &[&str])] = &[
    ("big_formats", &[FORMAT]),
    ("catching", &["catch_failure"]),
    ("exponentials", &[POWER]),
    ("formats", &[FORMAT]),
    ("json_data", JSON),
    ("json_reading", JSON),
    ("keys", &["KeySink", "key_parts"]),
    ("parallel", &["pmap"]),
    ("pins", &["gpio_mode", "gpio_read", "gpio_write", DOC]),
    ("positions", &["offset_of"]),
    ("repr", &["HasSource", "source_of_parts"]),
    ("scheduler", TASKS),
    ("streams", &["io_wait", "io_changed"]),
    ("task_failures", &["catch_failure"]),
    ("tasks", TASKS),
    ("testing", &["test", "prop", DOC]),
    ("waiting", TASKS),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Signature,
    Equation,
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
                Some(name) if line[name.len()..].starts_with(" :") => Kind::Signature,
                _ => Kind::Equation,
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
            Kind::Signature | Kind::Equation => name_in(self.text).into_iter().for_each(declare),
            // Each line of a trait starts with a name, and so does each variant of a data type.
            Kind::Type => {
                for part in self.code().flat_map(|line| line.split(['=', '|'])) {
                    name_in(part).into_iter().for_each(&mut declare);
                }
            }
        }
    }
}

/// Whether an interpolation might have a format. One that ends before anything nests in it has none.
fn may_format(text: &str) -> bool {
    let mut starts = text.match_indices("${").map(|(at, _)| &text[at + 2..]);
    starts.any(|rest| rest.matches([':', '{', '}', '"', '\'']).next() != Some("}"))
}

/// Whether the compiler may call a function that no text names.
fn is_known_to_compiler(name: &str, file: &str) -> bool {
    LibraryFn::named(name).is_some()
        || matches!(name, "task_await" | "chan_new")
        || name.starts_with("key_parts_")
        || name.starts_with("draw_")
        || file == "testing"
        || file.starts_with("system/")
}

struct Search<'a> {
    files: &'a [&'a LibraryFile],
    declarations: Vec<Declaration<'a>>,
    by_name: FxHashMap<&'a str, Vec<usize>>,
    /// The impls, and the functions that the compiler knows by name.
    unnamed: Vec<usize>,
    seen: FxHashSet<&'a str>,
    waiting: Vec<usize>,
}

impl<'a> Search<'a> {
    fn new(files: &'a [&'a LibraryFile]) -> Search<'a> {
        let numbered = files.iter().enumerate();
        let declarations: Vec<_> = numbered
            .flat_map(|(index, file)| declarations(index, file.text))
            .collect();
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut unnamed = Vec::new();
        for (index, found) in declarations.iter().enumerate() {
            found.names(|name| {
                let namesakes = by_name.entry(name).or_default();
                if namesakes.is_empty() && is_known_to_compiler(name, files[found.file].name) {
                    unnamed.push(index);
                }
                namesakes.push(index);
            });
            if found.kind == Kind::Impl {
                unnamed.push(index);
            }
        }
        Search {
            files,
            declarations,
            by_name,
            unnamed,
            seen: FxHashSet::default(),
            waiting: Vec::new(),
        }
    }

    fn read(&mut self, text: &'a str) {
        if may_format(text) {
            self.seen.insert(FORMAT);
        }
        let symbols = [POWER, DOC].into_iter();
        (self.seen).extend(symbols.filter(|symbol| text.contains(symbol)));
        words(text).for_each(|word| self.mention(word));
    }

    fn mention(&mut self, word: &'a str) {
        if !self.seen.insert(word) {
            return;
        }
        (self.waiting).extend(self.by_name.get(word).into_iter().flatten());
        if let Some((_, called)) = KEYWORDS.iter().find(|(keyword, _)| *keyword == word) {
            self.mention(called);
        }
    }

    fn follow(&mut self) {
        while let Some(index) = self.waiting.pop() {
            let found = &mut self.declarations[index];
            if std::mem::replace(&mut found.is_reached, true) {
                continue;
            }
            found.code().for_each(|line| self.read(line));
        }
    }

    /// The declarations of the types and traits in a declaration's first line.
    fn types_in(&self, found: &Declaration<'a>) -> impl Iterator<Item = &Declaration<'a>> {
        let head = found.text.split(['\n', '?']).next().unwrap_or_default();
        let names = words(head).filter(|word| is_capitalised(word));
        let namesakes = names.filter_map(|name| self.by_name.get(name));
        // A constructor may have the name of another type.
        namesakes.filter_map(|all| match all[..] {
            [first, ..] if all.iter().all(|index| *index == first) => {
                Some(&self.declarations[first])
            }
            _ => None,
        })
    }

    /// No value of a public type exists unless something has named the type.
    fn may_be_used(&self, found: &Declaration<'a>) -> bool {
        if found.kind == Kind::Impl {
            return self.types_in(found).all(|ty| ty.is_reached);
        }
        let file = self.files[found.file].name;
        let cues = CUES.iter().find(|(name, _)| *name == file);
        cues.is_none_or(|(_, cues)| cues.iter().any(|cue| self.seen.contains(cue)))
            && self
                .types_in(found)
                .all(|ty| ty.is_reached || !ty.is_public)
    }

    fn add_unnamed(&mut self) {
        for index in self.unnamed.clone() {
            let found = &self.declarations[index];
            if !found.is_reached && self.may_be_used(found) {
                self.waiting.push(index);
                if let Some(name) = words(found.text).next() {
                    self.mention(name);
                }
            }
        }
    }

    /// The functions whose signature is needed even where nothing calls them.
    fn declared(&self) -> FxHashSet<&'a str> {
        let mut names = FxHashSet::default();
        for found in &self.declarations {
            let name = words(found.text).next().unwrap_or_default();
            if name == "trait" {
                names.extend(found.code().flat_map(words));
            } else if found.kind == Kind::Signature {
                // The order of the library's field names decides how a program's records are laid out.
                let has_fields = found.text.contains('{');
                if has_fields
                    || Primitive::named(name).is_some()
                    || LibraryFn::named(name).is_some()
                {
                    names.insert(name);
                }
            }
        }
        names
    }
}

/// The text of each file, without the functions and impls that a program of these texts cannot reach.
pub fn excerpts<'a>(files: &'a [&'a LibraryFile], program: &[&'a str]) -> Vec<String> {
    let mut search = Search::new(files);
    search.read(ALWAYS);
    program.iter().for_each(|text| search.read(text));
    while !search.waiting.is_empty() {
        search.follow();
        search.add_unnamed();
    }
    let declared = search.declared();
    let mut texts = vec![String::new(); files.len()];
    for found in &search.declarations {
        let is_kept = match found.kind {
            Kind::Type => true,
            Kind::Signature if words(found.text).take(1).any(|it| declared.contains(it)) => true,
            _ => found.is_reached,
        };
        if is_kept {
            let text = &mut texts[found.file];
            if found.is_public {
                text.push_str("--- Public.\n");
            }
            text.push_str(found.text);
        }
    }
    texts
}

#[cfg(test)]
mod tests {
    use super::*;

    fn excerpt(program: &str) -> String {
        let files: Vec<_> = crate::SOURCES.iter().collect();
        excerpts(&files, &[program]).concat()
    }

    fn defines(excerpt: &str, name: &str) -> bool {
        let is_equation = |line: &str| !line[name.len()..].starts_with(" :");
        let mut lines = excerpt.lines();
        lines.any(|line| {
            words(line).next() == Some(name) && line.starts_with(name) && is_equation(line)
        })
    }

    #[test]
    fn a_program_gets_only_what_it_can_reach() {
        for (program, name) in [
            ("main = words \"a b\"", "words"),
            ("main = big 2 * big 3", "big_multiply"),
            ("main = \"${1.5:.2f}\"", "format_float"),
            ("main = \"${f {x = 1}:>4}\"", "format_text"),
            ("main = dict_has 1 dict_empty", "key_number"),
            ("main = scope { 1 }", "run_main_task"),
            ("--- Safe: pin 4 = 0\nrule x = x", "guard_pins"),
        ] {
            assert!(defines(&excerpt(program), name), "{program}");
            assert!(!defines(&excerpt("main = \"${1}: one\""), name), "{name}");
        }
    }
}
