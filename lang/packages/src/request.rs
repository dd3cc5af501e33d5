//! Package names, and the versions that someone asks for.

use std::fmt;
use std::str::FromStr;

use semver::{Version, VersionReq};
use serde::{Deserialize, Serialize};
use sno_syntax::Code;

use crate::{Error, Result};

const MAX_NAME_LENGTH: usize = 64;

/// A package's name. It is always safe as part of a file name, a URL or a command.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(String);

impl Name {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The nearest name to the text of a folder's name, if it has a letter or digit to keep.
    pub(crate) fn suggested_by(text: &str) -> Option<Self> {
        let lowered = text.to_ascii_lowercase();
        let words = lowered.split(|c: char| !is_name_character(c));
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        words.join("-").trim_start_matches(['-', '_']).parse().ok()
    }
}

fn is_name_character(c: char) -> bool {
    matches!(c, 'a'..='z' | '0'..='9' | '-' | '_')
}

impl FromStr for Name {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let starts_well = text.starts_with(|c: char| c.is_ascii_alphanumeric());
        if starts_well && text.len() <= MAX_NAME_LENGTH && text.chars().all(is_name_character) {
            return Ok(Self(text.to_owned()));
        }
        Err(Error::new(
            Code::BadPackageName,
            format!("{text:?} is not a package name: use a-z, 0-9, `-` and `_`"),
            "A name is at most 64 characters and starts with a letter or digit, as in \"sno-csv\". \
             The path of a source file ends in .sno.",
        ))
    }
}

impl TryFrom<String> for Name {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

/// The versions that will do. A bare version means just what it says: `1.2.3` is that one, and
/// `1.2` is any `1.2.x`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Requirement(Option<VersionReq>);

impl Requirement {
    pub fn accepts(&self, version: &Version) -> bool {
        self.0.as_ref().is_none_or(|range| range.matches(version))
    }
}

impl FromStr for Requirement {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let is_bare = text.starts_with(|c: char| c.is_ascii_digit());
        let range = format!("{}{text}", if is_bare { "=" } else { "" });
        let range = range.parse().map_err(|cause| {
            Error::new(
                Code::BadVersion,
                format!("{text:?} is not a version: {cause}"),
                "Write one version (1.2.3), a series (1.2), or a range (^1.2 or >=1.2, <2).",
            )
        })?;
        Ok(Self(Some(range)))
    }
}

impl TryFrom<String> for Requirement {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

/// `NAME` or `NAME@VERSION`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    pub name: Name,
    pub requirement: Requirement,
}

impl Request {
    pub fn accepts(&self, name: &Name, version: &Version) -> bool {
        self.name == *name && self.requirement.accepts(version)
    }

    /// The command that installs it.
    pub fn install_command(&self) -> String {
        let request = self.to_string();
        if request.contains(['<', '>', '^', '~', '*', ' ']) {
            format!("sno pkg add '{request}'")
        } else {
            format!("sno pkg add {request}")
        }
    }
}

impl From<Name> for Request {
    fn from(name: Name) -> Self {
        let requirement = Requirement::default();
        Self { name, requirement }
    }
}

impl FromStr for Request {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Some((name, requirement)) = text.split_once('@') else {
            return text.parse::<Name>().map(Self::from);
        };
        Ok(Self {
            name: name.parse()?,
            requirement: requirement.parse()?,
        })
    }
}

impl fmt::Display for Request {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.requirement.0 {
            None => write!(formatter, "{}", self.name),
            Some(range) => {
                let range = range.to_string();
                write!(formatter, "{}@{}", self.name, range.trim_start_matches('='))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accepts(request: &str, version: &str) -> bool {
        let request: Request = request.parse().unwrap();
        request.requirement.accepts(&version.parse().unwrap())
    }

    #[test]
    fn a_bare_version_means_what_it_says() {
        assert!(accepts("a@1.2.3", "1.2.3") && !accepts("a@1.2.3", "1.2.4"));
        assert!(accepts("a@1.2", "1.2.9") && !accepts("a@1.2", "1.3.0"));
        assert!(accepts("a@^1.2", "1.3.0") && !accepts("a@^1.2", "2.0.0"));
        assert!(accepts("a", "2.0.0-beta.1"));
    }

    #[test]
    fn a_name_cannot_be_a_path_or_a_flag() {
        for text in ["", "..", "a/b", "-rf", "A", "a b", "a@", &"a".repeat(65)] {
            assert!(text.parse::<Request>().is_err(), "{text:?}");
        }
    }

    #[test]
    fn a_range_is_quoted_for_the_shell() {
        let command = |text: &str| text.parse::<Request>().unwrap().install_command();
        assert_eq!(command("a@1.0.0"), "sno pkg add a@1.0.0");
        assert_eq!(command("a@>=1"), "sno pkg add 'a@>=1'");
    }
}
