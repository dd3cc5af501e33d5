//! The hits and notes of one search, from indexes that are as current as they will get.

use std::path::{Path, PathBuf};

use sno_files::LeftOut;

use crate::collection::Collection;
use crate::crowding::{self, Knowledge, is_code};
use crate::rank::Ranked;
use crate::relevance::{self, JUDGED_HITS, Judge};
use crate::shard::vector::Vector;
use crate::{Found, Hit, MAX_HITS, Mode, Query, Scope, named, rank, terms};

pub struct Ready<'a> {
    /// The projects' indexes, each with its root.
    pub own: Vec<(&'a PathBuf, &'a Collection)>,
    pub built_in: &'a Collection,
    pub roots: &'a [&'a PathBuf],
    /// The query's, if there is a model.
    pub vector: Option<Vector>,
    pub close_cosine: f32,
    pub notes: Vec<String>,
    pub left_out: LeftOut,
}

impl Ready<'_> {
    /// `text` is the part of the query's that is looked at.
    pub fn answer(self, query: &Query, text: &str) -> Found {
        let Ready {
            own,
            built_in,
            roots,
            vector,
            close_cosine,
            mut notes,
            mut left_out,
        } = self;
        let scopes = || query.searched();
        let indexes = || own.iter().map(|(_, index)| *index).chain([built_in]);
        let root_of = |hit: &Ranked| Some(own.get(hit.shard? / scopes().count())?.0);
        let shards: Vec<_> = indexes()
            .flat_map(|index| scopes().map(|scope| index.shard(scope)))
            .collect();
        let waiting: usize = shards.iter().map(|shard| shard.unembedded()).sum();
        if vector.is_some() && waiting > 0 {
            notes.push(format!(
                "The search is lexical until {waiting} more chunks are embedded."
            ));
        }
        let vector = vector.filter(|_| waiting == 0);
        let mode = if vector.is_some() {
            query.mode
        } else {
            Mode::Lexical
        };
        let terms = if mode == Mode::Vector {
            Vec::new()
        } else {
            terms::of_query(text)
        };
        let wanted = query.hits.min(MAX_HITS);
        let judged = wanted.max(JUDGED_HITS);
        let mut ranked = rank::rank(&shards, &terms, vector.as_deref(), usize::MAX);
        let is_no_copy = |hit: &Ranked| {
            root_of(hit).is_none_or(|root| !is_in_nested(root, &hit.chunk.source, roots))
        };
        ranked.retain(is_no_copy);
        let mut answering_notes = 0;
        let asks_knowledge = scopes().any(|scope| !scope.is_project_code());
        // A word such as `sort` may be a name and a question too, so the other scopes keep some room.
        let most_declared = match mode {
            Mode::Vector => 0,
            _ if asks_knowledge => wanted.div_ceil(2),
            _ => wanted,
        };
        let mut declared = named::declarations(&shards, text);
        declared.retain(|(hit, _)| is_no_copy(hit));
        declared.truncate(most_declared);
        let mut knowledge = Knowledge::Behind;
        if asks_knowledge && scopes().any(Scope::is_project_code) {
            knowledge = Knowledge::of(&ranked, text);
        }
        let is_question =
            knowledge > Knowledge::Behind && declared.iter().all(|(hit, _)| is_code(hit));
        let mut code = Vec::new();
        if is_question {
            (code, ranked) = ranked.into_iter().partition(is_code);
            code.retain(|hit| !named::is_among(&declared, hit));
        }
        ranked.truncate(judged);
        let is_known = knowledge == Knowledge::Whole;
        // `exceptions` may be a Python module and a question too, but `class Result` is only a name.
        let may_be_feature = is_question && is_known && !text.contains(' ');
        // A search of the project's own code asks nothing about the language.
        if asks_knowledge && (declared.is_empty() || may_be_feature) {
            let known = Scope::ALL
                .iter()
                .filter(|it| **it != Scope::Code || query.scopes.contains(it));
            let all = indexes().flat_map(|index| known.clone().map(|&scope| index.shard(scope)));
            let judge = Judge {
                query: text,
                built_in: &Vec::from_iter(scopes().map(|scope| built_in.shard(scope))),
                all: &Vec::from_iter(all),
                close_cosine,
            };
            let (kept, verdict) = judge.sift(ranked);
            ranked = kept;
            answering_notes = verdict.len();
            notes.splice(..0, verdict);
        }
        if !code.is_empty() {
            let room = (wanted / 2).saturating_sub(declared.len());
            ranked = crowding::merge(ranked, code, room, wanted - declared.len());
        }
        if declared.is_empty() && !relevance::holds_every_word(&ranked, text) {
            notes.extend(left_out.in_full());
        } else if !scopes().any(Scope::is_project_code) {
            // A question about the language was answered, and the project hardly matters.
            left_out = LeftOut::default();
        }
        let hit = |(ranked, own_line): (Ranked, u32)| {
            let mut hit = Hit::from(ranked);
            hit.project = root_of(&ranked).cloned();
            if hit.scope == Scope::Code || !query.scopes.contains(&hit.scope) {
                (hit.scope, hit.line) = (Scope::Code, own_line);
            }
            hit
        };
        let hits = named::before(&declared, ranked)
            .take(wanted)
            .map(hit)
            .collect();
        Found {
            hits,
            mode,
            notes,
            left_out: left_out.0,
            answering_notes,
            is_known,
        }
    }
}

/// Whether a file of `root` lies in another of the roots inside it, which has it too.
fn is_in_nested(root: &Path, source: &str, roots: &[&PathBuf]) -> bool {
    let file = root.join(source);
    let mut around = roots.iter().filter(|other| file.starts_with(other));
    around.any(|other| !root.starts_with(other))
}
