//! Words `ambiguous_name`, and writes the lines that pick one meaning.

use sno_syntax::ast::{self, Decl, Ident, TypeKind};
use sno_syntax::{Code, Diagnostic, FileId, Fix, Span};

use super::{Ambiguity, Candidate, Via, lists};
use crate::checker::Checker;
use crate::graph::TOP;
use crate::scope::{MODULES, Meaning, Namespace, PRELUDE, ScopeId, TypeName};
use crate::typed::TypeId;

/// How many meanings an error names.
const MAX_NAMED: usize = 4;

/// The names that a declaration adds to a namespace.
pub(crate) fn names_declared(decl: &Decl, namespace: Namespace) -> Vec<&Ident> {
    sno_budget::checkpoint();
    match (decl, namespace) {
        (Decl::Function(function), Namespace::Value) => vec![&function.name],
        (Decl::Trait(it), Namespace::Value) => it.methods.iter().map(|it| &it.name).collect(),
        (Decl::Trait(it), Namespace::Trait) => vec![&it.name],
        (Decl::Data(it), Namespace::Constructor) => it.variants.iter().map(|it| &it.name).collect(),
        (Decl::Data(it), Namespace::Type) => vec![&it.name],
        (Decl::Alias(it), Namespace::Type) => vec![&it.name],
        (Decl::Alias(it), Namespace::Constructor) => match &it.ty.kind {
            TypeKind::Named {
                module: None, name, ..
            } => vec![name],
            _ => Vec::new(),
        },
        (Decl::Mod(it), Namespace::Module) => vec![&it.name],
        _ => Vec::new(),
    }
}

/// What the first importer of a route would write to import its last file. A package shows only
/// its entry, and may have another version of a package than its importer would get.
fn path_along(route: &[&ast::Import]) -> Option<String> {
    let (last, before) = route.split_last()?;
    let mut folder = String::new();
    for import in before {
        let file = import.path.strip_suffix(".sno")?;
        if file.starts_with('/') {
            folder.clear();
        }
        folder += file.trim_end_matches(|c| c != '/');
    }
    if !last.path.ends_with(".sno") || last.path.starts_with('/') {
        folder.clear();
    }
    let escaped = (folder + &last.path).replace('\\', "\\\\");
    Some(escaped.replace('"', "\\\"").replace('$', "\\$"))
}

/// `geo/unit-tables.sno` gives `UnitTables`.
fn module_name(path: &str) -> String {
    let stem = path.rsplit('/').next().unwrap_or(path);
    let words = (stem.trim_end_matches(".sno")).split(|c: char| !c.is_ascii_alphanumeric());
    let capitalised = words.filter(|word| !word.is_empty());
    let name: String = capitalised
        .map(|word| word[..1].to_ascii_uppercase() + &word[1..])
        .collect();
    match name.starts_with(|c: char| c.is_ascii_uppercase()) {
        true => name,
        false => format!("File{name}"),
    }
}

impl<'a> Checker<'a> {
    pub(super) fn report_ambiguity(&mut self, ambiguity: &Ambiguity) {
        self.note_quotation();
        let (name, span) = (&ambiguity.name, ambiguity.mentions[0].0);
        let named = &ambiguity.candidates[..ambiguity.candidates.len().min(MAX_NAMED)];
        let places: Vec<String> = (named.iter())
            .map(|candidate| self.origin_of(candidate, ambiguity))
            .collect();
        let mut choices = Vec::new();
        for (candidate, place) in named.iter().zip(&places) {
            if let Some(lines) = self.lines_choosing(candidate, ambiguity) {
                let fits = self.fits_mentions(candidate.meaning, &ambiguity.mentions);
                choices.push((fits, candidate, place, lines));
            }
        }
        choices.sort_by_key(|(fits, ..)| !fits);
        let mut hint = String::new();
        for (_, _, place, lines) in &choices {
            hint += &format!("For {place}, add `{}`. ", lines.join("` and `"));
        }
        hint += match named[0].via {
            Via::Use(..) => "That goes under every other `use`, and no other may list the name.",
            _ => "Or rename one of them.",
        };
        let message = format!(
            "`{name}` is ambiguous: it could be {}",
            places.join(", or ")
        );
        let mut error = Diagnostic::error(Code::AmbiguousName, span, message, hint);
        if let Some((true, chosen, _, lines)) = choices.first() {
            error = error.with_fixes(match chosen.via {
                Via::Use(..) => self.edits_among_uses(chosen, ambiguity, &lines[0]),
                _ => self.edit_among_imports(span, lines).into_iter().collect(),
            });
        }
        self.report(error);
    }

    fn origin_of(&mut self, candidate: &Candidate, ambiguity: &Ambiguity) -> String {
        let (scope, through) = match &candidate.via {
            Via::Library => return "the library's".to_owned(),
            Via::Use(written, module) => (*module, format!(" (`use {}`)", written.module.name)),
            Via::Imports(file, route) if route.len() > 1 => {
                (*file, format!(" (imported through \"{}\")", route[0].path))
            }
            Via::Imports(file, _) => (*file, String::new()),
        };
        let Some((file, decls)) = self.declarations_in(scope) else {
            return format!("the library's{through}");
        };
        self.solver
            .spend((self.file_scopes.len() + decls.len()) / 64);
        let declared = (decls.iter()).flat_map(|decl| names_declared(decl, ambiguity.namespace));
        let passed_on = decls.iter().flat_map(|decl| match decl {
            Decl::Export(line) => &line.names[..],
            _ => &[],
        });
        let mut names = declared.chain(passed_on);
        match names.find(|declared| declared.name == ambiguity.name) {
            Some(declared) => {
                let place = self.sources.place(Span {
                    file,
                    ..declared.span
                });
                format!("the one at {place}{through}")
            }
            None if self.has_export_line_in(file) => {
                format!("one that {} exports{through}", self.sources.name_of(file))
            }
            None => format!("the library's{through}"),
        }
    }

    fn has_export_line_in(&self, file: FileId) -> bool {
        let position = self.sources.position(file);
        position.is_some_and(|position| self.has_export_line(position))
    }

    /// The file of a scope that the program declares, and what it declares there.
    fn declarations_in(&self, scope: ScopeId) -> Option<(FileId, Vec<&'a Decl>)> {
        let Some((name, outer)) = &self.scopes[scope].within else {
            let position = self.file_scopes.iter().position(|file| *file == scope)?;
            return Some((
                self.sources.id(position),
                self.trees[position].decls.iter().collect(),
            ));
        };
        let (file, around) = self.declarations_in(*outer)?;
        let members = around.into_iter().flat_map(|decl| match decl {
            Decl::Mod(module) if module.name.name == *name => &module.decls[..],
            _ => &[],
        });
        Some((file, members.collect()))
    }

    /// The declarations that would make the name mean this.
    fn lines_choosing(&mut self, chosen: &Candidate, ambiguity: &Ambiguity) -> Option<Vec<String>> {
        let using = |module: &str| format!("use {module} ({})", ambiguity.name);
        // A module that the file does not name has no scope here, and stands for none of its files.
        let offered = self.offered_names(MODULES);
        let module = |this: &Self, name: &str| {
            let unnamed = offered.contains(&name).then_some(ScopeId(usize::MAX));
            this.scopes.find(ambiguity.scope, MODULES, name).or(unnamed)
        };
        match &chosen.via {
            Via::Use(written, _) => Some(vec![using(&written.module.name)]),
            Via::Library if module(self, PRELUDE).is_some() => None,
            Via::Library => Some(vec![using(PRELUDE)]),
            Via::Imports(file, route) => {
                let path = path_along(route)?;
                let mut alias = module_name(&path);
                let is_taken = |alias: &str| {
                    let proposed = self.ambiguities.aliases.get(alias).copied();
                    let meaning = module(self, alias).or(proposed);
                    alias == PRELUDE || meaning.is_some_and(|other| other != *file)
                };
                while is_taken(&alias) {
                    alias += "File";
                }
                let mut lines = vec![using(&alias)];
                if module(self, &alias).is_none() {
                    lines.insert(0, format!("import \"{path}\" as {alias}"));
                }
                self.ambiguities.aliases.insert(alias, *file);
                Some(lines)
            }
        }
    }

    fn fits_mentions(&mut self, meaning: Meaning, mentions: &[(Span, TypeId)]) -> bool {
        let Meaning::Value(value) = meaning else {
            return true;
        };
        let Some((ty, _)) = self.program.value(value) else {
            return false;
        };
        // A mention may have the type of a variable of any signature, however deep.
        let (before, level) = (self.solver.snapshot(), self.level);
        self.level = u32::MAX;
        let fits = mentions.iter().all(|(_, wanted)| {
            let given = self.instantiate(ty, TOP);
            self.try_unify(*wanted, given).is_ok()
        });
        self.level = level;
        self.roll_back(before);
        fits
    }

    /// Adds lines under the imports, but above any `use`, which may need the module that they pick.
    fn edit_among_imports(&self, mention: Span, lines: &[String]) -> Option<Fix> {
        let file = self.trees[self.sources.position(mention.file)?];
        let mut last_import = None;
        for decl in &file.decls {
            let first_user = match decl {
                Decl::Import(import) => {
                    last_import = Some(import.alias.as_ref().map_or(import.span, |it| it.span));
                    continue;
                }
                Decl::Use(written) => written.span,
                Decl::Mod(written) => written.span,
                _ => continue,
            };
            if last_import.is_none() {
                return Some(Fix::new(first_user.before(), lines.join("\n") + "\n"));
            }
            break;
        }
        Some(self.lines_under(last_import?, &lines.join("\n")))
    }

    /// Takes the name off each `use` that lists it with another meaning, and lists it last.
    fn edits_among_uses(&self, chosen: &Candidate, ambiguity: &Ambiguity, line: &str) -> Vec<Fix> {
        let Ambiguity { name, scope, .. } = ambiguity;
        let (mut edits, mut is_settled) = (Vec::new(), false);
        let uses = &self.ambiguities.uses[scope];
        for used in uses {
            let Some(meaning) = used.brought.get(ambiguity.namespace, name) else {
                continue;
            };
            let is_listed = lists(used.written, name);
            if meaning == chosen.meaning {
                is_settled |= is_listed;
            } else if is_listed && self.brings_parts(used.module, name) {
                // Its constructors or methods would be lost, so the choice is the writer's.
                return Vec::new();
            } else if is_listed {
                edits.extend(self.unlisting(used.written, name));
            } else {
                is_settled = false;
            }
        }
        if let Some(last) = uses.last().filter(|_| !is_settled) {
            let file = self.sources.file(last.written.span.file);
            let own_line = file.line(file.line_col(last.written.span.start).0);
            let indent = &own_line[..own_line.len() - own_line.trim_start().len()];
            edits.push(self.lines_under(last.written.span, &format!("{indent}{line}")));
        }
        edits
    }

    /// Whether listing a member brings other names than its own.
    fn brings_parts(&self, module: ScopeId, name: &str) -> bool {
        let own = self.scopes[module].shown();
        let has_others = |data| {
            let constructors = &self.program.data(data).constructors;
            constructors.iter().any(|it| &*it.name != name)
        };
        own.traits.contains_key(name)
            || matches!(own.types.get(name), Some(&TypeName::Data(data)) if has_others(data))
    }

    /// The edits that take a name off a `use`, or remove a `use` that lists no other.
    fn unlisting(&self, written: &ast::Use, name: &str) -> Vec<Fix> {
        let names = written.names.as_deref().unwrap_or_default();
        if names.iter().all(|listed| listed.name == name) {
            return vec![Fix::new(written.span, "")];
        }
        let mut edits = Vec::new();
        for (position, listed) in names.iter().enumerate() {
            if listed.name == name {
                let span = match position {
                    0 => listed.span.to(names[1].span.before()),
                    _ => listed.span.to(names[position - 1].span.after()),
                };
                let is_plain = self.text(span).trim() == name && edits.is_empty();
                edits.push(Fix::new(if is_plain { span } else { listed.span }, ""));
            }
        }
        edits
    }

    /// Inserts lines after a declaration that ends with `end`, and after a comment on its line.
    fn lines_under(&self, end: Span, lines: &str) -> Fix {
        let after = &self.sources.file(end.file).text()[end.end as usize..];
        let rest = after.lines().next().unwrap_or_default();
        let skipped = if rest.contains("{-") { 0 } else { rest.len() };
        let at = end.end + skipped as u32;
        Fix::new(Span::new(end.file, at, at), format!("\n{lines}"))
    }
}
