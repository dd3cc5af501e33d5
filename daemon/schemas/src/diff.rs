//! The difference of two JSON values, as an RFC 6902 patch.

use serde_json::Value;

use crate::reply::{Failure, Operation};
use crate::value::Canonical;

/// Every path repeats the keys above it, so a small input can make a huge patch.
const MAX_PATH_BYTES: usize = 4 << 20;

pub fn diff(base: &Value, new: &Value) -> Result<Vec<Operation>, Box<Failure>> {
    let mut differ = Differ::default();
    differ.compare(Some(base), Some(new));
    if differ.path_bytes > MAX_PATH_BYTES {
        return Err(Failure::unsupported(
            "patch_too_large",
            Some(MAX_PATH_BYTES),
        ));
    }
    differ.patch.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(differ.patch)
}

#[derive(Default)]
struct Differ {
    patch: Vec<Operation>,
    path: String,
    path_bytes: usize,
}

impl Differ {
    fn compare(&mut self, base: Option<&Value>, new: Option<&Value>) {
        let op = match (base, new) {
            (Some(Value::Object(base)), Some(Value::Object(new))) => {
                let added = new.keys().filter(|key| !base.contains_key(*key));
                let parent = self.path.len();
                for key in base.keys().chain(added) {
                    self.path.push('/');
                    self.path += &key.replace('~', "~0").replace('/', "~1");
                    self.compare(base.get(key), new.get(key));
                    self.path.truncate(parent);
                }
                return;
            }
            (Some(base), Some(new)) if Canonical::of(base) == Canonical::of(new) => return,
            (Some(_), Some(_)) => "replace",
            (None, _) => "add",
            (_, None) => "remove",
        };
        self.path_bytes += self.path.len();
        if self.path_bytes <= MAX_PATH_BYTES {
            self.patch.push(Operation {
                op,
                path: self.path.clone(),
                value: new.cloned(),
            });
        }
    }
}
