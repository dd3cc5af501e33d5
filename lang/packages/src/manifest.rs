//! `sno.toml`.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use semver::Version;
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize};
use sno_syntax::Code;
use sno_types::Capability;

use crate::{Error, FolderRequest, Name, Request, Requirement, Result, disk};

/// A manifest without a `format` key has format 1.
pub(crate) const FORMAT: u32 = 1;
pub(crate) const MAX_BYTES: u64 = 256 << 10;

#[derive(Clone, Debug, Deserialize)]
pub struct Manifest {
    pub package: Package,
    #[serde(default)]
    pub dependencies: Dependencies,
}

/// The `[package]` table, which a registry's index repeats.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Package {
    pub name: Name,
    pub version: Version,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub keywords: Vec<String>,
    #[serde(default)]
    pub license: String,
    #[serde(default)]
    pub exports: Exports,
    #[serde(default)]
    pub use_cases: UseCases,
    #[serde(default)]
    pub capabilities: Capabilities,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Exports {
    pub functions: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct UseCases {
    pub tasks: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Capabilities {
    pub network: bool,
    pub filesystem: bool,
    pub spawn: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Dependencies(BTreeMap<Name, Dependency>);

/// `"1.2"`, or a table with `path`, `version` or both.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(remote = "Self", default, deny_unknown_fields)]
struct Dependency {
    path: Option<PathBuf>,
    version: Requirement,
}

impl<'de> Deserialize<'de> for Dependency {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(VersionOrTable)
    }
}

/// An untagged enum would lose the cause and the line of an error.
struct VersionOrTable;

impl<'de> de::Visitor<'de> for VersionOrTable {
    type Value = Dependency;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a version in quotes, or { path = \"folder\" }")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> std::result::Result<Dependency, E> {
        if text.starts_with(['.', '/']) {
            let advice = format!("{text:?} is not a version. A folder reads {{ path = {text:?} }}");
            return Err(E::custom(advice));
        }
        Ok(Dependency {
            path: None,
            version: text.parse().map_err(E::custom)?,
        })
    }

    fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> std::result::Result<Dependency, A::Error> {
        Dependency::deserialize(de::value::MapAccessDeserializer::new(map))
    }
}

impl Manifest {
    /// `label` is what errors call the file.
    pub(crate) fn parse(bytes: &[u8], label: &str) -> Result<Self> {
        parse_as(bytes, label)
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&disk::read(path, MAX_BYTES)?, &path.display().to_string())
    }
}

impl Package {
    /// `name@version`
    pub fn id(&self) -> String {
        format!("{}@{}", self.name, self.version)
    }

    /// The description as one line, with nothing that could steer a terminal.
    pub fn summary(&self) -> String {
        let words = self
            .description
            .split(|c: char| c.is_whitespace() || c.is_control());
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        words.join(" ").chars().take(200).collect()
    }
}

impl Capabilities {
    /// The keys that are set.
    pub fn names(&self) -> Vec<&'static str> {
        let all = [
            Capability::Network,
            Capability::Filesystem,
            Capability::Spawn,
        ];
        let declared = all.into_iter().filter(|one| self.allow(*one));
        declared.map(Self::key).collect()
    }

    pub(crate) fn allow(&self, capability: Capability) -> bool {
        match capability {
            Capability::Network => self.network,
            Capability::Filesystem => self.filesystem,
            Capability::Spawn => self.spawn,
        }
    }

    pub(crate) fn key(capability: Capability) -> &'static str {
        match capability {
            Capability::Network => "network",
            Capability::Filesystem => "filesystem",
            Capability::Spawn => "spawn",
        }
    }
}

impl Dependencies {
    /// Reads this table alone, since a project needs no `[package]`.
    pub(crate) fn parse(bytes: &[u8], label: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Tables {
            #[serde(default)]
            dependencies: Dependencies,
        }
        parse_as(bytes, label).map(|tables: Tables| tables.dependencies)
    }

    /// What importing `name` asks for. Any version will do for one that is not listed.
    pub fn request(&self, name: &Name) -> Request {
        let listed = self.0.get(name);
        Request {
            name: name.clone(),
            requirement: listed.map(|it| it.version.clone()).unwrap_or_default(),
        }
    }

    /// Those that have to be installed, which folders need not.
    pub fn requests(&self) -> impl Iterator<Item = Request> {
        let installed = self.0.iter().filter(|(_, listed)| listed.path.is_none());
        installed.map(|(name, _)| self.request(name))
    }

    /// The folder that `name` stands for, if it is listed with a `path`.
    pub fn folder(&self, name: &Name) -> Option<FolderRequest> {
        Some(FolderRequest {
            path: self.0.get(name)?.path.clone()?,
            request: self.request(name),
        })
    }

    pub fn folders(&self) -> impl Iterator<Item = FolderRequest> {
        self.0.keys().filter_map(|name| self.folder(name))
    }
}

fn parse_as<T: DeserializeOwned>(bytes: &[u8], label: &str) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        format: Option<u32>,
    }
    let file = disk::decode(bytes);
    let invalid = |cause: toml::de::Error| {
        let offset = cause.span().map_or(0, |span| span.start);
        let (line, _) = file.line_col(offset as u32);
        Error::new(
            Code::BadManifest,
            format!("{label}, line {line}: {}", cause.message().trim_end()),
            "A manifest is TOML. [package] has name = \"my-name\" and version = \"0.1.0\", and \
             [dependencies] has lines such as sno-csv = \"1.0.0\" and money = { path = \"../money\" }.",
        )
    };
    match toml::from_str::<Versioned>(file.text())
        .map_err(invalid)?
        .format
    {
        Some(format) if format > FORMAT => Err(Error::newer_format(label, format, FORMAT)),
        _ => toml::from_str(file.text()).map_err(invalid),
    }
}
