//! The language in which a file, or one declaration, was written. It decides what `/`, `%`, `^`
//! and their like mean. Python and JavaScript have a translator of their own, and never come here.

use sno_syntax::token::Kind;

use crate::survey::Survey;
use crate::words::{Word, step_over};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// Ours, perhaps with habits of any language. What is valid keeps its meaning.
    #[default]
    Synoema,
    Haskell,
    OCaml,
    Rust,
}

impl Dialect {
    /// Each sign must be gone from a translation, which would otherwise be translated again.
    pub(crate) fn of_file(words: &[Word], survey: &Survey) -> Dialect {
        if (0..words.len()).any(|index| is_rust_function(words, index)) {
            return Dialect::Rust;
        }
        let shows = |is_sign: fn(&[Word; 4]) -> bool| {
            (0..words.len()).any(|index| {
                let next = [0, 1, 2, 3].map(|count| word_at(words, index + count));
                (next[1].text == "::" || !survey.plain.contains(next[0].text)) && is_sign(&next)
            })
        };
        if survey.is_ocaml && shows(is_ocaml) {
            Dialect::OCaml
        } else if shows(is_haskell_signature) || shows(is_haskell) && !shows(is_not_haskell) {
            Dialect::Haskell
        } else {
            Dialect::Synoema
        }
    }

    /// The language of one declaration or script, in a file of this one.
    pub(crate) fn of_item(self, words: &[Word]) -> Dialect {
        let start = usize::from(word_at(words, 0).is_any(&["pub", "export"]));
        if is_rust_function(words, start) {
            return Dialect::Rust;
        }
        let has = |texts: &[&str]| words.iter().any(|word| word.is_any(texts));
        let interpolates = words.iter().any(|word| word.kind == Kind::StrOpen);
        let first = word_at(words, 0);
        if has(&["?"]) && has(&["->"]) || crate::is_helper(first.text) {
            return Dialect::Synoema;
        }
        let is_ours = interpolates || self != Dialect::OCaml && has(&["|>"]);
        if is_ours { Dialect::Synoema } else { self }
    }
}

fn word_at<'a>(words: &[Word<'a>], index: usize) -> Word<'a> {
    words.get(index).copied().unwrap_or(Word::END)
}

fn is_rust_function(words: &[Word], index: usize) -> bool {
    word_at(words, index).text == "fn"
        && word_at(words, index + 1).kind.is_name()
        && word_at(words, index + 2).text == "("
        && word_at(words, step_over(words, index + 2)).is_any(&["{", "->"])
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
