"""An OpenAI-compatible server that says what it is told to."""

import asyncio
import base64
import json
import re
import zlib
from contextlib import asynccontextmanager

from aiohttp import web

from tests.loopback.discord import serving


def prompt_of(request):
    return "\n".join(part["text"] for part in _parts(request) if part["type"] == "text")


def files_of(request):
    """The images and PDFs that the model was sent, as (content type, bytes)."""
    files = [part[part["type"]] for part in _parts(request) if part["type"] != "text"]
    urls = [re.fullmatch(r"data:(.+);base64,(.*)", file.get("url") or file["file_data"]) for file in files]
    return [(url[1], base64.b64decode(url[2])) for url in urls]


def _parts(request):
    contents = [turn.get("content") or "" for turn in request["messages"]]
    return [part for one in contents for part in ([{"type": "text", "text": one}] if isinstance(one, str) else one)]


def number_of(words, request):
    """The number under which the model was shown the message with these words."""
    return re.search(rf"^\[(\d+)\] .*{re.escape(words)}", prompt_of(request), re.MULTILINE)[1]


def repeat_everything(request):
    """The most indiscreet model there could be."""
    lines = re.findall(r"^\[(\d+)\] [^\n]*?: (.*)", prompt_of(request), re.MULTILINE)
    return "\n".join(f"{text.rstrip('.?!')} [{number}]." for number, text in lines) or "NOTHING_FOUND"


def extracting(**lists):
    """A script for the extraction model. Items name messages by their words, and are left out if those are absent."""

    def script(request):
        if not is_extraction(request):
            return repeat_everything(request)
        found = {name: [] for name in lists}
        for name, items in lists.items():
            for item in (item for item in items if item["message"] in prompt_of(request)):
                named = [key for key in ("message", "proposal") if key in item]
                found[name].append(
                    item | {k: number_of(item[k], request) if item[k] in prompt_of(request) else None for k in named}
                )
        return f"```json\n{json.dumps(found)}\n```"

    return script


def is_extraction(request):
    return "Reply with one JSON object" in prompt_of(request)


def calls(tool, **arguments):
    function = {"name": tool, "arguments": json.dumps(arguments)}
    return {"tool_calls": [{"index": 0, "id": "call_1", "type": "function", "function": function}]}


class Llm:
    """`script` is given a request. It returns a status, text, a delta, or a list of those and of things to await."""

    def __init__(self):
        self.script = repeat_everything
        self.requests, self.embedded = [], []
        self.embeddings_work = True
        self.reports_usage = False  # as hosted providers do; otherwise litellm counts the tokens itself
        self.transcript, self.recordings = [], []  # (second, words) pairs or a status; the forms that were sent

    @asynccontextmanager
    async def open(self):
        routes = [web.post("/v1/chat/completions", self._chat), web.post("/v1/embeddings", self._embed)]
        routes.append(web.post("/v1/audio/transcriptions", self._transcribe))
        async with serving(routes) as address:
            self.url = f"http://{address}/v1"
            self.settings = {"CHAT_MODEL": "openai/scripted", "LLM_BASE_URL": self.url}
            self.reading = {**self.settings, "EXTRACTION_PAUSE_SECONDS": "0.3"}
            yield self

    async def _chat(self, http):
        self.requests.append(request := await http.json())
        said = self.script(request)
        if isinstance(said, int):
            return web.json_response({"error": {"message": "scripted failure"}}, status=said)
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(http)

        async def send(*choices, **more):
            chunk = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": choices}
            await response.write(f"data: {json.dumps(chunk | more)}\n\n".encode())

        written = 1
        for part in said if isinstance(said, list) else [said]:
            if callable(part):
                await part()
            else:
                delta = {"role": "assistant", **({"content": part} if isinstance(part, str) else part)}
                await send({"index": 0, "delta": delta, "finish_reason": None})
                written += len(str(part)) // 4
        await send({"index": 0, "delta": {}, "finish_reason": "stop"})
        if self.reports_usage and request["stream_options"]["include_usage"]:
            read = len(await http.read()) // 4
            await send(usage={"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written})
        await response.write(b"data: [DONE]\n\n")
        return response

    async def _transcribe(self, http):
        form = dict(await http.post())
        self.recordings.append({**form, "file": form["file"].file.read()})
        if isinstance(self.transcript, int):
            return web.json_response({"error": {"message": "scripted failure"}}, status=self.transcript)
        heard = {"text": " ".join(words for _, words in self.transcript)}
        if form.get("response_format") == "verbose_json":
            segments = [{"id": 0, "start": at, "end": at + 1, "text": f" {words}"} for at, words in self.transcript]
            heard |= {"duration": 1, "language": "english", "segments": segments}
        return web.json_response(heard)

    async def _embed(self, http):
        """Each word adds to one of 64 dimensions. Text with OVERSIZED in it is rejected."""
        texts = (await http.json())["input"]
        if not self.embeddings_work or any("OVERSIZED" in text for text in texts):
            return web.json_response({"error": {"message": "too long"}}, status=400)
        self.embedded += texts
        data = []
        for index, text in enumerate(texts):
            vector = [0.0] * 64
            for word in re.findall(r"\w+", text.lower()):
                vector[zlib.crc32(word.encode()) % 64] += 1
            data.append({"object": "embedding", "index": index, "embedding": vector})
        await asyncio.sleep(0)
        usage = {"prompt_tokens": 1, "total_tokens": 1}
        return web.json_response({"object": "list", "model": "m", "data": data, "usage": usage})
