//! The codes of all errors and warnings, from every stage.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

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

/// When a code can arise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    Text,
    Types,
    Warning,
    Run,
    Limit,
}

macro_rules! codes {
    ($($variant:ident $name:literal $stage:ident $fixability:ident,)*) => {
        /// The kind of an error or warning. Its name is stable, so callers may match on it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Code {
            $($variant,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant,)*];

            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Code::$variant => $name,)*
                }
            }

            pub const fn stage(self) -> Stage {
                match self {
                    $(Code::$variant => Stage::$stage,)*
                }
            }

            /// The usual effort for this code, when the error carries no fix.
            pub const fn fixability(self) -> Fixability {
                match self {
                    $(Code::$variant => Fixability::$fixability,)*
                }
            }
        }
    };
}

codes! {
    InvalidNumber "invalid_number" Text Easy,
    UnterminatedString "unterminated_string" Text Trivial,
    UnknownEscape "unknown_escape" Text Trivial,
    UnexpectedChar "unexpected_char" Text Trivial,
    UnexpectedToken "unexpected_token" Text Easy,
    ExpectedExpression "expected_expression" Text Easy,
    Indentation "indentation" Text Easy,
    AmbiguousPower "ambiguous_power" Text Easy,
    UnboundVariable "unbound_variable" Types Easy,
    UnboundType "unbound_type" Types Easy,
    AmbiguousName "ambiguous_name" Types Easy,
    TypeMismatch "type_mismatch" Types Medium,
    InfiniteType "infinite_type" Types Hard,
    ArityMismatch "arity_mismatch" Types Easy,
    PatternMismatch "pattern_mismatch" Types Medium,
    TypeError "type_error" Types Medium,
    AmbiguousOrder "ambiguous_order" Types Easy,
    DroppedResult "dropped_result" Types Easy,
    LinearUnused "linear_unused" Types Medium,
    LinearDuplicate "linear_duplicate" Types Medium,
    ImportCycle "import_cycle" Types Medium,
    ImportNotFound "import_not_found" Types Easy,
    MissingMain "missing_main" Types Easy,
    NonExhaustive "non_exhaustive" Warning Easy,
    UnreachableEquation "unreachable_equation" Warning Easy,
    DroppedValue "dropped_value" Warning Easy,
    SwappedArguments "swapped_arguments" Warning Easy,
    DivisionByZero "division_by_zero" Run Medium,
    IntegerOverflow "integer_overflow" Run Medium,
    NoMatch "no_match" Run Medium,
    RuntimeError "runtime_error" Run Medium,
    ContractViolation "contract_violation" Run Medium,
    IoError "io_error" Run Medium,
    Deadlock "deadlock" Run Hard,
    Timeout "timeout" Limit Hard,
    MemoryLimit "memory_limit" Limit Hard,
    StackOverflow "stack_overflow" Limit Hard,
    OutputLimit "output_limit" Limit Medium,
    TooComplex "too_complex" Limit Hard,
    WorkerKilled "worker_killed" Limit Easy,
    PermissionDenied "permission_denied" Limit Hard,
    UnsupportedTarget "unsupported_target" Limit Hard,
    CompileError "compile_error" Limit Hard,
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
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
