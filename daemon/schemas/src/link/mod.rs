//! Gathering a schema and the files that it refers to. Each gets one address, and every reference
//! between them is rewritten to it, so that nothing is left for the validator to fetch.

mod dialect;
mod library;
pub mod walk;

use jsonschema::{Draft, Uri, uri};
use serde_json::Value;

use crate::folder::Folder;
use crate::sources::Sources;
use dialect::Dialect;
use library::{Library, address_of, declared_draft};
use walk::{each_subschema, own_id, split_fragment};

pub struct Document {
    /// Its path within the folder.
    pub file: String,
    pub address: Uri<String>,
    pub draft: Draft,
    pub dialect: Dialect,
    /// With its address as its id, and its draft as `$schema`.
    pub schema: Value,
}

/// `file` and all that it needs, itself first, or `None` if it is not there. An error is a sentence.
pub fn link(
    folder: &Folder,
    file: &str,
    sources: &mut Sources,
) -> Result<Option<Vec<Document>>, String> {
    let mut linker = Linker {
        library: Library::new(folder, sources),
        documents: Vec::new(),
    };
    if linker.include(file)?.is_none() {
        return Ok(None);
    }
    let mut linked = 0;
    while linked < linker.documents.len() {
        linker.rewrite(linked)?;
        linked += 1;
    }
    Ok(Some(linker.documents))
}

struct Linker<'a> {
    library: Library<'a>,
    documents: Vec<Document>,
}

impl Linker<'_> {
    /// The address of `file`, which is added to the documents if it is new.
    fn include(&mut self, file: &str) -> Result<Option<Uri<String>>, String> {
        if let Some(known) = self.documents.iter().find(|known| known.file == file) {
            return Ok(Some(known.address.clone()));
        }
        let Some(schema) = self.library.read(file).transpose()? else {
            return Ok(None);
        };
        let meta_schema = schema["$schema"].as_str().unwrap_or_default();
        if meta_schema.contains("json-schema.org/draft-0") && declared_draft(&schema).is_none() {
            return Err(format!(
                "{file} declares an unknown draft; drafts 4, 6, 7, 2019-09 and 2020-12 are known"
            ));
        }
        let inherited = self.documents.first().map(|first| first.draft);
        let dialect = match declared_draft(&schema) {
            None if !meta_schema.is_empty() => self.dialect(file, meta_schema)?,
            _ => Dialect::default(),
        };
        let declared = declared_draft(&schema).or(dialect.draft);
        let draft = declared.or(inherited).unwrap_or_default();
        // A copied file often keeps the `$id` of its original.
        let address = (schema.as_object())
            .and_then(|keywords| own_id(keywords, draft, &address_of(file)))
            .filter(|id| self.documents.iter().all(|known| known.address != *id))
            .unwrap_or_else(|| address_of(file));
        self.documents.push(Document {
            file: file.to_owned(),
            address: address.clone(),
            draft,
            dialect,
            schema,
        });
        Ok(Some(address))
    }

    /// A meta-schema that is not in the folder says nothing.
    fn dialect(&mut self, file: &str, meta_schema: &str) -> Result<Dialect, String> {
        let (written, _) = split_fragment(meta_schema);
        let id = uri::resolve_against(&address_of(file).borrow(), written).ok();
        let found = self.library.locate(file, written, id.as_ref()).ok();
        match found.and_then(|found| self.library.read(&found)) {
            Some(meta_schema) => Dialect::of(&meta_schema?).map_err(|vocabulary| {
                format!("the meta-schema of {file} requires the unknown vocabulary {vocabulary}")
            }),
            None => Ok(Dialect::default()),
        }
    }

    fn rewrite(&mut self, index: usize) -> Result<(), String> {
        let document = &mut self.documents[index];
        let (file, draft) = (document.file.clone(), document.draft);
        let mut schema = document.schema.take();
        let mut outcome = Ok(());
        let mut is_top = true;
        each_subschema(&mut schema, &address_of(&file), &mut |keywords, base| {
            // Up to draft 7, a `$ref` hides the id beside it. A file still goes by its own.
            let is_inner = !std::mem::take(&mut is_top);
            if is_inner && draft <= Draft::Draft7 && keywords.contains_key("$ref") {
                keywords.shift_remove(draft.id_keyword());
            }
            let id = own_id(keywords, draft, base);
            if let Some(id) = &id {
                keywords.insert(draft.id_keyword().into(), id.as_str().into());
            }
            for keyword in ["$ref", "$dynamicRef"] {
                if let (Ok(()), Some(Value::String(text))) = (&outcome, keywords.get_mut(keyword)) {
                    outcome = self.redirect(text, &file, id.as_ref().unwrap_or(base));
                }
            }
            id
        });
        let document = &mut self.documents[index];
        if let Value::Object(keywords) = &mut schema {
            keywords.insert(draft.id_keyword().into(), document.address.as_str().into());
            keywords.insert("$schema".into(), meta_schema_of(draft).into());
        }
        document.schema = schema;
        outcome
    }

    fn redirect(
        &mut self,
        reference: &mut String,
        from: &str,
        base: &Uri<String>,
    ) -> Result<(), String> {
        let (written, fragment) = split_fragment(reference);
        if written.is_empty() || is_built_in(written) {
            return Ok(());
        }
        let target = uri::resolve_against(&base.borrow(), written).ok();
        let file = self.library.locate(from, written, target.as_ref())?;
        let whole =
            (self.include(&file)?).ok_or_else(|| format!("{file} has just been removed"))?;
        let part = target.filter(|id| self.library.position(&file, id).is_some_and(|at| at > 0));
        *reference = format!("{}{fragment}", part.unwrap_or(whole));
        Ok(())
    }
}

/// The validator carries the meta-schemas and their vocabularies.
fn is_built_in(address: &str) -> bool {
    let place = address.split_once("://").map(|(_, place)| place);
    place.is_some_and(|place| place.starts_with("json-schema.org/draft"))
}

fn meta_schema_of(draft: Draft) -> &'static str {
    match draft {
        Draft::Draft4 => "http://json-schema.org/draft-04/schema#",
        Draft::Draft6 => "http://json-schema.org/draft-06/schema#",
        Draft::Draft7 => "http://json-schema.org/draft-07/schema#",
        Draft::Draft201909 => "https://json-schema.org/draft/2019-09/schema",
        _ => "https://json-schema.org/draft/2020-12/schema",
    }
}
