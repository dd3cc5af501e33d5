//! What is known of a code. The codes themselves are in `registry`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Code;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

/// How much thought a repair is likely to take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fixability {
    Trivial,
    Easy,
    Medium,
    Hard,
}

/// Where a code arises. The first five are the stages of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    Text,
    Types,
    Warning,
    Run,
    Limit,
    /// The program ran, and did not do what was asked of it.
    Outcome,
    Call,
    Path,
    Package,
    Search,
    Model,
    Rule,
    Schema,
    Installation,
}

macro_rules! codes {
    ($($(#[doc = $cause:literal])+ $variant:ident $name:literal $stage:ident $fixability:ident,)*) => {
        /// The kind of an error or warning. Its name is stable, so callers may match on it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum Code {
            $($(#[doc = $cause])+ #[serde(rename = $name)] $variant,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant,)*];

            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Code::$variant => $name,)*
                }
            }

            /// What the code means, as one paragraph of Markdown.
            pub fn cause(self) -> &'static str {
                let lines = match self {
                    $(Code::$variant => concat!($($cause),+),)*
                };
                lines.trim_start()
            }

            pub const fn stage(self) -> $crate::Stage {
                match self {
                    $(Code::$variant => $crate::Stage::$stage,)*
                }
            }

            /// The usual effort for this code, when the error carries no fix.
            pub const fn fixability(self) -> $crate::Fixability {
                match self {
                    $(Code::$variant => $crate::Fixability::$fixability,)*
                }
            }
        }
    };
}
pub(crate) use codes;

impl Code {
    /// Whether checking, building or running a program can give this code.
    pub const fn is_of_program(self) -> bool {
        matches!(
            self.stage(),
            Stage::Text | Stage::Types | Stage::Warning | Stage::Run | Stage::Limit
        )
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for Code {
    type Err = String;

    fn from_str(name: &str) -> Result<Code, String> {
        let found = Code::ALL.iter().find(|code| code.as_str() == name);
        found
            .copied()
            .ok_or_else(|| format!("`{name}` is not an error code"))
    }
}
