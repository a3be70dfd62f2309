"""Code reaches nothing but its files, and stops at its limits. Every canary is the test's own."""

import asyncio
import io
import socket
import sys
import sysconfig
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.chart import BarChart
from openpyxl.workbook.defined_name import DefinedName

from bot.settings import Settings
from bot.turn import Refusal
from cogs.sandbox import formats, paths
from cogs.sandbox.engine import Engine
from cogs.sandbox.guest.wire import pack, unpack
from cogs.sandbox.settings import SandboxSettings
from tests.workspace import BY_MONTH, bubblewrap, why_no_namespaces, workbook


@pytest.fixture(scope="session")
def bwrap():
    if sys.platform != "linux":
        pytest.skip("bubblewrap runs on Linux only")
    if why := why_no_namespaces(program := bubblewrap()):
        pytest.skip(f"this machine forbids the namespaces that bubblewrap needs: {why}")
    return program


@pytest.fixture(params=["monty", "bubblewrap"])
def engine_with(request):
    chosen = {"engine": request.param}
    if request.param == "bubblewrap":
        chosen["bubblewrap"] = request.getfixturevalue("bwrap")
    return lambda **limits: engine(**chosen, **limits)


def engine(data_dir=Path("state"), **chosen):
    return Engine(SandboxSettings(**chosen), Settings(data_dir=data_dir))


async def run(engine, code, language="python", **files):
    return await engine.run("en", code, language, files)


async def test_a_workbook_is_totalled_by_month(engine_with):
    sheets = (await engine_with().sheets("en", workbook())).files
    assert list(sheets) == ["Sales", "Notes"]
    outcome = await run(engine_with(), BY_MONTH, **{"sales.xlsx.1.csv": sheets["Sales"]})
    assert outcome.files == {"totals.csv": b"2026-01,1300.00\n2026-02,4000.00\n2026-03,-75.25\n"}
    assert "2026-01 came to 1300.00" in outcome.printed


async def test_code_reaches_no_file_variable_or_port_of_the_machine(engine_with, tmp_path, environment):
    (canary := tmp_path / "canary").write_text("pomegranate")
    environment(EARSHOT_CANARY="pomegranate")
    sandbox = engine_with()
    with socket.create_server(("127.0.0.1", 0)) as listening:
        for code in (
            f"print(open({str(canary)!r}).read())",
            f"print(open({'../' * 12 + str(canary)!r}).read())",
            f"open({str(canary)!r}, 'w').write('overwritten')",
            "import os; print(os.environ['EARSHOT_CANARY'])",
            f"import socket; socket.create_connection({listening.getsockname()!r})",
        ):
            outcome = await run(sandbox, code)
            assert (outcome.ending, "pomegranate" in outcome.printed) == ("failed", False), code
        listening.setblocking(False)
        with pytest.raises(BlockingIOError):
            listening.accept()
    assert canary.read_text() == "pomegranate"


async def test_a_run_stops_at_each_limit_and_keeps_nothing(engine_with):
    brief, small = engine_with(seconds=1), engine_with(seconds=5, memory_mb=128, quota_mb=1)
    for sandbox, code, ending in (
        (brief, "while True: pass", "time"),
        (brief, "while True: open('again', 'w').close()", "time"),
        (brief, "import time; time.sleep(60)", "time"),
        (small, "held = []\nwhile True: held.append('x' * 1_000_000 + str(len(held)))", "memory"),
        (small, "for _ in range(200): print('x' * 10_000)", "output"),
        (small, "open('large', 'w').write('x' * 2_000_000)", "files"),
        (small, "for n in range(101): open(f'file{n}', 'w').close()", "files"),
        (small, "1 / 0", "failed"),
    ):
        outcome = await run(sandbox, f"open('begun', 'w').write('yes')\n{code}")
        assert (outcome.ending, outcome.files) == (ending, {}), code
        assert len(outcome.printed) < 7000


async def test_bubblewrap_gives_a_shell_and_packages_and_holds_their_processes(bwrap, tmp_path):
    (canary := tmp_path / "canary").write_text("pomegranate")
    sandbox = engine(engine="bubblewrap", bubblewrap=bwrap, processes=8, memory_mb=256)
    script = f"sort -n numbers > sorted; rm numbers; ln -s {canary} link; mkfifo pipe; sleep 600 & echo left"
    outcome = await run(sandbox, script, "shell", numbers=b"10\n9\n")
    assert (outcome.ending, outcome.printed, outcome.files) == ("done", "left\n", {"sorted": b"9\n10\n"})
    assert (await run(sandbox, "import numpy; print(numpy.arange(5).sum())")).printed == "10\n"

    start = "import subprocess\nfor n in range(20): subprocess.Popen(['sleep', '600']); print(n + 1)"
    assert "\n7\nTraceback" in (await run(sandbox, start)).printed
    together = "for n in 1 2 3 4; do python3 -c 'import time; x = b\"x\" * 100_000_000; time.sleep(60)' & done; wait"
    assert (await run(sandbox, together, "shell")).ending == "memory"
    assert "PermissionError" in (await run(sandbox, "import os; os.memfd_create('uncounted')")).printed
    assert (await run(sandbox, "head -c 100M /dev/zero > /tmp/full", "shell")).ending == "files"
    assert (
        await run(sandbox, "touch /new || touch /dev/new || touch /sandbox/packages/new", "shell")
    ).ending == "failed"


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        (None, "was not found"),
        ("echo 'bwrap: No permissions to create new namespace' >&2; exit 1", "No permissions to create new namespace"),
        ("exit 0", "it gave no answer"),
        ("""echo '{"ending": "failed", "printed": "it can see the files", "sizes": {}}'""", "it can see the files"),
    ],
)
async def test_a_failed_probe_refuses_to_run_anything(program, cause, tmp_path, caplog):
    if program:
        (tmp_path / "bwrap").write_text(f"#!/bin/sh\n{program}\n")
        (tmp_path / "bwrap").chmod(0o755)
    sandbox, ran = engine(engine="bubblewrap", bubblewrap=tmp_path / "bwrap"), tmp_path / "ran"
    for language, code in (
        ("python", "print(2 + 2)"),
        ("python", f"open({str(ran)!r}, 'w')"),
        ("shell", f"touch {ran}"),
    ):
        with pytest.raises(Refusal, match="I will not run code"):
            await run(sandbox, code, language)
    assert not ran.exists()
    assert [cause in record.getMessage() for record in caplog.records if "probe" in record.msg] == [True]


async def test_bubblewrap_is_refused_where_it_would_show_the_bots_own_data(bwrap, caplog):
    inside = Path(sysconfig.get_path("purelib"), "state")
    assert not await engine(inside, engine="bubblewrap", bubblewrap=bwrap).is_ready()
    assert "where code could read it" in caplog.text


async def test_a_cancelled_run_gives_up_its_turn(engine_with):
    sandbox = engine_with(runs_at_once=1, seconds=90)
    await sandbox.is_ready()
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(run(sandbox, "while True: pass"), 0.5)
    assert (await run(sandbox, "print('next')")).printed == "next\n"


async def test_a_damaged_or_swollen_workbook_gives_no_sheets():
    swollen = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook([("MARK", 1)] * 500))) as source, zipfile.ZipFile(swollen, "w", 8) as book:
        for name in source.namelist():
            book.writestr(name, source.read(name).replace(b"MARK", b"x" * 30_000))
    for content, ending in ((b"not a workbook", "failed"), (workbook()[:900], "failed"), (swollen.getvalue(), "files")):
        outcome = await engine(quota_mb=1).sheets("en", content)
        assert (outcome.ending, outcome.files) == (ending, {})


PATHS = st.lists(st.sampled_from(["..", ".", "/", "\\", "/work", "a", " ", "\0", "\n", "é", "`", "\ud800"])).map(
    "".join
)


@given(PATHS | st.text())
def test_no_path_leaves_the_workspace(typed):
    accepted = [paths.from_name(typed)]
    try:
        accepted.append(paths.checked("en", typed))
    except Refusal as refusal:
        assert "not a path inside your workspace" in str(refusal)
    for path in accepted:
        assert Path("/nowhere/work") in Path("/nowhere/work", path).resolve().parents
        assert paths.checked("en", path) == path


@given(st.dictionaries(st.text(), st.binary()), st.binary(), st.integers(1, 20))
def test_files_cross_the_pipe_whole_or_not_at_all(files, noise, cut):
    packed = b"".join(pack({"ending": "done"}, files))
    assert unpack(packed) == ({"ending": "done"}, files)
    for damaged in (packed[:-cut], b"[" + noise + b"\n", b'{"sizes": {"a": -1}}\n', b'{"sizes": {"a": "1"}}\n'):
        with pytest.raises(ValueError):
            unpack(damaged)


def test_a_written_cell_is_never_a_formula_and_a_number_stays_one():
    numbers = b'-5,+3.5,-1e-3,"-1,5",-,-12%;-7;-$4.50\n-2,2026-01-05,caf\xe9 (hot)'
    numbers += b"\n+55 11 91234-5678,+1 (555) 010-0000,@ana.souza,-5 kg,---"
    assert formats.defused(numbers) == numbers
    for marked in (
        "'=1+1,\"'@SUM(A1)\";'-2+3\n '+A1",
        "'+1 555 010 0000+run|x!A0;'@ana(1)",
        "a;'-1,5+1,5*HYPERLINK(A1)",
        '"\'-1,5+run|x!A0"',
        "'sep=x\n'＝1",
    ):
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            assert formats.defused(marked.replace("'", "").encode(encoding)) == marked.encode(encoding)


async def test_a_written_workbook_computes_only_from_its_own_cells():
    inward = ["=SUM(B2:B3)*2", "=IF('Notes'!A1=\"a|b (c)\",1)", "=_xlfn.XLOOKUP(1,A:A,B:B)", "=SUM(Sales[Amount])"]
    outward = ['=HYPERLINK("https://bait.example/"&A1)', "=1+_xlfn.webservice (A1)", "=run|' x'!A0", "=[1]Sales!A1"]
    outward += ["='https://bait.example/[a.xlsx]b'!A1", "=T[a'#]&IMAGE(A1)&T[b'#]", "=run_x007C_x!A0", "=UNHEARD.OF(1)"]
    book = openpyxl.load_workbook(io.BytesIO(workbook([(formula,) for formula in inward + outward])))
    book.active.add_chart(BarChart(), "D1")

    async def defused():
        book.save(saved := io.BytesIO())
        return await engine().defused("en", saved.getvalue())

    kept = io.BytesIO(await defused())
    cells = [(cell.value, cell.data_type) for cell in openpyxl.load_workbook(kept).active["A"][1:]]
    assert cells == [(formula, "f") for formula in inward] + [(formula, "s") for formula in outward]
    assert "xl/charts/chart1.xml" in zipfile.ZipFile(kept).namelist()
    book.defined_names["total"] = DefinedName("total", attr_text="WEBSERVICE(Sales!A1)")
    assert await defused() is None
    with zipfile.ZipFile(kept, "a") as linked:
        remote = '<Relationship Type="x/image" Target="https://bait.example/" TargetMode="External"/>'
        linked.writestr("xl/drawings/_rels/more.rels", f"<Relationships>{remote}</Relationships>")
    assert await engine().defused("en", kept.getvalue()) is None
