"""Works out whom a name in an ask stands for. Where that is unclear, nobody is given the task."""

from bot.access.scope import Person, Scope
from bot.answering.reading import Stretch
from bot.app import App
from bot.language.terms import name_words, words
from bot.messages import Message


async def assignee(app: App, stretch: Stretch, message: Message, name: str) -> Person | None:
    """Looks among those whom the message mentions, then those in the conversation, then all who post there."""
    wanted = set(words(name))
    speakers = await app.archive.people.speakers(Scope(frozenset([message.channel_id])), wanted, [])
    circles = [
        [(int(id_), called, called) for id_, called in stretch.mentions.get(message.id, {}).items()],
        [(other.author_id, other.author, other.author) for other in stretch.extracted.evidence.messages],
        [(speaker.id, speaker.name, called) for speaker in speakers for called in speaker.known_as],
    ]
    for circle in circles if wanted else ():
        others = [(id_, shown, called) for id_, shown, called in circle if id_ != message.author_id]
        exact = {id_: shown for id_, shown, called in others if wanted == set(words(called))}
        if fitting := exact or {id_: shown for id_, shown, called in others if wanted <= set(name_words(called))}:
            return Person(*fitting.popitem()) if len(fitting) == 1 else None
    return None
