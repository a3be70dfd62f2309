"""A conversation in the terminal: as the operator over the archive, or as anyone on the sample server."""

import mimetypes
import os
from dataclasses import replace
from pathlib import Path

from bot.access.scope import DM, OPERATOR, Person, Place
from bot.app import App
from bot.contracts import Recollection
from bot.frontends.console import Console
from bot.frontends.plain import printable
from bot.frontends.replying import Call
from bot.frontends.sample import SERVER, Sample
from bot.frontends.typed import TypedCommand, choose, refuse
from bot.language.locales import locale_of, nearest, say
from bot.language.markdown import escape
from bot.language.terms import fold
from bot.messages import Attachment, storable
from bot.turn import Button, Refusal, Reply, Request


async def request_for(app: App, text: str, person: Person = OPERATOR, place: Place = DM) -> Request:
    return await app.request(person, place, locale_of(text, _own_locale()), storable(text))


def _own_locale() -> str:
    return nearest(os.environ.get("LANG", ""))


class Chat:
    def __init__(self, app: App, sample: Sample | None) -> None:
        self._app, self._sample = app, sample
        self._person = sample.people[0] if sample else OPERATOR
        self._place, self._where = DM, "DM"
        self._buttons: tuple[Button, ...] = ()
        self._was_private = False
        self._attached: list[Attachment] = []
        self._locale = _own_locale()
        self._console = Console(app.settings.data_dir / "downloads")

    async def run(self) -> None:
        self._app.couriers.append(self._deliver)
        if sample := self._sample:
            people, channels = ", ".join(person.name for person in sample.people), ", ".join(sample.channels)
            print(self._say("sample", people=people, channels=channels, suggestions="\n  ".join(sample.suggestions)))
        else:
            print(self._say("operator"))
        request = await request_for(self._app, "", self._person)
        for cog in self._app.declared.implementing(Recollection):
            self._console.recall(await cog.asked_here(request))
        while (line := await self._next_line()) not in (None, "/quit", "/exit", "quit", "exit"):
            try:
                if line:
                    await self._take(line)
            except Refusal as refusal:
                self._console.show(Reply(str(refusal)))

    async def _deliver(self, request: Request, reply: Reply) -> bool:
        self._console.show(reply)
        return True

    async def _next_line(self) -> str | None:
        offered = [*(f"/{name}" for name in self._app.declared.commands), *(b.label for b in self._buttons)]
        print()
        return await self._console.ask(f"{self._person.name} ({self._where})> " if self._sample else "> ", offered)

    async def _take(self, line: str) -> None:
        name, _, rest = line.partition(" ")
        if self._sample and name in ("/as", "/in"):
            self._move(self._sample, name, rest.strip())
        elif name == "/attach":
            self._attached.append(self._attachment(rest.strip()))
            print(self._say("attached"))
        else:
            call = await self._call(line)
            place = replace(self._place, private=self._place.private or call.private)
            request = await request_for(self._app, call.text, self._person, place)
            request, self._attached = replace(request, attachments=tuple(self._attached)), []
            reply = await self._app.respond(request, call.handler, call.via)
            self._buttons, self._was_private = reply.buttons, call.private
            self._console.show(reply)
            if reply.buttons:
                print(self._say("buttons", labels=printable(" / ".join(button.label for button in reply.buttons))))

    async def _call(self, line: str) -> Call:
        if pressed := next((button for button in self._buttons if fold(button.label) == fold(line)), None):
            action = self._app.declared.actions[pressed.action]
            label = f"{action.form_text(self._locale, 'label')}: " if action.form else ""
            typed = label and await self._console.ask(label, [], remembered=False)
            return Call.action(action, pressed.argument, storable(typed or ""), was_private=self._was_private)
        if not line.startswith("/"):
            return Call(self._app.answer, private=False, text=line)
        own = await request_for(self._app, "", self._person, replace(self._place, private=True))
        own = replace(own, attachments=tuple(self._attached))
        return await TypedCommand(self._app, own, self._attachment).read(line)

    def _attachment(self, typed: str) -> Attachment:
        path = Path(typed.strip("'\"")).expanduser()
        if not (os.access(path, os.R_OK) and path.is_file()):
            refuse(self._locale, "no_file", path=escape(str(path)))
        return Attachment(0, path.name, path.stat().st_size, "", mimetypes.guess_type(path)[0] or "", path=path)

    def _move(self, sample: Sample, how: str, to: str) -> None:
        person, place, where = self._person, self._place, self._where
        if how == "/as":
            people = {fold(person.name): person for person in sample.people}
            person = people.get(fold(to)) or choose(self._locale, [person.name for person in sample.people])
        elif fold(to) == "dm":
            place, where = DM, "DM"
        else:
            name = fold(to).lstrip("#")
            channel_id = sample.channels.get(name) or choose(self._locale, [*sample.channels, "dm"])
            place, where = Place(SERVER, channel_id, private=False), f"#{name}"
        if place.server_id and not self._app.directory.servers[SERVER].can_read(person.id, place.channel_id):
            print(self._say("shut_out", person=person.name, channel=where))
            place, where = DM, "DM"
        self._person, self._place, self._where = person, place, where

    def _say(self, key: str, **values: object) -> str:
        return say(self._locale, f"terminal.{key}", **values)
