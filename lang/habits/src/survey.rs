//! What the whole file shows, which decides how each declaration is read.

use rustc_hash::{FxHashMap, FxHashSet};
use sno_syntax::token::Kind;

use crate::Dialect;
use crate::words::{Word, step_over};

/// Other languages' keywords that may start a line with a `=` in it.
const LEADING: &[&str] = &[
    "if", "then", "else", "elif", "in", "for", "while", "do", "where", "with", "data", "newtype",
    "instance", "class",
];

/// Other languages' keywords that introduce a definition.
pub(crate) const DEFINING: &[&str] = &[
    "let", "const", "var", "val", "def", "fn", "fun", "func", "function", "pub",
];

/// What the declarations define. A first reading gathers it for the second.
#[derive(Debug, Default)]
pub(crate) struct Definitions {
    /// Every name that anything binds, in any scope.
    pub names: FxHashSet<String>,
    /// How many parameters each function has, and how many fields each constructor.
    pub arities: FxHashMap<String, usize>,
    /// The labels of each record type that was declared as if it had a constructor.
    pub records: FxHashMap<String, Vec<String>>,
    /// The labels of all those.
    pub accessors: FxHashSet<String>,
}

#[derive(Debug, Default)]
pub(crate) struct Survey<'a> {
    pub defined: Definitions,
    /// Names that the program binds in the ordinary way, which are then no keywords.
    pub plain: FxHashSet<&'a str>,
    pub words: FxHashSet<&'a str>,
    pub labels: FxHashSet<&'a str>,
    /// Values named in upper case, and types named in lower case.
    pub constants: FxHashSet<&'a str>,
    pub lower_types: FxHashSet<&'a str>,
    /// Functions that seem to be given a pair, as in `map f pairs` or `f (a, b)`.
    pub handed_pairs: FxHashSet<&'a str>,
    /// Names that follow `let`, `const` or `var`.
    pub declared: FxHashSet<&'a str>,
    /// Names that the check found undefined.
    pub unbound: FxHashSet<&'a str>,
    /// Names that are bound to something in braces.
    pub braced: FxHashSet<&'a str>,
    /// Names that are bound to an Int literal, which Haskell lets be a fraction.
    pub numerals: FxHashSet<&'a str>,
    /// The words of the type in each top-level signature.
    pub signatures: FxHashMap<&'a str, Vec<Word<'a>>>,
    /// What the top level defines, and those of its functions whose calls print.
    pub globals: FxHashSet<String>,
    pub printers: FxHashSet<String>,
    /// The helpers that an earlier fix has added.
    pub helpers: FxHashSet<&'a str>,

    /// Keys are looked up by a variable, so dictionaries are maps and not records.
    pub has_maps: bool,
    /// Some text holds more than ASCII, on which languages differ about letters and lengths.
    pub has_wide_text: bool,
    /// An import may define any name.
    pub has_imports: bool,
    pub dialect: Dialect,
    /// Python's or OCaml's syntax occurs, though the file may be in neither.
    pub is_python: bool,
    pub is_ocaml: bool,
}

impl<'a> Survey<'a> {
    pub fn of(words: &[Word<'a>]) -> Survey<'a> {
        let mut survey = Survey::default();
        let mut open = Vec::new();
        for (index, word) in words.iter().enumerate() {
            let ahead = |count: usize| words.get(index + count).copied().unwrap_or(Word::END);
            let before = index
                .checked_sub(1)
                .map_or(Word::END, |before| words[before]);
            match word.kind {
                kind if kind.opens() => open.push(kind),
                kind if kind.closes() => drop(open.pop()),
                _ => {}
            }
            let is_label = before.is_any(&["{", ",", ";", "with", "|"])
                && ahead(1).is_any(&["=", ":", "::", ",", "}"]);
            if is_label && open.last() == Some(&Kind::OpenBrace) {
                survey.labels.insert(word.text);
            }
            survey.words.insert(word.text);
            survey.note_names(before, [*word, ahead(1), ahead(2)]);
            survey.note_dialect(before, [*word, ahead(1), ahead(2)]);
            if word.col == 0 && ahead(1).is_any(&[":", "::"]) {
                let ty = words[index + 2..].iter().take_while(|word| word.col > 0);
                survey.signatures.insert(word.text, ty.copied().collect());
            }
            if word.starts_line || word.kind == Kind::Backslash {
                survey.note_head(words, index);
            }
        }
        let looks_up = |three: &[Word]| {
            survey.braced.contains(three[0].text)
                && three[1].text == "["
                && three[2].kind == Kind::Lower
        };
        survey.has_maps |= words.windows(3).any(looks_up);
        survey.note_called_keywords(words);
        survey.dialect = Dialect::of_file(words, &survey);
        survey.is_ocaml &= survey.dialect != Dialect::Rust;
        survey
    }

    fn note_names(&mut self, before: Word<'a>, [word, next, third]: [Word<'a>; 3]) {
        let is_capitals = word.kind == Kind::Upper && !word.text.contains(char::is_lowercase);
        let is_named = word.starts_line || before.is_any(DEFINING);
        if is_capitals
            && is_named
            && next.text == "="
            && third.kind != Kind::Upper
            && third.text != "|"
        {
            self.constants.insert(word.text);
        }
        if before.is_any(&["map", "filter", "for_each", "|>"]) && next.text != "("
            || next.text == "(" && next.spaced
        {
            self.handed_pairs.insert(word.text);
        }
        if before.is_any(&["let", "mut", "const", "var"]) {
            self.declared.insert(word.text);
        }
        if word.kind == Kind::Lower && next.text == "=" && third.text == "{" {
            self.braced.insert(word.text);
        }

        self.has_maps |= word.text == "." && next.text == "get" && third.text == "(";
        if next.text == "=" && third.kind == Kind::Int {
            self.numerals.insert(word.text);
        }
        self.has_wide_text |= word.kind.is_literal() && !word.text.is_ascii();
        self.has_imports |= word.kind == Kind::Import && next.kind == Kind::Str;
    }

    fn note_dialect(&mut self, before: Word, [word, next, third]: [Word; 3]) {
        self.is_python |= word.starts_line && word.text == "def" && third.text == "(";
        self.is_python |= word.text == ":"
            && next.starts_line
            && before.kind.ends_atom()
            && self.words.contains("in");
        self.is_ocaml |= matches!(
            (word.text, next.text),
            ("let", "rec") | ("with" | "function", "|") | (";;", _) | ("List", ".")
        ) || word.text == "let" && word.col == 0
            || word.text == "fun" && !word.starts_line && next.kind.starts_atom();
    }

    /// Notes the names that the head of a definition or a lambda binds.
    fn note_head(&mut self, words: &[Word<'a>], start: usize) {
        // Heads may lie inside the brackets of other heads.
        const LONGEST_HEAD: usize = 200;
        let first = words[start];
        let mut end = step_over(words, start);
        while words
            .get(end)
            .is_some_and(|word| word.kind.starts_atom() && !word.starts_line)
        {
            end = step_over(words, end);
        }
        let sign = words.get(end).map_or("", |word| word.text);
        let head = words[start..end]
            .iter()
            .take(LONGEST_HEAD)
            .map(|word| word.text);
        if first.kind == Kind::Backslash {
            return self.plain.extend(head);
        }
        if first.kind == Kind::Type
            && words[end - 1].kind == Kind::Lower
            && words[start + 1].kind != Kind::Upper
        {
            self.lower_types.insert(words[end - 1].text);
        }
        let is_keyword =
            first.is_any(LEADING) || first.is_any(DEFINING) || first.text == "and" && self.is_ocaml;
        if matches!(sign, "=" | "<-")
            && first.kind == Kind::Lower
            && (!is_keyword || end == start + 1)
        {
            self.plain.extend(head);
        }
    }

    /// `let n = n + 1` defines a function named `let`, if something calls that.
    fn note_called_keywords(&mut self, words: &[Word<'a>]) {
        for (index, word) in words
            .iter()
            .enumerate()
            .filter(|(_, word)| word.is_any(&["let", "def", "data", "val", "var"]))
        {
            let rest = words[index + 1..]
                .iter()
                .take(200)
                .take_while(|word| !word.starts_line);
            let mut rest = rest.peekable();
            let is_alone = rest.peek().is_none();
            if !word.starts_line
                && !is_alone
                && !rest.any(|word| word.is_any(&["=", ":", "|", "of", "in"]))
            {
                self.plain.insert(word.text);
            }
        }
    }

    pub fn defines(&self, name: &str) -> bool {
        self.defined.names.contains(name) || self.plain.contains(name)
    }

    /// Whether a name can only be the library's, or another language's.
    pub fn is_free(&self, name: &str) -> bool {
        !self.has_imports && !self.defines(name)
    }
}
