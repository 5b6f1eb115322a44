"""Rebuild the shared vocabulary and its int8 embedding table."""

import json

from safetensors.numpy import load_file, save

from groundswell.model_folder import SHIPPED, ModelFolder
from groundswell.models.training.graph import to_int8
from groundswell.models.training.transformer import BASE, pretrained_file


def main() -> None:
    tokenizer = json.loads(pretrained_file(BASE, "tokenizer.json").read_bytes()) | {"padding": None, "truncation": None}
    rows, scales = to_int8(load_file(pretrained_file(BASE, "model.safetensors"))["embeddings.word_embeddings.weight"])
    files = {
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "table.safetensors": save({"rows": rows, "scales": scales}),
    }
    ModelFolder("pieces", {"base": BASE}, files).save(SHIPPED / "pieces")


if __name__ == "__main__":
    main()
