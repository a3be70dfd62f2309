"""Fetches one of OpenAI's Whisper models once, and converts it for faster-whisper with no need for torch."""

import asyncio
import json
import logging
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any

from bot.files import CACHE_DIR, HOME
from bot.models.download import folder_of, install_with, installer, not_fetched

log = logging.getLogger(__name__)

_KEPT = "tokenizer.json", "preprocessor_config.json"


async def fetch(model: str) -> Path:
    """`model` is a folder that CTranslate2's converter made, or a repository on Hugging Face. Raises Problem."""
    for folder in (HOME / Path(model).expanduser(), folder_of(model)):  # noqa: ASYNC240
        if (folder / "model.bin").is_file():
            return folder
    log.info("Fetching %s (once)", model)
    command, environment = installer(__name__, model)
    process = await asyncio.create_subprocess_exec(*command, stdout=PIPE, stderr=DEVNULL, env=environment)
    try:
        cause, _ = await process.communicate()
    finally:
        with suppress(ProcessLookupError):
            process.kill()
    if not folder.is_dir():
        raise not_fetched(model, cause, f"Check MEDIA_SPEECH_MODEL, the network and the free space in {CACHE_DIR}.")
    return folder


def install(repository: str) -> None:
    install_with(_convert, repository, ("config.json", "generation_config.json"), _KEPT)


def _convert(source: Path, target: Path) -> None:
    import numpy as np
    from ctranslate2.specs import WhisperSpec
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    config, generation = (
        json.loads((source / f"{name}.json").read_bytes()) for name in ("config", "generation_config")
    )
    stored = load_file(source / "model.safetensors")
    weights = {name.removeprefix("model."): array.astype(np.float32, copy=False) for name, array in stored.items()}

    def linear(spec: Any, at: str, *names: str) -> None:
        """Several are fused into one. Keys have no bias."""
        matrices = {name: weights[f"{at}.{name}.weight"] for name in names}
        spec.weight = np.concatenate(list(matrices.values()))
        biases = [weights.get(f"{at}.{name}.bias", np.zeros(len(m), np.float32)) for name, m in matrices.items()]
        spec.bias = np.concatenate(biases)

    def norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(spec: Any, at: str, *fused: str) -> None:
        for layer, letters in zip(spec.linear, (*fused, "out"), strict=True):
            linear(layer, at, *(f"{letter}_proj" for letter in letters.split()))
        norm(spec.layer_norm, f"{at}_layer_norm")

    sides = "encoder", "decoder"
    model = WhisperSpec(*(config[f"{side}_{size}"] for side in sides for size in ("layers", "attention_heads")))
    linear(model.encoder.conv1, "encoder", "conv1")
    linear(model.encoder.conv2, "encoder", "conv2")
    model.decoder.embeddings.weight = model.decoder.projection.weight = weights["decoder.embed_tokens.weight"]
    for side in sides:
        stack = getattr(model, side)
        stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
        norm(stack.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(stack.layer):
            at = f"{side}.layers.{number}"
            attention(layer.self_attention, f"{at}.self_attn", "q k v")
            if side == "decoder":
                attention(layer.attention, f"{at}.encoder_attn", "q", "k v")
            linear(layer.ffn.linear_0, at, "fc1")
            linear(layer.ffn.linear_1, at, "fc2")
            norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")

    ids = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    times = [f"<|{step * 0.02:.2f}|>" for step in range(config["vocab_size"] - len(ids))]
    model.register_vocabulary([*sorted(ids, key=ids.__getitem__), *times])
    model.config.suppress_ids = generation["suppress_tokens"]
    model.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    model.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    model.config.alignment_heads = generation.get("alignment_heads", [])
    model.validate()
    model.optimize(quantization="int8")
    model.save(str(target))
