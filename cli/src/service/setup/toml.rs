//! Editing TOML, with its comments and layout kept.

use serde_json::Value;
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, TableLike};

use super::document::Format;
use super::{ENTRY, Entry};

pub const FORMAT: Format = Format { parse, edit };

fn parse(text: &str) -> Result<Value, String> {
    // The parser's own rendering quotes the line, which may hold a key.
    toml::from_str(text).map_err(|error| {
        let before = text.bytes().take(error.span().map_or(0, |span| span.start));
        let line = 1 + before.filter(|&byte| byte == b'\n').count();
        format!("{} on line {line}", error.message())
    })
}

fn edit(text: &str, section: &str, old: &Value, new: Option<&Entry>) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    let mut without_header = Table::new();
    without_header.set_implicit(true);
    let servers = document.entry(section).or_insert(without_header.into());
    let is_inline = servers.is_inline_table();
    let servers = servers.as_table_like_mut()?;
    if let Some(new) = new {
        update(table_in(servers, ENTRY, is_inline)?, old, new)?;
    } else if let Some(comments) = servers.remove(ENTRY).as_ref().and_then(comments_above) {
        let trailing = document.trailing().as_str().unwrap_or_default();
        document.set_trailing(format!("{comments}{trailing}"));
    }
    Some(document.to_string())
}

/// These count as part of a table, though they may well be about something else.
fn comments_above(item: &Item) -> Option<&str> {
    let prefix = item.as_table()?.decor().prefix()?.as_str();
    prefix.filter(|prefix| prefix.contains('#'))
}

/// The table under `key`, which is made if need be.
fn table_in<'a>(
    parent: &'a mut dyn TableLike,
    key: &str,
    inline: bool,
) -> Option<&'a mut dyn TableLike> {
    if !parent.get(key).is_some_and(Item::is_table_like) {
        let table = if inline {
            toml_edit::value(InlineTable::new())
        } else {
            toml_edit::table()
        };
        parent.insert(key, table);
    }
    parent.get_mut(key)?.as_table_like_mut()
}

fn update(table: &mut dyn TableLike, old: &Value, new: &Entry) -> Option<()> {
    let old_keys = old.as_object().into_iter().flat_map(Entry::keys);
    for key in old_keys.filter(|key| !new.contains_key(*key)) {
        table.remove(key);
    }
    for (key, value) in new
        .iter()
        .filter(|(key, value)| old.get(key) != Some(value))
    {
        let mut fresh: toml_edit::Value = match value {
            Value::Object(inner) => {
                update(table_in(table, key, true)?, &old[key], inner)?;
                continue;
            }
            Value::Array(words) => Array::from_iter(words.iter().filter_map(Value::as_str)).into(),
            other => other.as_str()?.into(),
        };
        match table.get_mut(key).and_then(Item::as_value_mut) {
            Some(stale) => {
                *fresh.decor_mut() = stale.decor().clone();
                *stale = fresh;
            }
            None => drop(table.insert(key, fresh.into())),
        }
    }
    Some(())
}
