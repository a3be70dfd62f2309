"""A setting's value: reading it as an admin typed it, and showing it."""

import re
from contextlib import suppress
from typing import Any, Literal, get_args, get_origin

from pydantic import ValidationError

from bot.language.markdown import escape, excerpt
from bot.language.terms import fold
from bot.options import MODEL, PERSON_BUDGET, RATE, SERVER_BUDGET, Option, Roles
from bot.turn import Refusal, Request
from cogs.admin.part import Part


class Values(Part):
    def parsed(self, request: Request, option: Option[Any], typed: str) -> Any:
        """Raises Refusal, which says what the option takes."""
        if option.kind == Roles:
            return self._roles(request, typed)
        if option.kind is bool:
            if not (self._is_a_word_for("yes", typed) or self._is_a_word_for("no", typed)):
                raise Refusal(self.say(request.locale, "on_or_off", name=option.name))
            return self._is_a_word_for("yes", typed)
        if option is MODEL:
            return self._one_of(request, option, tuple(self.app.models.allowed), typed)
        if get_origin(option.kind) is Literal:
            return self._one_of(request, option, get_args(option.kind), typed)
        return self._within_limits(request, option, typed)

    def shown(self, request: Request, option: Option[Any], value: Any) -> str:
        if isinstance(value, bool):
            return self.say.lines(request.locale, "yes" if value else "no")[0]
        if option.kind == Roles and value is not None:
            return " ".join(f"<@&{role_id}>" for role_id in value) or self.say.lines(request.locale, "none")[0]
        if value is None or value == "":
            return self.say(request.locale, "default")
        return f"{value:g}" if isinstance(value, float) else escape(excerpt(str(value), "", 100))

    def _is_a_word_for(self, key: str, typed: str) -> bool:
        return fold(typed) in map(fold, self.say.everywhere(key))

    def _one_of(self, request: Request, option: Option[Any], choices: tuple[Any, ...], typed: str) -> Any:
        for choice in choices:
            if fold(str(choice)) == fold(typed):
                return choice
        listed = ", ".join(f"`{choice}`" for choice in choices)
        raise Refusal(self.say(request.locale, "choose" if choices else "no_models", name=option.name, choices=listed))

    def _within_limits(self, request: Request, option: Option[Any], typed: str) -> Any:
        """A number or a text."""
        locale, schema, ceiling = request.locale, option.adapter.json_schema(), self._ceiling(option)
        kind = schema.get("type", "string")
        if kind in ("integer", "number"):
            if re.search(r",\d{3}\b" if locale == "en" else r"\.\d{3}\b", typed):  # a thousand, or a fraction?
                raise Refusal(self.say(locale, "no_separators"))
            typed = typed.replace(",", ".").removeprefix("$")
        with suppress(ValidationError):
            value = option.adapter.validate_python(typed)
            if ceiling is None or value <= ceiling:
                return value
        most = schema.get("maximum", schema.get("maxLength", "…")) if ceiling is None else f"{ceiling:g}"
        raise Refusal(self.say(locale, f"invalid.{kind}", name=option.name, least=schema.get("minimum", 0), most=most))

    def _ceiling(self, option: Option[Any]) -> float | None:
        """The operator's own limit, which an admin may only lower."""
        settings = self.app.settings
        return {
            SERVER_BUDGET.name: settings.server_budget_dollars,
            PERSON_BUDGET.name: settings.person_budget_dollars,
            RATE.name: settings.requests_per_minute,
        }.get(option.name)

    def _roles(self, request: Request, typed: str) -> tuple[int, ...]:
        names, roles = self.server(request).role_names, []
        if self._is_a_word_for("none", typed):
            return ()
        by_name, mentioned = re.split(r"[,;]|<@&\d+>", typed), re.findall(r"<@&\d+>", typed)
        for part in filter(str.strip, by_name + mentioned):
            wanted = fold(part).strip().strip("<>@&")
            fitting = [id_ for id_, name in names.items() if wanted in (str(id_), fold(name).lstrip("@"))]
            if len(fitting) != 1:
                raise Refusal(self.say(request.locale, "no_such_role", role=escape(excerpt(part, "", 100))))
            roles += fitting
        return tuple(dict.fromkeys(roles))
