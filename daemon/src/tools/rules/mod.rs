//! The tools for rules, the functions that run on devices.

use sno_config::ToolGroup;

use crate::tool::Group;

pub fn group() -> Group {
    let tools = vec![];
    Group::new(ToolGroup::Rules, tools)
}
