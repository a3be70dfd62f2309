"""Writes docs/reference.md from what the core and the cogs declare."""

import re
from pathlib import Path

from bot.files import ROOT
from bot.finance.nodes import Nodes
from bot.language.locales import say
from bot.loading import cog_kinds
from bot.options import CORE
from bot.settings import Settings
from cogs.corpus.cog import Indexed
from cogs.media.extras import Extras
from cogs.tracing.langfuse import Account
from tests.declared import every_cog

_UNDER_PREFIXES = [("", Settings), ("", Indexed), ("", Nodes), ("media_", Extras), ("langfuse_", Account)]


def reference():
    declared = every_cog()
    parts = [
        "# Reference",
        "<!-- Written by `./run_bot.sh test -k docs --update-docs`. -->",
        "## Cogs",
        "The operator switches one with `<COG>_ENABLED`, and an admin with `/admin set`.",
        _table(("Cog", "For the operator", "In a server"), map(_cog, declared.cogs)),
        "## Commands",
        _table(("Command", "Does", "Options", "Needs"), map(_command, declared.commands.values())),
        "## Server settings",
        "Admins change these with `/admin set`.",
        _table(("Setting", "Default", "Meaning", "By channel"), _options(declared)),
        "## The operator's settings",
        "These go in `.env` or the environment.",
        _table(("Setting", "Default", "Explained in"), _settings()),
    ]
    return "\n\n".join(parts) + "\n"


def settings():
    """Each one's default, by its name in the environment."""
    sections = [*_UNDER_PREFIXES, *((f"{cog}_", kind.Settings) for cog, kind in cog_kinds().items())]
    return {
        (field.validation_alias or prefix + name).upper(): field.get_default(call_default_factory=True)
        for prefix, section in sections
        for name, field in section.model_fields.items()
        if name != "enabled"
    }


def explanation_of(setting):
    """A link to the section of the manual that has it at the start of a table's row, or else that names it."""
    pages = [page for page in sorted((ROOT / "docs").glob("*.md")) if page.name != "reference.md"]
    for pattern in (rf"^\| [^|]*`{setting}\b", rf"\b{setting}\b"):
        for page in pages:
            if found := re.search(pattern, text := page.read_text("utf-8"), re.MULTILINE):
                title, *headings = re.findall(r"^#+ (.*)", text[: found.start()], re.MULTILINE)
                return f"[{title}]({page.name}{f'#{anchor(headings[-1])}' if headings else ''})"
    return None


def anchor(heading):
    return re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")


def _table(headings, rows):
    return "\n".join([_row(headings), "|---" * len(headings) + "|", *map(_row, rows)])


def _row(cells):
    return f"| {' | '.join(cells)} |"


def _cog(cog):
    field = cog.Settings.model_fields["enabled"]
    default = None if field.default_factory else field.default
    in_a_server = _shown(cog.on_by_default) if cog.switchable else "always"
    return f"`{cog.name}`", _shown(default) or "on once configured", in_a_server


def _command(command):
    name = "A message's menu" if command.on_message else f"`/{command.name}`"
    options = ", ".join(f"`{a.name}`" if a.required else f"`[{a.name}]`" for a in command.arguments)
    needs = say("en", f"permissions.{command.permission}") if command.permission else "The operator" * command.operator
    return name, command.describe("en"), options, needs


def _options(declared):
    for text, option in [*((say, o) for o in CORE), *((cog.say, o) for cog in declared.cogs for o in cog.options)]:
        about = text("en", f"options.{option.name}")
        yield f"`{option.name}`", _shown(option.default), about, "yes" if option.per_channel else "no"


def _settings():
    for name, default in sorted(settings().items()):
        if isinstance(default, Path) and default.is_relative_to(ROOT):
            default = default.relative_to(ROOT)
        shown = str(default).lower() if isinstance(default, bool) else _shown(default)
        yield f"`{name}`", shown and f"`{shown}`", explanation_of(name) or ""


def _shown(value):
    if isinstance(value, bool):
        return "on" if value else "off"
    return ", ".join(map(str, value)) if isinstance(value, tuple | dict) else "" if value is None else str(value)
