//! All that is known of a symbol, and one page of its references.

use std::fmt::{self, Write};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::on_line::last_part;
use super::select::Hit;
use super::{Answer, Explorer, Position, Query, clipped, counted, some_of};
use crate::describe::Description;
use crate::document::Place;
use crate::index::{Kind, Role};
use crate::references::Reference;
use crate::resolve::Symbol;

pub const DEFAULT_REFERENCES: usize = 50;
/// A page ends sooner than its limit if its lines and names take this much.
const PAGE_BYTES: usize = 40_000;
/// What each entry of a page adds to its texts.
const ENTRY_BYTES: usize = 20;
const MAX_CANDIDATES: usize = 20;
const SOURCE_LINES: usize = 30;
const SOURCE_BYTES: usize = 1_500;
/// How much of a line is quoted before a name, and after its start.
const QUOTED_BYTES: (usize, usize) = (60, 100);

/// One symbol with its references, or else the `candidates` among which to choose.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Inspection {
    #[serde(flatten)]
    symbol: Option<Details>,
    /// The symbols that the query can mean, if it can mean several
    #[serde(skip_serializing_if = "Option::is_none")]
    candidates: Option<Vec<Candidate>>,
    /// Of all references, or of all candidates
    total: usize,
    /// The `offset` of the next page, if there is one
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    /// Why there may be more references than these
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    not_searched: Vec<String>,
    #[serde(skip)]
    offset: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Details {
    name: String,
    kind: &'static str,
    /// A built-in has none, nor has a field that no type declares
    definition: Option<Position>,
    #[serde(rename = "type")]
    ty: Option<String>,
    /// At the place that was given, if it is narrower there
    #[serde(skip_serializing_if = "Option::is_none")]
    type_here: Option<String>,
    contract: Vec<String>,
    doc: Option<String>,
    /// The start of the definition. Only the first page has it
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
    /// The type's constructor of the same name, whose references are listed too
    #[serde(skip_serializing_if = "Option::is_none")]
    constructor: Option<Candidate>,
    /// The package to import for it, if the project does not yet
    #[serde(skip_serializing_if = "Option::is_none")]
    import: Option<String>,
    references: Vec<Listed>,
    /// How many files hold references
    files: usize,
    /// The places where the name is undefined, as after a failed import. They are not counted
    #[serde(skip_serializing_if = "Option::is_none")]
    undefined: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Candidate {
    name: String,
    kind: &'static str,
    #[serde(flatten)]
    position: Position,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    ty: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Listed {
    #[serde(flatten)]
    position: Position,
    /// `definition`, `equation`, `use`, `listed` on a `use` or `export` line, or `unparsed`
    role: &'static str,
    /// The definition or test in which it stands
    #[serde(skip_serializing_if = "Option::is_none")]
    within: Option<String>,
    text: String,
}

impl Explorer<'_> {
    /// `limit` and `offset` choose a page of the references, or of the candidates.
    pub fn inspect(&mut self, query: &Query, limit: usize, offset: usize) -> Answer<Inspection> {
        let hits = self.select(query)?;
        let mut inspection = Inspection {
            offset,
            ..Inspection::default()
        };
        let shown = if hits.len() == 1 || self.are_type_and_constructor(&hits) {
            let references = self.references(&hits);
            inspection.total = references.len();
            let mut details = self.details(&hits, offset);
            if offset == 0 && self.may_be_undefined_elsewhere(&hits[0]) {
                let undefined = self.undefined(last_part(&details.name));
                details.undefined = (!undefined.is_empty()).then(|| some_of(&undefined));
            }
            details.files = references.chunk_by(|a, b| a.0 == b.0).count();
            details.references = page(references.into_iter().skip(offset).take(limit));
            inspection.symbol.insert(details).references.len()
        } else {
            inspection.total = hits.len();
            let listed = hits.iter().skip(offset).take(limit.min(MAX_CANDIDATES));
            let candidates = listed.map(|hit| self.candidate(hit)).collect();
            inspection.candidates.insert(candidates).len()
        };
        inspection.next_offset =
            Some(offset.saturating_add(shown)).filter(|next| *next < inspection.total);
        if hits.len() > 1 || !self.kind(&hits[0]).is_local() {
            inspection.not_searched = self.not_searched();
        }
        Ok(inspection)
    }

    /// Whether a name that has lost its import could be meant for it.
    fn may_be_undefined_elsewhere(&self, hit: &Hit) -> bool {
        matches!(hit.found.symbol, Symbol::Declared(_)) && !self.kind(hit).is_local()
    }

    fn are_type_and_constructor(&self, hits: &[Hit]) -> bool {
        let [whole, part] = hits else {
            return false;
        };
        let (Symbol::Declared(data), Symbol::Declared(constructor)) =
            (&whole.found.symbol, &part.found.symbol)
        else {
            return false;
        };
        if (whole.root, data.document) != (part.root, constructor.document) {
            return false;
        }
        let graph = &self.snapshots[part.root].graph;
        let (of_type, declaration) = (graph.declaration(*data), graph.declaration(*constructor));
        declaration.kind == Kind::Constructor
            && declaration.parent == Some(data.id)
            && declaration.name == of_type.name
    }

    fn describe(&self, hit: &Hit) -> Description {
        self.snapshots[hit.root].describe(&hit.found)
    }

    fn candidate(&self, hit: &Hit) -> Candidate {
        let description = self.describe(hit);
        Candidate {
            name: clipped(&description.name),
            kind: description.kind.word(),
            position: self.position(&self.place(hit)),
            ty: description.ty.as_deref().map(clipped),
        }
    }

    fn details(&self, hits: &[Hit], offset: usize) -> Details {
        let description = self.describe(&hits[0]);
        Details {
            source: source_of(&description).filter(|_| offset == 0),
            name: clipped(&description.name),
            kind: description.kind.word(),
            definition: description.definition.as_ref().map(|it| self.position(it)),
            ty: description.ty,
            type_here: description.type_here,
            contract: description.contract,
            doc: description.doc,
            constructor: hits.get(1).map(|hit| self.candidate(hit)),
            import: hits[0].to_import.clone(),
            references: Vec::new(),
            files: 0,
            undefined: None,
        }
    }

    /// In all roots, each with the name of its file, and in the order of those.
    fn references(&mut self, hits: &[Hit]) -> Vec<(Arc<str>, Reference)> {
        let mut all = Vec::new();
        for hit in hits {
            let is_local = self.kind(hit).is_local();
            let function = self.snapshots[hit.root].function_of_result(&hit.found);
            for root in 0..self.snapshots.len() {
                if function.is_some() && root != hit.root {
                    continue;
                }
                let Some(found) = self.in_root(hit, root) else {
                    continue;
                };
                let mut references = self.snapshots[root].references(&found).all;
                references.retain(|it| is_local || it.place.document.path().is_some());
                let same_file = |a: &Reference, b: &Reference| {
                    Arc::ptr_eq(&a.place.document, &b.place.document)
                };
                for in_file in references.chunk_by(same_file) {
                    let file: Arc<str> = self.file_name(&in_file[0].place.document).into();
                    all.extend(in_file.iter().map(|it| (file.clone(), it.clone())));
                }
            }
        }
        let key = |(file, it): &(Arc<str>, Reference)| (file.clone(), it.place.span.start);
        all.sort_by_key(key);
        all.dedup_by_key(|it| key(it));
        all
    }
}

fn page(references: impl Iterator<Item = (Arc<str>, Reference)>) -> Vec<Listed> {
    let (mut listed, mut used) = (Vec::new(), 0);
    for (
        file,
        Reference {
            place,
            role,
            within,
        },
    ) in references
    {
        let (line, col) = place.document.source.line_col(place.span.start);
        let within = within.map(|(kind, name)| match kind {
            Kind::Test | Kind::Impl => format!("{} {}", kind.word(), clipped(&name)),
            _ => clipped(&name),
        });
        let text = quoted_line(&place, line);
        used += ENTRY_BYTES + file.len() + text.len() + within.as_ref().map_or(0, String::len);
        let file = file.to_string();
        listed.push(Listed {
            position: Position { file, line, col },
            role: role_word(role),
            within,
            text,
        });
        if used > PAGE_BYTES {
            break;
        }
    }
    listed
}

fn role_word(role: Role) -> &'static str {
    match role {
        Role::Definition => "definition",
        Role::Equation => "equation",
        Role::Use => "use",
        Role::Listed => "listed",
        Role::Unparsed => "unparsed",
    }
}

/// All of a short line, or else the part around the place.
fn quoted_line(place: &Place, line: u32) -> String {
    let source = &place.document.source;
    let text = source.line(line);
    let (before, after) = QUOTED_BYTES;
    if text.trim().len() <= before + after {
        return text.trim().to_owned();
    }
    let at = place.span.start.saturating_sub(source.offset(line, 1)) as usize;
    let start = text.floor_char_boundary(at.saturating_sub(before));
    let end = text.floor_char_boundary(at + after);
    let mark = |is_cut: bool| if is_cut { "…" } else { "" };
    let part = text[start..end].trim();
    format!("{}{part}{}", mark(start > 0), mark(end < text.len()))
}

fn source_of(description: &Description) -> Option<String> {
    let Place { document, .. } = description.definition.as_ref()?;
    let extent = description.extent?;
    // The library hides the constructors of some types.
    let is_abridged = document.path().is_none() || description.kind == Kind::Module;
    let whole = match &description.source {
        Some(source) if is_abridged => source.as_str(),
        _ => document.slice(extent).trim_end(),
    };
    if whole == last_part(&description.name) {
        return None;
    }
    let start = &whole[..whole.floor_char_boundary(SOURCE_BYTES)];
    let lines: Vec<&str> = start.lines().take(SOURCE_LINES).collect();
    let mut source = lines.join("\n");
    // Without its indent, the first line of a module's member would seem to head the others.
    let before = document.text()[..extent.start as usize].rsplit('\n').next();
    if let Some(indent) = before.filter(|it| lines.len() > 1 && it.trim().is_empty()) {
        source.insert_str(0, indent);
    }
    if start.len() < whole.len() || lines.len() < whole.lines().count() {
        let (last, _) = document.source.line_col(extent.end.saturating_sub(1));
        write!(source, "\n[cut: it ends on line {last}]").ok();
    }
    Some(source)
}

impl fmt::Display for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(symbol) = &self.symbol {
            symbol.write_heading(f)?;
            if self.offset == 0 {
                symbol.write_description(f)?;
            }
            symbol.write_references(f, self.total)?;
            if let Some(places) = &symbol.undefined {
                writeln!(f, "The name is also used, undefined, at {places}.")?;
            }
        }
        if let Some(candidates) = &self.candidates {
            writeln!(
                f,
                "That can mean {} symbols. Give the place of one:",
                self.total
            )?;
            for candidate in candidates {
                writeln!(f, "{candidate}")?;
            }
        }
        if let Some(next) = self.next_offset {
            writeln!(f, "[cut: {} more, from offset {next}]", self.total - next)?;
        } else if self.offset >= self.total.max(1) {
            writeln!(f, "The offset {} is past the last of them.", self.offset)?;
        }
        for reason in &self.not_searched {
            writeln!(f, "Not searched: {reason}")?;
        }
        Ok(())
    }
}

impl fmt::Display for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.position, self.kind, self.name)?;
        self.ty.iter().try_for_each(|ty| write!(f, " : {ty}"))
    }
}

impl Details {
    fn write_heading(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.name)?;
        if let Some(ty) = &self.ty {
            write!(f, " : {ty}")?;
        }
        writeln!(f)
    }

    fn write_description(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(ty) = &self.type_here {
            writeln!(f, "Here: {ty}")?;
        }
        let source = self.source.as_deref().unwrap_or_default();
        for clause in self.contract.iter().filter(|it| !source.contains(*it)) {
            writeln!(f, "  {clause}")?;
        }
        for line in self.doc.iter().flat_map(|doc| doc.lines()) {
            writeln!(f, "--- {line}")?;
        }
        match (&self.definition, &self.source) {
            (Some(place), Some(source)) => writeln!(f, "Defined at {place}:\n{source}")?,
            (Some(place), None) => writeln!(f, "Defined at {place}.")?,
            (None, _) => {}
        }
        if let Some(constructor) = &self.constructor {
            writeln!(f, "The references include those of {constructor}")?;
        }
        if let Some(package) = &self.import {
            writeln!(f, "To use it, write `import \"{package}\"`.")?;
        }
        Ok(())
    }

    fn write_references(&self, f: &mut fmt::Formatter<'_>, total: usize) -> fmt::Result {
        if total == 0 {
            return writeln!(f, "No references.");
        }
        let (total, files) = (counted(total, "reference"), counted(self.files, "file"));
        writeln!(f, "{total} in {files}:")?;
        let source = self.source.as_deref().unwrap_or_default();
        for in_file in self
            .references
            .chunk_by(|a, b| a.position.file == b.position.file)
        {
            writeln!(f, "{}", in_file[0].position.file)?;
            // What one line holds is said once.
            let is_alike = |a: &Listed, b: &Listed| {
                (a.position.line, a.role, &a.text) == (b.position.line, b.role, &b.text)
            };
            for on_line in in_file.chunk_by(is_alike) {
                for Listed { position, .. } in on_line {
                    write!(f, " {}:{}", position.line, position.col)?;
                }
                let Listed {
                    role, within, text, ..
                } = &on_line[0];
                let defines = matches!(*role, "definition" | "equation");
                if *role != "use" {
                    write!(f, " {role}")?;
                }
                if let Some(within) = within.as_ref().filter(|it| !defines || **it != self.name) {
                    write!(f, " in {within}")?;
                }
                if !defines || !source.contains(text.as_str()) {
                    write!(f, ": {text}")?;
                }
                writeln!(f)?;
            }
        }
        Ok(())
    }
}
