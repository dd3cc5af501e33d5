//! The tools that take a file of the project.

use sno_config::ToolGroup;

use crate::tool::Group;

pub fn group() -> Group {
    Group::new(ToolGroup::Files, Vec::new())
}
