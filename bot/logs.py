"""The log: on standard error and in rotating files, with no message text and no secret."""

import logging
import os
import re
import traceback
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

from bot.errors import Problem

_OURS = ("bot.", "cogs.")
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|DATABASE_URL|RPC_URL")
_MEGABYTES, _FILES = 5, 5


class Discreet(logging.Formatter):
    """An exception's words can repeat anything, so only Earshot's own are shown. Others give their type and place."""

    def format(self, record: logging.LogRecord) -> str:
        if record.name.startswith(_OURS):
            arguments = record.args if isinstance(record.args, tuple) else ()
            text = str(record.msg) % tuple(map(_shown, arguments)) if arguments else str(record.msg)
        else:  # a library may have put anything in its message
            text = f"{record.levelname.capitalize()} from {record.name} at {record.filename}:{record.lineno}"
        error, seen = record.exc_info[1] if record.exc_info else None, set[int]()
        while error and id(error) not in seen:
            seen.add(id(error))
            text += f"\n{_shown(error)}\n" + "".join(traceback.format_tb(error.__traceback__)).rstrip()
            error = error.__cause__ or error.__context__
        for name, value in os.environ.items():
            text = text.replace(value, "[secret]") if len(value) >= 8 and _SECRET_NAME.search(name) else text
        return f"{self.formatTime(record, self.datefmt)} {text}"


def _shown(value: Any) -> Any:
    is_ours = type(value).__module__.startswith(_OURS) and not getattr(value, "holds_peoples_words", False)
    if not isinstance(value, BaseException) or is_ours:
        return value
    code = getattr(value, "sqlstate", None) or (
        os.strerror(value.errno) if isinstance(value, OSError) and value.errno else ""
    )
    return type(value).__name__ + f" ({code})" * bool(code)


def to_standard_error() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Discreet(datefmt="%H:%M:%S"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # or a line that a full disk refuses is printed raw, with all that it should hide
    for name, level in {"bot": "INFO", "cogs": "INFO", "discord": "ERROR", "psycopg.pool": "ERROR"}.items():
        logging.getLogger(name).setLevel(level)


def to_file(path: Path) -> None:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        handler = RotatingFileHandler(path, maxBytes=_MEGABYTES << 20, backupCount=_FILES - 1, encoding="utf-8")
    except OSError as error:
        raise Problem(f"Cannot write {path}: {error.strerror}. Set DATA_DIR to a folder of yours.") from None
    handler.setFormatter(Discreet(datefmt="%Y-%m-%d %H:%M:%S"))
    logging.getLogger().addHandler(handler)
