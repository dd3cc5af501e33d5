//! Against real processes, files and sockets.

use std::fs;
use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use sno_platform::fs::{FileId, create_private_dir, exchange, is_private, private_file, set_mode};
use sno_platform::process::{KILLED, ProcessGroup, wait_for_pipes};
use sno_platform::socket::{Interest, ListenAddress, Listener, PeerUser, Poller, Socket};

const LONG: Duration = Duration::from_secs(30);

#[test]
fn private_files_and_folders_are_closed_to_others() {
    let top = tempfile::tempdir().unwrap();
    let folder = top.path().join("a/b");
    let file = folder.join("c");
    create_private_dir(&folder).unwrap();
    private_file().write(true).create(true).open(&file).unwrap();
    for path in [&top.path().join("a"), &folder, &file] {
        assert!(is_private(&path.metadata().unwrap()), "{path:?}");
    }
    set_mode(&file, 0o640).unwrap();
    assert!(!is_private(&file.metadata().unwrap()));
}

#[test]
fn exchanged_files_keep_their_identities() {
    let top = tempfile::tempdir().unwrap();
    let [one, other] = ["one", "other"].map(|name| top.path().join(name));
    fs::write(&one, "1").unwrap();
    fs::write(&other, "2").unwrap();
    let first = FileId::of(&one.metadata().unwrap());
    exchange(&one, &other).unwrap();
    assert_eq!(FileId::of(&other.metadata().unwrap()), first);
    assert_ne!(FileId::of(&one.metadata().unwrap()), first);
}

#[test]
fn a_group_ends_with_all_that_its_leader_started() {
    // The socket stays open for as long as the shell or its child lives.
    let (mut ours, theirs) = Socket::pair().unwrap();
    let script = "sleep 100 & echo >&2; wait";
    let mut shell = Command::new("sh");
    shell.args(["-c", script]);
    shell.stdout(theirs).stderr(Stdio::piped());
    let mut group = ProcessGroup::spawn(&mut shell).unwrap();
    drop(shell);
    let (_, _, stderr) = group.take_pipes().unwrap();
    wait_for_pipes(None, None, stderr.as_ref(), LONG);
    assert_eq!(stderr.unwrap().read(&mut [0]).unwrap(), 1);
    assert!(!group.leader_has_exited().unwrap());

    ours.set_read_timeout(Some(LONG)).unwrap();
    assert_eq!(group.finish().unwrap(), Some(KILLED + 9));
    assert_eq!(ours.read(&mut [0]).unwrap(), 0);
}

#[test]
fn a_local_connection_knows_its_user_and_wakes_the_poller_once() {
    let top = tempfile::tempdir().unwrap();
    let path = top.path().join("socket");
    let listener = Listener::bind_local(&path).unwrap();
    let client = Socket::connect_local(&path).unwrap();
    let served = listener.accept().unwrap();
    assert_eq!(listener.address().unwrap(), ListenAddress::Local(path));
    assert_eq!(served.peer_user(), PeerUser::Same);

    let poller = Poller::new().unwrap();
    let reading = Interest {
        read: true,
        write: false,
    };
    poller.add(&served, 7).unwrap();
    poller.arm(&served, 7, reading).unwrap();
    (&client).write_all(b"x").unwrap();
    assert_eq!(poller.wait(LONG).unwrap().key, 7);
    assert!(poller.wait(Duration::ZERO).is_none());
}
