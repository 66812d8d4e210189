"""Writes reference.json: token ids and f32 sentence vectors, computed without the Rust code.

pip install numpy scipy "tokenizers<1"
python reference.py NAME FOLDER [NAME FOLDER ...] > reference.json
"""

import json
import sys
from pathlib import Path

import numpy as np
from scipy.special import erf, softmax
from tokenizers import Tokenizer

TEXTS = [
    "Where's my parcel? I ordered it on 3/14.",
    "这个耳机用了一个月就断连，能退吗",
    "Ｔ恤 size Ｍ → L, café\tnaïve 🙂🫠🫠 ¥399.00",
    "",
    "The kettle switches itself off when it boils dry. 保修一年。" * 9,
]


def tensors(path):
    data = np.memmap(path, np.uint8, "r")
    start = 8 + int(data[:8].view("<u8")[0])
    for name, entry in json.loads(bytes(data[8:start])).items():
        if entry.get("dtype") == "F32":
            low, high = entry["data_offsets"]
            yield (
                name,
                data[start + low : start + high].view("<f4").reshape(entry["shape"]),
            )


def embed(weights, config, ids):
    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        x = x - x.mean(1, keepdims=True)
        x = x / np.sqrt(x.var(1, keepdims=True) + config["layer_norm_eps"])
        return (
            x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]
        )

    def heads(x):
        return x.reshape(len(ids), config["num_attention_heads"], -1).transpose(1, 0, 2)

    x = weights["embeddings.word_embeddings.weight"][ids]
    x = x + weights["embeddings.position_embeddings.weight"][: len(ids)]
    x = norm(x + weights["embeddings.token_type_embeddings.weight"][0], "embeddings")
    for index in range(config["num_hidden_layers"]):
        at = f"encoder.layer.{index}"
        q, k, v = (
            heads(dense(x, f"{at}.attention.self.{p}"))
            for p in ("query", "key", "value")
        )
        mixed = softmax(q @ k.transpose(0, 2, 1) / q.shape[2] ** 0.5, axis=2) @ v
        mixed = mixed.transpose(1, 0, 2).reshape(x.shape)
        x = norm(
            x + dense(mixed, f"{at}.attention.output.dense"), f"{at}.attention.output"
        )
        wide = dense(x, f"{at}.intermediate.dense")
        wide = wide * (1 + erf(wide / 2**0.5)) / 2
        x = norm(x + dense(wide, f"{at}.output.dense"), f"{at}.output")
    return x.mean(0) / np.linalg.norm(x.mean(0))


cases = []
for model, folder in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
    weights = dict(tensors(f"{folder}/model.safetensors"))
    config = json.loads(Path(folder, "config.json").read_text())
    tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
    limits = json.loads(Path(folder, "sentence_bert_config.json").read_text())
    tokenizer.enable_truncation(limits["max_seq_length"])
    for text in TEXTS:
        ids = tokenizer.encode(text).ids
        vector = [round(float(value), 4) for value in embed(weights, config, ids)]
        case = {"model": model, "text": text, "ids": ids, "vector": vector}
        cases.append(json.dumps(case, ensure_ascii=False, separators=(",", ":")))
print("[\n" + ",\n".join(cases) + "\n]")
