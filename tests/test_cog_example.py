"""The cog in docs/cogs.md works as it is printed there."""

import re
import shutil
import subprocess
import sys

from bot.files import ROOT

_FILE = re.compile(r"`([\w/.-]+)`:\n\n```\w+\n(.*?)```", re.DOTALL)
_FOR_EVERY_COG = "every_table or in_the_ledger or every_language or discords_limits"


def test_the_example_passes_its_own_test_and_those_for_every_cog(tmp_path, models_fetched):
    copy = shutil.copytree(ROOT, tmp_path / "copy", ignore=shutil.ignore_patterns(".*", "state"))
    for name, content in (files := dict(_FILE.findall((ROOT / "docs" / "cogs.md").read_text("utf-8")))).items():
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        (copy / name).write_text(content, "utf-8")
    assert len(files) == 5
    tests = [f"tests/test_{name}.py" for name in ("bookmarks", "deletion", "language")]
    command = [sys.executable, "-m", "pytest", "-v", *tests, "-k", f"bookmarks or {_FOR_EVERY_COG}"]
    ran = subprocess.run([*command, f"--basetemp={tmp_path / 'inner'}"], cwd=copy, capture_output=True, text=True)
    assert ran.returncode == 0 and "test_a_bookmark" in ran.stdout, ran.stdout
