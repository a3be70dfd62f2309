"""Where Earshot's own files are, in a checkout or an installed wheel."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
IN_CHECKOUT = not (_PACKAGE / "bundled").is_dir()
ROOT = _PACKAGE.parent if IN_CHECKOUT else _PACKAGE / "bundled"
HOME = ROOT if IN_CHECKOUT else Path.cwd()  # holds `.env`, and anchors the paths in it
DEFAULT_DATA_DIR = ROOT / "data" / "state" if IN_CHECKOUT else platformdirs.user_data_path("earshot")
CACHE_DIR = platformdirs.user_cache_path("earshot")


def prompt(name: str) -> str:
    return (ROOT / "prompts" / f"{name}.md").read_text(encoding="utf-8").strip()


def replace_file(path: Path, content: bytes) -> None:
    """All of it or none, even across a power cut, and readable by this account alone."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as draft:
            draft.write(content)
            draft.flush()
            os.fsync(draft.fileno())
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keeps other processes out of a step that must run alone."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
