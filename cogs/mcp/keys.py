"""People's own keys for connected apps: saving and forgetting them."""

from dataclasses import replace

from bot.cog import action, after, command, intent
from bot.language.orders import is_order
from bot.language.terms import words
from bot.models.meter import current_tab
from bot.turn import Button, Refusal, Reply, Request
from cogs.mcp.apps import LONGEST_KEY, Connected
from cogs.mcp.part import Part


class Keys(Part):
    @command()
    async def connect(self, request: Request) -> Reply:
        self.refuse_outside_a_dm(request)
        locale, keys = request.locale, await self.apps.keys(request.person)
        lines, buttons = [], []
        for one in self.apps.taking_keys():
            key = keys.get(one.id, "")
            lines.append(self.say(locale, "connected" if key else "not_connected", app=one.name, ending=key[-4:]))
            buttons.append(Button(self.say(locale, "enter_key", app=one.name), "enter_app_key", one.id))
            if key:
                label = self.say(locale, "forget", app=one.name)
                buttons.append(Button(label, "forget_app_key", one.id, dangerous=True))
        heading = self.say(locale, "about_keys" if lines else "takes_no_keys")
        return Reply("\n".join([heading, *lines]), buttons=tuple(buttons))

    @action(form=LONGEST_KEY)
    async def enter_app_key(self, request: Request, argument: str, typed: str) -> Reply:
        self.refuse_outside_a_dm(request)
        if (connected := self.apps.find(argument)) is None:
            return await self.connect(request)
        return await self.save_key(request, connected, typed, "key_saved")

    @action()
    async def forget_app_key(self, request: Request, argument: str) -> Reply:
        count = await self.apps.forget_keys(request.person, argument)
        # In a channel, not even whether there was one is told.
        return Reply(self.say(request.locale, "key_forgotten" if count or not request.place.private else "no_key"))

    @intent(personal=True)
    async def disconnect_app(self, request: Request) -> Reply | None:
        said, takers = set(words(request.text)), self.apps.taking_keys()
        named = [one for one in takers if said.issuperset(words(one.name))]
        if not (named or (takers and said.intersection(words(" ".join(self.say.everywhere("key_words")))))):
            return None
        if not is_order(request.text, self.say.everywhere("forgetting")):
            return Reply(self.say(request.locale, "how_to_forget"))
        if len(meant := named or takers) > 1:
            return await self.connect(request)
        return await self.forget_app_key(request, meant[0].id)

    @after
    async def offer_to_forget_keys(self, request: Request, reply: Reply) -> Reply:
        """Beside the offer to forget all of someone's facts. In a channel, whether they have a key is not told."""
        if not (any(button.purpose == "forget_all" for button in reply.buttons) and self.apps.taking_keys()):
            return reply
        if request.place.private and not await self.apps.keys(request.person):
            return reply
        button = Button(self.say(request.locale, "forget_all"), "forget_app_keys", dangerous=True)
        text = f"{reply.text}\n{self.say(request.locale, 'keys_are_apart')}"
        return replace(reply, text=text, buttons=(*reply.buttons, button))

    @action(shown="privately")
    async def forget_app_keys(self, request: Request, argument: str) -> Reply:
        """It leaves the offer in place, so that the facts can be forgotten too."""
        await self.apps.forget_keys(request.person)
        return Reply(self.say(request.locale, "keys_forgotten"))

    def refuse_outside_a_dm(self, request: Request) -> None:
        if not request.place.is_dm:
            raise Refusal(self.say(request.locale, "only_in_dms"))

    async def save_key(self, request: Request, connected: Connected, text: str, done: str) -> Reply:
        current_tab().personal = True
        if not ((key := connected.key_in(text)) and connected.is_whole(key)):
            return Reply(self.say(request.locale, "not_a_key", app=connected.name, prefix=connected.key_prefix))
        await self.apps.save_key(request.person, connected, key)
        return Reply(self.say(request.locale, done, app=connected.name, ending=key[-4:]))
