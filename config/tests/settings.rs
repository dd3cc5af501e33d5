//! Loading settings from real files.

use std::fs;
use std::path::Path;

use sno_config::{
    Endpoint, Environment, Home, RagScope, ReadyFile, Root, RootSource, Settings, TrafficLevel,
    example_config, example_environment,
};

fn environment(folder: &Path, variables: &[(&str, &str)]) -> Environment {
    let mut environment = Environment::new(Default::default(), folder.to_owned());
    for (name, value) in variables {
        environment.set(name, value);
    }
    environment
}

fn load(file: impl AsRef<[u8]>, variables: &[(&str, &str)]) -> Result<Settings, String> {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("config.toml"), file).unwrap();
    let mut environment = environment(home.path(), variables);
    environment.set("HOME", "/home/user");
    environment.set("SNO_HOME", home.path().to_str().unwrap());
    Settings::load_from(&environment).map_err(|error| error.to_string())
}

/// In the example files, only a setting has no space after its `#`.
fn uncommented(text: &str) -> Vec<&str> {
    let lines = text.lines().filter(|line| !line.starts_with("# "));
    lines.map(|line| line.trim_start_matches('#')).collect()
}

#[track_caller]
fn assert_defaults(mut settings: Settings) {
    assert_eq!(settings.server.ready_file, ReadyFile::Off);
    settings.server.ready_file = ReadyFile::Default;
    assert_eq!(settings, Settings::defaults(settings.home.clone()));
}

#[test]
fn the_example_file_shows_the_defaults() {
    let mut settings = load(uncommented(&example_config()).join("\n"), &[]).unwrap();
    let for_run = settings.rag.per_tool.remove("run");
    assert_eq!(for_run.as_ref(), Some(&settings.rag.auto_inject));
    assert_defaults(settings);
}

#[test]
fn the_example_variables_show_the_defaults() {
    let text = example_environment();
    let variables = uncommented(&text)
        .into_iter()
        .filter_map(|line| line.split_once('='));
    assert_defaults(load("", &variables.collect::<Vec<_>>()).unwrap());
}

#[test]
fn a_variable_beats_the_file_unless_it_is_empty() {
    let file = "[server]\nport = 1\nhost = \"::1\"";
    let variables = [("MCP_PORT", " 0 "), ("MCP_HOST", ""), ("MCP_MODE", "TcP")];
    let server = load(file, &variables).unwrap().server;
    assert_eq!((server.port, server.host.as_str()), (0, "::1"));
    assert_eq!(server.endpoint, Some(Endpoint::Tcp));
}

#[test]
fn a_file_saved_on_windows_is_read() {
    let file = "\u{feff}[logging]\r\nlevel = \"ERRORS\"\r\ndir = \"~/logs\"\r\n";
    let logging = load(file, &[]).unwrap().logging;
    assert_eq!(logging.level, TrafficLevel::Errors);
    assert_eq!(logging.dir, Some("/home/user/logs".into()));
}

#[test]
fn a_tools_own_keys_lie_over_the_general_ones() {
    let file = "[rag.auto_inject.per_tool.run]\ntop_k = 1\n[rag.auto_inject]\ntop_k = 4\nscopes = [\"docs\"]";
    let rag = load(file, &[]).unwrap().rag;
    assert_eq!(rag.auto_inject_for("typecheck").top_k, 4);
    assert_eq!(rag.auto_inject_for("run").top_k, 1);
    assert_eq!(rag.auto_inject_for("run").scopes, [RagScope::Docs]);
}

#[test]
fn an_unknown_key_names_the_nearest() {
    for (file, nearest) in [
        ("[logging]\nenabeld = true", "`logging.enabled`"),
        ("timeout_sec = 3", "`limits.timeout_sec`"),
        ("[sandbx]\nallow = []", "`sandbox.allow`"),
    ] {
        let warnings = load(file, &[]).unwrap().warnings;
        assert!(warnings[0].ends_with(nearest), "{warnings:?}");
    }
}

#[test]
fn a_bad_value_names_its_place_and_what_is_allowed() {
    let error = load("", &[("MCP_PORT", "70000")]).unwrap_err();
    assert_eq!(
        error,
        "MCP_PORT is \"70000\", but it must be a port from 0 to 65535"
    );
    let error = load("[sandbox]\nallow = [\"disk\"]", &[]).unwrap_err();
    assert!(
        error.contains("`sandbox.allow` in ") && error.contains("`write`"),
        "{error}"
    );
}

#[test]
fn a_broken_line_is_named_but_not_quoted() {
    let error = load("[server]\ntoken = \"hunter2", &[]).unwrap_err();
    assert!(
        error.contains("line 2") && !error.contains("hunter2"),
        "{error}"
    );
}

#[test]
fn the_root_is_the_flag_then_a_variable_then_a_narrow_working_directory() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path().canonicalize().unwrap();
    let [a, b, home] = ["a", "b", "home"].map(|name| folder.join(name));
    [&a, &b, &home]
        .iter()
        .for_each(|path| fs::create_dir(path).unwrap());
    let choose = |flag: Option<&Path>, start: &Path, variables: &[(&str, &str)]| {
        let mut environment = environment(start, variables);
        environment.set("HOME", home.to_str().unwrap());
        let root = Root::choose(flag, &environment).unwrap();
        root.map(|root| (root.path, root.source))
    };
    let both = [("SYNOEMA_ROOT", "a"), ("CLAUDE_PROJECT_DIR", "b")];
    assert_eq!(
        choose(Some(&home), &folder, &both),
        Some((home.clone(), RootSource::Asked))
    );
    assert_eq!(choose(None, &folder, &both), Some((b, RootSource::Asked)));
    assert_eq!(
        choose(None, &a, &[]),
        Some((a.clone(), RootSource::WorkingDirectory))
    );
    for too_wide in [Path::new("/"), &home, &folder] {
        assert_eq!(choose(None, too_wide, &[]), None);
    }
}

#[test]
fn a_long_home_gets_a_short_socket_of_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let socket = |name: &str| Home::at(folder.path().join(name.repeat(150))).socket();
    assert!(socket("a").as_os_str().len() < 100);
    assert_ne!(socket("a"), socket("b"));
}
