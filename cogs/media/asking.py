"""Files as evidence for a question, and a voice message as the question itself."""

from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any

from bot.cog import after, before, claim, command, searchable, toolbox
from bot.language.locales import locale_of
from bot.language.markdown import LINK, escape, excerpt
from bot.language.question import Question, is_follow_up
from bot.language.secrets import is_private, must_be_withheld
from bot.messages import Attachment, Message, storable
from bot.net.http import CouldNotRead
from bot.turn import Passage, Refusal, Reply, Request, Usable
from cogs.media import wording
from cogs.media.backlog import FILE_LINE
from cogs.media.excerpts import Excerpts, Opened
from cogs.media.kinds import SOUND
from cogs.media.parsers.protocol import Spot, Unreadable
from cogs.media.part import Part
from cogs.media.reader import Purpose
from cogs.media.subjects import Unopened

_MOST_CHARACTERS, _LEAST_CHARACTERS = 20_000, 3000  # of the files that a question is about
_SEARCHED_PARTS = 4  # of other files
_MOST_PICTURES = 18
_QUERY = {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]}


@dataclass
class Answering:
    """What one request has learnt on its way to a reply."""

    heard: str = ""
    had_files: bool = False
    recalled_files: bool = False  # of an earlier question, which this one did not point at
    notes: list[str] = field(default_factory=list)
    asides: list[str] = field(default_factory=list)  # of interest only if there is no answer
    too_long: list[Opened] = field(default_factory=list)


_answering: ContextVar[Answering | None] = ContextVar("media", default=None)


def _state() -> Answering:
    return _answering.get() or Answering()


class Asking(Part):
    @command(private=False)
    async def read(self, request: Request, file: Attachment, question: str = "", private: bool = False) -> Reply:
        # An interaction is no message, so it has no id to cite.
        return await self.app.answer(replace(request, id=0, text=question, attachments=(file,)))

    @before
    async def listen(self, request: Request) -> Request:
        """Makes a voice message in a DM into the words that were said."""
        _answering.set(Answering())
        voice = next(iter(request.attachments), None)
        if request.text or request.place.server_id or not (voice and voice.is_voice):
            return request
        try:
            contents = await self.reader.attachment(voice, SOUND, request.place, Purpose())
        except (Unreadable, CouldNotRead) as failure:
            name = self.say(request.locale, "voice_message")
            raise Refusal(wording.unread(request.locale, replace(voice, name=name), failure)) from None
        if not (text := " ".join(storable(" ".join(said for _, said in contents.spoken)).split())):
            raise Refusal(self.say(request.locale, "heard_nothing"))
        typed = replace(request, text=text, attachments=request.attachments[1:], locale=locale_of(text, request.locale))
        # The other cogs may have seen it when it had no words.
        request = await self.app.prepare(typed)
        _answering.set(Answering(heard=text))
        return request

    @claim
    async def about_a_file(self, request: Request) -> Reply | None:
        """With a file at hand, "summarise this" is about the file, whichever intent it resembles."""
        if not (request.text and await self._is_about_a_file(request)) or must_be_withheld(request.text):
            return None
        intent = await self.app.router.route(request.text)
        if intent is None or intent.personal:
            return None
        return replace(await self.app.memory.answer(request), answers="" if is_private(request.text) else request.text)

    @searchable
    async def files(self, request: Request, question: Question) -> list[Passage]:
        own, unlinked = question, LINK.sub("", request.text)
        if question.asked or unlinked != request.text:  # an earlier question's words, or a link's, are in no file
            own = await self.app.reader.read(replace(request, text=unlinked))
        topic, recent = wording.topic_of(own), await self.recent.get(request)
        # "What does it say?" is vague. "What did Ana say today?" and "who has the slides?" are not.
        is_plain = not (own.is_narrowed or wording.names_a_file(unlinked))
        opened = await self._open(request, recent, unlinked, vague=not (topic or own.is_narrowed))
        continues = request.follows or (is_plain and (not topic or is_follow_up(request.text)))
        if not opened and (continues or wording.names_one_of(unlinked, (one.file for one in recent))):
            opened = recent
        if opened:
            self.recent.put(request, opened)
            _state().had_files = True
            passages = await self._shown(request, opened, own.text, topic)
        else:
            found = [await Excerpts.of(one, own.text, topic, self.app.models.reranker) for one in recent]
            passages = [passage for one in found for passage in one.relevant(request.locale, _SEARCHED_PARTS)]
            _state().recalled_files = bool(passages)
        if opened and not topic:
            return passages
        shown = "\n".join(passage.text for passage in passages)
        return [*passages, *(found for found in await self._archived(request, question) if found.text not in shown)]

    @toolbox
    async def file_search(self, request: Request) -> list[Usable]:
        files = _state().too_long

        async def run(request: Request, arguments: dict[str, Any]) -> list[Passage]:
            query = str(arguments["query"])[:500]
            found = [await Excerpts.of(one, query, query, self.app.models.reranker) for one in files]
            return [passage for one in found for passage in one.filling(request.locale, 6000 // len(files))[0]]

        about = 'Search the attached files, of which only parts were shown, for other words or for "page 12".'
        return [Usable("search_files", about, _QUERY, run)] if files else []

    @after
    async def explain(self, request: Request, reply: Reply) -> Reply:
        state = _state()
        _answering.set(None)
        if not state.had_files:
            self.recent.moved_on(request, by_asking=bool(reply.answers))
        heard = [f"> 🎙️ {escape(excerpt(state.heard, '', 500))}"] * bool(state.heard)
        notes = [f"-# {note}" for note in dict.fromkeys([*state.notes, *state.asides * reply.unanswered])]
        buttons = reply.buttons
        if state.had_files or state.recalled_files:  # the question's words alone would not lead to them again
            buttons = tuple(button for button in buttons if button.purpose != "ask_again")
        return replace(reply, text="\n".join([*heard, reply.text, *notes]), buttons=buttons)

    async def _is_about_a_file(self, request: Request) -> bool:
        if request.attachments:
            return True
        if not ((is_bare := wording.is_bare(request.text)) or wording.names_a_file(request.text)):
            return False
        if any(FILE_LINE.search(message.text) for message in await self.subjects.chain(request)):
            return True
        files = [one.file for one in await self.recent.get(request)]
        return bool(files) if is_bare else wording.names_one_of(request.text, files)

    async def _open(self, request: Request, recent: Sequence[Opened], text: str, *, vague: bool) -> Sequence[Opened]:
        """Raises Refusal if the question can only be about files, and none can be read."""
        if not (subjects := await self.subjects.of(request, about_a_file=vague or wording.names_a_file(text))):
            return ()
        named = wording.names_one_of(text, (one.file for one in subjects))
        await self.subjects.remember(request, subjects)
        known = {one.file.id: one.contents for one in recent if one.file.id}
        results = await self.subjects.open(request, subjects, known)
        opened = [one for one in results if isinstance(one, Opened)]
        unopened = [one for one in results if isinstance(one, Unopened)]
        lines = [wording.unread(request.locale, one.file, one.failure) for one in unopened]
        only_files = named or (vague and (request.attachments or not any(_has_words(one.message) for one in subjects)))
        if only_files and not opened and not all(subject.is_link for subject in subjects):
            raise Refusal("\n".join(lines))
        state = _state()
        for one, line in zip(unopened, lines, strict=True):
            is_their_own = one.file in request.attachments
            (state.notes if is_their_own or ((named or vague) and one.file.id) else state.asides).append(line)
        return opened

    async def _shown(self, request: Request, files: Sequence[Opened], question: str, topic: str) -> list[Passage]:
        """Small files go first, which leaves their spare room to the large ones."""
        state, locale, chat = _state(), request.locale, self.app.chat(request.place)
        tokens = (chat and chat.abilities.context_tokens) or _MOST_CHARACTERS
        room = max(_LEAST_CHARACTERS, min(_MOST_CHARACTERS, 2 * (tokens - 6000)))
        pictures, each = _pictures(locale, files), list[list[Passage]]()
        for done, one in enumerate(sorted(files, key=lambda one: len(one.contents.parts))):
            contents, name = one.contents, one.file.name
            excerpts = await Excerpts.of(one, question, topic, self.app.models.reranker)
            shown, is_whole = excerpts.filling(locale, room // (len(files) - done))
            room -= sum(len(passage.text) + len(passage.label) + 40 for passage in shown)
            each += [shown] if shown else []
            state.too_long += [one] * (not is_whole)
            state.notes += [wording.note(locale, name, reason) for reason in sorted(contents.notes)]
            if not (contents.parts or contents.pictures or contents.pdf):
                state.notes += [wording.note(locale, name, "no_text")] * (not contents.notes)
            elif chat and not (is_whole or topic or contents.pdf):
                state.notes.append(wording.note(locale, name, "sampled"))
            else:
                state.asides.append(wording.note(locale, name, "searched" if contents.parts else "shown"))
        if not (pictures or each or topic or any(_has_words(one.message) for one in files)):
            raise Refusal("\n".join(state.notes))
        # Each file's best comes before any file's second best.
        return [*pictures, *(shown[0] for shown in each), *(passage for shown in each for passage in shown[1:])]

    async def _archived(self, request: Request, question: Question) -> list[Passage]:
        found = await self.shelf.search(request.scope, question, wording.topic_of(question))
        return [
            Passage(
                wording.label(request.locale, hit.name, hit.spot),
                wording.shielded(hit.name, hit.text),
                message=hit.message,
                record=hit.record,
                quotable=fit.is_answer(found[0][1]),
            )
            for hit, fit in found
            if fit.is_evidence
        ][:_SEARCHED_PARTS]


def _has_words(message: Message | None) -> bool:
    return bool(message and FILE_LINE.sub("", message.text).strip())


def _pictures(locale: str, files: Sequence[Opened]) -> list[Passage]:
    """What the chat model is given as it is."""
    passages = []
    for one in files:
        shown = [(spot, jpeg, "image/jpeg") for spot, jpeg in one.contents.pictures]
        shown += [(Spot(), one.contents.pdf, "application/pdf")] * bool(one.contents.pdf)
        passages += [one.passage(locale, spot, "", pointed_at=True, content=c, content_type=t) for spot, c, t in shown]
    return passages[:_MOST_PICTURES]
