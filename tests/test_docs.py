"""The manual agrees with the code."""

from bot.files import ROOT
from bot.settings import Settings


async def test_the_table_of_commands_is_what_the_cogs_declare(app):
    rows = []
    for command in (command for command in app.declared.commands.values() if not command.on_message):
        options = ", ".join(f"`{a.name}`" if a.required else f"`[{a.name}]`" for a in command.arguments)
        rows.append(f"| `/{command.name}` | {command.describe('en')} | {options} |")
    table = "\n".join(rows)
    assert f"|---|\n{table}\n\n" in (ROOT / "docs" / "commands.md").read_text("utf-8"), f"It should be:\n{table}"


def test_every_setting_is_described_and_in_the_example():
    for path in ("docs/configuration.md", ".env.example"):
        text = (ROOT / path).read_text("utf-8")
        assert [name for name in Settings.model_fields if name.upper() not in text] == []
