//! The terms that lexical search matches: stems of words, whole identifiers and operators.
//!
//! `parse_int`, `parseInt` and `ParseInt` all give `pars`, `int` and `parseint`.

use std::cell::RefCell;
use std::hash::BuildHasher;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::chunk::Chunk;

/// A term's hash. Terms are never stored, so it need not be the same in every build.
pub type Term = u64;

/// How many mentions a word of the title counts for, besides the one in the text.
const TITLE_WEIGHT: u16 = 2;
const LONGEST_STEMMED: usize = 32;
const STEMS_KEPT: usize = 50_000;
const MAX_QUERY_TERMS: usize = 64;
const OPERATOR_CHARS: &str = "+-*/%<>=!&|:.?\\$";
/// Left out of a query that has other words. No keyword of any language is here: "where" and
/// "if" are what a query about a syntax error turns on.
const FILLERS: &[&str] = &[
    "a", "an", "and", "are", "at", "be", "by", "can", "do", "does", "for", "from", "how", "i",
    "into", "is", "it", "its", "me", "my", "of", "on", "or", "should", "so", "that", "the",
    "their", "this", "to", "what", "which", "with",
];

/// How a question is put, which says nothing of what it is about.
const FRAMING: &str = "about any anything available built builtin code create declare define \
    defining doc docs documentation doesn don equivalent example examples exist feature features \
    get handle handling has have implement implementing in instead isn keyword language like make \
    need not over please possible program programming s statement statements support supported \
    supports synoema syntax t there through use using via want way we when where why work works \
    write writing you your";

thread_local! {
    /// Stemming takes ten times as long as looking a word up.
    static STEMS: RefCell<FxHashMap<Term, Term>> = RefCell::default();
}

/// A chunk's terms, each once, with the number of its mentions.
pub fn of_chunk(chunk: &Chunk) -> Vec<(Term, u16)> {
    sno_budget::checkpoint();
    let mut counts = FxHashMap::<Term, u16>::with_capacity_and_hasher(128, FxBuildHasher);
    let parts = [
        (&*chunk.title, TITLE_WEIGHT),
        (&*chunk.text, 1),
        (chunk.place(), 1),
    ];
    for (text, weight) in parts {
        scan(text, &mut |term, _| {
            let count = counts.entry(term).or_default();
            *count = count.saturating_add(weight);
        });
    }
    counts.into_iter().collect()
}

pub fn of_query(text: &str) -> Vec<Term> {
    let (mut telling, mut fillers) = (Vec::new(), Vec::new());
    scan(text, &mut |term, word| {
        let is_filler = FILLERS.contains(&word);
        let terms = if is_filler {
            &mut fillers
        } else {
            &mut telling
        };
        if terms.len() < MAX_QUERY_TERMS && !terms.contains(&term) {
            terms.push(term);
        }
    });
    if telling.is_empty() { fillers } else { telling }
}

/// The terms that say what a query is about, each with its word.
pub fn subject_of(text: &str) -> Vec<(Term, String)> {
    let mut subject: Vec<(Term, String)> = Vec::new();
    scan(text, &mut |term, word| {
        let is_empty = FILLERS.contains(&word) || FRAMING.split(' ').any(|it| it == word);
        let is_new = subject.iter().all(|(known, _)| *known != term);
        if !is_empty && is_new && subject.len() < MAX_QUERY_TERMS {
            subject.push((term, word.to_owned()));
        }
    });
    subject
}

/// The terms of any text, with repeats.
pub fn of_text(text: &str) -> Vec<Term> {
    let mut terms = Vec::new();
    scan(text, &mut |term, _| terms.push(term));
    terms
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Name,
    Operator,
    /// Scripts that put no spaces between words are matched a character at a time.
    Ideograph,
    Other,
}

fn class(c: char) -> Class {
    match c {
        '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' => Class::Ideograph,
        // Korean joins its endings to a word. Thai and Lao have no spaces, nor has narrow katakana.
        '\u{AC00}'..='\u{D7A3}' | '\u{E00}'..='\u{EFF}' | '\u{FF66}'..='\u{FF9F}' => {
            Class::Ideograph
        }
        _ if c == '_' || c.is_alphanumeric() => Class::Name,
        ' ' | '\n' => Class::Other,
        _ if OPERATOR_CHARS.contains(c) => Class::Operator,
        _ => Class::Other,
    }
}

/// Gives each term together with its word in lower case.
fn scan(mut text: &str, emit: &mut impl FnMut(Term, &str)) {
    let mut whole = String::new();
    while let Some(first) = text.chars().next() {
        let kind = class(first);
        let end = match kind {
            Class::Ideograph => first.len_utf8(),
            _ => text.find(|c| class(c) != kind).unwrap_or(text.len()),
        };
        let run;
        (run, text) = text.split_at(end);
        match kind {
            Class::Name => split_name(run, &mut whole, emit),
            Class::Ideograph => emit(hash(run), run),
            Class::Operator if (2..=3).contains(&run.len()) => emit(hash(run), run),
            Class::Operator | Class::Other => {}
        }
    }
}

fn split_name(name: &str, whole: &mut String, emit: &mut impl FnMut(Term, &str)) {
    whole.clear();
    let (mut part_start, mut parts) = (0, 0);
    let mut previous = '_';
    let mut chars = name.chars().chain(['_']).peekable();
    while let Some(c) = chars.next() {
        // `HTTPServer` parts before the `S`.
        let starts_word = c.is_uppercase()
            && (!previous.is_uppercase() || chars.peek().is_some_and(|next| next.is_lowercase()));
        let is_boundary = c == '_' || starts_word || c.is_numeric() != previous.is_numeric();
        if is_boundary && part_start < whole.len() {
            emit(stem(&whole[part_start..]), &whole[part_start..]);
            (part_start, parts) = (whole.len(), parts + 1);
        }
        match c {
            '_' => {}
            _ if c.is_ascii() => whole.push(c.to_ascii_lowercase()),
            _ => whole.extend(c.to_lowercase()),
        }
        previous = c;
    }
    if parts > 1 {
        emit(stem(whole), whole);
    }
}

fn stem(word: &str) -> Term {
    let plain = hash(word);
    if !(3..=LONGEST_STEMMED).contains(&word.len()) {
        return plain;
    }
    STEMS.with_borrow_mut(|stems| {
        if stems.len() == STEMS_KEPT {
            stems.clear();
        }
        let stemmed = || hash(&Stemmer::create(Algorithm::English).stem(word));
        *stems.entry(plain).or_insert_with(stemmed)
    })
}

fn hash(word: &str) -> Term {
    FxBuildHasher.hash_one(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> String {
        let mut words = Vec::new();
        scan(text, &mut |_, word| words.push(word.to_owned()));
        words.join(" ")
    }

    #[test]
    fn identifiers_give_their_parts_and_themselves() {
        assert_eq!(words("parse_int x"), "parse int parseint x");
        assert_eq!(words("HTTPServer"), "http server httpserver");
        assert_eq!(words("__utf8Len__"), "utf 8 len utf8len");
        assert_eq!(words("xs |> f, a = Größe 排序"), "xs |> f a größe 排 序");
    }

    #[test]
    fn spellings_and_endings_meet() {
        assert_eq!(of_query("parseInt"), of_query("parse_int"));
        assert_eq!(of_query("sorted lists"), of_query("Sorting the list"));
        assert_eq!(of_query("and").len(), 1);
    }
}
