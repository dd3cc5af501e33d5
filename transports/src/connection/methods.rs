//! MCP's tools, resources and prompts, in the shape that each revision gives them.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::VERSION;
use crate::message::{Message, RpcError, excerpt};
use crate::revision::Revision;
use crate::service::{Handler, ToolInfo, ToolStatus, Watch};

/// How long a client may keep a list. Lists change when a schemas folder or `souc` appears.
const CACHE_MS: u64 = 60_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Discover,
    ListTools,
    CallTool,
    ListResources,
    ListTemplates,
    ReadResource,
    ListPrompts,
    GetPrompt,
}

impl Method {
    pub fn parse(name: &str) -> Option<Self> {
        Some(match name {
            "server/discover" => Self::Discover,
            "tools/list" => Self::ListTools,
            "tools/call" => Self::CallTool,
            "resources/list" => Self::ListResources,
            "resources/templates/list" => Self::ListTemplates,
            "resources/read" => Self::ReadResource,
            "prompts/list" => Self::ListPrompts,
            "prompts/get" => Self::GetPrompt,
            _ => return None,
        })
    }

    pub fn answer(
        self,
        handler: &dyn Handler,
        message: &Message,
        revision: Revision,
        watch: Watch,
    ) -> Result<Value, RpcError> {
        let mut result = match self {
            Self::Discover => discover(handler),
            Self::ListTools => list_tools(handler, revision),
            Self::CallTool => call_tool(handler, message, revision, watch)?,
            Self::ListResources => list_resources(handler),
            Self::ListTemplates => list_templates(handler),
            Self::ReadResource => read_resource(handler, message, revision)?,
            Self::ListPrompts => list_prompts(handler),
            Self::GetPrompt => get_prompt(handler, message)?,
        };
        if !revision.has_handshake() {
            result["resultType"] = "complete".into();
            result["_meta"] = json!({"io.modelcontextprotocol/serverInfo": server_info()});
            if !matches!(self, Self::CallTool | Self::GetPrompt) {
                result["ttlMs"] = CACHE_MS.into();
                // What a client is shown depends on its root and settings.
                result["cacheScope"] = "private".into();
            }
        }
        Ok(result)
    }
}

pub fn server_info() -> Value {
    json!({"name": "synoema-mcp", "version": VERSION})
}

pub fn capabilities() -> Value {
    json!({"tools": {}, "resources": {}, "prompts": {}})
}

pub fn supported_versions() -> [&'static str; 5] {
    Revision::NEWEST_FIRST.map(Revision::as_str)
}

fn discover(handler: &dyn Handler) -> Value {
    json!({
        "supportedVersions": supported_versions(),
        "capabilities": capabilities(),
        "instructions": handler.instructions(),
    })
}

fn list_tools(handler: &dyn Handler, revision: Revision) -> Value {
    let tools: Value = handler
        .tools()
        .into_iter()
        .map(|tool| describe_tool(tool, revision))
        .collect();
    Value::from_iter([("tools", tools)])
}

fn describe_tool(tool: &ToolInfo, revision: Revision) -> Value {
    let mut entry = json!({"name": tool.name, "description": tool.description, "inputSchema": tool.input_schema});
    if revision.has_annotations() {
        entry["annotations"] = json!({"title": tool.title, "readOnlyHint": tool.read_only, "openWorldHint": tool.open_world});
    }
    if revision.has_structured_results() {
        entry["title"] = tool.title.into();
        entry["outputSchema"] = tool.output_schema.clone();
    }
    if !revision.has_handshake() {
        entry["inputSchema"]["properties"]["session_id"] =
            json!({"type": "string", "description": "From session_info"});
    }
    entry
}

fn call_tool(
    handler: &dyn Handler,
    message: &Message,
    revision: Revision,
    watch: Watch,
) -> Result<Value, RpcError> {
    #[derive(Deserialize)]
    struct Params {
        name: String,
        #[serde(default)]
        arguments: Value,
    }
    let Params { name, arguments } = message.params()?;
    let reply = handler
        .call_tool(&name, argument_map(arguments)?, watch)
        .ok_or_else(|| {
            RpcError::invalid_params(format!(
                "Unknown tool: {}. tools/list names the tools",
                excerpt(&name)
            ))
        })?;
    if reply.outcome == ToolStatus::BadArguments && !revision.reports_bad_arguments_as_results() {
        let text = reply.structured["message"]
            .as_str()
            .unwrap_or("Invalid arguments");
        return Err(RpcError::invalid_params(text).with_data(reply.structured));
    }
    let text = if reply.omits_echo && !revision.has_structured_results() {
        reply.structured.to_string()
    } else {
        reply.text
    };
    let block = Value::from_iter([("type", "text".to_owned()), ("text", text)]);
    let mut result = Value::from_iter([("content", vec![block])]);
    if revision.has_structured_results() {
        result["structuredContent"] = reply.structured;
    }
    result["isError"] = (reply.outcome != ToolStatus::Success).into();
    Ok(result)
}

/// Some hosts send the whole object as a string.
fn argument_map(arguments: Value) -> Result<Map<String, Value>, RpcError> {
    match arguments {
        Value::Object(map) => Some(map),
        Value::Null => Some(Map::new()),
        Value::String(text) => serde_json::from_str(&text).ok(),
        _ => None,
    }
    .ok_or_else(|| RpcError::invalid_params("Invalid params: arguments must be an object"))
}

fn list_resources(handler: &dyn Handler) -> Value {
    let mut resources = handler.resources();
    resources.retain(|resource| !resource.is_template());
    json!({"resources": resources})
}

fn list_templates(handler: &dyn Handler) -> Value {
    let templates = handler
        .resources()
        .into_iter()
        .filter(|resource| resource.is_template())
        .map(|template| {
            json!({
                "uriTemplate": template.uri,
                "name": template.name,
                "description": template.description,
                "mimeType": template.mime_type,
            })
        });
    json!({"resourceTemplates": templates.collect::<Value>()})
}

fn read_resource(
    handler: &dyn Handler,
    message: &Message,
    revision: Revision,
) -> Result<Value, RpcError> {
    #[derive(Deserialize)]
    struct Params {
        uri: String,
    }
    let Params { uri } = message.params()?;
    let found = handler.read_resource(&uri).ok_or_else(|| {
        let code = if revision.has_handshake() {
            RpcError::RESOURCE_NOT_FOUND
        } else {
            RpcError::INVALID_PARAMS
        };
        let text = format!(
            "Resource not found: {}. resources/list names the resources",
            excerpt(&uri)
        );
        RpcError::new(code, text).with_data(json!({"uri": excerpt(&uri)}))
    })?;
    Ok(json!({"contents": [{"uri": uri, "mimeType": found.mime_type, "text": found.text}]}))
}

fn list_prompts(handler: &dyn Handler) -> Value {
    let prompts = handler
        .prompts()
        .into_iter()
        .map(|prompt| json!({"name": prompt.name, "description": prompt.description}));
    json!({"prompts": prompts.collect::<Value>()})
}

fn get_prompt(handler: &dyn Handler, message: &Message) -> Result<Value, RpcError> {
    #[derive(Deserialize)]
    struct Params {
        name: String,
    }
    let Params { name } = message.params()?;
    let prompt = handler
        .prompts()
        .into_iter()
        .find(|prompt| prompt.name == name)
        .ok_or_else(|| {
            RpcError::invalid_params(format!(
                "Unknown prompt: {}. prompts/list names the prompts",
                excerpt(&name)
            ))
        })?;
    Ok(json!({
        "description": prompt.description,
        "messages": [{"role": "user", "content": {"type": "text", "text": prompt.text}}],
    }))
}
