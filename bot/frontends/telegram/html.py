"""Discord's Markdown, as the HTML that Telegram takes. Whatever is not markup is escaped."""

import re
from html import escape

import regex

from bot.language.markdown import lines_of, parser

_INLINE = parser()
_FORMS = {"quote": "<blockquote>{}</blockquote>", "heading": "<b>{}</b>"}
_SPOILER = re.compile(r"(?<!\\)\|\|(.+)\|\|")
_STYLE = r"</?(?:strong|em|s|tg-spoiler)>"
_WORD = re.compile(rf"<a .*?</a>|<code>.*?</code>|((?:[^\s<]|{_STYLE})+)")
_BARE_ADDRESS = regex.compile(r"[^.]\.[\p{L}\p{M}]{2}|\d\.\d+\.\d+\.\d|@\w{3}|(?<![\w/])/[a-zA-Z]|://")
_TEXT_IN_A_WORD = re.compile(r"<[^>]*>|(?<![^>])[(\[“]+|[.,:!?)\]”]+(?![^<])|([^<]*[^<.,:!?)\]”])")


def html(markdown: str) -> str:
    shown = []
    for line in lines_of(markdown):
        if line.kind == "code":
            shown.append(f"<pre>{escape(line.text, quote=False)}</pre>")
        else:
            parts = list(map(_INLINE.renderInline, _SPOILER.split(line.text, maxsplit=1)))
            text = "{}<tg-spoiler>{}</tg-spoiler>{}".format(*parts) if len(parts) > 1 else parts[0]
            shown.append(_FORMS.get(line.kind, "{}").format(_WORD.sub(_inert, text)))
    return "\n".join(shown)


def _inert(word: re.Match[str]) -> str:
    """Telegram makes a link of any host, @name or /command that is not in code. Only web links have been checked."""
    before_any_link = re.split(r"(?i)https?://", re.sub(_STYLE, "", word[1] or ""))[0]
    if not _BARE_ADDRESS.search(before_any_link):
        return word[0]
    return _TEXT_IN_A_WORD.sub(lambda part: f"<code>{part[1]}</code>" if part[1] else part[0], word[0])
