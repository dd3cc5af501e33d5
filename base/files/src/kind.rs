//! What a text file is for, as far as its name and its shape tell.

use std::path::Path;

const PROSE_ENDINGS: &str = "md markdown mdx mdown txt text rst adoc asciidoc org rdoc pod textile";
/// With no ending, or with one such as `-MIT` or `.LESSER`.
const PROSE_NAMES: &str = "readme license licence copying copyright notice authors contributors \
    contributing changelog changes history news todo";
/// These end as prose does.
const BUILD_NAMES: [&str; 3] = ["cmakelists.txt", "requirements", "constraints"];
const TABLE_ENDINGS: &str = "csv tsv psv jsonl ndjson geojson log";
const DATA_ENDINGS: &str = "json xml svg yaml yml dat out snap po pot har txt sql html";
const MEDIA_ENDINGS: &str = "png jpg jpeg gif webp ico bmp tif tiff wav mp3 mp4 pdf bin npy";
const GENERATED_SUFFIXES: &str = ".lock .lockfile -lock.json -lock.yaml .lock.json .lock.hcl \
    npm-shrinkwrap.json go.sum go.work.sum package.resolved .min.js .min.mjs .min.css .map \
    .bundle.js .tsbuildinfo";
/// A smaller file with an ending of data is more likely a setting or a page.
const DATA_BYTES: u64 = 128 << 10;
/// Nobody types a larger file.
const TYPED_BYTES: u64 = 1 << 20;
/// The mean length of a line from which code counts as minified.
const MINIFIED_LINE_BYTES: usize = 500;

/// In the order in which files go into an index that has no room for all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TextKind {
    /// Code and settings, and whatever is not known to be anything else.
    Source,
    Prose,
    /// A table, a log or a dump.
    Data,
    /// A lock file, a minified bundle or a source map.
    Generated,
}

impl TextKind {
    /// Without reading the file. `size` is 0 where it is not known.
    pub fn of(path: &Path, size: u64) -> TextKind {
        let name = lower_name(path);
        let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
        let is_large = size > DATA_BYTES && is_among(DATA_ENDINGS, ending);
        if GENERATED_SUFFIXES.split(' ').any(|end| name.ends_with(end)) {
            TextKind::Generated
        } else if is_large || size > TYPED_BYTES || is_among(TABLE_ENDINGS, ending) {
            TextKind::Data
        } else if is_prose(path) {
            TextKind::Prose
        } else {
            TextKind::Source
        }
    }

    /// As [`TextKind::of`], and also knows minified code under any name.
    pub fn of_text(path: &Path, text: &str) -> TextKind {
        let kind = TextKind::of(path, text.len() as u64);
        if kind != TextKind::Source || crate::is_source(path) {
            return kind;
        }
        let lines = 1 + memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).count();
        if text.len() / lines > MINIFIED_LINE_BYTES {
            return TextKind::Generated;
        }
        kind
    }

    /// Whether a match in it comes after every match in what people write.
    pub fn is_bulk(self) -> bool {
        self >= TextKind::Data
    }
}

/// The lower, the sooner a file goes into an index that has no room for all.
pub fn precedence(path: &Path, size: u64) -> (TextKind, bool) {
    let name = lower_name(path);
    let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
    let kind = TextKind::of(path, size);
    if is_among(MEDIA_ENDINGS, ending) {
        return (TextKind::Generated, true);
    }
    // Many small files of data are data too, though each might be a setting.
    if !kind.is_bulk() && is_among(DATA_ENDINGS, ending) {
        return (TextKind::Prose, true);
    }
    (kind, false)
}

/// Whether a file is named as documentation is.
pub fn is_prose(path: &Path) -> bool {
    let name = lower_name(path);
    let (stem, ending) = name.rsplit_once('.').unwrap_or((&name, ""));
    if ending == "txt" && BUILD_NAMES.iter().any(|start| name.starts_with(start)) {
        return false;
    }
    let first_word = stem.split(['-', '_']).next().unwrap_or(stem);
    let is_bare = is_among("lesser lib mit 0", ending) || ending.is_empty();
    is_among(PROSE_ENDINGS, ending) || (is_bare && is_among(PROSE_NAMES, first_word))
}

/// Whether a file is named as a store of passwords and tokens is. Such a file is not closed, but
/// a search for a common word should not hand it to a model. `path` is from the root.
pub(crate) fn is_secret_store(path: &Path) -> bool {
    const STORES: &str = "htpasswd netrc npmrc pypirc pgpass kubeconfig shadow";
    const SETTINGS: &str = "json yaml yml toml ini cfg conf properties xml csv txt";
    let name = lower_name(path);
    let whole = crate::keys::without_backup_ending(&name);
    let name = without_variants(whole);
    if name == "env" && name != whole {
        return true;
    }
    let (mut stem, mut ending) = name.rsplit_once('.').unwrap_or((name, ""));
    if ending == "json" && stem.ends_with(".tfvars") {
        (stem, ending) = ("", "tfvars");
    }
    let stem = without_variants(stem);
    let last_word = stem.rsplit(['-', '_', '.']).next().unwrap_or(stem);
    if is_among(
        "tfstate tfvars env htpasswd netrc pgpass kubeconfig",
        ending,
    ) {
        return !is_among("example sample template", last_word);
    }
    if ending.is_empty() && is_among(STORES, last_word) {
        return true;
    }
    // Docker Compose and Kubernetes projects keep one secret to a file there.
    let is_in_store = path.parent().is_some_and(|it| it.ends_with("secrets"));
    let is_value = ending.is_empty() || is_among("txt yaml yml", ending);
    if is_in_store && is_value && !is_among("example sample template readme makefile", last_word) {
        return true;
    }
    let is_named = is_among("credentials secrets accesskeys", last_word);
    (is_named || stem.starts_with("client_secret"))
        && (ending.is_empty() || is_among(SETTINGS, ending))
}

/// Without the last parts of `prod.env.local` and `terraform.tfstate.1700000000.backup`, which only
/// say which copy it is.
fn without_variants(mut name: &str) -> &str {
    const VARIANTS: &str = "backup dev development local prod production staging test";
    while let Some((rest, last)) = name.rsplit_once('.')
        && (is_among(VARIANTS, last) || last.parse::<u64>().is_ok())
    {
        name = rest;
    }
    name
}

fn lower_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().to_ascii_lowercase()
}

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|it| it == word)
}
