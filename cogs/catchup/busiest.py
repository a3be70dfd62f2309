"""The talk that drew most answers, which needs no model."""

from collections import Counter
from datetime import timedelta

from bot.messages import Message

_LULL = timedelta(minutes=20)


def most_answered(messages: list[Message], count: int) -> list[tuple[Message, int]]:
    """Messages that began a thread, a chain of replies or a run of talk, with how many answers others gave."""
    by_id, answers = {message.id: message for message in messages}, Counter[int]()
    root: dict[int, int] = {}
    last: dict[int, Message] = {}
    for message in sorted(messages, key=lambda message: message.id):
        previous = last.get(message.channel_id)
        if message.reply_to in root:
            began = root[message.reply_to]
        elif message.channel_id in root:  # a thread has the id of the message that started it
            began = message.channel_id
        elif previous and message.sent_at - previous.sent_at < _LULL and not message.text.rstrip().endswith("?"):
            began = root[previous.id]
        else:
            began = message.id
        root[message.id], last[message.channel_id] = began, message
        answers[began] += by_id[began].author_id != message.author_id
    best = sorted(answers, key=lambda id_: (-answers[id_], -id_))[:count]
    return [(by_id[id_], answers[id_]) for id_ in best]
