"""Telegram's Bot API, with its limits and its strict reading of HTML, and the ways in which people use it."""

import asyncio
import itertools
import json
import time
from contextlib import asynccontextmanager, suppress
from xml.etree import ElementTree

from aiohttp import web

from tests.loopback.discord import serving, until

_TAGS = {"root", "b", "strong", "i", "em", "s", "a", "code", "pre", "blockquote", "tg-spoiler"}
_BOT = {"id": 42, "is_bot": True, "first_name": "Earshot", "username": "earshot_bot"}


def person(id_, name, language="en"):
    return {"id": id_, "is_bot": False, "first_name": name, "language_code": language}


def parsed(html):
    """Raises what Telegram would refuse."""
    tree = ElementTree.fromstring(f"<root>{html}</root>")
    assert {element.tag for element in tree.iter()} <= _TAGS
    return tree


class Telegram:
    token = "42:loopback"

    def __init__(self):
        self.sent, self.calls, self.files, self.menu = [], [], {}, {}
        self.limited = 0  # how many sends to refuse for their rate
        self.is_down = False
        self._updates, self._ids, self._news = [], itertools.count(1), asyncio.Event()

    @asynccontextmanager
    async def open(self):
        routes = [web.post("/bot{token}/{method}", self._serve), web.get("/file/bot{token}/{path:.*}", self._file)]
        async with serving(routes) as address:
            self.settings = {"TELEGRAM_TOKEN": self.token, "TELEGRAM_API_URL": f"http://{address}"}
            yield self

    def say(self, who, text=None, chat=None, **fields):
        message = self._message(who, chat or {"id": who["id"], "type": "private"}, **fields)
        self.push(message=message | ({"text": text} if text else {}))
        return self._updates[-1]["message"]

    async def ask(self, who, text=None, **fields):
        """The bot's next message, which goes on changing if it is streamed."""
        count = len(self.sent)
        self.say(who, text, **fields)
        return (await until(lambda: self.sent[count:]))[0]

    async def text(self, who, text=None, **fields):
        return (await self.ask(who, text, **fields))["text"]

    async def press(self, who, message, label, data=None):
        """The new message, or else the one that it changed."""
        keys = [key for row in message["reply_markup"]["inline_keyboard"] for key in row if key["text"] == label]
        count, before = len(self.sent), message["text"]
        query = {"id": "1", "from": who, "chat_instance": "1", "message": dict(message)}
        self.push(callback_query=query | {"data": data or keys[0]["callback_data"]})
        return await until(lambda: next(iter(self.sent[count:]), message["text"] != before and message))

    def upload(self, name, content, **fields):
        self.files[f"files/{name}"] = content
        return {"file_id": name, "file_unique_id": name, "file_size": len(content), **fields}

    def push(self, **update):
        self._updates.append({"update_id": len(self._updates) + 1, **update})
        self._news.set()

    def _message(self, who, chat, **fields):
        return {"message_id": next(self._ids), "date": int(time.time()), "from": who, "chat": chat, **fields}

    async def _file(self, request):
        return web.Response(body=self.files[request.match_info["path"]])

    async def _serve(self, request):
        method, form = request.match_info["method"], dict(await request.post())
        self.calls.append((method, form))
        if request.match_info["token"] != self.token:
            return web.json_response({"ok": False, "description": "Unauthorized"}, status=401)
        if self.is_down:
            return web.json_response({"ok": False, "description": "Bad Gateway"}, status=502)
        if method == "sendMessage" and self.limited:
            self.limited -= 1
            return web.json_response(
                {"ok": False, "description": "Slow down", "parameters": {"retry_after": 1}}, status=429
            )
        try:
            return web.json_response({"ok": True, "result": await self._do(method, form)})
        except (AssertionError, ElementTree.ParseError, StopIteration):
            return web.json_response({"ok": False, "description": "Bad Request"}, status=400)

    async def _do(self, method, form):
        chat = {"id": int(form.get("chat_id", 0)), "type": "private"}
        held = [m for m in self.sent if m["message_id"] == int(form.get("message_id", 0))]
        match method:
            case "getMe":
                return _BOT
            case "getUpdates":
                offset = max(int(form.get("offset", 0)), 1)
                self._news.clear()
                with suppress(TimeoutError):
                    if not self._updates[offset - 1 :]:
                        await asyncio.wait_for(self._news.wait(), int(form["timeout"]))
                return self._updates[offset - 1 :]
            case "getFile":
                return {"file_id": "f", "file_unique_id": "f", "file_path": f"files/{form['file_id']}"}
            case "setMyCommands":
                self.menu[form.get("language_code", "")] = json.loads(form["commands"])
            case "sendMessage":
                self.sent.append(self._message(_BOT, chat, **_body(form)))
                return self.sent[-1] | {"reply_markup": None}
            case "sendDocument":
                self.files[form["document"].filename] = form["document"].file.read()
                self.sent.append(self._message(_BOT, chat, text=f"({form['document'].filename})"))
                return self.sent[-1]
            case "editMessageText":
                assert held
                held[0].pop("reply_markup", None)
                held[0] |= _body(form)
                return held[0]
            case "deleteMessage" if held:
                self.sent.remove(held[0])
        return True


def _body(form):
    is_html = form.get("parse_mode") == "HTML"
    text = "".join(parsed(form["text"]).itertext()) if is_html else form["text"]
    markup = json.loads(form.get("reply_markup", "{}"))
    assert 0 < len(text.encode("utf-16-le")) // 2 <= 4096
    assert not is_html or json.loads(form["link_preview_options"])["is_disabled"]
    assert all(len(key["callback_data"].encode()) <= 64 for row in markup.get("inline_keyboard", ()) for key in row)
    return {"text": text, "html": form["text"], **({"reply_markup": markup} if "inline_keyboard" in markup else {})}
