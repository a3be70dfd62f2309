"""Encrypts what a copy of the database alone must not reveal."""

from functools import cached_property

from cryptography.fernet import Fernet, InvalidToken

from bot.errors import Problem
from bot.files import locked, replace_file
from bot.settings import Settings


class Seal:
    """Its key is SECRET_KEY, or else a file in DATA_DIR that is made on first use."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def close(self, text: str) -> str:
        return self._fernet.encrypt(text.encode()).decode()

    def open(self, sealed: str) -> str | None:
        """None if it was sealed with another key."""
        try:
            return self._fernet.decrypt(sealed).decode()
        except InvalidToken:
            return None

    @cached_property
    def _fernet(self) -> Fernet:
        if self._settings.secret_key:
            return Fernet(self._settings.secret_key.get_secret_value())
        path = self._settings.data_dir / "secret.key"
        with locked(path.with_suffix(".lock")):
            if not path.exists():
                replace_file(path, Fernet.generate_key())
        try:
            return Fernet(path.read_bytes().strip())
        except ValueError:
            raise Problem(f"{path} is damaged. Restore it from a backup.") from None
