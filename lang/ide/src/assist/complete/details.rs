//! Ranks the candidates, and finds the types and docs of those that are kept.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;
use sno_toolchain::Fixes;

use super::candidates::{Candidate, Candidates, Meaning};
use super::{Completion, CompletionKind};
use crate::assist::built_in_kind;
use crate::assist::draft::PLACEHOLDER;
use crate::describe::built_in_doc;
use crate::graph::DocId;
use crate::index::Kind;
use crate::resolve::Declared;

impl Candidates<'_> {
    /// Also says whether there were more.
    pub fn best(mut self, limit: usize) -> (Vec<Completion>, bool) {
        let mut found = std::mem::take(&mut self.found);
        let is_cut = found.len() > limit;
        if is_cut {
            found.select_nth_unstable_by(limit, by_rank);
            found.truncate(limit);
        }
        found.sort_by(by_rank);
        // For each file, the items that lack a written type, each with the start of its name.
        let mut untyped: FxHashMap<DocId, Vec<(usize, u32)>> = FxHashMap::default();
        let mut items = Vec::with_capacity(found.len());
        for candidate in found {
            let item = self.item(&candidate);
            if let (None, Meaning::Declared(declared)) = (&item.ty, candidate.meaning)
                && self.has_type(declared)
            {
                let start = self.snapshot.graph.declaration(declared).span.start;
                let of_file = untyped.entry(declared.document).or_default();
                of_file.push((items.len(), start));
            }
            items.push(item);
        }
        self.infer_types(&mut items, untyped);
        (items, is_cut || self.is_cut)
    }

    fn item(&self, candidate: &Candidate) -> Completion {
        let name = candidate.name.to_string();
        let (kind, ty, doc) = match &candidate.meaning {
            Meaning::Declared(declared) => {
                let mut written = self.snapshot.as_written(&self.resolver, *declared);
                if written.ty.is_none() && declared.document.is_in_library() {
                    written.ty = self.snapshot.inferred_type(*declared);
                }
                let ty = written.ty.filter(|it| !it.contains(PLACEHOLDER));
                (CompletionKind::Name(written.kind), ty, written.doc)
            }
            Meaning::Field(ty) => (CompletionKind::Name(Kind::Field), ty.clone(), None),
            Meaning::BuiltIn => {
                let doc = built_in_doc(&name).map(str::to_owned);
                (CompletionKind::Name(built_in_kind(&name)), None, doc)
            }
            Meaning::Keyword => (CompletionKind::Keyword, None, None),
            Meaning::New => (CompletionKind::Name(Kind::Value), None, None),
        };
        Completion {
            name,
            kind,
            ty,
            doc,
        }
    }

    fn has_type(&self, declared: Declared) -> bool {
        use Kind::{Function, Local, LocalFunction, Parameter, Value};
        let kind = self.snapshot.graph.declaration(declared).kind;
        matches!(kind, Function | Value | Parameter | Local | LocalFunction)
    }

    /// One check serves all: it holds the analyses of the file's imports too.
    fn infer_types(&self, items: &mut [Completion], untyped: FxHashMap<DocId, Vec<(usize, u32)>>) {
        if untyped.is_empty() {
            return;
        }
        let Some(program) = self.snapshot.check(self.document, Fixes::NotSought) else {
            return;
        };
        let types = program.name_types();
        let mut put = |names: &[(usize, u32)], find: &dyn Fn(&[u32]) -> Vec<Option<String>>| {
            let starts: Vec<u32> = names.iter().map(|(_, start)| *start).collect();
            for ((position, _), ty) in names.iter().zip(find(&starts)) {
                items[*position].ty = ty.filter(|it| it != "_" && !it.contains(PLACEHOLDER));
            }
        };
        let owner = self.index.mentions_at(self.place).find_map(|it| it.owner);
        let owner = owner.map(|id| self.index.declaration(id).span.start);
        let locals = self
            .index
            .declarations
            .iter()
            .filter(|it| it.kind.is_local());
        let mut locals: Vec<u32> = locals.map(|it| it.span.start).collect();
        locals.sort_unstable();
        for (file, names) in untyped {
            if file == self.document {
                let is_local = |(_, start): &(usize, u32)| locals.binary_search(start).is_ok();
                let (inner, outer): (Vec<_>, Vec<_>) = names.into_iter().partition(is_local);
                put(&inner, &|starts| types.within(owner, starts));
                put(&outer, &|starts| {
                    starts.iter().map(|it| types.here(*it)).collect()
                });
            } else if let Some(path) = self.snapshot.document(file).path() {
                let identity = path.to_string_lossy();
                put(&names, &|starts| types.in_import(&identity, starts));
            }
        }
    }
}

fn by_rank(one: &Candidate, other: &Candidate) -> Ordering {
    let rank = |it: &Candidate| (it.fit, it.nearness);
    (rank(one).cmp(&rank(other))).then_with(|| one.name.cmp(&other.name))
}
