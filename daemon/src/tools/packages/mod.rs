//! The tools that find packages.

mod index_cache;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sno_config::{Settings, ToolGroup};
use sno_packages::{Catalog, Listing, Place, Registry, Store};
use sno_types::{Mode, NoImports, Session, Source};

use self::index_cache::IndexCache;
use crate::tool::{Call, Group, Reply, Tool, ToolError};

const MAX_PACKAGES: usize = 10;
const MAX_EXPORTS: usize = 30;
const MAX_NAME_BYTES: usize = 64;

pub fn group() -> Group {
    let search = Tool::new(
        "search_packages",
        "Search packages",
        "Finds installed, bundled and registry packages by name, keyword, function or use case.",
        search,
    );
    let suggest = Tool::new(
        "suggest_packages",
        "Suggest packages",
        "Names the packages that define a program's unbound names or fit a task, with the import \
         line and install command.",
        suggest,
    );
    Group::new(
        ToolGroup::Packages,
        vec![search.open_world(), suggest.open_world()],
    )
}

/// What this group keeps warm for all clients.
pub struct State {
    store: Store,
    index: Option<IndexCache>,
}

impl State {
    pub fn new(settings: &Settings) -> Self {
        let registry = settings.packages.registry.as_deref().map(Registry::new);
        Self {
            store: Store::new(settings.home.path()),
            index: registry.map(IndexCache::new),
        }
    }

    /// A registry that cannot be reached costs a note, not the answer.
    fn catalog(&self, notices: &mut Vec<String>) -> Result<Catalog, ToolError> {
        let releases = self.index.as_ref().map(IndexCache::releases).transpose();
        let releases = releases.unwrap_or_else(|error| {
            notices.push(format!("The registry was left out. {error}"));
            None
        });
        Catalog::new(&self.store, &releases.unwrap_or_default())
            .map_err(|error| ToolError::new(error.code, error.message, error.hint))
    }
}

#[derive(Deserialize, JsonSchema)]
struct SearchArguments {
    /// Empty lists all
    query: String,
}

#[derive(Deserialize, JsonSchema)]
struct SuggestArguments {
    /// A program
    code: Option<String>,
    /// What it should do
    task: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Found {
    /// Best first
    packages: Vec<FoundPackage>,
    /// What was left out, and why
    notices: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct FoundPackage {
    name: String,
    version: String,
    description: String,
    /// `installed`, `bundled` or `registry`
    source: &'static str,
    installed: bool,
    import: String,
    install: String,
    exports: Vec<String>,
    capabilities: Vec<&'static str>,
    /// The program's unbound names that it defines
    provides: Vec<String>,
}

fn search(call: &Call, arguments: SearchArguments) -> Result<Found, ToolError> {
    let mut notices = Vec::new();
    let catalog = call.shared.packages.catalog(&mut notices)?;
    let listings = catalog.search(&arguments.query);
    Ok(Found::new(
        listings.into_iter().map(|one| (one, Vec::new())).collect(),
        notices,
    ))
}

fn suggest(call: &Call, arguments: SuggestArguments) -> Result<Found, ToolError> {
    let given = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
    let (code, task) = (given(arguments.code), given(arguments.task));
    if code.is_none() && task.is_none() {
        return Err(ToolError::bad_argument(
            "suggest_packages needs `code` or `task`",
            "Give a program that has undefined names as `code`, or a few words as `task`.",
        ));
    }
    let mut notices = Vec::new();
    let catalog = call.shared.packages.catalog(&mut notices)?;
    let unbound = code.as_deref().map(unbound_names).unwrap_or_default();
    let mut matches = catalog.exporting(&unbound);
    let is_provided = |name: &str| matches.iter().any(|(_, names)| names.contains(&name));
    let left = unbound
        .iter()
        .map(String::as_str)
        .filter(|name| !is_provided(name));
    let left: Vec<_> = left.take(MAX_EXPORTS).collect();
    if !left.is_empty() {
        notices.push(format!("No package exports: {}", left.join(", ")));
    } else if code.is_some() && unbound.is_empty() {
        notices.push("The program has no undefined name.".to_owned());
    }
    for listing in task.map(|task| catalog.search(&task)).unwrap_or_default() {
        if matches
            .iter()
            .all(|(one, _)| one.package.name != listing.package.name)
        {
            matches.push((listing, Vec::new()));
        }
    }
    Ok(Found::new(matches, notices))
}

/// The names that the program's own text leaves undefined, whatever it imports.
fn unbound_names(code: &str) -> Vec<String> {
    // The search for fixes tells another language's words from names that a package might define.
    sno_mend::check(
        &mut Session::default(),
        Source::text(code),
        Mode::Snippet,
        &mut NoImports,
    )
    .unbound
}

impl Found {
    fn new(matches: Vec<(&Listing, Vec<&str>)>, mut notices: Vec<String>) -> Self {
        if matches.len() > MAX_PACKAGES {
            let total = matches.len();
            notices.push(format!(
                "Cut to the best {MAX_PACKAGES} of {total} packages."
            ));
        }
        let best = matches.iter().take(MAX_PACKAGES);
        let packages: Vec<_> = best
            .map(|(one, names)| FoundPackage::new(one, names))
            .collect();
        if matches
            .iter()
            .take(MAX_PACKAGES)
            .any(|(one, _)| one.package.exports.functions.len() > MAX_EXPORTS)
        {
            notices.push(format!(
                "Exports are cut to {MAX_EXPORTS} for each package."
            ));
        }
        Self { packages, notices }
    }
}

impl FoundPackage {
    fn new(Listing { package, place }: &Listing, provides: &[&str]) -> Self {
        let exports = package
            .exports
            .functions
            .iter()
            .filter(|name| name.len() <= MAX_NAME_BYTES);
        Self {
            name: package.name.to_string(),
            version: package.version.to_string(),
            description: package.summary(),
            source: place.as_str(),
            installed: *place == Place::Installed,
            import: format!("import \"{}\"", package.name),
            install: format!("sno pkg add {}", package.name),
            exports: exports.take(MAX_EXPORTS).cloned().collect(),
            capabilities: package.capabilities.names(),
            provides: provides.iter().map(ToString::to_string).collect(),
        }
    }

    fn text(&self) -> String {
        let mut text = format!(
            "{}@{} ({}): {}",
            self.name, self.version, self.source, self.description
        );
        let mut line = |label: &str, value: String| {
            if !value.is_empty() {
                text += &format!("\n  {label}: {value}");
            }
        };
        line("provides", self.provides.join(" "));
        line("exports", self.exports.join(" "));
        line("capabilities", self.capabilities.join(" "));
        line("use", self.import.clone());
        line("install", self.install.clone());
        text
    }
}

impl Reply for Found {
    fn text(&self) -> String {
        let mut lines: Vec<_> = self.packages.iter().map(FoundPackage::text).collect();
        if lines.is_empty() {
            lines.push(
                "No package matches. search_packages with an empty query lists all.".to_owned(),
            );
        }
        lines.extend(self.notices.iter().cloned());
        lines.join("\n")
    }
}
