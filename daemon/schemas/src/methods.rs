//! The methods, one function each.

use std::io::{self, Read};
use std::path::Path;

use jsonschema::json::{Array, JsonText, Node};
use serde_json::{Value, json};
use sno_config::ClientSettings;
use sno_diagnostics::Code;
use sno_files::Policy;

use crate::folder::{Folder, Missing, file_name, normalise};
use crate::reply::{
    Batch, Example, ExampleEntry, ExampleList, Failure, MethodResult, Passed, Patch, Posted,
    Schema, SchemaEntry, SchemaList, Valid,
};
use crate::sources::Sources;
use crate::text::{self, FileError};
use crate::validate::{SCHEMA_SUFFIX, Validation, as_asset};
use crate::value::tree;
use crate::{Cache, Courier, Params, backend, diff, inline, link};

/// Clients read one line of at most 1 MiB.
const ERROR_BYTES: usize = 900_000;

/// The folders and settings of one client.
pub struct Lab<'a> {
    cache: &'a Cache,
    settings: &'a ClientSettings,
    pub schemas: Option<Folder>,
    pub examples: Option<Folder>,
    /// About how much of a reply its lists of errors may take together.
    pub error_bytes: usize,
    /// Without one, nothing bounds a single match of a pattern.
    pub courier: Option<Courier<'a>>,
}

impl<'a> Lab<'a> {
    pub fn new(cache: &'a Cache, settings: &'a ClientSettings, root: Option<&Path>) -> Self {
        Self {
            cache,
            settings,
            schemas: Folder::choose(settings.schemas_dir.as_ref(), root, "jsonschema"),
            examples: Folder::choose(settings.examples_dir.as_ref(), root, "examples"),
            error_bytes: ERROR_BYTES,
            courier: None,
        }
    }

    /// For a client: the files that `policy` closes are neither listed nor read.
    pub fn guarded(mut self, policy: &Policy) -> Self {
        for folder in self.schemas.iter_mut().chain(&mut self.examples) {
            folder.policy = Some(policy.clone());
        }
        self
    }

    fn validation(&self) -> Validation<'_> {
        Validation::new(self.cache, self.schemas.as_ref(), self.courier)
    }

    fn outcome<T>(&self, work: impl FnOnce() -> Result<T, Box<Failure>>) -> MethodResult<T> {
        let mut outcome = MethodResult::from(work());
        if let Some(failure) = &mut outcome.failure {
            failure.keep_within(self.error_bytes);
        }
        outcome
    }

    pub fn list_schemas(&self, _: &Params) -> MethodResult<SchemaList> {
        let (mut schemas, mut truncated) = (Vec::new(), false);
        if let Some(folder) = &self.schemas {
            let names;
            (names, truncated) = folder.schema_names();
            schemas.extend(names.into_iter().map(|name| {
                let file = format!("{name}{SCHEMA_SUFFIX}");
                let schema = text::read_json(folder.open(&file));
                SchemaEntry {
                    name,
                    version: version_of(&schema.unwrap_or_default()),
                    path: folder.listed(&file),
                }
            }));
        }
        Ok(SchemaList { schemas, truncated }).into()
    }

    pub fn get_schema(&self, params: &Params) -> MethodResult<Schema> {
        self.outcome(|| {
            let (folder, file) = find(self.schemas.as_ref(), params, "name", SCHEMA_SUFFIX)?;
            let mut schema = text::read_json(folder.open(&file))
                .map_err(|error| Failure::schema_load(&format!("{file} {error}")))?;
            let version = version_of(&schema);
            if params.text("resolution") == "inline" && schema.is_object() {
                let documents = link::link(folder, &file, &mut Sources::default())
                    .map_err(|cause| Failure::schema_load(&cause))?;
                schema = inline::inline(schema, documents.unwrap_or_default());
            }
            Ok(Schema { schema, version })
        })
    }

    pub fn list_examples(&self, params: &Params) -> MethodResult<ExampleList> {
        let wanted = params.text("component");
        let wants_all = matches!(wanted.trim(), "" | "*" | "all");
        let (mut examples, mut truncated) = (Vec::new(), false);
        if let Some(folder) = &self.examples {
            let listing = folder.list(usize::MAX);
            truncated = listing.truncated;
            examples.extend(listing.files.iter().filter_map(|file| {
                let component = file_name(file).split('.').next()?;
                (wants_all || component == wanted).then(|| ExampleEntry {
                    component: component.to_owned(),
                    path: folder.listed(file),
                })
            }));
        }
        examples.sort();
        Ok(ExampleList {
            examples,
            truncated,
        })
        .into()
    }

    pub fn get_example(&self, params: &Params) -> MethodResult<Example> {
        self.outcome(|| {
            let (folder, file) = find(self.examples.as_ref(), params, "path", ".json")?;
            let (text, schema) = self.check_file(&file, folder.open(&file))?;
            Ok(Example {
                example: text::parse(&text).map_err(|error| error.into_failure(&file))?,
                schema,
                validated: true,
            })
        })
    }

    pub fn validate_asset(&self, params: &Params) -> MethodResult<Valid> {
        self.outcome(|| {
            self.validation().check(params.get("asset"))?;
            Ok(Valid::default())
        })
    }

    /// Validates the asset in a file, which messages call `name`.
    pub fn validate_file(&self, name: &str, file: io::Result<impl Read>) -> MethodResult<Valid> {
        self.outcome(|| self.check_file(name, file).map(|_| Valid::default()))
    }

    /// Gives the file's text and the name of its schema.
    fn check_file(
        &self,
        name: &str,
        file: io::Result<impl Read>,
    ) -> Result<(String, String), Box<Failure>> {
        let refuse = |error: FileError| error.into_failure(name);
        let text = text::read(file).map_err(refuse)?;
        let asset = JsonText::parse(text.as_bytes())
            .map_err(|error| refuse(text::diagnose(&text, &error)))?;
        let schema = self.validation().check(Some(asset.root()))?;
        Ok((text, schema))
    }

    pub fn validate_many(&self, params: &Params) -> MethodResult<Batch> {
        let assets: Vec<_> = match params.get("assets").map(|assets| assets.as_array()) {
            None => Vec::new(),
            Some(None) => {
                return Err(Failure::invalid("/assets", "assets must be an array")).into();
            }
            Some(Some(assets)) if assets.len() > self.settings.max_batch => {
                let limit = Some(self.settings.max_batch);
                return Err(Failure::unsupported("batch_too_large", limit)).into();
            }
            Some(Some(assets)) => assets.elements().collect(),
        };
        let mut validation = self.validation();
        let mut results: Vec<MethodResult<Passed>> = (assets.into_iter())
            .map(|asset| validation.check(Some(asset)).map(|_| Passed {}).into())
            .collect();
        let failed = results.iter().filter(|result| !result.ok).count();
        for failure in results.iter_mut().flat_map(|result| &mut result.failure) {
            failure.keep_within(self.error_bytes / failed);
        }
        MethodResult {
            ok: failed == 0,
            found: Some(Batch { results }),
            failure: None,
        }
    }

    pub fn diff_assets(&self, params: &Params) -> MethodResult<Patch> {
        let (base, new, empty) = (params.value("base"), params.value("new"), json!({}));
        let patch = diff::diff(
            base.as_ref().unwrap_or(&empty),
            new.as_ref().unwrap_or(&empty),
        );
        patch.map(|patch| Patch { patch }).into()
    }

    pub fn populate_backend(&self, params: &Params) -> MethodResult<Posted> {
        self.outcome(|| {
            let url = self.settings.backend_url.as_deref();
            let url = (url.filter(|url| !url.trim().is_empty()))
                .ok_or_else(|| Failure::unsupported("backend disabled", None))?;
            let asset = as_asset(params.get("asset"))?;
            if !params.is_off("validate_first") {
                self.validation().check(Some(asset))?;
            }
            let path = &self.settings.backend_assets_path;
            backend::post(url, path, &tree(asset).to_string())
        })
    }

    /// Compiles every schema. An error says why that one cannot be used.
    pub fn check_schemas(&self) -> Vec<Result<(), String>> {
        let names = self
            .schemas
            .iter()
            .flat_map(|folder| folder.schema_names().0);
        names
            .map(|name| self.validation().load(&name).map(drop))
            .collect()
    }
}

/// The file that the parameter `key` names, as a path within the folder.
fn find<'f>(
    folder: Option<&'f Folder>,
    params: &Params,
    key: &str,
    suffix: &str,
) -> Result<(&'f Folder, String), Box<Failure>> {
    let asked = params.text(key);
    let found = match folder {
        Some(folder) => folder.find(&asked, suffix).map(|file| (folder, file)),
        None => Err(normalise(&asked).map_or(Missing::Outside, |_| Missing::NotFound)),
    };
    found.map_err(|missing| match missing {
        Missing::Outside => Failure::invalid(&format!("/{key}"), "invalid_path"),
        Missing::NotFound => Failure::new(Code::NotFound),
    })
}

fn version_of(schema: &Value) -> String {
    match &schema["version"] {
        Value::String(version) => version.clone(),
        Value::Number(version) => version.to_string(),
        _ => String::new(),
    }
}
