//! Finding the keys of a manifest that mean nothing.

use crate::disk;

const MAX_WARNINGS: usize = 20;
const DEPENDENCIES: &str = "dependencies";
const KNOWN: [&str; 16] = [
    "format",
    "package",
    "package.name",
    "package.version",
    "package.description",
    "package.keywords",
    "package.license",
    "package.exports",
    "package.exports.functions",
    "package.use_cases",
    "package.use_cases.tasks",
    "package.capabilities",
    "package.capabilities.network",
    "package.capabilities.filesystem",
    "package.capabilities.spawn",
    DEPENDENCIES,
];

/// A sentence for each. `label` is what to call the file.
pub(crate) fn unknown(manifest: &[u8], label: &str) -> Vec<String> {
    let table = disk::decode(manifest).text().parse().unwrap_or_default();
    let warn = |key: &String| {
        let key: String = key.escape_debug().take(100).collect();
        format!(
            "Unknown key `{key}` in {label}; the nearest is `{}`",
            nearest(&key)
        )
    };
    unknown_in("", &table)
        .iter()
        .take(MAX_WARNINGS)
        .map(warn)
        .collect()
}

fn unknown_in(prefix: &str, table: &toml::Table) -> Vec<String> {
    let below = |(name, value): (&String, &toml::Value)| {
        let key = format!("{prefix}{name}");
        match value.as_table() {
            _ if !KNOWN.contains(&key.as_str()) => vec![key],
            Some(inner) if key != DEPENDENCIES => unknown_in(&format!("{key}."), inner),
            _ => Vec::new(),
        }
    };
    table.iter().flat_map(below).collect()
}

/// A key may be in the wrong table, so its last part decides first.
fn nearest(key: &str) -> &'static str {
    let last_part = |key: &str| key.rsplit('.').next().unwrap_or_default().to_lowercase();
    let likeness = |known: &str| {
        let of_last_part = strsim::jaro_winkler(&last_part(known), &last_part(key));
        (of_last_part, strsim::jaro_winkler(known, key))
    };
    let best = KNOWN.into_iter().reduce(|best, other| {
        if likeness(other) > likeness(best) {
            other
        } else {
            best
        }
    });
    best.unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Manifest;

    #[test]
    fn every_field_of_a_package_is_known() {
        let manifest = Manifest::parse(b"package = {name = 'a', version = '1.0.0'}", "").unwrap();
        let fields = toml::Table::try_from(manifest.package).unwrap();
        assert_eq!(unknown_in("package.", &fields), [""; 0]);
    }
}
