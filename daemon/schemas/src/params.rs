//! A request's parameters, read in place: an asset is validated without becoming a tree.

use std::borrow::Cow;

use jsonschema::json::{JsonText, JsonTextDocument, JsonTextNode, Node, Object};
use serde_json::Value;

use crate::reply::Failure;
use crate::value::tree;

pub struct Params<'a>(JsonTextDocument<'a>);

impl<'a> Params<'a> {
    /// `json` is an object.
    pub fn parse(json: &'a str) -> Result<Self, Box<Failure>> {
        JsonText::parse(json.as_bytes())
            .map(Self)
            .map_err(unreadable)
    }

    pub(crate) fn get(&self, name: &str) -> Option<JsonTextNode<'_>> {
        self.0.root().as_object()?.get(&name.to_owned())
    }

    /// Empty when it is absent or not a string.
    pub(crate) fn text(&self, name: &str) -> Cow<'_, str> {
        let text = self.get(name).and_then(|node| node.as_string());
        text.unwrap_or_default()
    }

    pub(crate) fn value(&self, name: &str) -> Option<Value> {
        self.get(name).map(tree)
    }

    /// Whether a flag that defaults to true was turned off.
    pub(crate) fn is_off(&self, name: &str) -> bool {
        self.get(name).is_some_and(|flag| {
            flag.as_boolean() == Some(false)
                || flag.equals_value(&0.into())
                || self.text(name).eq_ignore_ascii_case("false")
        })
    }
}

fn unreadable(error: serde_json::Error) -> Box<Failure> {
    Failure::invalid("/params", format!("params cannot be read: {error}"))
}
