"""What the operator does from a DM."""

from typing import Literal

from pydantic import ValidationError

from bot.cog import command, completion
from bot.errors import Problem
from bot.language.markdown import escape
from bot.models.chat import Chat
from bot.models.providers import Abilities, corrections
from bot.options import PRESENCE
from bot.reloading import reload
from bot.turn import Refusal, Reply, Request
from cogs.admin.inspecting import Inspecting

operator_command = command(group="operator", operator=True)
Ability = Literal["vision", "pdf", "tools", "context_tokens", "temperature", "extraction_temperature"]


class Operating(Inspecting):
    @operator_command
    async def operator_backup(self, request: Request) -> Reply:
        try:
            path = await self.app.backups.make()
        except Problem as problem:
            return Reply(escape(str(problem)))
        await self.app.options.audit(request.person, 0, 0, "backup")
        key = self.app.seal.key_file or "SECRET_KEY"
        return Reply(self.say(request.locale, "backed_up", path=escape(str(path)), key=escape(str(key))))

    @operator_command
    async def operator_reload(self, request: Request) -> Reply:
        self._must_be_running(request)
        try:
            waiting = await reload(self.app)
        except Problem as problem:
            return Reply(self.say(request.locale, "not_reloaded", why=escape(str(problem))))
        await self._tell_the_others(request, "reload")
        return Reply(
            self.say(request.locale, "reloaded_partly" if waiting else "reloaded", names=escape(", ".join(waiting)))
        )

    @operator_command
    async def operator_restart(self, request: Request) -> Reply:
        self._must_be_running(request)
        await self._tell_the_others(request, "restart")
        self.app.orders.put_nowait("restart")  # this reply is finished first
        return Reply(self.say(request.locale, "restarting"))

    @operator_command
    async def operator_presence(self, request: Request, text: str = "") -> Reply:
        try:
            presence = PRESENCE.adapter.validate_python(text.strip())
        except ValidationError:
            return Reply(self.say(request.locale, "invalid.string", name="text", most=128))
        await self.app.options.set(PRESENCE, presence or None, request.person, 0)
        return Reply(self.say(request.locale, "presence_set" if presence else "presence_cleared"))

    @operator_command
    async def operator_model(
        self, request: Request, model: str, ability: Ability | None = None, value: str = ""
    ) -> Reply:
        providers, options, names = self.app.models.providers, self.app.options, await self.model_names(request)
        if providers is None or model not in names:
            listed = ", ".join(f"`{name}`" for name in names)
            return Reply(self.say(request.locale, "choose" if listed else "no_model", name="model", choices=listed))
        if ability:
            corrected = {name: old for name, old in options.of(corrections(model), 0).items() if name != ability}
            try:
                if value:  # with none, the correction is dropped
                    corrected[ability] = getattr(Abilities.model_validate({ability: value.replace(",", ".")}), ability)
            except ValidationError:
                return Reply(self.say(request.locale, "bad_ability"))
            await options.set(corrections(model), corrected or None, request.person, 0)
        return Reply("\n".join(self.abilities(request, Chat(providers, self.app.settings, model))))

    @completion("model")
    async def model_names(self, request: Request) -> list[str]:
        return [name for name in self.app.settings.models if name != self.app.settings.embedding_model]

    @operator_command
    async def operator_usage(
        self, request: Request, by: Literal["server", "person", "feature", "model", "tool"] = "server", days: int = 30
    ) -> Reply:
        return await self.usage(request, None, by, days)

    def _must_be_running(self, request: Request) -> None:
        if self.app.peers is None:
            raise Refusal(self.say(request.locale, "only_the_bot"))

    async def _tell_the_others(self, request: Request, order: str) -> None:
        await self.app.options.audit(request.person, 0, 0, order)
        if self.app.peers:
            await self.app.peers.order(order)
