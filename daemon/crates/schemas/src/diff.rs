//! The difference of two JSON values, as an RFC 6902 patch.

use serde_json::Value;

use crate::reply::{Failure, Operation};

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
            (Some(base), Some(new)) if equal(base, new) => return,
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

fn equal(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => {
            a == b || decimal(a.as_str()).is_some_and(|a| Some(a) == decimal(b.as_str()))
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| equal(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            let has = |(key, a): (&String, &Value)| b.get(key).is_some_and(|b| equal(a, b));
            a.len() == b.len() && a.iter().all(has)
        }
        _ => a == b,
    }
}

/// A number's exact value, in one form for all its spellings: sign, digits and power of ten.
fn decimal(literal: &str) -> Option<(bool, String, i128)> {
    let (mantissa, exponent) = literal.split_once(['e', 'E']).unwrap_or((literal, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{whole}{fraction}");
    let digits = digits.trim_start_matches(['-', '0']);
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Some((false, String::new(), 0));
    }
    let shift = (digits.len() - significant.len()) as i128 - fraction.len() as i128;
    let power = exponent.parse::<i128>().ok()?.checked_add(shift)?;
    Some((whole.starts_with('-'), significant.to_owned(), power))
}
