//! Keeps a project's code in other languages from crowding out an answer about Synoema.
//!
//! A large project has many short functions with any common word in their name, and those outscore
//! the page that explains the word.

use crate::knowledge::SCHEME;
use crate::rank::Ranked;
use crate::relevance::JUDGED_HITS;
use crate::terms::{self, Term};
use crate::{Scope, absent};

/// What is left of a score in `code` when the query is about the language.
const CODE_STANDING: f32 = 0.8;

/// How well the built-in knowledge answers a query.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Knowledge {
    /// The project's code has more of the query, or nothing has much of it.
    Behind,
    /// A hit holds two words in three, and no code holds more.
    Most,
    /// A hit holds every word, or the query only names what the language lacks.
    Whole,
}

impl Knowledge {
    pub fn of(ranked: &[Ranked], query: &str) -> Knowledge {
        let subject = terms::subject_of(query).into_iter();
        let subject: Vec<Term> = subject.map(|(term, _)| term).collect();
        let most_held = |is_wanted: fn(&Ranked) -> bool| {
            let best = ranked.iter().filter(|hit| is_wanted(hit)).take(JUDGED_HITS);
            best.map(|hit| held(hit, &subject)).max()
        };
        let asked = absent::asked_in(query);
        if !asked.features.is_empty() && terms::subject_of(&asked.rest).is_empty() {
            return Knowledge::Whole;
        }
        match most_held(is_built_in) {
            Some(count) if count == subject.len() => Knowledge::Whole,
            Some(count) if 3 * count >= 2 * subject.len() && Some(count) >= most_held(is_code) => {
                Knowledge::Most
            }
            _ => Knowledge::Behind,
        }
    }
}

fn held(hit: &Ranked, subject: &[Term]) -> usize {
    let own = terms::of_chunk(hit.chunk).into_iter();
    own.filter(|(term, _)| subject.contains(term)).count()
}

fn is_built_in(hit: &Ranked) -> bool {
    hit.chunk.source.starts_with(SCHEME)
}

/// A `.sno` file is not, since it shows the language too.
pub fn is_code(hit: &Ranked) -> bool {
    hit.chunk.scope == Scope::Code
}

/// Gives `code` at most `room` of the first `wanted` places, and those that no other hit takes. One
/// of them goes to the built-in knowledge.
pub fn merge<'s>(
    mut answers: Vec<Ranked<'s>>,
    mut code: Vec<Ranked<'s>>,
    room: usize,
    wanted: usize,
) -> Vec<Ranked<'s>> {
    code.truncate(room.max(wanted.saturating_sub(answers.len())));
    for mut hit in code {
        hit.score *= CODE_STANDING;
        answers.push(hit);
    }
    answers.sort_by(|a, b| b.score.total_cmp(&a.score));
    // The project's prose may fill the other places.
    if let Some(first) = answers.iter().position(is_built_in)
        && first >= wanted
        && wanted > 1
    {
        answers[wanted - 1..=first].rotate_right(1);
    }
    answers
}
