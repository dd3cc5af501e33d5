//! The whole project on one screen.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::shortfall;
use crate::Project;
use crate::budget::{Draft, Fitted, counted, fit};
use crate::source::clip;
use crate::units::Unit;

const TOKENS: usize = 300;
/// How many crates are named for each that gets its figures.
const NAMES_PER_ROW: usize = 4;
/// So many of the largest units show their main declarations, for which files are parsed.
const UNITS_PARSED: usize = 6;
const FEW_DECLARATIONS: usize = 3;
const MAX_DECLARATIONS: usize = 12;
const LANGUAGES_NAMED: usize = 3;

#[derive(Serialize, JsonSchema)]
pub struct Overview {
    pub name: String,
    /// Source files
    pub files: usize,
    pub lines: usize,
    pub tests: usize,
    /// Crates, packages and other folders, the largest first
    pub crates: Vec<Crate>,
}

#[derive(Serialize, JsonSchema)]
pub struct Crate {
    pub name: String,
    pub lines: usize,
    pub tests: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub modules: Vec<String>,
    /// Its main types and functions, in languages other than Rust and Synoema
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub declarations: Vec<String>,
}

pub fn project_overview(project: &Project) -> Fitted<Overview> {
    let units = project.units();
    let listed: Vec<(&Unit, Vec<&str>)> = units
        .iter()
        .take(TOKENS)
        .map(|it| (it, it.modules()))
        .collect();
    let most_modules = listed
        .iter()
        .map(|(_, modules)| modules.len())
        .max()
        .unwrap_or(0);
    let total = |count: fn(&Unit) -> usize| units.iter().map(count).sum::<usize>();
    let heading = heading(project, total(|unit| unit.tests));
    let main: [OnceCell<Vec<&str>>; UNITS_PARSED] = Default::default();
    let main_of = |place: usize, most: usize| match main.get(place) {
        Some(cell) if most > 0 => {
            let all = cell.get_or_init(|| units[place].main_declarations());
            &all[..most.min(MAX_DECLARATIONS).min(all.len())]
        }
        _ => &[],
    };
    let most_detail = units.len() + most_modules.max(MAX_DECLARATIONS);
    fit(TOKENS, most_detail, |detail| {
        let modules_each = detail.saturating_sub(units.len());
        let mut lines = vec![heading.clone(), project.warning()];
        let (mut crates, mut others) = (Vec::new(), Vec::new());
        if !units.is_empty() && modules_each == 0 {
            let has_crates = units.iter().any(|unit| unit.library.is_some());
            let noun = if has_crates { "Crate" } else { "Folder" };
            lines.push(format!("{noun}, lines, tests:"));
        }
        for (place, (unit, all)) in listed.iter().enumerate().take(detail * NAMES_PER_ROW) {
            let modules = &all[..modules_each.min(all.len())];
            let declarations = main_of(place, modules_each.max(detail.min(FEW_DECLARATIONS)));
            if modules_each > 0 {
                lines.push(row_with_modules(unit, modules, all.len()));
            } else if crates.len() < detail {
                lines.push(format!("{} {} {}", unit.label(), unit.lines, unit.tests));
            } else {
                others.push(unit.label());
            }
            let is_in_row = modules_each > 0 || crates.len() < detail;
            let declarations = if is_in_row { declarations } else { &[] };
            if !declarations.is_empty() {
                lines.push(format!("  declares {}", declarations.join(" ")));
            }
            crates.push(Crate {
                name: unit.label(),
                lines: unit.lines,
                tests: unit.tests,
                modules: modules.iter().map(|&name| name.to_owned()).collect(),
                declarations: declarations.iter().map(|&name| name.to_owned()).collect(),
            });
        }
        if !others.is_empty() {
            lines.push(format!("Smaller: {}", others.join(" ")));
        }
        let advice = "crate_info lists a crate's modules";
        Draft {
            left_out: shortfall(units.len(), crates.len(), detail, advice)
                .or((modules_each < most_modules).then(|| advice.to_owned())),
            lines,
            data: Overview {
                name: project.name.clone(),
                files: total(|unit| unit.files.len()),
                lines: total(|unit| unit.lines),
                tests: total(|unit| unit.tests),
                crates,
            },
        }
    })
}

fn heading(project: &Project, tests: usize) -> String {
    // The lines and files of each language.
    let mut counts: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    for source in project.files.values() {
        if let Some(language) = source.language.name() {
            let (lines, files) = counts.entry(language).or_default();
            *lines += source.line_count() as usize;
            *files += 1;
        }
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(name, (lines, _))| (name != "Rust", name != "Synoema", Reverse(lines)));
    if counts.len() > LANGUAGES_NAMED + 1 {
        let rest = counts.drain(LANGUAGES_NAMED..).map(|(_, count)| count);
        let rest = rest.fold((0, 0), |sum, count| (sum.0 + count.0, sum.1 + count.1));
        counts.push(("other languages", rest));
    }
    let sizes = counts.into_iter().map(|(name, (lines, files))| {
        format!(
            "{} of {name} in {}",
            counted(lines, "line"),
            counted(files, "file")
        )
    });
    let (name, sizes) = (
        clip(&project.name, 60),
        sizes.collect::<Vec<_>>().join(", "),
    );
    match sizes.is_empty() {
        true => {
            format!("{name}: no .rs or .sno file, nor other source, that is not hidden or ignored")
        }
        false => format!("{name}: {sizes}, {}", counted(tests, "test")),
    }
}

fn row_with_modules(unit: &Unit, modules: &[&str], all: usize) -> String {
    let folder = unit.folder.trim_end_matches('/');
    let place = match folder.is_empty() || unit.folder == unit.label() || folder == unit.root {
        true => String::new(),
        false => format!(" ({folder})"),
    };
    let (lines, tests) = (counted(unit.lines, "line"), counted(unit.tests, "test"));
    let colon = if modules.is_empty() { "" } else { ": " };
    let more = if modules.len() < all { " …" } else { "" };
    format!(
        "{}{place}, {lines}, {tests}{colon}{}{more}",
        unit.label(),
        modules.join(" ")
    )
}
