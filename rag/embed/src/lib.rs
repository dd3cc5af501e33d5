//! Turns text into vectors, with a static Model2Vec table or an ONNX sentence encoder.
//!
//! A model is a folder in the layout of the Hugging Face hub. This crate knows nothing of
//! downloads, chunks or indexes. No type of tract or tokenizers leaves it, so their generic code is
//! compiled once.

mod encoder;
mod table;
mod words;

use std::borrow::Cow;
use std::path::Path;
use std::{fmt, fs};

use serde_json::Value;

use encoder::Encoder;
use table::Table;

pub const CONFIG_FILE: &str = "config.json";
const TOKENIZER_FILE: &str = "tokenizer.json";
const TABLE_FILE: &str = "model.safetensors";
const ENCODER_FILE: &str = "onnx/model.onnx";
/// Where an export that was made by hand usually has it.
const FLAT_ENCODER_FILE: &str = "model.onnx";
const POOLING_FILE: &str = "1_Pooling/config.json";

/// A name, and the config, tokenizer and table.
static BUNDLED: Option<(&str, [&[u8]; 3])> = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

/// Why a model could not be loaded or run.
#[derive(Clone, Debug)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

type Result<T> = std::result::Result<T, Error>;

/// Names the file that an error is about.
fn in_file<E: fmt::Display>(name: &str) -> impl Fn(E) -> Error {
    move |cause| Error(format!("{name}: {cause:#}"))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Static,
    Onnx,
}

/// A file that a model reads besides [`CONFIG_FILE`].
pub struct Part {
    /// Its usual path, and then the others that it may have.
    pub paths: &'static [&'static str],
    pub required: bool,
}

impl Kind {
    /// Both kinds of repository may hold both kinds of weights, so only the config can tell.
    pub fn of_config(config: &[u8]) -> Result<Kind> {
        let config: Value = serde_json::from_slice(config).map_err(in_file(CONFIG_FILE))?;
        Ok(match config["model_type"].as_str() {
            None | Some("model2vec") => Kind::Static,
            Some(_) => Kind::Onnx,
        })
    }

    pub fn parts(self) -> Vec<Part> {
        let part = |paths, required| Part { paths, required };
        let tokenizer = part(&[TOKENIZER_FILE], true);
        match self {
            Kind::Static => vec![tokenizer, part(&[TABLE_FILE], true)],
            Kind::Onnx => vec![
                tokenizer,
                part(&[ENCODER_FILE, FLAT_ENCODER_FILE], true),
                part(&[POOLING_FILE], false),
            ],
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Kind::Static => "static",
            Kind::Onnx => "onnx",
        }
    }
}

pub struct Embedder {
    model: Model,
    dimensions: usize,
    fingerprint: String,
}

enum Model {
    Static(Box<Table>),
    Onnx(Box<Encoder>),
}

impl Embedder {
    pub fn load(folder: &Path) -> Result<Embedder> {
        let read = |name: &str| fs::read(folder.join(name)).map_err(in_file(name));
        let (config, tokenizer) = (read(CONFIG_FILE)?, read(TOKENIZER_FILE)?);
        if Kind::of_config(&config)? == Kind::Static {
            return Embedder::from_table(&config, &tokenizer, read(TABLE_FILE)?.into());
        }
        let graph = read(ENCODER_FILE).or_else(|error| read(FLAT_ENCODER_FILE).or(Err(error)))?;
        let pooling = read(POOLING_FILE).unwrap_or_default();
        let encoder = Encoder::new(&tokenizer, &graph, &pooling)?;
        Embedder::new(
            Model::Onnx(Box::new(encoder)),
            fingerprint(&[&config, &tokenizer, &graph, &pooling]),
        )
    }

    /// The name of the model that is compiled into the program, if there is one.
    pub fn bundled_name() -> Option<&'static str> {
        BUNDLED.map(|(name, _)| name)
    }

    pub fn bundled() -> Option<Result<Embedder>> {
        let (_, [config, tokenizer, table]) = BUNDLED?;
        Some(Embedder::from_table(config, tokenizer, table.into()))
    }

    fn from_table(config: &[u8], tokenizer: &[u8], table: Cow<'static, [u8]>) -> Result<Embedder> {
        let fingerprint = fingerprint(&[config, tokenizer, &table]);
        let table = Table::new(config, tokenizer, table)?;
        Embedder::new(Model::Static(Box::new(table)), fingerprint)
    }

    /// A model that loads may still not run, so it is tried once.
    fn new(model: Model, fingerprint: String) -> Result<Embedder> {
        let mut embedder = Embedder {
            model,
            dimensions: 0,
            fingerprint,
        };
        embedder.dimensions = embedder.embed("a first text")?.len();
        Ok(embedder)
    }

    /// A vector of length 1, or of zeros when the model knows no word of the text.
    pub fn embed(&self, text: &str) -> Result<Vec<f32>> {
        let mut vector = match &self.model {
            Model::Static(table) => table.sum(text)?,
            Model::Onnx(encoder) => encoder.pool(text)?,
        };
        let length = vector.iter().map(|x| x * x).sum::<f32>().sqrt();
        if !length.is_finite() {
            return Err(Error("the model gave a number that is not finite".into()));
        }
        if length > 0.0 {
            vector.iter_mut().for_each(|x| *x /= length);
        }
        Ok(vector)
    }

    pub fn kind(&self) -> Kind {
        match self.model {
            Model::Static(_) => Kind::Static,
            Model::Onnx(_) => Kind::Onnx,
        }
    }

    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// A hash of the model's files. Vectors may be compared only when it is the same.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }
}

fn fingerprint(files: &[&[u8]]) -> String {
    let mut hasher = blake3::Hasher::new();
    for file in files {
        hasher
            .update(&(file.len() as u64).to_le_bytes())
            .update(file);
    }
    hasher.finalize().to_hex()[..32].to_owned()
}
