//! The standard library's source, and the contract between a program and its host.
//!
//! This crate holds text and tables only. It does not know how either is compiled or run.

pub mod excerpt;
pub mod host;
pub mod reference;
mod shared;
pub mod table;

/// Public types whose constructors programs cannot name.
pub const OPAQUE_TYPES: &[&str] = &[
    "Array", "BigInt", "Bytes", "Chan", "Dict", "Fd", "Heap", "Map", "Random", "Set", "Task",
];

/// One file of the library. All files share one namespace.
pub struct LibraryFile {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! sources {
    ($($name:literal)* $(, $generated:expr)?) => {
        &[
            $(LibraryFile { name: $name, text: include_str!(concat!("../sno/", $name, ".sno")) },)*
            $($generated)?
        ]
    };
}

/// The library. A declaration is visible to programs when it has a `---` doc comment.
pub const SOURCES: &[LibraryFile] = sources!(
    // What the compiler's own output needs
    "intrinsics" "host" "memory" "blocks" "basics" "overflow"
    // Numbers
    "numbers" "exponentials" "trigonometry" "parse_number" "show_number" "float_bits" "scratch_numbers" "wide"
    "divisors" "logarithms" "angles"
    // Formats
    "formats" "decimals" "big_formats"
    // Lists and results
    "lists" "sorting" "results" "catching" "task_failures"
    "list_parts" "list_making" "grouping"
    // Collections
    "maps" "tree" "queue"
    "map_items" "sets"
    "arrays" "array_cells" "heaps" "dicts" "key_table" "keys" "container_forms"
    // Text
    "strings" "letter_case" "utf8" "positions" "text" "characters" "unicode_tables" "bytes" "bytes_as_text"
    // Patterns
    "regex" "regex/parser" "regex/sets" "regex/program" "regex/machine" "regex/states"
    "regex/search" "regex/groups" "regex/template"
    // Time and chance
    "calendar" "time_text" "random"
    // Large integers
    "big_int" "big_divisors" "naturals" "natural_transform" "natural_division" "natural_text"
    // JSON and source text
    "json" "json_parser" "json_keys" "json_numbers"
    "json_data" "json_reading" "repr" "collection_forms"
    // The world outside
    "console" "files" "streams" "reading" "pins"
    "process" "paths" "descriptors" "sockets"
    // Tasks and tests
    "tasks" "parallel" "scheduler" "waiting" "testing" "tracing",
    LibraryFile { name: "shared", text: shared::TEXT }
);

/// The further files that a program needs when it runs with no engine around it.
pub const SYSTEM_SOURCES: &[LibraryFile] = sources!(
    "system/console" "system/bytes" "system/streams" "system/pins"
    "system/linux" "system/linux_waiting" "system/linux_network" "system/libc" "system/wasi"
);
