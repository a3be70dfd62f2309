"""An answer made of the messages themselves, which needs no chat model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from bot.answering.citations import cite, label
from bot.answering.evidence import Shown, reply_from, show
from bot.language.locales import say
from bot.language.markdown import escape, quoted_line
from bot.language.question import Question, QuestionReader
from bot.messages import Message
from bot.turn import Passage, Reply, Request


async def quote(
    reader: QuestionReader,
    request: Request,
    question: Question,
    heading: str,
    messages: Sequence[Message],
    prompts: Mapping[int, Message],
    size: int = 350,
    passages: Sequence[Passage] = (),
) -> Reply:
    """`prompts` holds, by a reply's id, the message that it answers."""
    locale, lines = request.locale, [heading]
    asked = [prompts[message.id] for message in messages if message.id in prompts]
    context = {shown.message.id: shown.message for shown in await show(reader, request.scope, asked)}
    quoted = await show(reader, request.scope, messages)
    for number, shown in enumerate(quoted, 1):
        message = shown.message
        lines.append(f"{_byline(request, shown)} {cite(number, message)}")
        if message.id in prompts and (prompt := context.get(prompts[message.id].id)):
            lines.append(f"> -# {_what_it_answers(locale, message, prompt, question.topic)}")
        lines.append(f"> {quoted_line(message.text, question.topic, size)}")
    for number, passage in enumerate(passages, len(quoted) + 1):
        lines.append(f"{label(passage, locale)} {cite(number, passage)}")
        if passage.text.strip():
            lines.append(f"> {quoted_line(passage.text, question.topic, 2 * size)}")
    cited: list[Message | Passage] = [*(shown.message for shown in quoted), *passages]
    return replace(reply_from("\n".join(lines), cited, [*cited, *context.values()]), context=tuple(context.values()))


def _byline(request: Request, shown: Shown) -> str:
    return say(
        request.locale,
        "forwarded_quote" if shown.message.forwarded else "quote",
        author=escape(shown.message.author),
        channel=f"#{escape(shown.channel[1:])}",
        date=request.day(shown.message.sent_at),
    )


def _what_it_answers(locale: str, message: Message, prompt: Message, topic: str) -> str:
    author = say(locale, "unknown_author") if prompt.forwarded else escape(prompt.author)
    key = "in_reply_to" if message.answers(prompt) else "earlier_asked"  # which search only guessed
    return say(locale, key, author=author, text=quoted_line(prompt.text, topic, 120))
