//! Finding the file that a reference means, by `$id` or by name.

use std::collections::HashMap;
use std::rc::Rc;

use jsonschema::{Draft, Uri, uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value;

use super::walk::{each_subschema, own_id};
use crate::folder::{Folder, Missing, file_name, normalise};
use crate::sources::Sources;
use crate::text;
use crate::validate::SCHEMA_SUFFIX;
use crate::wording::shorten;

const UNSAFE_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// The ids in a file, or a sentence on why it cannot be read.
type Ids = Result<Vec<Uri<String>>, String>;

/// The files of a folder, and what is known of their ids.
pub struct Library<'a> {
    folder: &'a Folder,
    sources: &'a mut Sources,
    /// `None` for a file that is not there.
    ids: HashMap<String, Option<Ids>>,
    files: Option<Rc<[String]>>,
}

/// The address of a file that has no `$id`.
pub fn address_of(file: &str) -> Uri<String> {
    let path = utf8_percent_encode(file, UNSAFE_IN_PATH);
    uri::from_str(&format!("json-schema:///{path}")).expect("an encoded path is a URI")
}

/// The draft that a schema declares. One with a meta-schema of its own declares none.
pub fn declared_draft(schema: &Value) -> Option<Draft> {
    Some(Draft::Unknown.detect(schema)).filter(|draft| *draft != Draft::Unknown)
}

impl<'a> Library<'a> {
    pub fn new(folder: &'a Folder, sources: &'a mut Sources) -> Self {
        Self {
            folder,
            sources,
            ids: HashMap::new(),
            files: None,
        }
    }

    /// Gives `None` if there is no such file.
    pub fn read(&mut self, file: &str) -> Option<Result<Value, String>> {
        if !self.ids.contains_key(file) {
            self.sources.note(self.folder.path.join(file));
        }
        let mut schema = match self.folder.file(file) {
            Ok(_) => Some(
                text::read_json(self.folder.open(file)).map_err(|error| format!("{file} {error}")),
            ),
            Err(Missing::Outside) => Some(Err(format!(
                "{file} is hidden, or a link that leads out of the schemas folder"
            ))),
            Err(Missing::NotFound) => None,
        };
        let ids = schema.as_mut().map(|schema| match schema {
            Ok(schema) => Ok(ids_in(schema, file)),
            Err(cause) => Err(cause.clone()),
        });
        self.ids.insert(file.to_owned(), ids);
        schema
    }

    fn ids(&mut self, file: &str) -> Option<&Ids> {
        if !self.ids.contains_key(file) {
            self.read(file);
        }
        self.ids[file].as_ref()
    }

    /// Where `id` stands among the ids of `file`: 0 for that of the whole file.
    pub fn position(&mut self, file: &str, id: &Uri<String>) -> Option<usize> {
        let ids = self.ids(file)?.as_ref().ok()?;
        ids.iter().position(|own| own == id)
    }

    fn files(&mut self) -> Rc<[String]> {
        let files = self.files.get_or_insert_with(|| {
            self.sources.note(self.folder.path.clone());
            let listing = self.folder.list(usize::MAX);
            for folder in listing.folders {
                self.sources.note(folder);
            }
            listing.files.into()
        });
        Rc::clone(files)
    }

    /// The file for a reference in `from` that was `written` so and resolves to `target`.
    pub fn locate(
        &mut self,
        from: &str,
        written: &str,
        target: Option<&Uri<String>>,
    ) -> Result<String, String> {
        let path = written.split('?').next().unwrap_or_default();
        let path = percent_decode_str(path).decode_utf8_lossy();
        let name = file_name(&path);
        let beside = |path: &str| normalise(&format!("{from}/../{path}"));
        let nearby: Vec<String> = [beside(&path).filter(|_| !path.contains(':')), beside(name)]
            .into_iter()
            .flatten()
            .collect();
        if let Some(id) = target {
            // Trying the likely files first keeps the rest of the folder out of the sources.
            let likely = nearby.iter().map(String::as_str);
            let mut likely = [from].into_iter().chain(likely);
            if let Some(file) = likely.find(|file| self.position(file, id).is_some()) {
                return Ok(file.to_owned());
            }
            let files = self.files();
            if let Some(file) = files.iter().find(|file| self.position(file, id).is_some()) {
                return Ok(file.clone());
            }
        }
        let files = self.files();
        let named = |name: &str| files.iter().find(|file| file_name(file) == name).cloned();
        (nearby.into_iter().find(|file| self.ids(file).is_some()))
            .or_else(|| named(name))
            .or_else(|| named(&format!("{name}{SCHEMA_SUFFIX}")))
            .ok_or_else(|| self.nowhere(from, written, &files))
    }

    fn nowhere(&mut self, from: &str, written: &str, files: &[String]) -> String {
        let broken = files.iter().find_map(|file| self.ids(file)?.clone().err());
        let suspect = broken.map_or(String::new(), |cause| format!(". Note that {cause}"));
        let written = shorten(written, 120);
        format!(
            "{from} refers to '{written}', which is neither the $id nor the name of a file in the \
             schemas folder{suspect}"
        )
    }
}

/// The file's own address, then those of the subschemas that have one.
fn ids_in(schema: &mut Value, file: &str) -> Vec<Uri<String>> {
    let draft = declared_draft(schema).unwrap_or_default();
    let address = address_of(file);
    let has_own = (schema.as_object()).is_some_and(|top| own_id(top, draft, &address).is_some());
    let mut ids = if has_own {
        Vec::new()
    } else {
        vec![address.clone()]
    };
    each_subschema(schema, &address, &mut |keywords, base| {
        own_id(keywords, draft, base).inspect(|id| ids.push(id.clone()))
    });
    ids
}
