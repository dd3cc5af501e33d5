//! Reading settings: the environment over `config.toml` over the defaults.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use crate::declare::Field;
use crate::value::Folders;
use crate::{Home, Settings};

const AUTO_INJECT: &str = "rag.auto_inject.";
const PER_TOOL: &str = "rag.auto_inject.per_tool.";

/// A setting that cannot be used. The message names the cause and the remedy.
#[derive(Debug, thiserror::Error)]
pub enum SettingError {
    #[error("{name} is {found:?}, but it must be {expected}")]
    Invalid {
        name: String,
        found: String,
        expected: String,
    },
    #[error("cannot read {}: {detail}", path.display())]
    Unreadable { path: PathBuf, detail: String },
    #[error("neither SNO_HOME nor HOME is set; set SNO_HOME to a folder for snod's state")]
    NoHome,
}

/// Variables and a working directory: this process's, or those that a shim sent.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    variables: BTreeMap<String, String>,
    working_directory: PathBuf,
}

impl Environment {
    pub fn new(variables: BTreeMap<String, String>, working_directory: PathBuf) -> Self {
        Self {
            variables,
            working_directory,
        }
    }

    pub fn of_process() -> Self {
        let mut variables: BTreeMap<String, String> = std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .collect();
        if variables.get("HOME").is_none_or(String::is_empty)
            && let Some(home) = std::env::home_dir()
        {
            variables.insert("HOME".into(), home.display().to_string());
        }
        Self::new(
            variables,
            std::env::current_dir().unwrap_or_else(|_| "/".into()),
        )
    }

    /// Sets a variable, which is how a flag takes its place.
    pub fn set(&mut self, name: &str, value: &str) {
        self.variables.insert(name.to_owned(), value.to_owned());
    }

    /// The variable's value, unless it is unset or blank.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.variables
            .get(name)
            .map(|value| value.trim())
            .filter(|value| !value.is_empty())
    }

    pub fn working_directory(&self) -> &Path {
        &self.working_directory
    }

    pub fn user_home(&self) -> Option<&Path> {
        self.get("HOME").map(Path::new)
    }

    /// `path` made absolute, with a leading `~` expanded.
    pub fn resolve(&self, path: &str) -> PathBuf {
        self.folders().resolve(path)
    }

    pub(crate) fn path(&self, name: &str) -> Option<PathBuf> {
        self.get(name).map(|path| self.resolve(path))
    }

    fn folders(&self) -> Folders<'_> {
        Folders {
            user_home: self.user_home(),
            base: &self.working_directory,
        }
    }
}

impl Settings {
    /// Reads this process's environment and `config.toml`.
    pub fn load() -> Result<Self, SettingError> {
        Self::load_from(&Environment::of_process())
    }

    pub fn load_from(environment: &Environment) -> Result<Self, SettingError> {
        let home = Home::locate(environment)?;
        let mut settings = Self::defaults(home.clone());
        let file = ConfigFile {
            path: home.config_file(),
            folders: Folders {
                user_home: environment.user_home(),
                base: home.path(),
            },
        };
        file.apply(&mut settings)?;
        apply_environment(settings.all_fields(), environment)?;
        Ok(settings)
    }

    pub(crate) fn all_fields(&mut self) -> Vec<Field<'_>> {
        self.sections()
            .into_iter()
            .flat_map(|(_, fields)| fields)
            .collect()
    }
}

pub(crate) fn apply_environment(
    fields: Vec<Field>,
    environment: &Environment,
) -> Result<(), SettingError> {
    for mut field in fields {
        let given = field.variables.iter().find_map(|&name| {
            let text = environment.variables.get(name)?.trim();
            (!text.is_empty() || field.value.empty_is_a_value()).then_some((name, text))
        });
        if let Some((name, text)) = given {
            set(&mut field, name, text, &environment.folders())?;
        }
    }
    Ok(())
}

fn set(field: &mut Field, name: &str, text: &str, folders: &Folders) -> Result<(), SettingError> {
    if field.value.set(text, folders) {
        return Ok(());
    }
    Err(SettingError::Invalid {
        name: name.to_owned(),
        found: text.to_owned(),
        expected: field.value.expected(),
    })
}

struct ConfigFile<'a> {
    path: PathBuf,
    folders: Folders<'a>,
}

impl ConfigFile<'_> {
    fn apply(&self, settings: &mut Settings) -> Result<(), SettingError> {
        let mut entries = Vec::new();
        flatten("", self.read()?, &mut entries);
        // The general keys go first, since a tool's own are laid over them.
        entries.sort_by_key(|(key, _)| key.starts_with(PER_TOOL));
        for (key, text) in entries {
            let per_tool = key
                .strip_prefix(PER_TOOL)
                .and_then(|rest| rest.split_once('.'));
            let warning = match per_tool {
                None => self.set_key(settings.all_fields(), &key, &key, &text)?,
                Some((tool, name)) => {
                    let rag = &mut settings.rag;
                    let own = rag
                        .per_tool
                        .entry(tool.into())
                        .or_insert(rag.auto_inject.clone());
                    self.set_key(own.fields(), &format!("{AUTO_INJECT}{name}"), &key, &text)?
                }
            };
            settings.warnings.extend(warning);
        }
        Ok(())
    }

    /// Sets the field declared as `key`, which the file spells `written`, or returns a warning.
    fn set_key(
        &self,
        mut fields: Vec<Field>,
        key: &str,
        written: &str,
        text: &str,
    ) -> Result<Option<String>, SettingError> {
        fields.retain(|field| !field.key.is_empty());
        let name = format!("`{written}` in {}", self.path.display());
        match fields.iter_mut().find(|field| field.key == key) {
            Some(field) => set(field, &name, text, &self.folders).map(|()| None),
            None => {
                let nearest = nearest_key(&fields, key);
                Ok(Some(format!(
                    "unknown key {name}; the nearest is `{nearest}`"
                )))
            }
        }
    }

    fn read(&self) -> Result<toml::Table, SettingError> {
        let unreadable = |detail| SettingError::Unreadable {
            path: self.path.clone(),
            detail,
        };
        let text = match std::fs::read_to_string(&self.path) {
            Ok(text) => text,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(toml::Table::new()),
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                return Err(unreadable(
                    "it is not UTF-8; save it in that encoding".into(),
                ));
            }
            Err(error) => return Err(unreadable(error.to_string())),
        };
        // The parser's own rendering quotes the line, which may hold the token.
        text.parse().map_err(|error: toml::de::Error| {
            let offset = error.span().map_or(0, |span| span.start);
            let line = 1 + text
                .bytes()
                .take(offset)
                .filter(|&byte| byte == b'\n')
                .count();
            unreadable(format!("line {line} is not TOML: {}", error.message()))
        })
    }
}

/// A key in the wrong section is as likely as a misspelt one, so the last part counts double.
fn nearest_key(fields: &[Field], key: &str) -> &'static str {
    let last_part = |key: &str| key.rsplit('.').next().unwrap_or_default().to_owned();
    let likeness = |known: &str| {
        strsim::jaro_winkler(known, key)
            + 2.0 * strsim::jaro_winkler(&last_part(known), &last_part(key))
    };
    let keys = fields.iter().map(|field| field.key);
    keys.max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
        .unwrap_or_default()
}

/// Lists each value under its dotted key, as the text that a variable would hold.
fn flatten(prefix: &str, table: toml::Table, entries: &mut Vec<(String, String)>) {
    for (name, value) in table {
        match value {
            toml::Value::Table(inner) => flatten(&format!("{prefix}{name}."), inner, entries),
            value => entries.push((format!("{prefix}{name}"), as_text(value))),
        }
    }
}

fn as_text(value: toml::Value) -> String {
    match value {
        toml::Value::String(text) => text,
        toml::Value::Array(items) => items.into_iter().map(as_text).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}
