#!/usr/bin/env python3
"""Makes the models that search is tested with, and checks vectors against the Python packages.

models.py make FOLDER         downloads MiniLM, and derives static models from it
models.py compare MODEL PACK  prints the lowest cosine between the pack's vectors and Python's
"""

import fcntl
import json
import shutil
import sys
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from model2vec import StaticModel
from numpy.typing import NDArray
from tokenizers import Tokenizer

Floats = NDArray[np.float32]

ENCODER = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 256
MAX_TOKENS = 128
BATCH = 512
# Model2Vec's own constant for weighing down frequent tokens.
SMOOTHING = 1e-4


def encode(session: onnxruntime.InferenceSession, ids: list[list[int]]) -> Floats:
    """The mean token state of each row. The rows have one length."""
    tokens = np.array(ids, dtype=np.int64)
    inputs = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": np.zeros_like(tokens)}
    means: Floats = session.run(None, inputs)[0].mean(axis=1)
    return means


def distil(encoder: Path, tokenizer: Tokenizer) -> tuple[Floats, Floats]:
    """Model2Vec's recipe: each token encoded alone, then PCA, and a weight from its rank by Zipf's law."""
    session = onnxruntime.InferenceSession(encoder / "onnx/model.onnx")
    first, last = tokenizer.token_to_id("[CLS]"), tokenizer.token_to_id("[SEP]")
    assert first is not None and last is not None
    texts = [[first, token, last] for token in range(tokenizer.get_vocab_size())]
    rows = np.concatenate([encode(session, texts[at : at + BATCH]) for at in range(0, len(texts), BATCH)])
    rows -= rows.mean(axis=0)
    _, axes = np.linalg.eigh(rows.T @ rows)
    frequency = 1 / np.arange(2, len(rows) + 2)
    weights = SMOOTHING / (SMOOTHING + frequency / frequency.sum())
    return (rows @ axes[:, ::-1][:, :DIMENSIONS]).astype(np.float32), weights.astype(np.float32)


def make(folder: Path) -> None:
    encoder = folder / "minilm"
    for name in ("config.json", "tokenizer.json", "onnx/model.onnx"):
        hf_hub_download(ENCODER, name, local_dir=encoder)
    described = (encoder / "tokenizer.json").read_text()
    tokenizer = Tokenizer.from_str(described)
    rows, weights = distil(encoder, tokenizer)
    weighted = rows * weights[:, None]
    # The other three are small, and have the layouts and the tokenizer that the first does not.
    narrow = weighted[:, :40]
    cased = Tokenizer.from_str(described.replace('"lowercase": true', '"lowercase": false'))
    assert cased.to_str() != tokenizer.to_str()
    shared_rows = (np.arange(len(rows)) % 5000).astype(np.int32)
    models = {
        "static": StaticModel(weighted, tokenizer, normalize=True),
        "half": StaticModel(narrow.astype(np.float16), tokenizer),
        "bytes": StaticModel(np.rint(narrow / np.abs(narrow).max() * 127).astype(np.int8), cased),
        "mapped": StaticModel(rows[:5000, :40].copy(), tokenizer, weights=weights, token_mapping=shared_rows),
    }
    for name, model in models.items():
        model.save_pretrained(folder / name)


def make_once(folder: Path) -> None:
    """Tests that run at the same time share one copy, which is made again when this file changes."""
    folder.mkdir(parents=True, exist_ok=True)
    script, made_by = Path(__file__), folder / "made-by.txt"
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not made_by.exists() or made_by.read_text() != script.read_text():
            make(folder)
            shutil.copy(script, made_by)


def reference(model: Path, texts: list[str]) -> Floats:
    if (model / "model.safetensors").exists():
        return np.asarray(StaticModel.from_pretrained(model).encode(texts), dtype=np.float32)
    session = onnxruntime.InferenceSession(model / "onnx/model.onnx")
    tokenizer = Tokenizer.from_file(str(model / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    return np.concatenate([encode(session, [tokenizer.encode(text).ids]) for text in texts])


def compare(model: Path, pack: Path) -> None:
    chunks = [json.loads(line) for line in (pack / "chunks.jsonl").read_bytes().splitlines()]
    theirs = reference(model, [f"{chunk['title']}\n{chunk['text']}" for chunk in chunks])
    ours = np.fromfile(pack / "vectors.bin", dtype="<f4").reshape(theirs.shape)
    lengths = np.linalg.norm(theirs, axis=1)
    assert not ours[lengths == 0].any(), "a text with no known token must give zeros"
    print(((ours * theirs).sum(axis=1)[lengths > 0] / lengths[lengths > 0]).min())


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["make", folder]:
            make_once(Path(folder))
        case ["compare", model, pack]:
            compare(Path(model), Path(pack))
        case _:
            sys.exit(__doc__)
