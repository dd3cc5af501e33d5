//! Haskell's library, as far as it has a translation.
//!
//! Each function is a signature in one of the `.hs` files here. Rows that start with `@` give its
//! Synoema for particular types or for streams, and equations give it for the rest.

pub(crate) mod helpers;

use std::sync::LazyLock;

use crate::ast::{Module, split_qualifier};
use crate::refusal::Refused;

const SOURCE: &str = concat!(
    include_str!("basics.hs"),
    include_str!("numbers.hs"),
    include_str!("ratios.hs"),
    include_str!("lists.hs"),
    include_str!("text.hs"),
    include_str!("monads.hs"),
    include_str!("containers.hs"),
);

/// The library has fewer nodes than twice its bytes.
pub(crate) const FIRST_FREE_ID: usize = 2 * SOURCE.len();

static LIBRARY: LazyLock<Refused<Module>> =
    LazyLock::new(|| sno_budget::exempt(|| crate::parse::parse(SOURCE, 0, true)));

pub(crate) fn module() -> Refused<&'static Module> {
    LIBRARY.as_ref().map_err(Clone::clone)
}

/// The Synoema way to do what a name without a translation does.
pub(crate) fn advice_for(name: &str) -> &'static str {
    match split_qualifier(name).1 {
        "Word" | "Word8" | "Word16" | "Word32" | "Word64" | "Int8" | "Int16" | "Int32" => {
            "An Int has 64 bits. Keep fewer with `bit_and`."
        }
        "State" | "evalState" | "runState" | "execState" | "get" | "put" | "modify"
        | "newIORef" | "newSTRef" | "runST" | "IORef" => {
            "Values cannot be changed. Pass the state along as a parameter, as `foldl` does."
        }
        "runSTUArray" | "runSTArray" | "newArray" | "UArray" | "Seq" | "Vector" => {
            "Use an Array: `array_new`, `array_get`, `array_set` and `array_push`."
        }
        "catch" | "evaluate" | "throw" | "throwIO" | "try" | "SomeException" => {
            "`try (\\_ -> expr)` gives `Ok value` or `Err message`, and `error` fails."
        }
        "Sum" | "getSum" | "Product" | "getProduct" => "Call `sum` or `product` on the list.",
        "=~" => "Match a pattern with `regex_test`, `regex_find` or `regex_find_all`.",
        "getContents" | "interact" | "readLn" => {
            "Read the input with `readline` or `stdin_lines ()`."
        }
        _ => "Define it in the file, or call a function of Synoema's library in its place.",
    }
}

/// A word for an operator, to name the function that it becomes.
pub(crate) fn spoken(name: &str) -> String {
    let word = match split_qualifier(name).1 {
        "==" => "equal",
        "<=" => "atMost",
        "<>" => "combine",
        "\\\\" => "without",
        "!" => "at",
        "//" => "updated",
        "^" | "^^" => "power",
        ">>=" => "bind",
        plain if plain.starts_with(char::is_alphabetic) => return name.to_owned(),
        _ => "operator",
    };
    word.to_owned()
}
