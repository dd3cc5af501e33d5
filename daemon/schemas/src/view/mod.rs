//! An asset as the validator sees it: its text in place, less the top-level `$schema`, and metered.
//!
//! The validator has no limits of its own, and gathers every error before it gives the first. So
//! when the meter is spent, the rest of the asset looks empty, which brings it to an end. The errors
//! that it makes from then on are marked as late, and mean nothing. If it goes on even so, among the
//! alternatives of a single value, the meter abandons the pass.

mod meter;

use std::borrow::Cow;
use std::collections::HashSet;

use jsonschema::JsonType;
use jsonschema::json::{Array, Json, JsonText, JsonTextNode, Node, NodeIdentity, Object, cmp};
use jsonschema_value::LazyInstance;
use jsonschema_value::json_text::{
    JsonTextArray, JsonTextElements, JsonTextMembers, JsonTextObject,
};
use serde_json::{Number, Value, json};

use crate::value::{Canonical, tree};
pub use meter::Meter;

const HIDDEN_KEY: &str = "$schema";
const LATE_KEY: &str = "\0late";

/// Whether the error that holds this instance was made after the meter was spent.
pub fn is_late(instance: &Value) -> bool {
    instance.get(LATE_KEY).is_some()
}

pub struct Metered;

#[derive(Clone, Copy)]
pub struct View<'a> {
    node: JsonTextNode<'a>,
    /// A property's name, seen as a string, has none.
    meter: Option<&'a Meter>,
    /// About the length of its JSON Pointer, of which each error keeps a copy.
    path_bytes: usize,
    /// Errors hold this container itself, and not an empty one in its place.
    is_kept_whole: bool,
}

impl<'a> View<'a> {
    /// `asset` is an object with a `$schema`. When a pattern backtracks past its limit, the
    /// validator looks the string up in the root's value, which must then be the real one.
    pub fn of_asset(asset: JsonTextNode<'a>, meter: &'a Meter) -> Self {
        Self {
            node: asset,
            meter: Some(meter),
            path_bytes: 0,
            is_kept_whole: meter.backtracks(),
        }
    }

    fn is_root(&self) -> bool {
        self.path_bytes == 0
    }

    #[inline]
    fn looked_at(&self) -> JsonTextNode<'a> {
        if let Some(meter) = self.meter {
            meter.step();
        }
        self.node
    }

    #[inline]
    fn admit_text(&self, text: &str) {
        if let Some(meter) = self.meter {
            meter.admit_text(text.len());
        }
    }

    fn hides(&self, key: &str) -> bool {
        self.is_root() && key == HIDDEN_KEY
    }

    #[inline]
    fn child(&self, node: JsonTextNode<'a>, key_bytes: usize) -> Option<Self> {
        self.meter.is_none_or(Meter::step).then_some(Self {
            node,
            meter: self.meter,
            path_bytes: self.path_bytes + key_bytes + 1,
            is_kept_whole: false,
        })
    }
}

impl Json for Metered {
    type Node<'a> = View<'a>;
    type PreparedKey = String;
    type StringBuffer = <JsonText as Json>::StringBuffer;

    const KEYS_PER_LOOKUP: usize = JsonText::KEYS_PER_LOOKUP;
    const MEMBERS_PER_PROPERTY: usize = JsonText::MEMBERS_PER_PROPERTY;
    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> String {
        key.to_owned()
    }

    fn with_string_node<T>(
        buffer: &mut Self::StringBuffer,
        string: &str,
        use_node: impl FnOnce(View<'_>) -> T,
    ) -> T {
        JsonText::with_string_node(buffer, string, |node| {
            use_node(View {
                node,
                meter: None,
                path_bytes: 1,
                is_kept_whole: false,
            })
        })
    }
}

impl<'a> Node<'a, Metered> for View<'a> {
    type Object = Inside<'a, JsonTextObject<'a>>;
    type Array = Inside<'a, JsonTextArray<'a>>;
    type Number = Number;

    fn as_object(&self) -> Option<Self::Object> {
        self.looked_at()
            .as_object()
            .map(|object| Inside(*self, object))
    }

    fn as_array(&self) -> Option<Self::Array> {
        self.looked_at()
            .as_array()
            .map(|array| Inside(*self, array))
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        let text = self.looked_at().as_string()?;
        self.admit_text(&text);
        Some(text)
    }

    fn as_number(&self) -> Option<Number> {
        self.looked_at().as_number()
    }

    fn as_boolean(&self) -> Option<bool> {
        self.looked_at().as_boolean()
    }

    fn is_null(&self) -> bool {
        self.looked_at().is_null()
    }

    fn is_number(&self) -> bool {
        self.looked_at().is_number()
    }

    fn json_type(&self) -> JsonType {
        self.looked_at().json_type()
    }

    fn string_length(&self) -> Option<u64> {
        self.looked_at().string_length()
    }

    fn equals_value(&self, expected: &Value) -> bool {
        if self.is_root() {
            expected.is_object() && cmp::equal(&self.to_value(), expected)
        } else {
            self.looked_at().equals_value(expected)
        }
    }

    fn to_value(&self) -> Cow<'a, Value> {
        let mut value = tree(self.looked_at());
        if let (true, Value::Object(members)) = (self.is_root(), &mut value) {
            members.shift_remove(HIDDEN_KEY);
        }
        Cow::Owned(value)
    }

    /// The validator asks for this once for each error.
    fn lazy_value(&self) -> LazyInstance<'a> {
        let is_late = self.meter.is_some_and(Meter::is_spent);
        let ready = |value| LazyInstance::Ready(Cow::Owned(value));
        let instance = match self.json_type() {
            _ if is_late && self.is_kept_whole => {
                let mut whole = tree(self.node);
                whole[LATE_KEY] = Value::Null;
                ready(whole)
            }
            _ if is_late => ready(json!({LATE_KEY: null})),
            JsonType::Object if self.is_kept_whole => as_exact_tree(self.node.lazy_value()),
            JsonType::Object => ready(json!({})),
            JsonType::Array => ready(json!([])),
            _ => self.node.lazy_value(),
        };
        let value_bytes = match &instance {
            LazyInstance::Deferred { bytes, .. } => bytes.len(),
            LazyInstance::Ready(_) => 0,
        };
        if let Some(meter) = self.meter {
            meter.count_error(self.path_bytes + value_bytes);
        }
        instance
    }

    fn identity(&self) -> Option<NodeIdentity> {
        self.looked_at().identity()
    }
}

fn as_exact_tree(mut instance: LazyInstance) -> LazyInstance {
    if let LazyInstance::Deferred { make, .. } = &mut instance {
        *make = |text, _| JsonText::parse(text).map_or(Value::Null, |whole| tree(whole.root()));
    }
    instance
}

/// A container, or an iterator over one, with the view that it belongs to.
pub struct Inside<'a, T>(View<'a>, T);

impl<'a> Object<'a, Metered> for Inside<'a, JsonTextObject<'a>> {
    type Node = View<'a>;
    type MemberName = Cow<'a, str>;
    type MembersIter = Inside<'a, JsonTextMembers<'a>>;

    fn len(&self) -> usize {
        self.1.len() - usize::from(self.0.is_root())
    }

    fn get(&self, key: &String) -> Option<View<'a>> {
        let node = self.1.get(key)?;
        if self.0.hides(key) {
            return None;
        }
        self.0.child(node, key.len())
    }

    fn members(&self) -> Inside<'a, JsonTextMembers<'a>> {
        Inside(self.0, self.1.members())
    }
}

impl<'a> Iterator for Inside<'a, JsonTextMembers<'a>> {
    type Item = (Cow<'a, str>, View<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (name, node) = self.1.find(|(name, _)| !self.0.hides(name))?;
        self.0.admit_text(&name);
        let child = self.0.child(node, name.len())?;
        Some((name, child))
    }
}

impl<'a> Array<'a, Metered> for Inside<'a, JsonTextArray<'a>> {
    type Node = View<'a>;
    type ElementsIter = Inside<'a, JsonTextElements<'a>>;

    fn len(&self) -> usize {
        self.1.len()
    }

    fn elements(&self) -> Inside<'a, JsonTextElements<'a>> {
        Inside(self.0, self.1.elements())
    }

    /// The validator's own check hashes numbers as floats, and so is quadratic on large integers.
    fn is_unique(&self) -> bool {
        let items: Vec<Value> = self.elements().map(|item| tree(item.node)).collect();
        let mut seen = HashSet::new();
        items.iter().all(|item| seen.insert(Canonical::of(item)))
    }
}

impl<'a> Iterator for Inside<'a, JsonTextElements<'a>> {
    type Item = View<'a>;

    #[inline]
    fn next(&mut self) -> Option<View<'a>> {
        self.0.child(self.1.next()?, 4)
    }
}
