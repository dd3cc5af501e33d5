//! The file tools for Sounio.

use sno_config::ToolGroup;

use crate::tool::Group;

pub fn group() -> Group {
    Group::new(ToolGroup::Sounio, Vec::new())
}
