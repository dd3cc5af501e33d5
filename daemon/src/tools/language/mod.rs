//! The tools that take code.

mod digest;
mod execute;
mod feedback;
mod typecheck;

use sno_config::ToolGroup;

use crate::tool::Group;

pub fn group() -> Group {
    let tools = vec![
        execute::eval_tool(),
        typecheck::tool(),
        execute::run_tool(),
        feedback::tool(),
    ];
    Group::new(ToolGroup::Language, tools)
}
