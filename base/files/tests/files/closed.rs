//! What a guarded root refuses, and what opens it.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use sno_files::{Closed, PathProblem, Pattern, Policy, Root};
use tempfile::TempDir;

/// It lies under a hidden folder, and is hidden itself.
struct Project(TempDir);

impl Project {
    fn new() -> Project {
        let project = Project(tempfile::tempdir().unwrap());
        project.write("plain.txt", "plain");
        project
    }

    fn at(&self, path: &str) -> PathBuf {
        let top = self.0.path().canonicalize().unwrap();
        top.join(".work/.project").join(path)
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.at(path).parent().unwrap()).unwrap();
        fs::write(self.at(path), bytes).unwrap();
    }

    fn root(&self, opened: &[&str]) -> Root {
        let pattern = |text: &&str| Pattern::try_from(text.to_string()).unwrap();
        let opened: Vec<_> = opened.iter().map(pattern).collect();
        let policy = Policy::new(&self.at("../home"), &opened);
        Root::new(self.at("")).unwrap().guarded(policy)
    }
}

/// Every way to a file must agree.
#[track_caller]
fn closed(root: &Root, path: &str) -> Option<Closed> {
    let mut refusals = vec![root.read(path, 1 << 24).err(), root.open(path).err()];
    if refusals[0].is_some() {
        refusals.push(root.create(path).err());
    }
    let mut reasons = refusals.into_iter().map(|refusal| match refusal?.problem {
        PathProblem::Closed(reason) => Some(reason),
        other => panic!("{path}: {other:?}"),
    });
    let first = reasons.next().unwrap();
    assert!(reasons.all(|reason| reason == first), "{path}");
    first
}

fn armoured(kind: &str) -> String {
    let body = "QUJD".repeat(16);
    format!("-----BEGIN {kind}-----\n{body}\n-----END {kind}-----\n")
}

#[test]
fn hidden_names_are_closed_whether_or_not_they_exist_but_for_sources() {
    let project = Project::new();
    for path in [".env", ".git/config", "a/.npmrc", ".sno/x", "b/.sno"] {
        project.write(path, "secret");
    }
    project.write(".lib/.a.sno", "a = 1");
    let root = project.root(&[]);
    let absolute = project.at(".env");
    for path in [
        ".env",
        "./a/../.env",
        ".git/config",
        "a/.npmrc",
        ".sno/x",
        "b/.sno",
        ".absent",
        ".env/../.env/",
        absolute.to_str().unwrap(),
    ] {
        assert!(
            matches!(closed(&root, path), Some(Closed::Hidden(_))),
            "{path}"
        );
    }
    let absolute = project.at("plain.txt");
    for path in [
        ".lib/.a.sno",
        "../.project/plain.txt",
        absolute.to_str().unwrap(),
    ] {
        assert_eq!(closed(&root, path), None, "{path}");
    }
    assert_eq!(fs::read(project.at(".env")).unwrap(), b"secret");
}

#[test]
fn no_link_leads_to_a_closed_file_or_from_a_closed_name() {
    let project = Project::new();
    for path in [
        ".env",
        ".git/config",
        "deploy.pem",
        "../home/token",
        "shared.txt",
    ] {
        project.write(path, "secret");
    }
    for (target, link) in [
        (".env", "to_env.sno"),
        (".git", "door"),
        ("plain.txt", ".alias"),
        (".alias", "through"),
        ("deploy.pem", "to_key"),
        ("plain.txt", "id_rsa"),
    ] {
        symlink(target, project.at(link)).unwrap();
    }
    let root = project.root(&[]);
    for path in [
        "to_env.sno",
        "door/config",
        ".alias",
        "through",
        "to_key",
        "id_rsa",
    ] {
        assert!(closed(&root, path).is_some(), "{path}");
    }
    fs::hard_link(project.at("shared.txt"), project.at("twin.txt")).unwrap();
    assert_eq!(closed(&root, "twin.txt"), None);
    for (number, target) in [".env", ".git/config", "deploy.pem", "../home/token"]
        .iter()
        .enumerate()
    {
        let link = format!("{number}.sno");
        fs::hard_link(project.at(target), project.at(&link)).unwrap();
        assert_eq!(closed(&root, &link), Some(Closed::HardLink(link.into())));
    }
}

#[test]
fn keys_are_known_by_name_in_any_case() {
    let project = Project::new();
    let root = project.root(&[]);
    for name in [
        "id_rsa",
        "ID_ED25519_work",
        "a.PEM",
        "tls.Key",
        "x.p12",
        "a.key.bak",
    ] {
        assert_eq!(
            root.create(name).unwrap_err().code().as_str(),
            "permission_denied"
        );
        project.write(name, "anything");
        assert_eq!(closed(&root, name), Some(Closed::Key(name.into())));
    }
    project.write("ca.pem", armoured("CERTIFICATE") + &armoured("PUBLIC KEY"));
    assert_eq!(closed(&root, "ca.pem"), None);
    for name in ["id_rsa.pub", "keys.txt", "key", "id_rsa.md", "monkey.sno"] {
        project.write(name, "anything");
        assert_eq!(closed(&root, name), None, "{name}");
    }
}

#[test]
fn keys_are_known_by_content_and_talk_of_them_is_not() {
    let project = Project::new();
    let root = project.root(&[]);
    let (key, long) = (armoured("PRIVATE KEY"), "A1".repeat(25));
    let keys: [Vec<u8>; 14] = [
        armoured("OPENSSH PRIVATE KEY").into(),
        armoured("PGP PRIVATE KEY BLOCK").into(),
        (armoured("CERTIFICATE") + &armoured("EC PRIVATE KEY")).into(),
        format!("{{\"private_key\": {key:?}}}").into(),
        format!("key: |\r\n  {}", key.replace('\n', "\r\n  ")).into(),
        format!("{}\n{key}", "log\n".repeat(50_000)).into(),
        format!("x\n{}", key.replacen('\n', "\nProc-Type: 4,ENCRYPTED\n", 1)).into(),
        format!("x\n{}", key.replace(&"QUJD".repeat(16), "short")).into(),
        "-----BEGIN PRIVATE KEY-----\ncut short".into(),
        format!("\u{FEFF}{key}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
        "PuTTY-User-Key-File-3: ssh-ed25519".into(),
        format!("# made today\nAGE-SECRET-KEY-1{long}").into(),
        format!("{{\"kty\": \"EC\", \"d\": \"a-{long}\"}}").into(),
        [&[0x30, 0x2E, 2, 1, 0, 0x30][..], &[7; 42]].concat(),
    ];
    for (number, bytes) in keys.iter().enumerate() {
        project.write("a.sno", bytes);
        assert_eq!(
            closed(&root, "a.sno"),
            Some(Closed::Key("a.sno".into())),
            "{number}"
        );
    }
    for text in [
        "It starts with -----BEGIN PRIVATE KEY----- and ends with -----END PRIVATE KEY-----.",
        "Paste it:\n-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",
        r#"wrap k = "-----BEGIN PRIVATE KEY-----\n" ++ k ++ "\n-----END PRIVATE KEY-----""#,
        "{\"kty\": \"RSA\", \"e\": \"AQAB\"}",
        "0123",
        "",
    ] {
        project.write("a.sno", text);
        assert_eq!(closed(&root, "a.sno"), None, "{text}");
    }
}

#[test]
fn a_pattern_opens_what_it_names_and_no_more() {
    let project = Project::new();
    let open = [".env", ".ci/run", ".ci/a/b", "t/a.pem", "x/.y/z", ".npmrc"];
    let shut = [
        ".env.local",
        "a/.env",
        ".ci/.env",
        ".ci/a.pem",
        "t/u/a.pem",
        "x/.y/w",
    ];
    open.iter()
        .chain(&shut)
        .for_each(|path| project.write(path, "x"));
    let absolute = project.at(".npmrc");
    let root = project.root(&[
        "./.env",
        ".ci/",
        "t/*.pem",
        "x/.y/z",
        absolute.to_str().unwrap(),
    ]);
    for path in open {
        assert_eq!(closed(&root, path), None, "{path}");
    }
    for path in shut {
        assert!(closed(&root, path).is_some(), "{path}");
    }
}

#[test]
fn the_setting_that_a_refusal_gives_opens_the_file() {
    let project = Project::new();
    project.write(".a[1]/id_rsa", "x");
    let setting = closed(&project.root(&[]), ".a[1]/id_rsa")
        .unwrap()
        .setting()
        .unwrap();
    let pattern = setting.split('"').nth(1).unwrap();
    assert_eq!(closed(&project.root(&[pattern]), ".a[1]/id_rsa"), None);
}

#[test]
fn nothing_opens_the_home_folder() {
    let project = Project::new();
    project.write("../home/token", "x");
    let everything = Pattern::try_from("**".to_owned()).unwrap();
    let policy = Policy::new(&project.at("../home"), &[everything]);
    let root = Root::new(project.at("..")).unwrap().guarded(policy);
    assert_eq!(closed(&root, "home/token"), Some(Closed::Home));
}

#[test]
fn the_home_stays_closed_when_the_root_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let top = folder.path().canonicalize().unwrap();
    let (path, home) = (top.join("root"), top.join("root/state"));
    let root = Root::from_resolved(&path).guarded(Policy::new(&home, &[]));
    for former in ["first", "second"] {
        fs::create_dir_all(&home).unwrap();
        fs::write(home.join("token"), "1").unwrap();
        let refusal = root.read("state/token", 10).unwrap_err().problem;
        assert!(matches!(refusal, PathProblem::Closed(Closed::Home)));
        fs::rename(&path, top.join(former)).unwrap();
    }
}
