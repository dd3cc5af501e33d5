//! Model2Vec: a text's vector is the mean of its tokens' rows.

use std::borrow::Cow;
use std::ops::Range;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde_json::Value;
use tract_onnx::prelude::f16;

use crate::words::Words;
use crate::{CONFIG_FILE, Error, Result, TABLE_FILE, in_file};

/// The default of the `model2vec` package.
const MAX_TOKENS: usize = 512;
const FLOAT_BYTES: usize = 4;

pub struct Table {
    words: Words,
    /// Little-endian floats are at `floats`. They stay bytes, so that a bundled model is not copied.
    bytes: Cow<'static, [u8]>,
    floats: Range<usize>,
    dimensions: usize,
    /// For each token. A model with a quantised vocabulary shares rows, and weighs each token.
    rows: Vec<(u32, f32)>,
    max_tokens: usize,
}

impl Table {
    pub fn new(config: &[u8], tokenizer: &[u8], file: Cow<'static, [u8]>) -> Result<Table> {
        let config: Value = serde_json::from_slice(config).map_err(in_file(CONFIG_FILE))?;
        let words = Words::new(tokenizer)?;
        let tensors = SafeTensors::deserialize(&file).map_err(in_file(TABLE_FILE))?;
        let table = tensors
            .tensor("embeddings")
            .or_else(|error| tensors.tensor("embedding.weight").or(Err(error)))
            .map_err(in_file(TABLE_FILE))?;
        let &[row_count, dimensions @ 1..=usize::MAX] = table.shape() else {
            return Err(misfit("`embeddings` is not a matrix"));
        };
        let rows = token_rows(&tensors, words.count, row_count)?;
        let (bytes, floats) = if table.dtype() == Dtype::F32 {
            let start = table.data().as_ptr().addr() - file.as_ptr().addr();
            let floats = start..start + table.data().len();
            (file, floats)
        } else {
            let widened = numbers(&table)?.into_iter().flat_map(f32::to_le_bytes);
            let widened: Vec<u8> = widened.collect();
            let floats = 0..widened.len();
            (widened.into(), floats)
        };
        let max_tokens = match config.get("max_length") {
            None => MAX_TOKENS,
            Some(limit) => limit.as_u64().map_or(usize::MAX, |limit| limit as usize),
        };
        Ok(Table {
            words,
            bytes,
            floats,
            dimensions,
            rows,
            max_tokens,
        })
    }

    /// The sum has the direction of the mean.
    pub fn sum(&self, text: &str) -> Result<Vec<f32>> {
        // The `model2vec` package cuts a text twice: by characters, and then by tokens.
        let max_chars = self
            .max_tokens
            .saturating_mul(self.words.median_token_length);
        let cut = text.char_indices().nth(max_chars);
        let text = cut.map_or(text, |(end, _)| &text[..end]);
        let floats = self.bytes[self.floats.clone()].as_chunks::<FLOAT_BYTES>().0;
        let mut sum = vec![0.0; self.dimensions];
        for id in self.words.split(text, self.max_tokens)? {
            let row = self.rows.get(id as usize);
            let Some(&(row, weight)) = row.filter(|_| Some(id) != self.words.unknown) else {
                continue;
            };
            let row = &floats[row as usize * self.dimensions..][..self.dimensions];
            for (total, bytes) in sum.iter_mut().zip(row) {
                *total += weight * f32::from_le_bytes(*bytes);
            }
        }
        Ok(sum)
    }
}

fn token_rows(tensors: &SafeTensors, tokens: usize, rows: usize) -> Result<Vec<(u32, f32)>> {
    let column = |name| tensors.tensor(name).ok().as_ref().map(numbers).transpose();
    let (mapping, weights) = (column("mapping")?, column("weights")?);
    let mut lengths = [&mapping, &weights].into_iter().flatten().map(Vec::len);
    if lengths.any(|length| length != tokens) || (mapping.is_none() && rows != tokens) {
        return Err(misfit(&format!(
            "it does not fit the tokenizer, which has {tokens} tokens"
        )));
    }
    let of_token = |token: usize| {
        let row = mapping.as_ref().map_or(token, |rows| rows[token] as usize);
        let weight = weights.as_ref().map_or(1.0, |weights| weights[token]);
        match row < rows {
            true => Ok((row as u32, weight)),
            false => Err(misfit("`mapping` names a row that is not there")),
        }
    };
    (0..tokens).map(of_token).collect()
}

fn numbers(tensor: &TensorView) -> Result<Vec<f32>> {
    fn each<const N: usize>(bytes: &[u8], read: impl Fn([u8; N]) -> f32) -> Vec<f32> {
        bytes.as_chunks().0.iter().copied().map(read).collect()
    }
    let bytes = tensor.data();
    Ok(match tensor.dtype() {
        Dtype::F16 => each(bytes, |b| f16::from_le_bytes(b).to_f32()),
        Dtype::F32 => each(bytes, f32::from_le_bytes),
        Dtype::F64 => each(bytes, |b| f64::from_le_bytes(b) as f32),
        Dtype::I8 => each(bytes, |b| i8::from_le_bytes(b).into()),
        Dtype::I32 => each(bytes, |b| i32::from_le_bytes(b) as f32),
        Dtype::I64 => each(bytes, |b| i64::from_le_bytes(b) as f32),
        other => return Err(misfit(&format!("numbers of type {other:?} cannot be read"))),
    })
}

fn misfit(why: &str) -> Error {
    in_file(TABLE_FILE)(why)
}
