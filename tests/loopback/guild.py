"""A Discord server, and the things that its people do. Each sends the event that Discord would."""

import itertools
import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta

from tests import rules
from tests.rules import CONNECT, FORUM, HISTORY, PRIVATE_THREAD, SEND, TEXT, THREAD, THREADS, VIEW

_counter = itertools.count()


def snowflake(moment=None):
    milliseconds = int((moment or datetime.now(UTC)).timestamp() * 1000) - 1_420_070_400_000
    return str(milliseconds << 22 | next(_counter) % (1 << 22))


def user(name, **fields):
    handle = name.lower().replace(" ", ".")
    return {"id": snowflake(), "username": handle, "global_name": name, "discriminator": "0", "avatar": None, **fields}


def draft(author, channel, content="", ago=timedelta(), **fields):
    sent = datetime.now(UTC) - ago
    return {
        "id": snowflake(sent),
        "channel_id": channel["id"],
        **({"guild_id": channel["guild_id"]} if "guild_id" in channel else {}),
        "type": 0,
        "author": author,
        "content": content,
        "timestamp": sent.isoformat(),
        "edited_timestamp": None,
        "pinned": False,
        "mentions": [],
        **fields,
    }


def link(message):
    return f"https://discord.com/channels/{message['guild_id']}/{message['channel_id']}/{message['id']}"


class Guild:
    def __init__(self, bot, owner, emit, id_=None):
        self.id, self.bot, self.owner, self._emit = id_ or snowflake(), bot, owner, emit
        self.roles = {
            self.id: {"id": self.id, "name": "@everyone", "permissions": str(VIEW | SEND | HISTORY | CONNECT)}
        }
        self.members, self.channels, self.voices = {}, {}, {}
        self.afk_channel, self._obfuscated = None, set()
        self.messages, self.invited = defaultdict(dict), defaultdict(set)
        self.bot_role = self.role("Earshot", tags={"bot_id": bot["id"]})
        self.join(owner)
        self.join(bot, self.bot_role)

    def emit(self, event, data):
        self._emit(event, {**data, "guild_id": self.id})
        if event.startswith(("GUILD_ROLE_", "GUILD_MEMBER_UPDATE")):  # a channel that opens to the bot is sent whole
            for channel in [self.channels[id_] for id_ in sorted(self._obfuscated & self.channels.keys())]:
                if self.bot_sees(channel):
                    self.emit("CHANNEL_UPDATE", self.as_bot_sees(channel))

    def whole(self, members=True):
        """As GUILD_CREATE gives it."""
        threads = [c for c in self.channels.values() if c["type"] in THREADS and self.bot_sees(c)]
        return {
            "id": self.id,
            "name": f"{self.owner['global_name']}'s server",
            "owner_id": self.owner["id"],
            "preferred_locale": "en-US",
            "roles": list(self.roles.values()),
            "afk_channel_id": self.afk_channel and self.afk_channel["id"],
            "voice_states": list(self.voices.values()),
            "member_count": len(self.members),
            "members": list(self.members.values()) if members else [self.members[self.bot["id"]]],
            "channels": [self.as_bot_sees(c) for c in self.channels.values() if c["type"] not in THREADS],
            "threads": [thread for thread in threads if not thread["thread_metadata"]["archived"]],
        }

    def bot_sees(self, channel):
        return rules.sees(self, self.bot["id"], channel)

    def as_bot_sees(self, channel):
        if self.bot_sees(channel):
            self._obfuscated.discard(channel["id"])
            return channel
        self._obfuscated.add(channel["id"])
        return {**channel, "name": "___hidden___", "flags": 1 << 17, "permission_overwrites": []}

    # People and roles

    def role(self, name, permissions=0, **fields):
        role = {"id": snowflake(), "name": name, "permissions": str(permissions), **fields}
        self.roles[role["id"]] = role
        self.emit("GUILD_ROLE_CREATE", {"role": role})
        return role

    def grant(self, role, permissions):
        role["permissions"] = str(permissions)
        self.emit("GUILD_ROLE_UPDATE", {"role": role})

    def delete_role(self, role):
        del self.roles[role["id"]]
        self.emit("GUILD_ROLE_DELETE", {"role_id": role["id"]})

    def join(self, person, *roles, **fields):
        """Also changes the roles of someone who is here."""
        event = "GUILD_MEMBER_UPDATE" if person["id"] in self.members else "GUILD_MEMBER_ADD"
        self.members[person["id"]] = {"user": person, "roles": [role["id"] for role in roles], **fields}
        self.emit(event, self.members[person["id"]])
        return person

    def leave(self, person):
        del self.members[person["id"]]
        for invited in self.invited.values():
            invited.discard(person["id"])
        self.emit("GUILD_MEMBER_REMOVE", {"user": person})

    def move_role(self, role, position):
        role["position"] = position
        self.emit("GUILD_ROLE_UPDATE", {"role": role})

    def connect(self, person, channel, **state):
        """To a voice channel or, with None, to none."""
        self.voices[person["id"]] = {"user_id": person["id"], "channel_id": channel and channel["id"], **state}
        self.emit("VOICE_STATE_UPDATE", self.voices[person["id"]])

    # Channels

    def channel(self, name, kind=TEXT, only=None, parent=None, nsfw=False):
        """`only` makes it private to those people and roles, and the bot."""
        channel = {"id": snowflake(), "guild_id": self.id, "type": kind, "name": name, "nsfw": nsfw}
        channel |= {"parent_id": parent and parent["id"], "permission_overwrites": []}
        if only is not None:
            let_in = [_overwrite(who, allow=VIEW) for who in (*only, self.bot)]
            channel["permission_overwrites"] = [_overwrite(self.roles[self.id], deny=VIEW), *let_in]
        self.channels[channel["id"]] = channel
        self.emit("CHANNEL_CREATE", self.as_bot_sees(channel))
        return channel

    def overwrite(self, channel, who, allow=0, deny=0):
        others = [overwrite for overwrite in channel["permission_overwrites"] if overwrite["id"] != who["id"]]
        channel["permission_overwrites"] = [*others, _overwrite(who, allow, deny)]
        self.emit("CHANNEL_UPDATE", self.as_bot_sees(channel))

    def thread(self, parent, name, starter=None, invited=None, archived=False, **fields):
        """With `invited`, it is private to them and the bot."""
        archived_at = datetime.now(UTC) - timedelta(seconds=len(self.channels))
        thread = {
            "id": starter["id"] if starter else snowflake(),
            "guild_id": self.id,
            "type": THREAD if invited is None else PRIVATE_THREAD,
            "name": name,
            "parent_id": parent["id"],
            "thread_metadata": {"archived": archived, "archive_timestamp": archived_at.isoformat()},
            **fields,
        }
        self.channels[thread["id"]] = thread
        self.invited[thread["id"]] = {person["id"] for person in (*(invited or ()), self.bot)}
        if not archived:
            self.emit("THREAD_CREATE", thread)
        return thread

    def forum(self, name, tags=(), only=None):
        forum = self.channel(name, FORUM, only)
        forum["available_tags"] = [{"id": snowflake(), "name": tag} for tag in tags]
        self.emit("CHANNEL_UPDATE", self.as_bot_sees(forum))
        return forum

    def forum_post(self, author, forum, title, content, tags=(), archived=False):
        """Returns the thread. Its first message has the same id."""
        applied = [tag["id"] for tag in forum["available_tags"] if tag["name"] in tags]
        thread = self.thread(forum, title, archived=archived, owner_id=author["id"], applied_tags=applied)
        self.post(author, thread, content, id=thread["id"])
        return thread

    def invite(self, thread, person):
        self.invited[thread["id"]].add(person["id"])
        self.emit("THREAD_MEMBERS_UPDATE", {"id": thread["id"], "added_members": [{"user_id": person["id"]}]})

    def uninvite(self, thread, person):
        self.invited[thread["id"]].discard(person["id"])
        self.emit("THREAD_MEMBERS_UPDATE", {"id": thread["id"], "removed_member_ids": [person["id"]]})

    def delete_channel(self, channel):
        for other in list(self.channels.values()):
            if other is channel or (other["type"] in THREADS and other["parent_id"] == channel["id"]):
                del self.channels[other["id"]]
        self.emit("THREAD_DELETE" if channel["type"] in THREADS else "CHANNEL_DELETE", channel)

    # Messages

    def post(self, author, channel, content="", reply_to=None, **fields):
        mentioned = [self.members[id_]["user"] for id_ in re.findall(r"<@(\d+)>", content) if id_ in self.members]
        if reply_to:
            fields |= {"type": 19, "message_reference": {"message_id": reply_to["id"]}, "referenced_message": reply_to}
        message = draft(author, channel, content, mentions=mentioned, **fields)
        self.messages[channel["id"]][message["id"]] = message
        if self.bot_sees(channel):
            self.emit("MESSAGE_CREATE", message)
        return message

    def edit(self, message, content):
        message |= {"content": content, "edited_timestamp": datetime.now(UTC).isoformat()}
        self.emit("MESSAGE_UPDATE", message)

    def react(self, person, message, emoji, added=True):
        reaction = {"user_id": person["id"], "channel_id": message["channel_id"], "message_id": message["id"]}
        self.emit(
            "MESSAGE_REACTION_ADD" if added else "MESSAGE_REACTION_REMOVE", {**reaction, "emoji": {"name": emoji}}
        )

    def pin(self, message):
        message["pinned"] = True
        self.emit("MESSAGE_UPDATE", message)

    def delete(self, *messages):
        channel_id, ids = messages[0]["channel_id"], [message["id"] for message in messages]
        for id_ in ids:
            del self.messages[channel_id][id_]
        if len(ids) == 1:
            self.emit("MESSAGE_DELETE", {"channel_id": channel_id, "id": ids[0]})
        else:
            self.emit("MESSAGE_DELETE_BULK", {"channel_id": channel_id, "ids": ids})


def _overwrite(who, allow=0, deny=0):
    return {"id": who["id"], "type": int("username" in who), "allow": str(allow), "deny": str(deny)}
