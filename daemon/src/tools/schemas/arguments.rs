//! The arguments of the schema tools. Assets are declared as objects, so that one sent as a string
//! is parsed, but any value is passed on, and gets the plain method's answer.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

type Object = Map<String, Value>;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Nothing {}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct GetSchema {
    name: String,
    /// `inline` embeds the files that it refers to
    resolution: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ListExamples {
    /// A file name up to its first dot
    component: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct GetExample {
    /// As list_examples gave it
    path: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Asset {
    #[schemars(with = "Object")]
    asset: Value,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Assets {
    #[schemars(with = "Vec<Object>")]
    assets: Value,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Diff {
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Object>")]
    base: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Object>")]
    new: Option<Value>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Populate {
    #[schemars(with = "Object")]
    asset: Value,
    /// Default true
    validate_first: Option<bool>,
}
