//! Finding tools and resources by name.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde_json::{Map, Value};
use sno_config::Sandbox;
use sno_transports::service::{Resource, ResourceText, ToolInfo, ToolStatus};

use crate::tool::{Answer, Call, Client, Group, Tool, ToolError};
use crate::tools::{self, search};
use crate::{Shared, resources};

/// Hosts throw away a result of more than about 25,000 tokens.
const MAX_TEXT_BYTES: usize = 80_000;

pub struct Registry {
    groups: Vec<Group>,
}

impl Registry {
    pub fn new(sandbox: &Sandbox) -> Self {
        let mut groups = tools::groups();
        for tool in groups.iter_mut().flat_map(|group| &mut group.tools) {
            tool.admit_to(sandbox);
        }
        Self { groups }
    }

    pub fn tools(&self, shared: &Shared, client: &Client) -> Vec<&ToolInfo> {
        let listed = self
            .groups
            .iter()
            .filter(|group| group.is_listed(shared, client));
        listed
            .flat_map(|group| &group.tools)
            .map(|tool| &tool.info)
            .collect()
    }

    pub fn find(&self, name: &str) -> Option<(&Group, &Tool)> {
        self.groups.iter().find_map(|group| {
            Some((
                group,
                group.tools.iter().find(|tool| tool.info.name == name)?,
            ))
        })
    }

    pub fn resources(&self, call: &Call) -> Vec<Resource> {
        let listed = self
            .groups
            .iter()
            .filter(|group| group.is_listed(call.shared, call.client));
        let of_groups = listed
            .filter_map(|group| group.resources.as_ref())
            .flat_map(|resources| (resources.list)(call));
        resources::list().into_iter().chain(of_groups).collect()
    }

    pub fn read_resource(&self, call: &Call, uri: &str) -> Option<ResourceText> {
        let mut of_groups = self
            .groups
            .iter()
            .filter_map(|group| group.resources.as_ref());
        resources::read(uri).or_else(|| of_groups.find_map(|resources| (resources.read)(call, uri)))
    }
}

/// Calls `tool`. A panic or an exceeded budget becomes an error result, and an overlong text is cut.
pub fn call_tool(tool: &Tool, call: &Call, arguments: Map<String, Value>) -> Answer {
    let name = tool.info.name;
    let code = arguments.get("code").and_then(Value::as_str);
    let call = &call.for_code(code.unwrap_or_default());
    let work = || {
        let answer = call.budget().run(|| tool.call(call, arguments));
        let mut answer = answer.unwrap_or_else(|stop| ToolError::from(stop).into_answer());
        if answer.reply.outcome == ToolStatus::Failure
            && matches!(name, "typecheck" | "run" | "feedback_loop")
        {
            call.budget()
                .enforce(|| search::inject(call, name, &mut answer));
        }
        answer
    };
    let mut answer = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        ToolError::internal(format!("{name} panicked; the daemon's log has the cause"))
            .into_answer()
    });
    // An error's text is a JSON object that clients parse, and its parts are bounded already.
    if answer.reply.outcome == ToolStatus::Success {
        cut(&mut answer.reply.text, MAX_TEXT_BYTES);
    }
    answer
}

/// Shortens `text` to about `limit` bytes, and says so in it.
pub fn cut(text: &mut String, limit: usize) {
    let kept = text.floor_char_boundary(limit);
    let dropped = text.len() - kept;
    if dropped > 0 {
        text.replace_range(kept.., &format!("\n[cut: {dropped} more bytes]"));
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use schemars::JsonSchema;
    use serde::Serialize;
    use sno_config::{Home, Settings};

    use super::*;
    use crate::roots::Roots;
    use crate::session::Session;
    use crate::tool::{Cancel, NoArguments, Reply};

    #[derive(Serialize, JsonSchema)]
    struct Text {
        body: String,
    }

    impl Reply for Text {}

    fn answer_of(handler: fn() -> Text) -> Answer {
        let home = tempfile::tempdir().unwrap();
        let shared = Shared::new(Settings::defaults(Home::at(home.path())));
        let client = Client {
            roots: Roots::default(),
            settings: shared.settings.client.clone(),
            local: true,
        };
        let (cancel, session) = (&Cancel::default(), &Arc::new(Session::new()));
        let call = Call {
            shared: &shared,
            client: &client,
            connection: 0,
            focus: None,
            cancel,
            session,
            progress: &|_| {},
        };
        let tool = Tool::new("sample", "", "", move |_: &Call, _: NoArguments| {
            Ok(handler())
        });
        call_tool(&tool, &call, Map::new())
    }

    #[test]
    fn a_panic_becomes_an_error_result() {
        let answer = answer_of(|| panic!("a bug"));
        assert_eq!(answer.reply.outcome, ToolStatus::Failure);
        assert_eq!(answer.reply.structured["code"], "internal_error");
    }

    #[test]
    fn an_overlong_text_is_cut_and_says_so() {
        let text = answer_of(|| Text {
            body: "é".repeat(MAX_TEXT_BYTES),
        })
        .reply
        .text;
        assert!(text.ends_with("é\n[cut: 80012 more bytes]"));
    }
}
