//! Which environment variables a call may hand to a program.

use std::collections::BTreeMap;

use crate::tool::ToolError;

const SENSITIVE_WORDS: [&str; 13] = [
    "TOKEN",
    "KEY",
    "APIKEY",
    "SECRET",
    "PASSWORD",
    "PASSWD",
    "AUTH",
    "CREDENTIAL",
    "CREDENTIALS",
    "COOKIE",
    "SESSION",
    "SSH",
    "PROXY",
];
const SENSITIVE_PREFIXES: [&str; 8] = [
    "AWS_",
    "AZURE_",
    "GOOGLE_",
    "GITHUB_",
    "OPENAI_",
    "ANTHROPIC_",
    "LD_",
    "DYLD_",
];
const SENSITIVE_NAMES: [&str; 3] = ["PATH", "ENV", "BASH_ENV"];

/// Whether a variable, by its name, may hold a secret or change what a process loads.
pub(crate) fn is_sensitive(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    name.split('_').any(|word| SENSITIVE_WORDS.contains(&word))
        || SENSITIVE_PREFIXES
            .iter()
            .any(|start| name.starts_with(start))
        || SENSITIVE_NAMES.contains(&name.as_str())
}

/// An error names the variables at fault, and never their values.
pub(super) fn accept(env: BTreeMap<String, String>) -> Result<Vec<(String, String)>, ToolError> {
    let refuse = |is_at_fault: &dyn Fn(&str, &str) -> bool, kind: &str, hint: &str| {
        let at_fault = env.iter().filter(|(name, value)| is_at_fault(name, value));
        let names: Vec<String> = at_fault.map(|(name, _)| format!("`{name}`")).collect();
        if names.is_empty() {
            return Ok(());
        }
        let names = names.join(", ");
        let names = sno_toolchain::shorten(&names, 1000);
        let message = format!("`env` holds {kind} variables, which are refused: {names}");
        Err(ToolError::bad_argument(message, hint))
    };
    refuse(
        &|name, _| is_sensitive(name),
        "sensitive",
        "Leave them out. Secrets, and variables that change what a process loads, are never \
         passed to a program.",
    )?;
    refuse(
        &|name, value| name.is_empty() || name.contains(['=', '\0']) || value.contains('\0'),
        "malformed",
        "A name cannot be empty or hold `=`, and neither a name nor a value can hold a NUL.",
    )?;
    Ok(env.into_iter().collect())
}
