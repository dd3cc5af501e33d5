//! The file tools for Sounio, with its own compiler `souc` doing the work.

mod compile;
mod diagnostics;
mod process;
mod resources;
mod souc;

use sno_config::ToolGroup;

use super::files;
use crate::tool::{Call, Group, Resources, Tool};
use souc::{Souc, Sounio};

pub fn group() -> Group {
    let tools = vec![
        Tool::new(
            "sounio_check",
            "Check a Sounio file",
            "Check a .sio file with souc.",
            |call: &Call, given| Souc::new(call).and_then(|_| files::check::<Sounio>(call, given)),
        ),
        Tool::new(
            "sounio_compile",
            "Compile a Sounio file",
            "Check and compile a .sio file with souc.",
            compile::compile,
        )
        .writes(),
        Tool::new(
            "sounio_run",
            "Run a Sounio file",
            "Check and run a .sio file with souc, outside the sandbox.",
            |call: &Call, given| Souc::new(call).and_then(|_| files::run::<Sounio>(call, given)),
        )
        .writes(),
        Tool::new(
            "sounio_test",
            "Run Sounio tests",
            "Run the project's `//@` marked .sio files with souc, outside the sandbox.",
            |call: &Call, given| Souc::new(call).and_then(|_| files::test::<Sounio>(call, given)),
        )
        .writes(),
    ];
    Group::new(ToolGroup::Sounio, tools.into_iter().map(Tool::open_world).collect())
        .listed_when(
            "the client is local and the Sounio compiler is found (`SOUC_BIN`, or `souc` on the `PATH`)",
            |_, client| client.local && client.settings.find_souc().is_some(),
        )
        .with_resources(Resources {
            list: resources::list,
            read: resources::read,
        })
}
