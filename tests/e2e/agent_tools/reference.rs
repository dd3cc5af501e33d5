//! The files that are generated from declarations.

use std::fs;
use std::path::Path;

const COMMAND: &str = "UPDATE_DOCS=1 cargo test -p sno --test agent_tools reference";

#[test]
fn the_generated_files_are_current() {
    for (name, text) in [
        ("docs/tools.md", snod::reference_page()),
        ("docs/settings.md", sno_config::reference_page()),
        ("config/config.example.toml", sno_config::example_config()),
        ("config/.env.example", sno_config::example_environment()),
    ] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name);
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(&path, &text).unwrap();
        }
        let is_current = fs::read_to_string(path).is_ok_and(|found| found == text);
        assert!(is_current, "{name} is stale: run `{COMMAND}`");
    }
}
