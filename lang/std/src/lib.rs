//! The standard library's source, and the contract between a program and its host.
//!
//! This crate holds text and tables only. It does not know how either is compiled or run.

pub mod host;
pub mod reference;
mod shared;
pub mod table;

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
    "intrinsics" "host" "memory"
    "basics" "numbers" "overflow" "exponentials" "trigonometry" "lists" "sorting" "strings" "letter_case"
    "parse_number" "results" "maps" "json" "json_parser" "console" "files" "tasks"
    "utf8" "show_number" "float_bits" "big" "wide" "tree" "queue" "scheduler" "testing" "pins",
    LibraryFile { name: "shared", text: shared::TEXT }
);

/// The further files that a program needs when it runs with no engine around it.
pub const SYSTEM_SOURCES: &[LibraryFile] = sources!(
    "system/console" "system/bytes" "system/streams" "system/pins"
    "system/linux" "system/linux_network" "system/libc" "system/wasi"
);
