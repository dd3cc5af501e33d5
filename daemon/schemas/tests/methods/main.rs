//! The methods, on real folders. The transports and the command line are tested end to end.

mod diff;
mod files;
mod folders;
mod limits;
mod messages;
mod references;

use std::fs;
use std::path::PathBuf;

use serde::Serialize;
use serde_json::{Value, json};
use sno_config::ClientSettings;
use sno_schemas::{Cache, Lab, Params};
use tempfile::TempDir;

const SCHEMAS: &str = "libs/synesthetic-schemas/jsonschema";
const EXAMPLES: &str = "libs/synesthetic-schemas/examples";

struct Project {
    root: TempDir,
    cache: Cache,
    settings: ClientSettings,
}

impl Project {
    fn new() -> Self {
        Self {
            root: tempfile::tempdir().unwrap(),
            cache: Cache::default(),
            settings: ClientSettings::default(),
        }
    }

    /// A project whose schema `s` asks this of the property `v`.
    fn with_value(schema: Value) -> Self {
        let project = Self::new();
        project.schema("s", json!({"properties": {"v": schema}}));
        project
    }

    fn write(&self, folder: &str, file: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root.path().join(folder).join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    fn schema(&self, name: &str, schema: Value) -> PathBuf {
        self.write(SCHEMAS, &format!("{name}.schema.json"), schema.to_string())
    }

    fn lab(&self) -> Lab<'_> {
        Lab::new(&self.cache, &self.settings, Some(self.root.path()))
    }

    fn call<'a, T: Serialize>(&'a self, method: fn(&Lab<'a>, &Params) -> T, given: Value) -> Value {
        let text = given.to_string();
        json!(method(&self.lab(), &Params::parse(&text).unwrap()))
    }

    fn validate(&self, asset: Value) -> Value {
        self.call(Lab::validate_asset, json!({"asset": asset}))
    }

    /// The errors of an asset of `schema` with this `v`, each as `path: message`.
    fn errors_in(&self, schema: &str, value: Value) -> Vec<String> {
        let result = self.validate(json!({"$schema": schema, "v": value}));
        let errors = result["errors"].as_array().unwrap();
        assert_eq!(result["ok"], errors.is_empty());
        let line = |error: &Value| format!("{}: {}", text(&error["path"]), text(&error["msg"]));
        errors.iter().map(line).collect()
    }

    fn errors(&self, value: Value) -> Vec<String> {
        self.errors_in("s", value)
    }

    #[track_caller]
    fn accepts(&self, value: Value) {
        assert_eq!(self.errors(value), [""; 0]);
    }

    /// Why the schema `name` cannot be used.
    #[track_caller]
    fn load_failure(&self, name: &str) -> String {
        let errors = self.errors_in(name, Value::Null);
        assert_eq!(errors.len(), 1, "{errors:?}");
        assert!(!errors[0].contains(self.root.path().to_str().unwrap()));
        let cause = errors[0].strip_prefix("/: schema_load_failed: ");
        cause.unwrap_or_else(|| panic!("{errors:?}")).to_owned()
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// Keeps numbers as they are written, which `json!` does not.
fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap()
}

fn fail(path: &str, message: &str) -> Value {
    json!({"ok": false, "reason": "validation_failed", "errors": [{"path": path, "msg": message}]})
}
