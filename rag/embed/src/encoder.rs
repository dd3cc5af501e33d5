//! A transformer in ONNX form, whose token states are pooled into one vector.

use serde_json::Value;
use tokenizers::Tokenizer;
use tract_onnx::prelude::*;

use crate::{ENCODER_FILE, Result, TOKENIZER_FILE, in_file, words};

/// What MiniLM was trained on. Time grows with the length.
const MAX_TOKENS: usize = 128;
/// More than so many tokens ever cover.
const MAX_BYTES: usize = 64 * MAX_TOKENS;

pub struct Encoder {
    tokenizer: Tokenizer,
    plan: Arc<TypedSimplePlan>,
    inputs: Vec<Input>,
    /// Takes the first token's state, instead of the mean of all.
    pools_first: bool,
}

#[derive(Clone, Copy)]
enum Input {
    Tokens,
    Mask,
    Segments,
}

impl Encoder {
    pub fn new(tokenizer: &[u8], graph: &[u8], pooling: &[u8]) -> Result<Encoder> {
        let tokenizer = words::tokenizer(tokenizer, Some(MAX_TOKENS))?;
        let planned = std::panic::catch_unwind(|| plan(graph));
        let (plan, inputs) = planned
            .map_err(|_| in_file(ENCODER_FILE)("the graph is not well formed"))?
            .map_err(in_file(ENCODER_FILE))?;
        let pooling: Value = serde_json::from_slice(pooling).unwrap_or_default();
        Ok(Encoder {
            tokenizer,
            plan,
            inputs,
            pools_first: pooling["pooling_mode_cls_token"] == true,
        })
    }

    pub fn pool(&self, text: &str) -> Result<Vec<f32>> {
        let text = &text[..text.floor_char_boundary(MAX_BYTES)];
        let encoding = self.tokenizer.encode_fast(text, true);
        let encoding = encoding.map_err(in_file(TOKENIZER_FILE))?;
        self.run(encoding.get_ids()).map_err(in_file(ENCODER_FILE))
    }

    fn run(&self, ids: &[u32]) -> TractResult<Vec<f32>> {
        let tensor = |input: &Input| {
            let values = ids.iter().map(|id| match input {
                Input::Tokens => i64::from(*id),
                Input::Mask => 1,
                Input::Segments => 0,
            });
            let values: Vec<i64> = values.collect();
            Ok(Tensor::from_shape(&[1, ids.len()], &values)?.into_tvalue())
        };
        let inputs: TractResult<TVec<TValue>> = self.inputs.iter().map(tensor).collect();
        let outputs = self.plan.run(inputs?)?;
        let no_vectors = || TractError::msg("its first output holds no vectors");
        let states = outputs.first().ok_or_else(no_vectors)?;
        let width = states.shape().last().filter(|width| **width > 0);
        let width = *width.ok_or_else(no_vectors)?;
        let pooled = if self.pools_first { width } else { usize::MAX };
        let mut sum = vec![0.0; width];
        let states = states.to_plain_array_view::<f32>()?;
        for (at, value) in states.iter().take(pooled).enumerate() {
            sum[at % width] += value;
        }
        Ok(sum)
    }
}

/// One plan serves texts of every length.
fn plan(mut graph: &[u8]) -> TractResult<(Arc<TypedSimplePlan>, Vec<Input>)> {
    let onnx = tract_onnx::onnx()
        .with_ignore_output_shapes(true)
        .with_ignore_value_info(true);
    let mut model = onnx.model_for_read(&mut graph)?;
    let shape = [TDim::from(1), model.symbols.sym("tokens").into()];
    let mut inputs = Vec::new();
    for (at, outlet) in model.input_outlets()?.to_vec().into_iter().enumerate() {
        inputs.push(match model.node(outlet.node).name.as_str() {
            "input_ids" => Input::Tokens,
            "attention_mask" => Input::Mask,
            "token_type_ids" => Input::Segments,
            other => {
                let why = format!("a sentence encoder has no input called `{other}`");
                return Err(TractError::msg(why));
            }
        });
        model.set_input_fact(at, i64::fact(&shape).into())?;
    }
    Ok((model.into_optimized()?.into_runnable()?, inputs))
}
