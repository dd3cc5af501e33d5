//! The language in which a file, or one declaration, was written. It decides what `/`, `%`, `^`
//! and their like mean.

use sno_syntax::token::Kind;

use crate::survey::{DEFINING, Survey};
use crate::words::{Word, step_over};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// Ours, perhaps with habits that several languages share. What is valid keeps its meaning.
    #[default]
    Synoema,
    Haskell,
    OCaml,
    Python,
    JavaScript,
    Rust,
}

impl Dialect {
    /// Whether a valid program may have no types, so that making it check could change it.
    pub fn is_dynamic(self) -> bool {
        matches!(self, Dialect::Python | Dialect::JavaScript)
    }

    pub(crate) fn is_imperative(self) -> bool {
        self.is_dynamic() || self == Dialect::Rust
    }

    /// Each sign must be gone from a translation, which would otherwise be translated again.
    pub(crate) fn of_file(words: &[Word], survey: &Survey) -> Dialect {
        if let Some(dialect) = (0..words.len()).find_map(|index| of_function(words, index)) {
            return dialect;
        }
        let shows = |is_sign: fn(&[Word; 4]) -> bool| {
            (0..words.len()).any(|index| {
                let next = [0, 1, 2, 3].map(|count| word_at(words, index + count));
                (next[1].text == "::" || !survey.plain.contains(next[0].text)) && is_sign(&next)
            })
        };
        let has_main = words
            .windows(2)
            .any(|two| two[0].text == "main" && two[1].text == "=");
        let has_equation =
            (0..words.len()).any(|index| words[index].col == 0 && is_equation(&words[index..]));
        if shows(is_javascript) {
            Dialect::JavaScript
        } else if survey.is_ocaml && shows(is_ocaml) {
            Dialect::OCaml
        } else if shows(is_haskell_signature) || shows(is_haskell) && !shows(is_not_haskell) {
            Dialect::Haskell
        } else if !has_main && !has_equation && shows(is_python_script) {
            Dialect::Python
        } else if !has_main && !has_equation && shows(is_javascript_script) {
            Dialect::JavaScript
        } else {
            Dialect::Synoema
        }
    }

    /// The language of one declaration or script, in a file of this one.
    pub(crate) fn of_item(self, words: &[Word]) -> Dialect {
        let start = usize::from(word_at(words, 0).is_any(&["pub", "export"]));
        if let Some(own) = of_function(words, start) {
            return own;
        }
        let has = |texts: &[&str]| words.iter().any(|word| word.is_any(texts));
        let interpolates = words.iter().any(|word| word.kind == Kind::StrOpen);
        let first = word_at(words, 0);
        if has(&["?"]) && has(&["->"]) || crate::is_helper(first.text) {
            return Dialect::Synoema;
        }
        if matches!(self, Dialect::Haskell | Dialect::OCaml | Dialect::Rust) {
            let is_ours = interpolates || self != Dialect::OCaml && has(&["|>"]);
            return if is_ours { Dialect::Synoema } else { self };
        }
        let is_called = |two: &[Word]| two[1].is_any(&["(", "[", "."]) && !two[1].spaced;
        let is_our_main =
            first.text == "main" && (interpolates || !words.windows(2).any(is_called));
        if is_equation(words) || first.kind.is_reserved() || has(&["|>", "\\", "<-"]) {
            return Dialect::Synoema;
        }
        if self.is_dynamic() && !is_our_main {
            return self;
        }
        // One expression of theirs. Only these words would make it mean something else in ours.
        if !has(&["/", "%", "^", "round", "**"]) || interpolates {
            Dialect::Synoema
        } else if has(&["lambda"]) && has(&[":"]) || has(&["for"]) && has(&["in"]) {
            Dialect::Python
        } else if has(&["=>"]) && words.windows(2).any(is_called) {
            Dialect::JavaScript
        } else {
            Dialect::Synoema
        }
    }
}

fn word_at<'a>(words: &[Word<'a>], index: usize) -> Word<'a> {
    words.get(index).copied().unwrap_or(Word::END)
}

/// The language of a function that starts at `index` with a keyword.
fn of_function(words: &[Word], index: usize) -> Option<Dialect> {
    let open = index + 1 + usize::from(word_at(words, index + 1).kind.is_name());
    if word_at(words, open).text != "(" {
        return None;
    }
    let after = word_at(words, step_over(words, open)).text;
    match (word_at(words, index).text, after) {
        ("def", ":" | "->") => Some(Dialect::Python),
        ("function", "{" | ":") => Some(Dialect::JavaScript),
        ("fn", "{" | "->") if open > index + 1 => Some(Dialect::Rust),
        _ => None,
    }
}

/// `name parameters =`, which neither Python nor JavaScript has.
fn is_equation(words: &[Word]) -> bool {
    let start = usize::from(word_at(words, 0).is_any(DEFINING));
    let (name, next) = (word_at(words, start), word_at(words, start + 1));
    let mut end = start + 1;
    while word_at(words, end).kind.starts_atom() && !word_at(words, end).starts_line {
        end = step_over(words, end);
    }
    name.kind == Kind::Lower
        && !name.is_any(&["if", "for", "while", "else"])
        && end > start + 1
        && (next.spaced || next.text != "[")
        && word_at(words, end).text == "="
}

fn is_javascript([word, next, third, fourth]: &[Word; 4]) -> bool {
    let is_declared = word.col == 0 && word.is_any(&["const", "let", "var"]) && third.text == "=";
    word.is_any(&["console", "Math"]) && next.text == "." && !next.spaced
        || word.text == "for" && next.text == "(" && third.is_any(&["let", "const", "var"])
        || word.text == "const" && next.text != "main" && is_declared && fourth.text == "("
}

fn is_javascript_script([word, next, third, _]: &[Word; 4]) -> bool {
    word.is_any(&["const", "var"]) && next.kind.is_name() && third.text == "="
        || word.text == "."
            && next.is_any(&["map", "filter", "reduce", "forEach"])
            && third.text == "("
        || ["===", "!=="].contains(&word.written)
}

fn is_python_script([word, next, third, _]: &[Word; 4]) -> bool {
    word.text == "print" && next.text == "(" && (!next.spaced || word.col == 0)
        || word.is_any(&["import", "from"])
            && next.is_any(&["math", "functools", "itertools", "typing"])
        || word.kind.ends_atom() && next.text == ":" && !next.spaced && third.starts_line
}

fn is_ocaml([word, next, third, _]: &[Word; 4]) -> bool {
    word.text == "let" && (next.text == "rec" || next.text == "(" && third.text == ")")
        || word.is_any(&["with", "function"]) && next.text == "|"
        || word.is_any(&["List", "Printf", "String"]) && next.text == "."
        || word.is_any(&[";;", "print_int", "print_endline", "string_of_int"])
}

fn is_haskell_signature([word, next, ..]: &[Word; 4]) -> bool {
    word.col == 0 && word.kind == Kind::Lower && next.text == "::"
}

/// Its writer knows our `/` too, and has only kept a word of Haskell's.
fn is_not_haskell([word, next, third, _]: &[Word; 4]) -> bool {
    ["%", "!="].contains(&word.written)
        || word.text == "[" && next.kind.is_literal() && third.kind.is_literal()
}

fn is_haskell([word, next, third, fourth]: &[Word; 4]) -> bool {
    const WORDS: &[&str] = &[
        "where",
        "deriving",
        "otherwise",
        "fromIntegral",
        "mapM_",
        "$",
    ];
    let is_applied = next.spaced && next.kind.starts_atom();
    word.is_any(WORDS) && !next.is_any(&["=", "->"])
        || word.col == 0 && word.is_any(&["data", "newtype"]) && next.kind == Kind::Upper
        || word.text == "import" && next.is_any(&["Data", "Control", "qualified"])
        || word.text == "=" && next.text == "do" && third.starts_line
        || word.kind == Kind::Foreign && word.text.starts_with('`')
        || word.is_any(&["div", "quot", "divMod"]) && is_applied
        || word.text == "putStrLn"
            && !third.is_any(crate::LIST_WORDS)
            && !fourth.is_any(crate::LIST_WORDS)
            && next.text != "["
}
