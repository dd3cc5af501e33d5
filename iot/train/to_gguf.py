#!/usr/bin/env python3
"""Converts a Hugging Face model of the llama or qwen2 architecture to GGUF, for llama.cpp.

It needs gguf and numpy, and huggingface_hub for a model that is given by name. It needs no torch.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import SafetensorsLocal
from numpy.typing import NDArray

ARCHITECTURES = {"llama": gguf.MODEL_ARCH.LLAMA, "qwen2": gguf.MODEL_ARCH.QWEN2}
PRECISIONS = {
    "f32": (gguf.GGMLQuantizationType.F32, gguf.LlamaFileType.ALL_F32),
    "f16": (gguf.GGMLQuantizationType.F16, gguf.LlamaFileType.MOSTLY_F16),
    "q8_0": (gguf.GGMLQuantizationType.Q8_0, gguf.LlamaFileType.MOSTLY_Q8_0),
}

Json = dict[str, Any]
Weights = NDArray[np.float32]


class ConversionError(Exception):
    """A model that cannot be converted faithfully."""


def convert(folder: Path, out: Path, precision: str = "f16") -> None:
    """Writes `out` in one step, so that a failure leaves no half of a model."""
    config = read_json(folder / "config.json")
    kind = config.get("model_type")
    if kind not in ARCHITECTURES:
        raise ConversionError(f"the architecture is {kind}. For any but llama and qwen2, use llama.cpp's converter")
    if "quantization_config" in config:
        raise ConversionError("the weights are quantized. Save the model in 16 or 32 bits first")

    out.parent.mkdir(parents=True, exist_ok=True)
    partial = out.with_name(out.name + ".part")
    writer = gguf.GGUFWriter(partial, kind, use_temp_file=True)
    try:
        writer.add_name(out.stem)
        writer.add_file_type(PRECISIONS[precision][1])
        writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
        add_shape(writer, config)
        add_tokenizer(writer, folder, config["vocab_size"])
        add_weights(writer, folder, config, PRECISIONS[precision][0])
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        partial.replace(out)
    finally:
        partial.unlink(missing_ok=True)


def read_json(path: Path) -> Json:
    try:
        value: Json = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise ConversionError(f"cannot read {path}: {error}. Give the folder of a whole model") from error
    return value


def key_value_heads(config: Json) -> int:
    return int(config.get("num_key_value_heads") or config["num_attention_heads"])


def add_shape(writer: gguf.GGUFWriter, config: Json) -> None:
    rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
    if rope.get("rope_type", rope.get("type", "default")) != "default":
        raise ConversionError("the model scales its positions (RoPE). Use llama.cpp's converter")
    head_size = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(key_value_heads(config))
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base(float(rope.get("rope_theta") or config.get("rope_theta") or 10_000))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path, size: int) -> None:
    tokenizer = read_json(folder / "tokenizer.json")
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(splitter_name(tokenizer))
    known = {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        known[added["id"]] = (added["content"], kind)
    # The embedding table may have more rows than there are tokens.
    tokens = [known.get(number, (f"[PAD{number}]", gguf.TokenType.UNUSED)) for number in range(size)]
    writer.add_token_list([text for text, _ in tokens])
    writer.add_token_types([kind for _, kind in tokens])
    gguf.SpecialVocab(folder, load_merges=True, n_vocab=size).add_to_gguf(writer, quiet=True)


def splitter_name(tokenizer: Json) -> str:
    """llama.cpp has each way of splitting text built in, and GGUF only names one."""
    splitter = tokenizer.get("pre_tokenizer") or {}
    steps = splitter.get("pretokenizers", [splitter])
    kinds = [step.get("type") for step in steps]
    if kinds == ["ByteLevel"]:
        return "gpt-2"
    if kinds == ["Digits", "ByteLevel"] and steps[0]["individual_digits"]:
        return "smollm"
    if kinds == ["Split", "ByteLevel"]:
        pattern = steps[0]["pattern"].get("Regex", "")
        for digits, name in ((r"\p{L}+|\p{N}| ?", "qwen2"), (r"\p{L}+|\p{N}{1,3}| ?", "llama-bpe")):
            if digits in pattern:
                return name
    raise ConversionError("the tokenizer is not that of GPT-2, SmolLM, Qwen2 or Llama 3. Use llama.cpp's converter")


def add_weights(writer: gguf.GGUFWriter, folder: Path, config: Json, wanted: gguf.GGMLQuantizationType) -> None:
    names = gguf.get_tensor_name_map(ARCHITECTURES[config["model_type"]], config["num_hidden_layers"])
    for name, weights in read_weights(folder):
        if name.endswith("rotary_emb.inv_freq"):
            continue
        new_name = names.get_name(name, try_suffixes=(".weight", ".bias"))
        if new_name is None:
            raise ConversionError(f"the tensor {name} is unknown. Merge any adapter into the model first")
        if config["model_type"] == "llama" and ".q_proj." in name:
            weights = interleave(weights, config["num_attention_heads"])
        if config["model_type"] == "llama" and ".k_proj." in name:
            weights = interleave(weights, key_value_heads(config))
        # llama.cpp needs its norms and biases in 32 bits, and quantizes rows in whole blocks.
        fits = weights.ndim > 1 and weights.shape[-1] % gguf.GGML_QUANT_SIZES[wanted][0] == 0
        stored = wanted if fits else gguf.GGMLQuantizationType.F32
        writer.add_tensor(new_name, gguf.quants.quantize(weights, stored), raw_dtype=stored)


def interleave(weights: Weights, heads: int) -> Weights:
    """Hugging Face rotates a head's two halves against each other, and llama.cpp neighbouring pairs."""
    halves = weights.reshape(heads, 2, -1, *weights.shape[1:])
    return halves.swapaxes(1, 2).reshape(weights.shape)


def read_weights(folder: Path) -> Iterator[tuple[str, Weights]]:
    files = sorted(folder.glob("model*.safetensors"))
    if not files:
        raise ConversionError(f"{folder} has no model.safetensors")
    for file in files:
        with SafetensorsLocal(file) as tensors:
            for name, tensor in tensors.items():
                data = tensor.mmap_bytes()
                if tensor.dtype == "BF16":
                    # numpy has no bfloat16, which is the upper half of a float32.
                    values = (data.view("<u2").astype(np.uint32) << 16).view(np.float32)
                elif tensor.dtype in ("F16", "F32"):
                    values = data.view("<f2" if tensor.dtype == "F16" else "<f4").astype(np.float32)
                else:
                    raise ConversionError(f"the tensor {name} holds {tensor.dtype}, not floats")
                yield name, values.reshape(tensor.shape)


def model_folder(model: str) -> Path:
    """The folder of that name, or else the hub's model, downloaded once."""
    if Path(model).is_dir():
        return Path(model)
    from huggingface_hub import snapshot_download

    wanted = ["*.json", "*.jinja", "merges.txt", "model*.safetensors"]
    try:
        return Path(snapshot_download(model, allow_patterns=wanted, ignore_patterns=["*/*"]))
    except (OSError, ValueError) as error:
        raise ConversionError(f"it is no folder, and the hub did not give it: {error}") from error


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a folder, or a name on the Hugging Face hub")
    parser.add_argument("out", type=Path, help="the GGUF file to write")
    parser.add_argument("--type", choices=PRECISIONS, default="f16", help="how weights are stored (default: f16)")
    arguments = parser.parse_args()
    try:
        convert(model_folder(arguments.model), arguments.out, arguments.type)
    except (ConversionError, OSError, ValueError) as error:
        sys.exit(f"Cannot convert {arguments.model}: {error}")
    print(f"{arguments.out}: {arguments.out.stat().st_size} bytes")


if __name__ == "__main__":
    main()
