//! Installing from a hub on loopback that answers as the real one does, or fails.

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;

use sno_tests::{Fixture, PATIENCE};

use crate::support::*;

const DEFAULT: &str = "minishlab/potion-base-8M";
const FALLBACK: &str = "Xenova/all-MiniLM-L6-v2";

const WRONG_SUM: &str = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";

/// Serves a small model under one name. Its weights are a redirect away, with a checksum.
fn hub(name: &'static str, checksum: Option<&'static str>) -> String {
    let folder = model("half");
    let weights = std::fs::read(format!("{folder}/model.safetensors")).unwrap();
    let digest = <sha2::Sha256 as sha2::Digest>::digest(weights);
    let true_sum: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
    serve(
        move |method, path, stream| match path.strip_prefix(&format!("/{name}/resolve/main/")) {
            Some("model.safetensors") => {
                let (sum, store) = (checksum.unwrap_or(&true_sum), stream.local_addr().unwrap());
                let head = format!(
                    "X-Linked-Etag: \"{sum}\"\r\nLocation: http://{store}/model.safetensors"
                );
                write!(
                    stream,
                    "HTTP/1.1 302 Found\r\n{head}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"
                )
                .unwrap();
            }
            file => send_file(
                method,
                &Path::new(&folder).join(file.unwrap_or(&path[1..])),
                stream,
            ),
        },
    )
}

fn rag(fixture: &Fixture, hub: &str, action: &str) -> Command {
    let mut command = fixture.command("sno");
    command.env("HF_ENDPOINT", hub).args(["rag", action]);
    command
}

#[test]
fn the_default_is_taken_when_it_can_be_had_and_else_minilm() {
    for name in [DEFAULT, FALLBACK] {
        let (fixture, hub) = (Fixture::new(), hub(name, None));
        let output = rag(&fixture, &hub, "install").output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.success() && said.contains("Fetching model.safetensors"),
            "{said}"
        );
        assert_eq!(said.contains("cannot be had"), name == FALLBACK);
        assert_eq!(status(&fixture)["model"]["origin"], name);
        assert!(succeed(&mut rag(&fixture, &hub, "update")).starts_with("Already up to date"));
    }
}

#[test]
fn a_wrong_checksum_installs_nothing() {
    let fixture = with_model("mapped");
    let hub = hub(DEFAULT, Some(WRONG_SUM));
    assert_eq!(
        refusal(&mut rag(&fixture, &hub, "install")),
        "checksum_mismatch"
    );
    assert_eq!(status(&fixture)["model"]["name"], "mapped");
    assert_eq!(names_in(fixture.home().join("models/embed")).len(), 2);
}

#[test]
fn an_install_that_is_killed_or_cut_off_loses_nothing() {
    let fixture = with_model("mapped");
    let (half_sent, is_half_sent) = mpsc::channel();
    let half = b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 1000\r\n\r\n{";
    let stalling = serve(move |method, _, stream| {
        stream
            .write_all(&half[..half.len() - usize::from(method == "HEAD")])
            .unwrap();
        if method == "GET" {
            half_sent.send(()).unwrap();
            stream.read_to_end(&mut Vec::new()).ok();
        }
    });
    let mut installing = rag(&fixture, &stalling, "install")
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    is_half_sent.recv_timeout(PATIENCE).unwrap();
    installing.kill().unwrap();
    installing.wait().unwrap();
    assert_eq!(
        search(&mut fixture.mcp(), "docs", "records")["mode"],
        "hybrid"
    );

    let hanging_up = serve(move |_, _, stream| drop(stream.write_all(half)));
    assert_eq!(
        refusal(&mut rag(&fixture, &hanging_up, "install")),
        "download_failed"
    );
    succeed(&mut rag(&fixture, &hub(DEFAULT, None), "install"));
    assert_eq!(names_in(fixture.home().join("models/embed")).len(), 2);
}

#[test]
fn the_model_to_bundle_is_fetched_whole_or_not_at_all() {
    let fixture = Fixture::new();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../rag/fetch-model.sh");
    for (hub, files) in [
        (hub(FALLBACK, None), 0),
        (hub(DEFAULT, Some(WRONG_SUM)), 0),
        (hub(DEFAULT, None), 3),
    ] {
        let output = Command::new(script)
            .arg(fixture.root())
            .env("HF_ENDPOINT", hub)
            .output()
            .unwrap();
        assert_eq!(
            (output.status.success(), names_in(fixture.root()).len()),
            (files > 0, files)
        );
    }
    sno(&fixture, &["rag", "install", "--model", "."]);
}
