//! Judges whether the best hits answer a query at all, since some chunk always ranks first.

use sno_embed::Kind;

use crate::chunk::Chunk;
use crate::knowledge::SCHEME;
use crate::rank::{self, Ranked};
use crate::shard::{Shard, Slot};
use crate::terms::{self, Term};
use crate::{Scope, absent, present};

/// So many hits are judged even when fewer are wanted, so that the verdict is the same.
pub const JUDGED_HITS: usize = 10;
/// The docs of the language itself. The others use words such as `thread` of the tools.
const LANGUAGE_PAGES: [&str; 5] = [
    "errors",
    "language",
    "library",
    "patterns",
    "quick-reference",
];
/// So much above a close cosine, a text needs no word of the query to answer it.
const SURE_MARGIN: f32 = 0.1;
/// A word that no more chunks hold may be all that a query turns on.
const RARE_IN_CHUNKS: usize = 8;
/// Beside a feature's name, these ask for nothing more.
const PLAIN_WORDS: &str = "type function variable value operator list check runtime reference";
/// For a query of which half the words are unknown.
const MAX_DOUBTFUL_HITS: usize = 3;
/// In a query no longer than this, a hit that misses one word has missed the point.
const SHORT_QUERY_WORDS: usize = 2;
const MAX_NAMED_WORDS: usize = 3;
const MAX_NAMED_CHARS: usize = 40;

/// From this cosine on, a text may be about what was asked, whatever its words. Chosen on the `tune`
/// halves of the labelled queries. A table gives unrelated texts higher cosines than an encoder.
pub fn close_cosine(kind: Kind) -> f32 {
    match kind {
        Kind::Static => 0.5,
        Kind::Onnx => 0.3,
    }
}

pub struct Judge<'a, 's> {
    pub query: &'a str,
    /// The built-in shards among those that were searched.
    pub built_in: &'a [&'s Shard],
    /// Those of every scope. A word that none of them holds is unknown.
    pub all: &'a [&'s Shard],
    pub close_cosine: f32,
}

/// Which of a query's words a hit holds.
struct Weighed<'s> {
    hit: Ranked<'s>,
    held: Vec<Term>,
}

impl<'s> Weighed<'s> {
    fn new(hit: Ranked<'s>, subject: &[(Term, String)]) -> Weighed<'s> {
        let own = terms::of_chunk(hit.chunk).into_iter().map(|(term, _)| term);
        let held = own.filter(|term| subject.iter().any(|(asked, _)| asked == term));
        Weighed {
            hit,
            held: held.collect(),
        }
    }

    /// Whether it has the word itself, and not only another with the same stem.
    fn spells(&self, word: &str) -> bool {
        let text = self.hit.chunk.text.to_lowercase();
        text.contains(word.strip_suffix('s').unwrap_or(word))
    }

    fn count_of(&self, words: &[(Term, String)]) -> usize {
        words
            .iter()
            .filter(|(term, _)| self.held.contains(term))
            .count()
    }

    /// Whether it holds two words in three.
    fn covers(&self, words: &[(Term, String)]) -> bool {
        3 * self.count_of(words) >= 2 * words.len()
    }

    /// How many of these its title holds.
    fn count_in_title(&self, words: &[(Term, String)]) -> usize {
        let title = terms::of_text(&self.hit.chunk.title);
        words
            .iter()
            .filter(|(term, _)| title.contains(term))
            .count()
    }

    fn is_built_in(&self) -> bool {
        self.hit.chunk.source.starts_with(SCHEME)
    }

    fn is_about_the_tools(&self) -> bool {
        let page = self
            .hit
            .chunk
            .source
            .strip_prefix(SCHEME)
            .and_then(|it| it.strip_prefix("docs/"));
        page.and_then(|it| it.split('#').next())
            .is_some_and(|it| !LANGUAGE_PAGES.contains(&it))
    }
}

impl<'s> Judge<'_, 's> {
    /// The hits that are worth showing, and what to say in place of the others.
    pub fn sift(&self, hits: Vec<Ranked<'s>>) -> (Vec<Ranked<'s>>, Vec<String>) {
        let subject = terms::subject_of(self.query);
        if subject.is_empty() {
            return (hits, Vec::new());
        }
        let hits: Vec<Weighed> = hits
            .into_iter()
            .map(|hit| Weighed::new(hit, &subject))
            .collect();
        let asked = absent::asked_in(self.query);
        if asked.features.is_empty() {
            return self.unless_unrelated(hits, &subject);
        }
        let mut rest = terms::subject_of(&asked.rest);
        let plain = terms::of_text(PLAIN_WORDS);
        rest.retain(|(term, _)| !plain.contains(term));
        // `class` in `character class` and `null` in `JSON null` are the docs' own words.
        let has_other_sense = |it: &&Weighed| {
            !asked.is_certain
                && it.covers(&subject)
                && it.count_of(&rest) > 0
                && asked.is_mentioned_in(&it.hit.chunk.text)
        };
        if hits
            .iter()
            .filter(has_other_sense)
            .any(|it| !it.is_about_the_tools())
        {
            return (all_of(hits), Vec::new());
        }
        let answers = asked.features.iter().map(|it| it.answer.clone()).collect();
        let shows_feature = |it: &&Weighed| {
            if !it.is_built_in() {
                return it.covers(&subject);
            }
            let is_titled = it.count_in_title(&subject) == subject.len();
            let holds_all = subject.len() > 1 && it.held.len() == subject.len();
            let is_example = it.hit.chunk.scope != Scope::Docs;
            (is_titled || holds_all) && !it.is_about_the_tools()
                || is_example && asked.is_mentioned_in(&it.hit.chunk.text)
        };
        let shows_rest = |it: &&Weighed| {
            it.count_of(&rest) > 0 || !rest.is_empty() && it.hit.cosine >= self.close_cosine
        };
        let sources = asked.features.iter().flat_map(|feature| &feature.sources);
        let nearest_way = sources.filter_map(|source| self.start_of(source));
        let on_feature = hits.iter().filter(shows_feature).map(|it| it.hit);
        // What the query asks besides keeps its rank, but a single word may be there by chance.
        let on_rest = hits.iter().filter(shows_rest).map(|it| it.hit);
        let ordered: Vec<Ranked> = match rest.len() {
            0 | 1 => nearest_way.chain(on_feature).chain(on_rest).collect(),
            _ => on_rest.chain(nearest_way).chain(on_feature).collect(),
        };
        (without_repeats(ordered), answers)
    }

    /// The first chunk of a built-in entry or section, if its scope is searched.
    fn start_of(&self, source: &str) -> Option<Ranked<'s>> {
        first_chunk(self.built_in, |it| it.source == source).map(Ranked::certain)
    }

    /// Says so if no hit answers the query, and points to what does in another scope.
    fn unless_unrelated(
        &self,
        mut hits: Vec<Weighed<'s>>,
        subject: &[(Term, String)],
    ) -> (Vec<Ranked<'s>>, Vec<String>) {
        let unknown = subject
            .iter()
            .filter(|(term, _)| self.chunks_with(*term) == 0);
        let unknown: Vec<&str> = unknown.map(|(_, word)| word.as_str()).collect();
        let answers = |it: &Weighed| {
            it.covers(subject)
                || it.hit.cosine >= self.close_cosine + SURE_MARGIN
                || unknown.is_empty() && it.held.len() > 1
        };
        let is_answered = hits.iter().any(answers);
        let named = present::asked_in(self.query).and_then(|phrase| {
            let chunk = first_chunk(self.all, |it| phrase.is_explained_in(it))?;
            Some((phrase, chunk))
        });
        if let Some((phrase, chunk)) = named {
            let rest = subject
                .iter()
                .filter(|(term, _)| !phrase.terms.contains(term));
            let rest: Vec<&str> = rest.map(|(_, word)| word.as_str()).collect();
            let is_whole = rest.len() <= 1 && !rest.iter().any(|word| unknown.contains(word));
            let page = first_chunk(self.built_in, |it| it == chunk).filter(|_| is_whole);
            let mut notes = Vec::new();
            if !is_answered && page.is_none() {
                notes.push(format!("{} {}", verdict(&hits), phrase.pointer(chunk)));
            }
            let ordered = page.map(Ranked::certain).into_iter().chain(all_of(hits));
            return (without_repeats(ordered.collect()), notes);
        }
        if is_answered {
            return (all_of(hits), Vec::new());
        }
        let elsewhere = self.answer_elsewhere(subject);
        // An unknown word may only be a synonym, so the hits of a longer query go only if half are.
        let foreign = unknown.iter().filter(|word| !self.is_compound(word));
        // A trace's title names an error, so it cannot show what the trace is about.
        let has_topics = hits.iter().any(|it| it.hit.chunk.scope != Scope::Traces);
        let is_short = has_topics && subject.len() <= SHORT_QUERY_WORDS;
        if is_short || 2 * foreign.count() >= subject.len() {
            hits.retain(|it| self.may_answer(it, subject));
            hits.truncate(MAX_DOUBTFUL_HITS);
        }
        let note = match elsewhere {
            Some(chunk) => format!("{} Another scope has {}.", verdict(&hits), chunk.source),
            None => doubt(verdict(&hits), &unknown),
        };
        (all_of(hits), vec![note])
    }

    /// Whether a hit that holds only part of the query is really about that part.
    fn may_answer(&self, it: &Weighed, subject: &[(Term, String)]) -> bool {
        let is_own_code = it.hit.chunk.scope.is_project_code() && !it.held.is_empty();
        if is_own_code || it.held.len() > 1 || it.hit.cosine >= self.close_cosine {
            return true;
        }
        let mut rare = subject.to_vec();
        rare.retain(|(term, word)| {
            it.held.contains(term) && self.chunks_with(*term) <= RARE_IN_CHUNKS && it.spells(word)
        });
        match it.is_about_the_tools() {
            true => it.count_in_title(&rare) > 0,
            false => !rare.is_empty() || it.count_in_title(subject) > 0,
        }
    }

    /// The best chunk of any scope that has the query's words.
    fn answer_elsewhere(&self, subject: &[(Term, String)]) -> Option<&'s Chunk> {
        let terms: Vec<Term> = subject.iter().map(|(term, _)| *term).collect();
        let best = rank::rank(self.all, &terms, None, JUDGED_HITS).into_iter();
        let mut weighed = best.map(|hit| Weighed::new(hit, subject));
        let is_answer = |it: &Weighed| {
            it.held.len() == subject.len() || it.covers(subject) && it.count_in_title(subject) > 1
        };
        weighed.find(is_answer).map(|it| it.hit.chunk)
    }

    /// Whether it is two known words run together, as `hashmap` is.
    fn is_compound(&self, word: &str) -> bool {
        const SHORTEST_PART: usize = 3;
        let is_known = |part: &str| {
            terms::of_text(part)
                .iter()
                .all(|term| self.chunks_with(*term) > 0)
        };
        let last_cut = word
            .len()
            .saturating_sub(SHORTEST_PART)
            .min(MAX_NAMED_CHARS);
        let mut cuts = (SHORTEST_PART..=last_cut).filter_map(|at| word.split_at_checked(at));
        cuts.any(|(start, end)| is_known(start) && is_known(end))
    }

    fn chunks_with(&self, term: Term) -> usize {
        self.all
            .iter()
            .map(|shard| shard.postings.chunks_with(term))
            .sum()
    }
}

/// Whether one of the best hits has all that a query is about.
pub fn holds_every_word(hits: &[Ranked], query: &str) -> bool {
    let subject = terms::subject_of(query);
    let mut best = hits.iter().take(JUDGED_HITS);
    best.any(|hit| Weighed::new(*hit, &subject).held.len() == subject.len())
}

fn first_chunk<'s>(shards: &[&'s Shard], is_wanted: impl Fn(&Chunk) -> bool) -> Option<&'s Chunk> {
    let shards = shards.iter().copied();
    let chunks = shards.flat_map(|it| (0..it.slots() as Slot).filter_map(|slot| it.chunk(slot)));
    let wanted = chunks.map(|it| &**it).filter(|it| is_wanted(it));
    wanted.min_by_key(|it| it.line)
}

fn verdict(hits: &[Weighed]) -> &'static str {
    match hits.is_empty() {
        true => "Nothing relevant was found.",
        false => "These hits match only part of the query.",
    }
}

/// No hit keeps a higher score than the one before it.
fn without_repeats(ordered: Vec<Ranked<'_>>) -> Vec<Ranked<'_>> {
    let mut kept: Vec<Ranked> = Vec::new();
    for found in ordered {
        // Two roots may hold equal chunks, and those are no repeats.
        if !kept
            .iter()
            .any(|known| std::ptr::eq(known.chunk, found.chunk))
        {
            let score = kept
                .last()
                .map_or(found.score, |last| last.score.min(found.score));
            kept.push(Ranked { score, ..found });
        }
    }
    kept
}

fn all_of(hits: Vec<Weighed<'_>>) -> Vec<Ranked<'_>> {
    hits.into_iter().map(|it| it.hit).collect()
}

fn doubt(verdict: &str, unknown: &[&str]) -> String {
    if unknown.is_empty() {
        return format!("{verdict} Synoema may have no such feature, or another word for it.");
    }
    let quote = |word: &&str| {
        format!(
            "`{}`",
            String::from_iter(word.chars().take(MAX_NAMED_CHARS))
        )
    };
    let named: Vec<String> = unknown.iter().take(MAX_NAMED_WORDS).map(quote).collect();
    format!(
        "{verdict} No page or example mentions {}, so Synoema has no such feature built in, or \
         has another word for it.",
        named.join(" or ")
    )
}
