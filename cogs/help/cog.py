"""What the bot can do here, from what the loaded cogs declare."""

import re

from bot.cog import Cog, action, claim, command, intent
from bot.declarations import Command
from bot.language.terms import fold, words
from bot.turn import Button, Reply, Request


class Help(Cog):
    holds = ()
    switchable = False

    @command()
    async def help(self, request: Request) -> Reply:
        """One message, with a button for each feature."""
        locale, cogs = request.locale, [cog for cog in self.app.declared.cogs if self._lines(request, cog)]
        # Backwards, so that each cog is left with its first intent.
        examples = {i.cog: i.examples(locale)[0] for i in reversed(self.app.declared.intents.values())}
        asking = [f"- “{examples[cog]}”" for cog in cogs if cog in examples]
        titles = {cog.say.tables[locale].get("title", cog.name): cog for cog in cogs}
        buttons = [Button(title, "help_on", titles[title].name, for_anyone=True) for title in sorted(titles, key=fold)]
        opening = self.say(locale, "opening_on_telegram" if request.place.channel_id < 0 else "opening")
        text = "\n".join([opening, *asking, self.say(locale, "closing")])
        return Reply(text, buttons=tuple(buttons))

    @action(shown="privately")
    async def help_on(self, request: Request, argument: str) -> Reply:
        for cog in self.app.declared.cogs:
            if cog.name == argument:
                return Reply("\n".join([cog.say(request.locale, "about"), *self._lines(request, cog)]))
        return await self.help(request)

    @intent()
    async def what_can_you_do(self, request: Request) -> Reply:
        return await self.help(request)

    @claim
    async def asks_nothing(self, request: Request) -> Reply | None:
        """Such as "thanks", which a search would not find, and which the router would take for a call for help."""
        if request.attachments or request.forwarded or not request.text.strip("? "):
            return None
        said = " ".join(words(request.text))
        # A chat model may have asked a question of its own, and then gets the "yes".
        for kind in ("thanks", "nod") if self.app.chat(request.place) else ("thanks", "nod", "yes"):
            if re.fullmatch("|".join(self.say.everywhere(f"remarks.{kind}")), said):
                return Reply(self.say(request.locale, f"replies.{kind}"))
        return None

    @claim
    async def typed_command(self, request: Request) -> Reply | None:
        """Discord sends one as a message unless it is chosen from its list."""
        name = request.text.partition(" ")[0].lower()
        known = {f"/{c.group or c.name}" for c in self.app.declared.commands.values() if c.cog is not self}
        key = "replies.command" if self.app.platform else "replies.command_in_chat"
        return Reply(self.say(request.locale, key, name=name)) if name in known else None

    def _lines(self, request: Request, cog: Cog) -> list[str]:
        if cog is self or not cog.is_on(request.place):
            return []
        declared, locale = self.app.declared, request.locale
        lines = [
            self.say(locale, "menu_entry" if c.on_message else "command", name=c.name, description=c.describe(locale))
            for c in declared.commands.values()
            if c.cog is cog and self._is_for(request, c)
        ]
        return lines + [f"- “{i.examples(locale)[0]}”" for i in declared.intents.values() if i.cog is cog]

    def _is_for(self, request: Request, command: Command) -> bool:
        if command.permission and not command.per_channel:
            return self.app.gate.has_permission(request, command.permission)
        return not command.operator or self.app.gate.is_operator(request.person)
