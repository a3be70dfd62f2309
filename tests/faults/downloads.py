"""A download is cut, damaged or killed. Its source is a loopback server, with miniatures of the real files."""

import asyncio
import hashlib
import io
import json
import os
import signal
import sys
import tarfile
from contextlib import asynccontextmanager, suppress
from subprocess import PIPE

import numpy as np
import safetensors.numpy
from aiohttp import web

from bot.files import ROOT
from bot.models.download import PIECES
from bot.storage.binaries import VERSION
from tests.faults.stage import bare_environment
from tests.loopback.discord import serving, until


class Source:
    """Serves files by name. Each request for the `large` one meets the next of `faults`, or else `lasting`."""

    def __init__(self, files, large):
        self._files, self._large = files, large
        self.faults, self.lasting = [], None
        self.stalled, self.go_on = asyncio.Event(), asyncio.Event()

    async def serve(self, request):
        if (whole := self._files.get(name := request.path.rpartition("/")[2])) is None:
            return web.Response(status=404)
        headers = {"ETag": hashlib.sha256(whole).hexdigest(), "X-Repo-Commit": "0" * 40}
        if request.method == "HEAD" or name != self._large:
            return web.Response(body=whole, headers=headers)
        fault, start = self.faults.pop(0) if self.faults else self.lasting, request.http_range.start or 0
        body = bytes(len(whole) - start) if fault == "damage" else whole[start:]
        headers |= {"Content-Range": f"bytes {start}-{len(whole) - 1}/{len(whole)}"} if start else {}
        response = web.StreamResponse(status=206 if start else 200, headers=headers)
        response.content_length = len(body)
        await response.prepare(request)
        await response.write(body[: len(body) // 2])
        if fault == "cut":
            request.transport.close()
            return response
        if fault == "stall":
            self.stalled.set()
            await self.go_on.wait()
        await response.write(body[len(body) // 2 :])
        return response


@asynccontextmanager
async def _python(script, folder, **settings):
    """In a process group of its own, with empty caches."""
    environment = bare_environment(HOME=folder, XDG_CACHE_HOME=folder, HF_HOME=folder, PYTHONPATH=ROOT, **settings)
    how = {"env": environment, "stderr": PIPE, "start_new_session": True}
    process = await asyncio.create_subprocess_exec(sys.executable, "-P", "-c", script, **how)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        await process.communicate()


async def _failure(starting):
    """The last line that it printed, if it failed."""
    async with starting as process:
        _, errors = await asyncio.wait_for(process.communicate(), 90)
    return errors.decode().splitlines()[-1] if process.returncode else None


def _miniature_model():
    size, layer = 8, "encoder.layer.0"
    shapes = {f"embeddings.{kind}_embeddings.weight": (16, size) for kind in ("word", "position", "token_type")}
    for part in ("self.query", "self.key", "self.value", "output.dense"):
        shapes |= {f"{layer}.attention.{part}.weight": (size, size), f"{layer}.attention.{part}.bias": size}
    for part in ("intermediate", "output"):
        shapes |= {f"{layer}.{part}.dense.weight": (size, size), f"{layer}.{part}.dense.bias": size}
    for part in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        shapes |= {f"{part}.LayerNorm.weight": size, f"{part}.LayerNorm.bias": size}
    config = {"num_hidden_layers": 1, "num_attention_heads": 2, "model_type": "bert", "layer_norm_eps": 1e-12}
    weights = safetensors.numpy.save({name: np.ones(shape, np.float32) for name, shape in shapes.items()})
    return {"config.json": json.dumps(config).encode(), PIECES: b"pieces", "model.safetensors": weights}


async def interrupted_model(folder):
    source, models = Source(_miniature_model(), "model.safetensors"), folder / "earshot/models"
    async with serving([web.get("/{path:.*}", source.serve)]) as address:

        def fetching(name):
            script = (
                "import ctranslate2; from bot.models.download import fetch; "
                f"ctranslate2.Encoder(str(fetch('tiny/{name}'))).forward_batch([[0, 5, 2]])"
            )
            return _python(script, folder, HF_ENDPOINT=f"http://{address}")

        source.faults = ["damage", "stall", "cut"]
        assert "Could not fetch the model tiny/one" in await _failure(fetching("one"))
        async with fetching("one"):  # leaving kills it, and its converter
            await until(source.stalled.is_set, 90)
        assert await _failure(fetching("one")) is None and not source.faults

        source.faults = ["stall"]
        source.stalled.clear()
        async with fetching("two") as first:
            await until(source.stalled.is_set, 90)
            first.kill()  # and its converter goes on
            second = asyncio.create_task(_failure(fetching("two")))
            source.go_on.set()
            assert await second is None
            await asyncio.wait_for(first.communicate(), 30)  # which ends when the converter has
    assert sorted(path.name for path in models.iterdir() if path.is_dir()) == ["tiny--one", "tiny--two"]


def _miniature_channel(program):
    files, listed = {}, {}
    for name, version, path in (("postgresql", f"{VERSION}.0", "bin/postgres"), ("pgvector", "0.8.1", "lib/vector.so")):
        index = {"name": name, "version": version, "build": "0", "build_number": 0, "depends": [], "subdir": "noarch"}
        paths = {"paths_version": 1, "paths": [{"_path": path, "path_type": "hardlink"}]}
        contents = {"info/index.json": json.dumps(index).encode(), "info/paths.json": json.dumps(paths).encode()}
        with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:bz2") as archive:
            for member, content in {**contents, path: program}.items():
                entry = tarfile.TarInfo(member)
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
        whole = files[file := f"{name}-{version}-0.tar.bz2"] = packed.getvalue()
        listed[file] = {**index, "size": len(whole), "sha256": hashlib.sha256(whole).hexdigest()}
    return {**files, "repodata.json": json.dumps({"packages": listed}).encode()}


async def interrupted_postgres(folder):
    program, cache = os.urandom(200_000), folder / "programs"
    source = Source(_miniature_channel(program), f"postgresql-{VERSION}.0-0.tar.bz2")
    async with serving([web.get("/channel/noarch/{name}", source.serve)]) as address:
        script = (
            f"import pathlib, bot.storage.binaries as b; b.install(pathlib.Path('{cache}'), 'http://{address}/channel')"
        )
        source.lasting = "damage"
        assert "Could not install Postgres" in await _failure(_python(script, folder))
        source.faults, source.lasting = ["stall", "cut"], None
        async with _python(script, folder):  # leaving kills it
            await until(source.stalled.is_set, 90)
        assert not list(cache.glob("*/ready"))
        assert await _failure(_python(script, folder)) is None and not source.faults
    assert (cache / f"postgres-{VERSION}/bin/postgres").read_bytes() == program
    assert [path.name for path in cache.iterdir() if path.is_dir()] == [f"postgres-{VERSION}"]
