"""What the bot can do, from what the loaded cogs declare."""

from bot.cog import Cog, command, intent
from bot.turn import Reply, Request


class Help(Cog):
    @command()
    async def help(self, request: Request) -> Reply:
        declared, locale = self.app.declared, request.locale
        lines = [self.say(locale, "opening")]
        for cog in declared.cogs:
            lines += ["", cog.say(locale, "about")]
            lines += [f"- `/{c.name}`: {c.describe(locale)}" for c in declared.commands.values() if c.cog is cog]
            lines += [f"- “{i.examples(locale)[0]}”" for i in declared.intents.values() if i.cog is cog]
        return Reply("\n".join(lines))

    @intent
    async def what_can_you_do(self, request: Request) -> Reply:
        return await self.help(request)
