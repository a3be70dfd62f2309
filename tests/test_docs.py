"""The manual agrees with the code. `--update-docs` rewrites the reference."""

import re

from bot.files import ROOT
from bot.loading import cog_kinds
from tests.reference import anchor, explanation_of, reference, settings

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_reference_is_what_the_cogs_declare(request):
    path = ROOT / "docs" / "reference.md"
    if request.config.getoption("--update-docs"):
        path.write_text(reference(), "utf-8")
    assert path.read_text("utf-8") == reference(), "Run ./run_bot.sh test -k docs --update-docs"


def test_every_setting_is_explained():
    assert [name for name in settings() if not explanation_of(name)] == []


def test_the_example_names_only_settings_that_exist():
    known = {*settings(), *(f"{cog.upper()}_ENABLED" for cog in cog_kinds())}
    named = re.findall(r"^(?:# )?([A-Z_]+)=", (ROOT / ".env.example").read_text("utf-8"), re.MULTILINE)
    assert named and set(named) <= known


def test_every_link_in_the_manual_leads_somewhere():
    for page in PAGES:
        for target, heading in re.findall(r"\]\((?!\w+:)([\w./-]+)(?:#([\w-]+))?\)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
            titles = re.findall(r"^#+ (.*)", (page.parent / target).read_text("utf-8"), re.MULTILINE) if heading else []
            assert not heading or heading in map(anchor, titles), f"{page.name}: {target}#{heading}"
