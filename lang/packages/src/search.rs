//! Finding packages among the installed, the bundled and a registry's.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::{Name, Package, Release, Request, Result, Store, bundled};

/// Words that say nothing about what a package does.
const FILLER: &str = "a an and are as at be by can do for from how i in into is it me my need of on \
                      or package sno some that the this to use want with";
const MAX_QUERY_WORDS: usize = 64;

/// Where a package is, from the farthest to the nearest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Registry,
    Bundled,
    Installed,
}

impl Place {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Registry => "registry",
            Self::Bundled => "bundled",
            Self::Installed => "installed",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Listing {
    pub package: Package,
    pub place: Place,
}

/// Every known version of every package.
pub struct Catalog {
    /// By name, and then with the best last.
    listings: Vec<Listing>,
}

impl Catalog {
    /// An installed package whose manifest cannot be read is left out.
    pub fn new(store: &Store, releases: &[Release]) -> Result<Self> {
        let mut listings = Vec::new();
        let mut list = |package, place| listings.push(Listing { package, place });
        for release in releases {
            list(release.package.clone(), Place::Registry);
        }
        for contents in bundled::all()? {
            list(contents.manifest()?.package, Place::Bundled);
        }
        for manifest in store.list()?.iter().filter_map(|one| one.manifest().ok()) {
            list(manifest.package, Place::Installed);
        }
        listings.sort_by_cached_key(|Listing { package, place }| {
            let is_stable = package.version.pre.is_empty();
            (
                package.name.clone(),
                is_stable,
                package.version.clone(),
                *place,
            )
        });
        Ok(Self { listings })
    }

    /// The highest version that will do. A release goes before any pre-release.
    pub fn best(&self, request: &Request) -> Option<&Listing> {
        let mut listings = self.listings.iter();
        listings.rfind(|one| request.accepts(&one.package.name, &one.package.version))
    }

    pub(crate) fn versions(&self, name: &Name) -> Vec<String> {
        let named = self.listings.iter().filter(|one| one.package.name == *name);
        let versions: BTreeSet<_> = named.map(|one| &one.package.version).collect();
        versions.iter().map(ToString::to_string).collect()
    }

    /// The best version of each package that matches, best match first. An empty query gives all.
    pub fn search(&self, query: &str) -> Vec<&Listing> {
        let query = query.trim().to_lowercase();
        let wanted: BTreeSet<_> = words(&query).take(MAX_QUERY_WORDS).collect();
        let scored = self.by_name().filter_map(<[_]>::last);
        let scored = scored.map(|one| (score(&one.package, &query, &wanted), one));
        let mut matches: Vec<_> = scored.filter(|(score, _)| *score > 0).collect();
        matches.sort_by_key(|(score, _)| Reverse(*score));
        matches.into_iter().map(|(_, one)| one).collect()
    }

    /// The packages that export any of the names, with those names, the most names first. An
    /// installed version is preferred to a higher one.
    pub fn exporting<'a>(&self, names: &'a [String]) -> Vec<(&Listing, Vec<&'a str>)> {
        let exported = |one: &Listing| -> Vec<&'a str> {
            let functions = &one.package.exports.functions;
            let found = names.iter().filter(|name| functions.contains(name));
            found.map(String::as_str).collect()
        };
        let best_versions = self.by_name().filter_map(|versions| {
            let versions = versions.iter().map(|one| (one, exported(one)));
            versions.max_by_key(|(one, names)| (names.len(), one.place == Place::Installed))
        });
        let mut found: Vec<_> = best_versions
            .filter(|(_, names)| !names.is_empty())
            .collect();
        found.sort_by_key(|(one, names)| Reverse((names.len(), one.place)));
        found
    }

    fn by_name(&self) -> impl Iterator<Item = &[Listing]> {
        self.listings
            .chunk_by(|a, b| a.package.name == b.package.name)
    }
}

/// Each word counts once, by the most telling field that has it.
fn score(package: &Package, query: &str, wanted: &BTreeSet<String>) -> usize {
    let fields = [
        (8, package.name.to_string()),
        (6, package.keywords.join(" ")),
        (4, package.use_cases.tasks.join(" ")),
        (3, package.exports.functions.join(" ")),
        (2, package.description.clone()),
    ];
    let fields = fields.map(|(weight, text)| (weight, words(&text).collect::<BTreeSet<_>>()));
    let weight = |word| {
        fields
            .iter()
            .find(|(_, words)| words.contains(word))
            .map(|field| field.0)
    };
    let is_export = package
        .exports
        .functions
        .iter()
        .any(|name| name.eq_ignore_ascii_case(query));
    let is_exact = is_export || package.name.as_str() == query;
    let is_part_of_name = package.name.as_str().contains(query);
    wanted.iter().filter_map(weight).sum::<usize>()
        + 20 * usize::from(is_exact)
        + usize::from(is_part_of_name)
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .map(str::to_lowercase);
    let is_filler = |word: &str| word.is_empty() || FILLER.split(' ').any(|filler| filler == word);
    words
        .filter(move |word| !is_filler(word))
        .map(|word| stem(&word).to_owned())
}

/// Lets "parse", "parses", "parser" and "parsing" meet.
fn stem(word: &str) -> &str {
    let endings = ["ings", "ing", "ers", "er", "ed", "es", "e", "s"];
    let mut stems = endings
        .iter()
        .filter_map(|ending| word.strip_suffix(ending));
    stems.find(|stem| stem.len() >= 3).unwrap_or(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(query: &str) -> Vec<String> {
        let home = tempfile::tempdir().unwrap();
        let catalog = Catalog::new(&Store::new(home.path()), &[]).unwrap();
        catalog
            .search(query)
            .iter()
            .map(|one| one.package.name.to_string())
            .collect()
    }

    #[test]
    fn finds_by_name_keyword_export_and_use_case() {
        assert_eq!(names("CSV"), ["sno-csv"]);
        assert_eq!(names("sig"), ["sno-signal"]);
        assert_eq!(names("http_get"), ["sno-http"]);
        assert_eq!(names("smoothing a noisy sensor"), ["sno-signal"]);
        assert_eq!(names("I need to serve a REST API")[0], "sno-http");
    }

    #[test]
    fn filler_matches_nothing_and_an_empty_query_everything() {
        assert!(names("how to do the origami").is_empty());
        assert_eq!(names(""), ["sno-csv", "sno-http", "sno-signal"]);
    }
}
