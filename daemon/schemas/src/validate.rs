//! Validating an asset against the schema that it names.

use std::collections::HashMap;
use std::time::Duration;

use jsonschema::json::{JsonTextNode, Node, Object};

use crate::compile::{Cache, Compiled, Loaded};
use crate::errand::{Courier, Errand};
use crate::folder::Folder;
use crate::reply::Failure;
use crate::value::tree;
use crate::verdict;
use crate::wording::{nearest, quote};

pub const SCHEMA_SUFFIX: &str = ".schema.json";

/// The processor time of one call, and what each pass gets even when that is used up.
const CALL_TIME: Duration = Duration::from_secs(1);
const LEAST_TIME: Duration = Duration::from_millis(20);

/// The validations of one call, which share its time and look each schema up once.
pub struct Validation<'a> {
    cache: &'a Cache,
    folder: Option<&'a Folder>,
    courier: Option<Courier<'a>>,
    loaded: HashMap<String, Loaded>,
    time_left: Duration,
}

impl<'a> Validation<'a> {
    pub fn new(cache: &'a Cache, folder: Option<&'a Folder>, courier: Option<Courier<'a>>) -> Self {
        Self {
            cache,
            folder,
            courier,
            loaded: HashMap::new(),
            time_left: CALL_TIME,
        }
    }

    /// Gives the name in the asset's `$schema`.
    pub fn check(&mut self, asset: Option<JsonTextNode>) -> Result<String, Box<Failure>> {
        let asset = as_asset(asset)?;
        let name = schema_name(asset)?;
        let schema = (self.load(&name)).map_err(|cause| Failure::schema_load(&cause))?;
        self.run(&name, &schema, asset).map(|()| name)
    }

    pub fn load(&mut self, name: &str) -> Loaded {
        let name = without_alias(name);
        let (cache, folder) = (self.cache, self.folder);
        let load = || cache.load(folder?, &format!("{name}{SCHEMA_SUFFIX}"));
        let entry = self.loaded.entry(name.to_owned());
        let loaded = entry.or_insert_with(|| load().unwrap_or_else(|| Err(unknown(name, folder))));
        loaded.clone()
    }

    fn run(
        &mut self,
        name: &str,
        schema: &Compiled,
        asset: JsonTextNode,
    ) -> Result<(), Box<Failure>> {
        let allowance = self.time_left.max(LEAST_TIME);
        let (verdict, time_used) = match self.courier.zip(self.folder) {
            None => verdict::in_full(schema, asset, allowance, &|| ()),
            Some((courier, folder)) => match verdict::briefly(schema, asset, allowance) {
                (Some(verdict), time_used) => (verdict, time_used),
                (None, time_here) => {
                    let errand = Errand {
                        folder: folder.path.as_os_str().as_encoded_bytes().to_vec(),
                        guarded: folder.guarded().cloned(),
                        file: format!("{}{SCHEMA_SUFFIX}", without_alias(name)),
                        asset: tree(asset).to_string(),
                        allowance,
                    };
                    let (verdict, time_there) = errand.send(courier);
                    (verdict, time_here + time_there)
                }
            },
        };
        self.time_left = self.time_left.saturating_sub(time_used);
        verdict.into_result()
    }
}

fn without_alias(name: &str) -> &str {
    match name {
        "nested-synesthetic-asset" => "synesthetic-asset",
        name => name,
    }
}

pub fn as_asset(asset: Option<JsonTextNode>) -> Result<JsonTextNode, Box<Failure>> {
    let asset = asset.filter(|asset| asset.as_object().is_some());
    asset.ok_or_else(|| Failure::invalid("/", "asset must be an object"))
}

fn schema_name(asset: JsonTextNode) -> Result<String, Box<Failure>> {
    let refuse = |message: &str| Err(Failure::invalid("/$schema", message));
    let member = |name: &str| asset.as_object()?.get(&name.to_owned());
    let marker = member("$schema").and_then(|marker| marker.as_string());
    let marker = marker.as_deref().unwrap_or_default().trim();
    if marker.is_empty() {
        return refuse("top-level $schema is required");
    }
    if marker.starts_with('/') || marker.split(['/', '\\']).any(|segment| segment == "..") {
        return refuse("schema_outside_configured_root");
    }
    let mut legacy = vec!["$schemaRef", "schema"];
    legacy.retain(|key| member(key).is_some());
    if !legacy.is_empty() {
        return refuse(&format!(
            "legacy schema keys not allowed: {}",
            legacy.join(",")
        ));
    }
    let address = marker.split(['#', '?']).next().unwrap_or_default();
    let last = address.rsplit(['/', '\\']).next().unwrap_or_default();
    Ok(without_suffix(last).to_owned())
}

pub fn without_suffix(file: &str) -> &str {
    let name = file.strip_suffix(SCHEMA_SUFFIX);
    name.or(file.strip_suffix(".json")).unwrap_or(file)
}

fn unknown(name: &str, folder: Option<&Folder>) -> String {
    let remedy = match folder.filter(|folder| folder.exists()) {
        None => "no schemas folder was found; set SYN_SCHEMAS_DIR to one".into(),
        Some(folder) => match nearest(name, folder.schema_names().0.iter().map(String::as_str)) {
            Some(nearest) => format!("the nearest is '{nearest}'"),
            None => format!("the schemas folder has no file NAME{SCHEMA_SUFFIX}"),
        },
    };
    format!("there is no schema {}; {remedy}", quote(name))
}
