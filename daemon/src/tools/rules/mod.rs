//! The tools for rules, the functions that run on devices.

mod generate;
mod simulate;
mod verify;

use sno_config::ToolGroup;

use crate::tool::Group;

pub fn group() -> Group {
    let tools = vec![verify::tool(), simulate::tool(), generate::tool()];
    Group::new(ToolGroup::Rules, tools)
}
