//! Recognising private keys, by name and by content.

use std::borrow::Cow;
use std::path::Path;

use memchr::memmem;

const KEY_ENDINGS: [&str; 10] = [
    "pem", "key", "p8", "pk8", "p12", "pfx", "pkcs12", "ppk", "jks", "keystore",
];
const SSH_NAMES: [&str; 5] = ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "ssh_host_"];
const BACKUP_ENDINGS: [&str; 4] = ["~", ".bak", ".old", ".orig"];

/// How the first line of an armoured key ends: PEM and OpenSSH, OpenPGP, ssh.com and OpenVPN.
const ARMOUR: [&str; 4] = [
    "PRIVATE KEY-----",
    "PRIVATE KEY BLOCK-----",
    "PRIVATE KEY ----",
    "Static key V1-----",
];
/// What may stand between that line and the key itself.
const ARMOUR_FIELDS: [&str; 3] = ["Proc-Type:", "Version:", "Comment:"];
/// Texts that a key follows directly: age's, and a kubeconfig's.
const LABELS: [&str; 2] = ["AGE-SECRET-KEY-1", "client-key-data: "];
/// How files of PuTTY, unarmoured OpenSSH and Java's two key stores start.
const MAGIC: [&[u8]; 4] = [
    b"PuTTY-User-Key-File-",
    b"openssh-key-v1\0",
    b"\xFE\xED\xFE\xED",
    b"\xCE\xCE\xCE\xCE",
];
/// So many characters of base64 in a row are no word or placeholder.
const ENCODED_RUN: usize = 32;
/// How far from a telltale text the rest of the evidence is looked for.
const NEARBY_BYTES: usize = 256;
/// A file with more of one such text is taken for a key, which bounds the work.
const MAX_MARKS: usize = 1000;

pub(crate) fn is_key_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = name.to_ascii_lowercase();
    let name = without_backup_ending(&name);
    match name.rsplit_once('.') {
        Some((_, ending)) => KEY_ENDINGS.contains(&ending),
        None => SSH_NAMES.iter().any(|start| name.starts_with(start)),
    }
}

pub(crate) fn without_backup_ending(name: &str) -> &str {
    let original = BACKUP_ENDINGS.iter().find_map(|end| name.strip_suffix(end));
    original.unwrap_or(name)
}

/// Whether a file is nothing but certificates and public keys, which share `.pem` with private ones.
pub(crate) fn is_public(bytes: &[u8]) -> bool {
    let is_public_edge = |line: &str| {
        line.starts_with("-----")
            && (line.ends_with(" CERTIFICATE-----") || line.ends_with(" PUBLIC KEY-----"))
    };
    let text = str::from_utf8(bytes).unwrap_or_default();
    let mut is_inside = false;
    for line in text.lines().map(str::trim) {
        if is_public_edge(line) {
            is_inside = line.starts_with("-----BEGIN ");
        } else if !is_inside && !line.is_empty() && !line.starts_with('#') {
            return false;
        }
    }
    text.contains("-----END ") && !text.contains("PRIVATE")
}

/// Whether there is a private key in these bytes. A text that only speaks of one has none.
pub(crate) fn holds_key(bytes: &[u8]) -> bool {
    if MAGIC.iter().any(|magic| bytes.starts_with(magic)) || is_der_key(bytes) {
        return true;
    }
    let text = ascii_of(bytes);
    ARMOUR
        .iter()
        .any(|line| any_after(&text, line, is_key_body))
        || LABELS
            .iter()
            .any(|label| any_after(&text, label, is_encoded))
        || starts_with_armour(&text)
        || is_web_key(&text)
}

/// UTF-16 and UTF-32 are ASCII with zeros between the letters.
fn ascii_of(bytes: &[u8]) -> Cow<'_, [u8]> {
    if bytes.iter().take(4).any(|&byte| byte == 0) {
        return bytes.iter().copied().filter(|&byte| byte != 0).collect();
    }
    bytes.into()
}

fn nearby(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(&bytes[..bytes.len().min(NEARBY_BYTES)])
}

fn any_after(text: &[u8], mark: &str, test: impl Fn(&str) -> bool) -> bool {
    let mut marks = memmem::find_iter(text, mark).enumerate();
    marks.any(|(count, at)| count == MAX_MARKS || test(&nearby(&text[at + mark.len()..])))
}

fn starts_with_armour(text: &[u8]) -> bool {
    let start = nearby(text);
    let start = start.trim_start_matches(|c: char| !c.is_ascii_graphic());
    let line = start.lines().next().unwrap_or_default();
    line.starts_with("----") && ARMOUR.iter().any(|end| line.contains(end))
}

fn is_base64(c: char) -> bool {
    c.is_ascii_alphanumeric() || "+/=_".contains(c)
}

fn is_encoded(text: &str) -> bool {
    text.chars().take_while(|&c| is_base64(c)).count() >= ENCODED_RUN
}

/// `rest` follows the first line of the armour, perhaps in a string of JSON or of a program.
fn is_key_body(rest: &str) -> bool {
    let rest = rest.replace("\\n", "\n").replace("\\r", "\n");
    let rest = rest.replace("\\/", "/");
    let body = rest.trim_start_matches(|c: char| !c.is_ascii_alphanumeric());
    if is_encoded(body) || ARMOUR_FIELDS.iter().any(|field| body.starts_with(field)) {
        return true;
    }
    let Some((between, _)) = rest.split_once("-----END") else {
        return false;
    };
    let is_plain = |c: char| is_base64(c) || c == '-' || c.is_whitespace();
    between.starts_with(['\r', '\n'])
        && between.contains(is_base64)
        && between.chars().all(is_plain)
}

/// A JSON Web Key with its private part, `d` (RFC 7518, section 6).
fn is_web_key(text: &[u8]) -> bool {
    let has_value =
        |rest: &str| is_encoded(&rest.trim_start_matches([':', ' ', '"']).replace('-', "_"));
    memmem::find(text, b"\"kty\"").is_some() && any_after(text, "\"d\"", has_value)
}

/// One DER sequence that starts with the version of PKCS #1, PKCS #8, SEC 1 or PKCS #12.
fn is_der_key(bytes: &[u8]) -> bool {
    let (length, content) = match bytes {
        [0x30, 0x82, high, low, content @ ..] => (u16::from_be_bytes([*high, *low]), content),
        [0x30, 0x81, length, content @ ..] | [0x30, length, content @ ..] => {
            (u16::from(*length), content)
        }
        _ => return false,
    };
    usize::from(length) == content.len()
        && matches!(content, [0x02, 0x01, 0 | 1 | 3, 0x02 | 0x04 | 0x30, ..])
}
