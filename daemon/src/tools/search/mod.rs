//! The tools that search the built-in knowledge and the client's project.

mod inject;
mod skills;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sno_config::{Settings, ToolGroup};
use sno_rag::{MAX_HITS, Observer, Query, Retriever, Scope};
use sno_syntax::Report;

pub use inject::inject;

use crate::Shared;
use crate::registry::cut;
use crate::tool::{Call, Client, Group, Reply, Tool, ToolError};

/// The hits of one reply share so many bytes, which keeps it under what hosts accept.
const REPLY_BYTES: usize = 50_000;

pub fn group() -> Group {
    let of_scope = |name, title, description, scope: Scope| {
        Tool::new(name, title, description, move |call: &Call, asked| {
            search(call, asked, &[scope])
        })
    };
    let tools = vec![
        of_scope(
            "search_corpus",
            "Search example programs",
            "Finds working Synoema programs for a task.",
            Scope::Corpus,
        ),
        of_scope(
            "search_docs",
            "Search the docs",
            "Searches the language's docs and the project's Markdown.",
            Scope::Docs,
        ),
        of_scope(
            "search_skills",
            "Search skills",
            "Finds step-by-step guides to a kind of job.",
            Scope::Skills,
        ),
        of_scope(
            "search_traces",
            "Search repairs",
            "Finds broken and mended programs for an error message.",
            Scope::Traces,
        ),
        Tool::new(
            "search_unified",
            "Search everything",
            "Searches all of those, and the project's declarations: scope code, or sno for .sno alone.",
            search_unified,
        ),
    ];
    Group::new(ToolGroup::Search, tools).with_resources(skills::RESOURCES)
}

/// What this group keeps warm for all clients.
pub struct State {
    pub retriever: Retriever,
}

impl State {
    pub fn new(settings: &Settings, toolchain: &sno_toolchain::Toolchain) -> Self {
        let retriever = Retriever::resident(settings, toolchain.front_end().clone());
        Self { retriever }
    }
}

/// Called whenever a connection's root and settings become known. It must not block.
pub fn connected(shared: &Shared, client: &Client) {
    if client.settings.rag_watch {
        for root in client.roots.paths() {
            shared.search.retriever.watch(root);
        }
    }
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    query: String,
    /// Default 5, at most 50
    #[schemars(range(min = 1))]
    k: Option<usize>,
    /// Same as k
    #[schemars(range(min = 1))]
    top_k: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
struct UnifiedArguments {
    query: String,
    /// Default 5, at most 50
    #[schemars(range(min = 1))]
    k: Option<usize>,
    /// Same as k
    #[schemars(range(min = 1))]
    top_k: Option<usize>,
    /// Default all
    #[schemars(extend("items" = {"type": "string", "enum": scope_names()}))]
    scopes: Option<Vec<String>>,
    /// As `search_code` spells it. Callers mix the two up.
    #[schemars(skip)]
    scope: Option<OneOrMore>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a scope's name, or a list of them")]
enum OneOrMore {
    One(String),
    More(Vec<String>),
}

fn scope_names() -> Vec<&'static str> {
    Scope::ALL.iter().map(|scope| scope.as_str()).collect()
}

#[derive(Serialize, JsonSchema)]
struct Found {
    /// Best first
    hits: Vec<Hit>,
    /// `hybrid` or `lexical`
    mode: &'static str,
    /// What was left out, and why
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    /// What of the project was not searched
    #[serde(skip_serializing_if = "Vec::is_empty")]
    left_out: Vec<sno_files::Omission>,
}

#[derive(Serialize, JsonSchema)]
struct Hit {
    scope: &'static str,
    /// A path from the project root, or a resource
    source: String,
    line: u32,
    /// From 0 to 1
    score: f64,
    text: String,
}

impl Reply for Found {}

impl Observer for Call<'_> {
    fn progress(&self, what: &str, done: u64, total: u64) {
        // Progress must grow within a call, so only one stage can report it.
        if what == sno_rag::INDEXING_STAGE {
            Call::progress(self, done, Some(total), what);
        }
    }

    fn is_cancelled(&self) -> bool {
        self.cancel.is_cancelled()
    }
}

fn find(call: &Call, text: &str, scopes: &[Scope], hits: usize) -> sno_rag::Result<sno_rag::Found> {
    let query = Query {
        hits,
        projects: &call.client.roots.to_paths(),
        watch: call.client.settings.rag_watch,
        ..Query::new(text, scopes)
    };
    let mut found = call.shared.search.retriever.search(&query, call)?;
    for hit in &mut found.hits {
        if let Some(root) = &hit.project {
            hit.source = call.shown(&root.join(&hit.source));
        }
    }
    Ok(found)
}

fn search(call: &Call, asked: Arguments, scopes: &[Scope]) -> Result<Found, ToolError> {
    let wanted = asked.k.or(asked.top_k).unwrap_or(sno_rag::DEFAULT_HITS);
    let mut found = find(call, &asked.query, scopes, wanted).map_err(Report::from)?;
    if wanted > MAX_HITS {
        found
            .notes
            .push(format!("At most {MAX_HITS} hits are given."));
    }
    let share = REPLY_BYTES / found.hits.len().max(1);
    let hits = found.hits.into_iter().map(|mut hit| {
        cut(&mut hit.text, share);
        Hit {
            scope: hit.scope.as_str(),
            source: hit.source,
            line: hit.line,
            score: hit.score,
            text: hit.text,
        }
    });
    Ok(Found {
        hits: hits.collect(),
        mode: found.mode.into(),
        notes: found.notes,
        left_out: found.left_out,
    })
}

fn search_unified(call: &Call, asked: UnifiedArguments) -> Result<Found, ToolError> {
    let UnifiedArguments {
        query,
        k,
        top_k,
        scopes,
        scope,
    } = asked;
    let scopes = scopes.or(match scope {
        Some(OneOrMore::One(name)) if name != "all" => Some(vec![name]),
        Some(OneOrMore::More(names)) => Some(names),
        _ => None,
    });
    let named: Result<Vec<Scope>, String> =
        scopes.iter().flatten().map(|name| name.parse()).collect();
    let named = named.map_err(|why| {
        ToolError::bad_argument(
            format!("Argument `scopes`: {why}"),
            "Leave it out to search all.",
        )
    })?;
    if !named.is_empty() && named.iter().all(|scope| scope.is_project_code()) {
        call.root()?;
    }
    let scopes = if named.is_empty() { Scope::ALL } else { &named };
    let mut found = search(call, Arguments { query, k, top_k }, scopes)?;
    if call.client.roots.first().is_none() && scopes.iter().any(|scope| scope.is_project_code()) {
        found
            .notes
            .push("This connection has no project root, so no project was searched.".into());
    }
    Ok(found)
}
