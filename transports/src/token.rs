//! The token that is made when the settings give none, and kept in `SNO_HOME`.

use std::fs::File;
use std::io::{self, Read};

use sno_config::Home;

const RANDOM_BYTES: usize = 32;
const MAX_FILE_BYTES: u64 = 4096;

/// Fails for a file that anyone else could have read or put there.
pub(crate) fn read(home: &Home) -> io::Result<String> {
    let path = home.token_file();
    let found = path.symlink_metadata()?;
    let mut token = String::new();
    if found.is_file() && sno_platform::fs::is_private(&found) {
        let mut file = File::open(path)?.take(MAX_FILE_BYTES);
        file.read_to_string(&mut token)?;
    }
    match token.trim() {
        "" => Err(io::Error::other(
            "it is empty, or not private to this user; remove it",
        )),
        token => Ok(token.to_owned()),
    }
}

pub(crate) fn read_or_make(home: &Home) -> io::Result<String> {
    match read(home) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        found => return found,
    }
    let mut random = [0; RANDOM_BYTES];
    sno_platform::fill_random(&mut random)?;
    let token: String = random.iter().map(|byte| format!("{byte:02x}")).collect();
    home.create_dir("")?;
    match sno_files::create_whole(&home.token_file(), token.as_bytes(), 0o600) {
        Ok(()) => Ok(token),
        // A daemon and a front may start together.
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => read(home),
        Err(error) => Err(error),
    }
}
