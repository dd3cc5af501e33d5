//! The first and the last of a dictionary, without a list of them all.

use super::{Code, call, library};

/// An end of a list as a `Maybe`, if that list is a dictionary's keys, values or items.
pub(super) fn of_dict(list: &Code, is_last: bool) -> Option<Code> {
    if let Some([inner]) = list.as_call("reverse") {
        return of_dict(inner, !is_last);
    }
    let end = if is_last { "dict_last" } else { "dict_first" };
    let item = |view| Some(call(end, [list.as_call(view)?.first()?.clone()]));
    let part = |view, part| Some(call("map_maybe", [library(part), item(view)?]));
    item("dict_items")
        .or_else(|| part("dict_keys", "fst"))
        .or_else(|| part("dict_values", "snd"))
}
