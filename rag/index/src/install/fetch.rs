//! Bringing a model or a pack into a folder.

use std::fs;
use std::path::Path;

use sno_embed::{CONFIG_FILE, Kind};
use sno_syntax::Code;
use sno_web::is_url;

use super::archive::unpack;
use super::files::{Incoming, check_sum};
use super::web::{self, Hub};
use crate::error::io_error;
use crate::{Error, Observer, Result, pack};

/// An absolute path, a URL or a name on the hub. A folder that exists wins over a name.
pub fn origin_of(given: &str) -> String {
    let path = Path::new(given).canonicalize();
    path.map_or(given.to_owned(), |path| path.display().to_string())
}

fn is_hub_name(text: &str) -> bool {
    let is_word = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_alphanumeric())
            && word
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    text.split_once('/')
        .is_some_and(|(owner, name)| is_word(owner) && is_word(name))
}

pub fn bad_model(origin: &str, cause: sno_embed::Error) -> Error {
    Error::new(
        Code::BadModel,
        format!("{origin} cannot be used as an embedding model: {cause}"),
        "Give a Model2Vec model, or a sentence encoder with onnx/model.onnx.",
    )
}

pub fn model(origin: &str, into: &Path, observer: &dyn Observer) -> Result<()> {
    let hub = is_hub_name(origin).then(Hub::from_environment);
    if hub.is_none() && !Path::new(origin).is_dir() {
        return Err(Error::new(
            Code::NotFound,
            format!("There is no folder {origin}"),
            "Give a model's folder, or its name on the Hugging Face hub as OWNER/NAME.",
        ));
    }
    let fetch = |path: &str| {
        let (incoming, promised) = match &hub {
            Some(hub) => hub.get(origin, path)?,
            None => (Incoming::file(&Path::new(origin).join(path))?, None),
        };
        let found = incoming.save(&into.join(path), observer)?;
        promised.map_or(Ok(()), |promised| check_sum(path, &found, &promised))
    };
    fetch(CONFIG_FILE)?;
    let config = fs::read(into.join(CONFIG_FILE)).map_err(io_error("read", into))?;
    let kind = Kind::of_config(&config).map_err(|cause| bad_model(origin, cause))?;
    let is_missing = |outcome: &Result<()>| {
        outcome
            .as_ref()
            .is_err_and(|error| error.code == Code::NotFound)
    };
    for part in kind.parts() {
        let mut outcomes = part.paths.iter().map(|path| fetch(path));
        let first = outcomes.next().unwrap_or(Ok(()));
        if is_missing(&first) {
            let when_absent = if part.required { first } else { Ok(()) };
            outcomes
                .find(|other| !is_missing(other))
                .unwrap_or(when_absent)?;
        } else {
            first?;
        }
    }
    Ok(())
}

/// `origin` is a folder or an archive, here or on the web.
pub fn pack(origin: &str, into: &Path, observer: &dyn Observer) -> Result<()> {
    let query_start = origin.find('?').filter(|_| is_url(origin));
    let (address, query) = origin.split_at(query_start.unwrap_or(origin.len()));
    let open = |path: &str| match is_url(path) {
        true => web::get(&format!("{path}{query}"), None),
        false => Incoming::file(Path::new(path)),
    };
    let address = address.strip_suffix(pack::MANIFEST).unwrap_or(address);
    let is_folder = match is_url(origin) {
        true => !pack::is_archive(address),
        false => Path::new(address).is_dir(),
    };
    if is_folder {
        let folder = address.trim_end_matches('/');
        let copy = |name: &&str| {
            open(&format!("{folder}/{name}"))?
                .save(&into.join(name), observer)
                .map(drop)
        };
        return pack::FILES.iter().rev().try_for_each(copy);
    }
    let archive = into.with_extension("tar.gz");
    open(address)?.save(&archive, observer)?;
    unpack(&archive, into)?;
    fs::remove_file(&archive).map_err(io_error("remove", &archive))
}
