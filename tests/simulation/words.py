"""The model. Each version of a message, and each channel's name, has a word that is written nowhere else."""

import itertools
import re

from tests import rules

_WORD = re.compile(r"zq[bcdfghjkmnp]{5}x")


def words_in(thing):
    return set(_WORD.findall(repr(thing).lower()))


class Words:
    def __init__(self, bot, guilds):
        self._bot, self._guilds = bot, guilds
        self._unused = (f"zq{''.join(letters)}x" for letters in itertools.product("bcdfghjkmnp", repeat=5))
        self.homes = {}  # the channel of each word
        self.names, self.deleted = set(), set()
        self.unheard = set()  # deleted while the bot was away or shut out, and not yet found to be

    def new(self, channel_id):
        self.homes[word := next(self._unused)] = int(channel_id)
        return word

    def new_name(self):
        """Its home is set once the channel has an id."""
        self.names.add(name := self.new(0))
        return name

    def delete(self, words, *, heard):
        words = set(words) - self.deleted
        if heard:
            self.deleted |= words
            self.unheard -= words
        else:
            self.unheard |= words

    def scope(self, person, room, private):
        """`room` is None in a DM."""
        guilds = [guild for guild in self._guilds if room is None or guild.id == room["guild_id"]]
        return set().union(*(rules.scope(guild, self._bot["id"], person["id"], room, private) for guild in guilds))

    def forbidden(self, words, person, room, private):
        """Those that may not be shown to this person there."""
        scope, own_name = self.scope(person, room, private), words_in(room and room["name"])
        return {word for word in words - own_name if word in self.deleted or self.homes[word] not in scope}
