//! Registries in a folder and behind a URL.

use std::fs;
use std::path::PathBuf;

use sno_tests::Fixture;

use crate::support::{FolderServer, Sno, package, stored, use_registry};

/// Publishes two versions of `metres`, and `miles`, which depends on the first.
fn publish(author: &Fixture) -> PathBuf {
    let miles = "import \"metres\"\nmiles n = n * 1609 * metre\n";
    let packages = [
        ("metres@1.0.0", "", "metre = 1\n"),
        ("metres@2.0.0", "", "metre = 100\n"),
        (
            "miles@0.3.0",
            "keywords = [\"distance\"]\n[dependencies]\nmetres = \"1\"",
            miles,
        ),
    ];
    for (id, more, source) in packages {
        let folder = package(author, id, more, source);
        author.ok(&format!("pkg add {folder}"));
        author.ok(&format!("pkg pack {folder} --registry shelf"));
    }
    author.root().join("shelf")
}

#[test]
fn a_package_and_its_dependency_come_from_a_folder_or_a_url() {
    let author = Fixture::new();
    let shelf = publish(&author);
    let server = FolderServer::start(shelf.clone());
    for location in [shelf.display().to_string(), server.url()] {
        let user = Fixture::new();
        assert!(
            user.refused("pkg add miles", "not_found")
                .contains("No registry is configured")
        );
        use_registry(&user, &location);
        assert_eq!(user.ok("pkg search distance"), "miles@0.3.0  registry\n");
        user.ok("pkg add miles");
        assert_eq!(stored(&user), ["metres@1.0.0", "miles@0.3.0"]);

        user.ok("pkg add metres");
        user.write("main.sno", "import \"miles\"\nmain = miles 2\n");
        assert_eq!(
            user.ok("run main.sno"),
            "3218\n",
            "miles keeps its own version of metres"
        );
        assert!(
            user.refused("pkg add metres@3", "not_found")
                .contains("1.0.0, 2.0.0")
        );
        user.refused("pkg remove metres", "still_needed");
        user.ok("pkg remove metres@2");
    }
}

#[test]
fn an_archive_at_a_url_needs_a_checksum() {
    let (author, user) = (Fixture::new(), Fixture::new());
    let shelf = publish(&author);
    let server = FolderServer::start(shelf.clone());
    user.ok(&format!("pkg add {}/metres-1.0.0.tar.gz", server.url()));

    let beside = shelf.join("metres-2.0.0.tar.gz.sha256");
    let checksum = fs::read_to_string(&beside).unwrap()[..64].to_owned();
    fs::remove_file(beside).unwrap();
    let add = format!("pkg add {}/metres-2.0.0.tar.gz", server.url());
    user.refused(&add, "checksum_missing");
    user.ok(&format!("{add} --sha256 {checksum}"));
    assert_eq!(stored(&user), ["metres@1.0.0", "metres@2.0.0"]);
    user.refused(
        &format!("pkg add {}/absent.tar.gz", server.url()),
        "not_found",
    );
}

#[test]
fn a_release_is_held_to_the_index() {
    let (author, user) = (Fixture::new(), Fixture::new());
    let shelf = publish(&author);
    use_registry(&user, shelf.to_str().unwrap());
    fs::copy(
        shelf.join("metres-1.0.0.tar.gz"),
        shelf.join("metres-2.0.0.tar.gz"),
    )
    .unwrap();
    user.refused("pkg add metres", "checksum_mismatch");

    let index = fs::read_to_string(shelf.join("index.json")).unwrap();
    for (old, new) in [
        ("\"metres-1", "\"../metres-1"),
        ("\"spawn\": false", "\"spawn\": true"),
    ] {
        fs::write(shelf.join("index.json"), index.replace(old, new)).unwrap();
        user.refused("pkg add metres@1", "bad_registry");
    }
    assert!(stored(&user).is_empty());
}

#[test]
fn publishing_changes_no_release_and_no_newer_index() {
    let author = Fixture::new();
    let index = publish(&author).join("index.json");
    let folder = package(&author, "metres@1.0.0", "", "metre = 3\n");
    let pack = format!("pkg pack {folder} --registry shelf");
    author.refused(&pack, "already_exists");

    fs::write(&index, r#"{"format": 2}"#).unwrap();
    author.refused(&pack, "newer_format");
    assert_eq!(fs::read_to_string(index).unwrap(), r#"{"format": 2}"#);
}

#[test]
fn bundled_packages_install_while_the_registry_is_away() {
    let user = Fixture::new();
    use_registry(&user, user.folder().join("absent").to_str().unwrap());
    user.ok("pkg add sno-signal");
    user.refused("pkg add miles", "registry_unavailable");
}
