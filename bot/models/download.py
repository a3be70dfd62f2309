"""Fetches a BERT-style model once and converts it to an int8 CTranslate2 encoder, with no need for torch."""

import json
import logging
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bot.errors import Problem, first_line
from bot.files import CACHE_DIR, locked

log = logging.getLogger(__name__)

PIECES = "sentencepiece.bpe.model"
HEAD = "head.npz"


def fetch(repository: str) -> Path:
    """The folder of the converted model, downloading it if this is its first use."""
    if not (folder := folder_of(repository)).is_dir():
        log.info("Fetching %s (once, 470 MB)", repository)
        command, environment = installer(__name__, repository)
        cause = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE).stdout
        if not folder.is_dir():
            raise not_fetched(
                repository, cause, f"Check the network and the free space in {CACHE_DIR}, then run this again."
            )
    return folder


def folder_of(repository: str) -> Path:
    return CACHE_DIR / "models" / repository.replace("/", "--")


def installer(module: str, repository: str) -> tuple[list[str], dict[str, str]]:
    """The command and the environment of a process that runs the module's `install`.

    Converting takes gigabytes, which a child process gives back when it ends.
    """
    script = f"import sys; from {module} import install; install(sys.argv[1])"
    return [sys.executable, "-P", "-c", script, repository], {
        **os.environ,
        "PYTHONPATH": str(Path(__file__).parents[2]),
    }


def not_fetched(repository: str, printed: bytes, advice: str) -> Problem:
    cause = printed.decode(errors="replace").strip() or "its conversion was stopped"
    return Problem(f"Could not fetch the model {repository}: {cause}. {advice}")


def install(repository: str) -> None:
    install_with(_convert, repository, ("config.json",), (PIECES,))


def install_with(
    convert: Callable[[Path, Path], None], repository: str, read: Sequence[str], kept: Sequence[str]
) -> None:
    """The model's folder appears whole or not at all. Prints the cause of a failure."""
    from huggingface_hub import hf_hub_download

    folder = folder_of(repository)
    download, converted = Path(f"{folder}.download"), Path(f"{folder}.partial")
    try:
        with locked(Path(f"{folder}.lock")):  # held here, as this process goes on if its parent is killed
            if folder.is_dir():
                return
            try:
                for name in (*read, *kept, "model.safetensors"):
                    hf_hub_download(repository, name, local_dir=download)
                converted.mkdir(exist_ok=True)
                convert(download, converted)
                for name in kept:
                    shutil.copy(download / name, converted)
            finally:
                shutil.rmtree(download, ignore_errors=True)  # or a damaged file would be trusted at every later try
            converted.rename(folder)
    except Exception as error:
        print(first_line(error))


def _convert(source: Path, target: Path) -> None:
    from ctranslate2 import specs
    from safetensors.numpy import load_file

    config = json.loads((source / "config.json").read_text(encoding="utf-8"))
    weights = {name.removeprefix("roberta."): array for name, array in load_file(source / "model.safetensors").items()}

    def linear(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"]

    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    words = encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    # Every token is of the first segment type, so that type's row can be folded into the positions.
    first_position = 2 if config["model_type"] == "xlm-roberta" else 0
    positions = weights["embeddings.position_embeddings.weight"][first_position:]
    encoder.position_encodings.encodings = positions + weights["embeddings.token_type_embeddings.weight"][0]
    norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        at = f"encoder.layer.{number}"
        linear(layer.self_attention.linear[0], *(f"{at}.attention.self.{part}" for part in ("query", "key", "value")))
        linear(layer.self_attention.linear[1], f"{at}.attention.output.dense")
        norm(layer.self_attention.layer_norm, f"{at}.attention.output")
        linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{at}.output.dense")
        norm(layer.ffn.layer_norm, f"{at}.output")

    model = specs.TransformerEncoderModelSpec(encoder)
    model.config.layer_norm_epsilon = config["layer_norm_eps"]
    # The encoder is only ever given token ids, but the format demands a name for each.
    model.register_vocabulary(["<s>", "<pad>", "</s>", "<unk>", *map(str, range(4, len(words)))])
    model.validate()
    model.optimize(quantization="int8")
    model.save(str(target))
    head: dict[str, Any] = {name: array for name, array in weights.items() if name.startswith("classifier.")}
    np.savez(target / HEAD, **head)
