//! The documentation of one Synoema file.

use schemars::JsonSchema;
use serde::Serialize;
use sno_syntax::{Code, Error};

use super::{NamedFile, shortfall};
use crate::budget::{Draft, Fitted, counted, fit};
use crate::outline::{Item, Kind};
use crate::source::{Language, clip};

const TOKENS: usize = 500;
/// How many declarations get a signature for each that gets its comment and examples too.
const SIGNATURES_PER_ENTRY: usize = 3;
const EXAMPLES_EACH: usize = 4;
const CONTRACTS_EACH: usize = 8;

#[derive(Serialize, JsonSchema)]
pub struct Docs {
    pub file: String,
    pub description: String,
    /// The file's first error
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    pub functions: Vec<Documented>,
    /// Data types, aliases and traits
    pub types: Vec<Documented>,
}

#[derive(Serialize, JsonSchema)]
pub struct Documented {
    pub name: String,
    pub line: u32,
    pub signature: String,
    pub doc: String,
    pub contracts: Vec<String>,
    pub examples: Vec<String>,
}

pub fn doc_query(file: &NamedFile) -> Result<Fitted<Docs>, Error> {
    if file.source.language != Language::Synoema {
        return Err(Error {
            code: Code::BadArgument,
            message: format!("{} is not a .sno file", clip(file.path, 300)),
            hint: "Use file_summary for Rust, and search_code with scope `docs` for prose."
                .to_owned(),
        });
    }
    let outline = file.source.outline();
    let is_wanted = |item: &&Item| item.is_public && (item.kind != Kind::Module || has_docs(item));
    let mut ranked: Vec<&Item> = outline.items.iter().filter(is_wanted).collect();
    ranked.sort_by_key(|item| !has_docs(item) && item.contracts.is_empty());
    let problem = file.problem();
    Ok(fit(TOKENS, ranked.len() + 1, |detail| {
        // A second example is worth less than another declaration's comment.
        let examples = if detail > ranked.len() {
            EXAMPLES_EACH
        } else {
            1
        };
        let shown = ranked
            .iter()
            .take(detail * SIGNATURES_PER_ENTRY)
            .enumerate();
        let mut shown: Vec<(&Item, Documented)> = shown
            .map(|(order, item)| {
                (
                    *item,
                    documented(file, item, (order < detail).then_some(examples)),
                )
            })
            .collect();
        shown.sort_by_key(|(item, _)| item.line);
        let is_whole = |(item, entry): &(&Item, Documented)| {
            (&item.doc, &item.examples, &item.contracts)
                == (&entry.doc, &entry.examples, &entry.contracts)
        };
        let advice = "see get_context_for_edit";
        let left_out = match shown.iter().all(is_whole) {
            true => shortfall(ranked.len(), shown.len(), shown.len(), advice),
            false => Some(format!(
                "some docs and {} left out; {advice}",
                counted(ranked.len() - shown.len(), "declaration")
            )),
        };
        let mut lines = vec![file.path.to_owned(), outline.description.clone()];
        lines.extend(problem.clone());
        let (mut functions, mut types) = (Vec::new(), Vec::new());
        for (item, entry) in shown {
            lines.extend(entry.lines());
            match item.kind {
                Kind::Function => functions.push(entry),
                _ => types.push(entry),
            }
        }
        let data = Docs {
            file: file.path.to_owned(),
            description: outline.description.clone(),
            problem: problem.clone(),
            functions,
            types,
        };
        Draft {
            data,
            lines,
            left_out,
        }
    }))
}

fn has_docs(item: &Item) -> bool {
    !item.doc.is_empty() || !item.examples.is_empty()
}

/// With no number of `examples`, the comment is left out too.
fn documented(file: &NamedFile, item: &Item, examples: Option<usize>) -> Documented {
    let name = file.source.outline().modules_and_name(item, ".");
    let (modules, signature) = (&name[..name.len() - item.name.len()], file.signature(item));
    let is_full = examples.is_some();
    let examples = item.examples.iter().take(examples.unwrap_or(0));
    Documented {
        line: item.line,
        signature: match signature.starts_with(&item.name) {
            true => clip(modules, 80) + &signature,
            false => signature,
        },
        doc: if is_full { &item.doc } else { "" }.to_owned(),
        contracts: item
            .contracts
            .iter()
            .take(CONTRACTS_EACH)
            .cloned()
            .collect(),
        examples: examples.cloned().collect(),
        name: clip(&name, 120),
    }
}

impl Documented {
    fn lines(&self) -> Vec<String> {
        let mut lines = vec![format!("{} {}", self.line, self.signature)];
        lines.extend(
            [&self.doc]
                .into_iter()
                .chain(&self.contracts)
                .map(|it| format!("  {it}")),
        );
        lines.extend(self.examples.iter().map(|it| format!("  example: {it}")));
        lines
    }
}
