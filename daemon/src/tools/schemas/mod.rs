//! The schema methods, as tools and in the plain dialect.

mod arguments;

use std::sync::atomic::{AtomicU64, Ordering};

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use sno_config::ToolGroup;
use sno_schemas::reply::{Failure, MethodResult, Valid};
use sno_schemas::{Folder, Lab, Params};
use sno_syntax::Code;

use crate::Shared;
use crate::tool::{Call, Client, Group, Reply, Tool, ToolError};

/// Hosts throw away a result of more than about 25,000 tokens.
const ERROR_BYTES_IN_A_TOOL: usize = 50_000;

const CALLS_WARNED_OF: u64 = 16;

type Method<T> = fn(&Lab, &Params) -> MethodResult<T>;

pub fn group() -> Group {
    let tools = vec![
        tool::<arguments::Nothing, _>(
            "list_schemas",
            "List schemas",
            "List the JSON Schemas that assets are validated against.",
            |lab, params| lab.list_schemas(params),
        ),
        tool::<arguments::GetSchema, _>(
            "get_schema",
            "Get a schema",
            "Get one JSON Schema by name.",
            |lab, params| lab.get_schema(params),
        ),
        tool::<arguments::ListExamples, _>(
            "list_examples",
            "List examples",
            "List the example assets.",
            |lab, params| lab.list_examples(params),
        ),
        tool::<arguments::GetExample, _>(
            "get_example",
            "Get an example",
            "Get one example asset, validated.",
            |lab, params| lab.get_example(params),
        ),
        tool::<arguments::Asset, _>(
            "validate_asset",
            "Validate an asset",
            "Validate an asset against the schema that its $schema names. Errors name the wrong fields.",
            |lab, params| lab.validate_asset(params),
        ),
        tool::<arguments::Asset, _>(
            "validate",
            "Validate an asset (old name)",
            "Deprecated: call validate_asset.",
            validate_by_old_name,
        ),
        tool::<arguments::Assets, _>(
            "validate_many",
            "Validate assets",
            "Validate several assets. Results are in the same order.",
            |lab, params| lab.validate_many(params),
        ),
        tool::<arguments::Diff, _>(
            "diff_assets",
            "Compare assets",
            "Give the RFC 6902 patch that turns base into new.",
            |lab, params| lab.diff_assets(params),
        ),
        tool::<arguments::Populate, _>(
            "populate_backend",
            "Post an asset",
            "Validate an asset and POST it, once, to the back end at SYN_BACKEND_URL.",
            |lab, params| lab.populate_backend(params),
        )
        .writes()
        .open_world(),
    ];
    Group::new(ToolGroup::Schemas, tools).listed_when(
        "a [schemas folder](schemas.md) is found",
        |shared, client| {
            lab(shared, client)
                .schemas
                .as_ref()
                .is_some_and(Folder::exists)
        },
    )
}

/// The methods that a network client may call without the token.
pub const READ_ONLY: &[&str] = &[
    "list_schemas",
    "get_schema",
    "list_examples",
    "get_example",
    "validate_asset",
    "validate",
    "validate_many",
    "diff_assets",
];

/// The `result` of a plain request. `params` is an object, or `None` when it was absent, `null` or `[]`.
pub fn plain(call: &Call, method: &str, params: Option<&RawValue>) -> Value {
    let params = match Params::parse(params.map_or("{}", RawValue::get)) {
        Ok(params) => params,
        Err(failure) => return json!(MethodResult::<Valid>::from(Err(failure))),
    };
    let result = call
        .budget()
        .run(|| with_lab(call, |lab| dispatch(&lab, method, &params)));
    result.unwrap_or_else(|_| json!(MethodResult::<Valid>::from(Err(Failure::call_too_large()))))
}

fn dispatch(lab: &Lab, method: &str, params: &Params) -> Value {
    match method {
        "list_schemas" => json!(lab.list_schemas(params)),
        "get_schema" => json!(lab.get_schema(params)),
        "list_examples" => json!(lab.list_examples(params)),
        "get_example" => json!(lab.get_example(params)),
        "validate_asset" => json!(lab.validate_asset(params)),
        "validate" => json!(validate_by_old_name(lab, params)),
        "validate_many" => json!(lab.validate_many(params)),
        "diff_assets" => json!(lab.diff_assets(params)),
        "populate_backend" => json!(lab.populate_backend(params)),
        _ => json!({"ok": false, "reason": Code::Unsupported, "detail": "tool not implemented"}),
    }
}

/// Gives `work` a lab that leaves long matches to the workers.
fn with_lab<T>(call: &Call, work: impl FnOnce(Lab) -> T) -> T {
    let courier = |errand| call.toolchain().delegate(errand, call).ok();
    let mut lab = lab(call.shared, call.client);
    lab.courier = Some(&courier);
    work(lab)
}

/// In the first root that has a schemas folder.
fn lab<'a>(shared: &'a Shared, client: &'a Client) -> Lab<'a> {
    let at = |root| {
        let lab = Lab::new(&shared.schemas, &client.settings, root);
        lab.guarded(&shared.settings.file_policy())
    };
    if !client.roots.are_several() {
        return at(client.roots.first());
    }
    let mut labs = client.roots.paths().map(|root| at(Some(root)));
    let found = labs.find(|lab| lab.schemas.as_ref().is_some_and(Folder::exists));
    found.unwrap_or_else(|| at(client.roots.first()))
}

/// The warning grows rarer, since a harness may never read the pipe that it goes to.
fn validate_by_old_name(lab: &Lab, params: &Params) -> MethodResult<Valid> {
    static CALLS: AtomicU64 = AtomicU64::new(0);
    let calls = CALLS.fetch_add(1, Ordering::Relaxed) + 1;
    if calls <= CALLS_WARNED_OF || calls.is_power_of_two() {
        tracing::warn!(reason = %"deprecated_alias", method = %"validate", calls, "mcp:warning");
    }
    lab.validate_asset(params)
}

/// A tool whose result is that of the plain method.
fn tool<A, T>(
    name: &'static str,
    title: &'static str,
    description: &'static str,
    method: Method<T>,
) -> Tool
where
    A: Serialize + DeserializeOwned + JsonSchema,
    T: Serialize + JsonSchema + 'static,
{
    Tool::new(name, title, description, move |call: &Call, given: A| {
        let json = serde_json::to_string(&given).map_err(ToolError::internal)?;
        Ok(match Params::parse(&json) {
            Ok(params) => with_lab(call, |mut lab| {
                lab.error_bytes = ERROR_BYTES_IN_A_TOOL;
                method(&lab, &params)
            }),
            Err(failure) => Err(failure).into(),
        })
    })
}

impl<T: Serialize + JsonSchema> Reply for MethodResult<T> {
    fn is_error(&self) -> bool {
        !self.ok
    }
}
