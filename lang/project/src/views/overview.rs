//! The whole project on one screen.

use schemars::JsonSchema;
use serde::Serialize;

use super::shortfall;
use crate::Project;
use crate::budget::{Draft, Fitted, counted, fit};
use crate::source::{Language, clip};
use crate::units::Unit;

const TOKENS: usize = 300;
/// How many crates are named for each that gets its figures.
const NAMES_PER_ROW: usize = 4;

#[derive(Serialize, JsonSchema)]
pub struct Overview {
    pub name: String,
    /// Rust and Synoema files
    pub files: usize,
    pub lines: usize,
    pub tests: usize,
    /// Crates, Synoema packages and other top folders, the largest first
    pub crates: Vec<Crate>,
}

#[derive(Serialize, JsonSchema)]
pub struct Crate {
    pub name: String,
    pub lines: usize,
    pub tests: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub modules: Vec<String>,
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
    fit(TOKENS, units.len() + most_modules, |detail| {
        let modules_each = detail.saturating_sub(units.len());
        let mut lines = vec![heading.clone(), project.warning()];
        let (mut crates, mut others) = (Vec::new(), Vec::new());
        if !units.is_empty() && modules_each == 0 {
            lines.push("Crate, lines, tests:".to_owned());
        }
        for (unit, all) in listed.iter().take(detail * NAMES_PER_ROW) {
            let modules = &all[..modules_each.min(all.len())];
            if modules_each > 0 {
                lines.push(row_with_modules(unit, modules, all.len()));
            } else if crates.len() < detail {
                lines.push(format!("{} {} {}", unit.label(), unit.lines, unit.tests));
            } else {
                others.push(unit.label());
            }
            crates.push(Crate {
                name: unit.label(),
                lines: unit.lines,
                tests: unit.tests,
                modules: modules.iter().map(|&name| name.to_owned()).collect(),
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
    let languages = [(Language::Rust, "Rust"), (Language::Synoema, "Synoema")];
    let sizes = languages.into_iter().filter_map(|(language, name)| {
        let files = project.files.values().filter(|it| it.language == language);
        let lines: Vec<usize> = files.map(|it| it.line_count() as usize).collect();
        let (all, files) = (
            counted(lines.iter().sum(), "line"),
            counted(lines.len(), "file"),
        );
        if lines.is_empty() {
            return None;
        }
        Some(format!("{all} of {name} in {files}"))
    });
    let (name, sizes) = (
        clip(&project.name, 60),
        sizes.collect::<Vec<_>>().join(", "),
    );
    match sizes.is_empty() {
        true => format!("{name}: no .rs or .sno file that is not hidden or ignored"),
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
