"""Files in the format of DiscordChatExporter."""

import json


def exported(id_, text, author="Ana", **fields):
    return {
        "id": str(id_),
        "type": "Default",
        "timestamp": "2024-05-03T09:00:00.1234567-03:00",
        "timestampEdited": None,
        "isPinned": False,
        "content": text,
        "author": {"id": "5", "name": author.lower(), "nickname": author},
        **fields,
    }


def export(*messages, channel_id=10, guild_id=1, name="general"):
    channel = {"id": str(channel_id), "type": "GuildTextChat", "name": name}
    return json.dumps({"guild": {"id": str(guild_id)}, "channel": channel, "messages": messages}, ensure_ascii=False)
