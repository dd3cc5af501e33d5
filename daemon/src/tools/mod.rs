//! The tools, one module for each group.

pub mod dev;
pub mod files;
pub mod language;
pub mod packages;
pub mod report;
pub mod rules;
pub mod schemas;
pub mod search;
pub mod session;
pub mod sounio;
pub mod symbols;

use crate::tool::Group;

/// Every group, in the order of `tools/list`.
pub fn groups() -> Vec<Group> {
    vec![
        language::group(),
        files::group(),
        sounio::group(),
        dev::group(),
        search::group(),
        session::group(),
        packages::group(),
        report::group(),
        rules::group(),
        schemas::group(),
    ]
}
