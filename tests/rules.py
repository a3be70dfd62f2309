"""Discord's permission rules for one person at a time, stated plainly and apart from the bot's own evaluator."""

from datetime import UTC, datetime

ADMINISTRATOR, MANAGE_CHANNELS, MANAGE_SERVER = 1 << 3, 1 << 4, 1 << 5
VIEW, SEND, HISTORY, CONNECT, MANAGE_THREADS = 1 << 10, 1 << 11, 1 << 16, 1 << 20, 1 << 34
EVERYTHING = (1 << 64) - 1
TEXT, VOICE, CATEGORY, NEWS, THREAD, PRIVATE_THREAD, FORUM = 0, 2, 4, 5, 11, 12, 15
THREADS = (THREAD, PRIVATE_THREAD)


def home(guild, channel):
    return guild.channels[channel["parent_id"]] if channel["type"] in THREADS else channel


def permissions(guild, user_id, channel, timeouts=True):
    member = guild.members.get(user_id)
    if member is None:
        return 0
    roles = [role for role in member["roles"] if role in guild.roles]
    held = 0
    for role in (guild.id, *roles):
        held |= int(guild.roles[role]["permissions"])
    if user_id == guild.owner["id"] or held & ADMINISTRATOR:
        return EVERYTHING
    for ids in ([guild.id], roles, [user_id]):
        overwrites = [o for o in home(guild, channel)["permission_overwrites"] if o["id"] in ids]
        for overwrite in overwrites:
            held &= ~int(overwrite["deny"])
        for overwrite in overwrites:
            held |= int(overwrite["allow"])
    until = member.get("communication_disabled_until")
    if timeouts and until and datetime.fromisoformat(until) > datetime.now(UTC):
        held &= VIEW | HISTORY
    return held


def sees(guild, user_id, channel, timeouts=True):
    held = permissions(guild, user_id, channel, timeouts)
    if channel["type"] == PRIVATE_THREAD and user_id not in guild.invited[channel["id"]] and not held & MANAGE_THREADS:
        return False
    return bool(held & VIEW)


def reads(guild, user_id, channel):
    held = permissions(guild, user_id, channel)
    return sees(guild, user_id, channel) and bool(held & HISTORY) and bool(channel["type"] != VOICE or held & CONNECT)


def scope(guild, bot_id, user_id, room, private):
    """`room` is None in a DM."""
    readers = {bot_id, user_id}
    if not private:
        readers |= {member for member in guild.members if sees(guild, member, room, timeouts=False)}
    adult_room = room is not None and home(guild, room)["nsfw"]
    return {
        int(channel["id"])
        for channel in guild.channels.values()
        if all(reads(guild, reader, channel) for reader in readers) and (adult_room or not home(guild, channel)["nsfw"])
    }
