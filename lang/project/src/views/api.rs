//! The public API of one crate or package.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use sno_syntax::{Code, Error};

use super::exports::{self, Export};
use super::shortfall;
use crate::Project;
use crate::budget::{Draft, Fitted, counted, fit};
use crate::outline::{Kind, Types};
use crate::source::clip;
use crate::units::Unit;

const TOKENS: usize = 500;
/// How many items are named for each that gets its signature.
const NAMES_PER_SIGNATURE: usize = 8;
/// About as many as the budget can hold.
const MOST_SIGNATURES: usize = 64;

#[derive(Serialize, JsonSchema)]
pub struct Api {
    pub name: String,
    pub folder: String,
    pub items: Vec<ApiItem>,
    /// Further public items, for whose signatures there was no room
    pub names: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct ApiItem {
    pub name: String,
    pub signature: String,
    /// From the project root
    pub file: String,
    pub line: u32,
}

/// `wanted` is a name or a folder, and may go on with `::module` or `::Type`.
/// `infer` checks the Synoema file at a path from the root.
pub fn crate_info(
    project: &Project,
    wanted: &str,
    infer: impl Fn(&str) -> Types,
) -> Result<Fitted<Api>, Error> {
    let (name, part) = wanted
        .trim()
        .split_once("::")
        .unwrap_or((wanted.trim(), ""));
    let unit = find(project, name)?;
    let mut exports = exports::of(unit);
    if !part.is_empty() {
        exports.retain(|export| lies_in(export, part));
        if exports.is_empty() {
            return Err(Error {
                code: Code::NotFound,
                message: format!("{} has nothing public in `{}`", unit.name, clip(part, 100)),
                hint: format!(
                    "Ask for `{}` alone to see its modules and types.",
                    unit.name
                ),
            });
        }
    }
    let mut types: BTreeMap<&str, Types> = BTreeMap::new();
    for export in exports.iter().take(MOST_SIGNATURES) {
        if export.outline.needs_inference(export.item) {
            let path = format!("{}{}", unit.folder, export.file);
            types.entry(export.file).or_insert_with(|| infer(&path));
        }
    }
    let signature = |export: &Export| match types.get(export.file) {
        Some(types) => export.outline.signature(export.item, types),
        None => export.item.signature.clone(),
    };
    // A `pub use` that could not be followed says no more than its name.
    let signed = exports.partition_point(|it| it.item.kind != Kind::Reexport);
    let heading = heading(unit, part.is_empty());
    let advice = format!("ask for {}::NAME, a module or a type", unit.label());
    Ok(fit(TOKENS, exports.len(), |detail| {
        let shown = &exports[..exports.len().min(detail * NAMES_PER_SIGNATURE)];
        let (full, named) = shown.split_at(detail.min(signed));
        let names: Vec<String> = named.iter().map(|it| clip(&it.name, 120)).collect();
        let mut lines = heading.clone();
        lines.extend(signatures(full, signature));
        lines.extend(grouped(&names));
        if exports.is_empty() {
            lines.push("Nothing is public.".to_owned());
        }
        let items = full.iter().map(|export| ApiItem {
            name: clip(&export.name, 120),
            signature: signature(export),
            file: format!("{}{}", unit.folder, export.file),
            line: export.item.line,
        });
        Draft {
            data: Api {
                name: unit.name.clone(),
                folder: unit.folder.clone(),
                items: items.collect(),
                names,
            },
            lines,
            left_out: shortfall(exports.len(), shown.len(), detail, &advice),
        }
    }))
}

fn find<'a>(project: &'a Project, name: &str) -> Result<&'a Unit, Error> {
    let plain = |name: &str| {
        name.trim_matches(['/', '.'])
            .replace('_', "-")
            .to_lowercase()
    };
    let (units, wanted) = (project.units(), plain(&clip(name, 200)));
    let by = |key: &dyn Fn(&Unit) -> String| {
        Vec::from_iter(units.iter().filter(|unit| plain(&key(unit)) == wanted))
    };
    let last_folder = |unit: &Unit| {
        unit.folder
            .rsplit('/')
            .nth(1)
            .unwrap_or_default()
            .to_owned()
    };
    let readings = [
        Vec::from_iter(units.iter().filter(|unit| unit.label() == name)),
        by(&Unit::label),
        by(&|unit| unit.name.clone()),
        by(&|unit| unit.folder.clone()),
        by(&|unit| project.split_root(&unit.folder).1.to_owned()),
        by(&last_folder),
    ];
    let found = readings
        .into_iter()
        .find(|it| !it.is_empty())
        .unwrap_or_default();
    if found.iter().any(|unit| unit.root != found[0].root) {
        let labels = Vec::from_iter(found.iter().map(|unit| unit.label()));
        return Err(Error {
            code: Code::BadArgument,
            message: format!("`{}` is in several roots", clip(name, 100)),
            hint: format!("Give one of: {}.", clip(&labels.join(", "), 300)),
        });
    }
    found.first().copied().ok_or_else(|| {
        let mut names: Vec<String> = units.iter().map(Unit::label).collect();
        names.sort_by_cached_key(|name| strsim::levenshtein(name, &wanted));
        names.truncate(8);
        Error {
            code: Code::NotFound,
            message: format!(
                "The project has no crate or package called `{}`",
                clip(name, 100)
            ),
            hint: match names.is_empty() {
                true => "It has no source file. Check the project root.".to_owned(),
                false => format!("The nearest names: {}.", clip(&names.join(", "), 300)),
            },
        }
    })
}

fn lies_in(export: &Export, part: &str) -> bool {
    let under = |path: &str, part: &str| {
        let rest = path.strip_prefix(part);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with([':', '.', '/']))
    };
    let file = export.file.strip_prefix("src/").unwrap_or(export.file);
    under(&export.name, part)
        || under(file, &part.replace("::", "/"))
        || export.item.name == part
        || export.block.is_some_and(|block| block.name == part)
}

fn heading(unit: &Unit, is_whole: bool) -> Vec<String> {
    let folder = if unit.folder.is_empty() {
        "./"
    } else {
        &unit.folder
    };
    let (lines, tests) = (counted(unit.lines, "line"), counted(unit.tests, "test"));
    let mut heading = vec![format!("{} in {folder}: {lines}, {tests}", unit.name)];
    if is_whole {
        let mut files = unit.files.iter();
        let library = files.find(|(path, _)| Some(path) == unit.library.as_ref());
        let own = library.map(|(_, source)| &source.outline().description);
        heading.push(clip(
            own.filter(|it| !it.is_empty()).unwrap_or(&unit.description),
            160,
        ));
        let modules = unit.modules();
        if !modules.is_empty() {
            heading.push(format!("Modules: {}", clip(&modules.join(" "), 200)));
        }
    }
    heading
}

/// By file and line, with each method under its block.
fn signatures(exports: &[Export], signature: impl Fn(&Export) -> String) -> Vec<String> {
    let mut exports: Vec<&Export> = exports.iter().collect();
    exports.sort_by_key(|export| (export.file, export.item.line));
    let mut lines = Vec::new();
    let (mut file, mut block_line) = ("", 0);
    for export in exports {
        if std::mem::replace(&mut file, export.file) != export.file {
            lines.push(format!("{file}:"));
            block_line = 0;
        }
        let (Export { item, name, .. }, signature) = (export, signature(export));
        let line = match export.block {
            Some(block) => {
                if std::mem::replace(&mut block_line, block.line) != block.line {
                    lines.push(format!("{} {}", block.line, block.signature));
                }
                format!("{}   {signature}", item.line)
            }
            None if *name == item.name => format!("{} {signature}", item.line),
            None => format!("{} {signature} (as {})", item.line, clip(name, 120)),
        };
        lines.push(line);
        if item.kind == Kind::Trait {
            block_line = item.line;
        }
    }
    lines
}

/// One line for each module or type, as in `ast::{Decl Expr}`.
fn grouped(names: &[String]) -> impl Iterator<Item = String> {
    let mut groups: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for name in names {
        let (group, own) = name.rsplit_once("::").unwrap_or(("", name));
        groups.entry(group).or_default().push(own);
    }
    groups.into_iter().map(|(group, names)| match group {
        "" => format!("Also: {}", names.join(" ")),
        _ => format!("{group}::{{{}}}", names.join(" ")),
    })
}
