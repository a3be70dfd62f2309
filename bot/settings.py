"""Settings, read from the environment and from `.env`."""

import io
import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar
from zoneinfo import ZoneInfo

from dotenv.parser import parse_stream
from pydantic import BeforeValidator, Field, HttpUrl, SecretStr, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from bot.errors import Problem
from bot.files import DEFAULT_DATA_DIR, HOME
from bot.language.decoding import text_of


def _split(value: Any) -> Any:
    return re.findall(r"[^\s,;]+", value) if isinstance(value, str) else value


def _ids(value: Any) -> Any:
    if isinstance(value, str) and not all(part.isdecimal() for part in _split(value)):
        raise ValueError("write ids, not names; with Developer Mode on, Discord's right-click menus copy them")
    return _split(value)


def _ranges(value: Any) -> Any:
    """Reads "0-3, 8"."""
    if not isinstance(value, str):
        return value
    spans = [re.fullmatch(r"(\d{1,4})(?:[-–](\d{1,4}))?", part) for part in _split(re.sub(r" *([-–]) *", "-", value))]
    if not all(span and int(span[1]) <= int(span[2] or span[1]) for span in spans):
        raise ValueError("write it as numbers or ranges, such as 0-3")
    return sorted({id_ for span in spans if span for id_ in range(int(span[1]), int(span[2] or span[1]) + 1)})


Snowflake = Annotated[int, Field(gt=0, lt=2**63)]
Ids = Annotated[tuple[Snowflake, ...], NoDecode, BeforeValidator(_ids)]
Names = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)]


class Section(BaseSettings):
    """Some of the settings. The core has one section, and so has each cog."""

    model_config = SettingsConfigDict(env_ignore_empty=True, frozen=True, str_strip_whitespace=True)


class Settings(Section):
    discord_token: SecretStr | None = None
    discord_api_url: HttpUrl = HttpUrl("https://discord.com/api")
    discord_cdn_url: HttpUrl = HttpUrl("https://cdn.discordapp.com")
    telegram_token: SecretStr | None = None
    telegram_api_url: HttpUrl = HttpUrl("https://api.telegram.org")
    telegram_enrolment: Literal["closed", "open"] = "closed"
    telegram_free_dollars: float = Field(0.5, ge=0)
    telegram_paid_dollars: float = Field(20, ge=0)
    telegram_suspended_message: str = ""
    data_dir: Path = DEFAULT_DATA_DIR
    database_url: SecretStr | None = None
    secret_key: SecretStr | None = None
    chat_model: str | None = None
    chat_fallback_models: Names = ()
    extraction_model: str | None = None
    extraction_pause_seconds: float = Field(60, ge=0)
    embedding_model: str | None = None
    llm_base_url: HttpUrl | None = None
    llm_api_key: SecretStr | None = None
    llm_timeout_seconds: float = Field(60, gt=0)
    llm_retries: int = Field(1, ge=0, le=10)
    llm_requests_per_minute: int = Field(300, gt=0)
    answer_timezone: ZoneInfo = ZoneInfo("UTC")
    allowed_models: Names = ()
    server_budget_dollars: float = Field(100, ge=0)
    person_budget_dollars: float = Field(10, ge=0)
    unpriced_dollars_per_million: float = Field(1, ge=0)
    requests_per_minute: int = Field(30, gt=0)
    operator_ids: Ids = ()
    operator_contact: str = ""
    backup_dir: Path | None = None
    backup_every_hours: float = Field(24, ge=0)
    backup_keep_days: float = Field(14, gt=0, le=36500)
    health_port: int = Field(9464, ge=0, le=65535)
    web_host: str = "127.0.0.1"
    web_port: int = Field(8080, ge=0, le=65535)
    public_url: HttpUrl | None = None
    shard_count: int = Field(1, ge=1, le=10_000)
    shard_ids: Annotated[tuple[int, ...], NoDecode, BeforeValidator(_ranges)] = ()

    @property
    def models(self) -> list[str]:
        """Every one that is named."""
        first = self.chat_model, self.extraction_model, self.embedding_model
        return list(dict.fromkeys(filter(None, (*first, *self.chat_fallback_models, *self.allowed_models))))

    @property
    def backups(self) -> Path:
        return self.backup_dir or self.data_dir / "backups"

    @field_validator("shard_ids")
    @classmethod
    def _existing(cls, ids: tuple[int, ...], known: ValidationInfo) -> tuple[int, ...]:
        if not all(0 <= id_ < known.data.get("shard_count", 1) for id_ in ids):
            raise ValueError("shards are numbered from 0 to one less than SHARD_COUNT")
        return ids

    @field_validator("data_dir", "backup_dir")
    @classmethod
    def _absolute(cls, folder: Path | None) -> Path | None:
        return folder and (HOME / folder.expanduser()).resolve()

    @field_validator("secret_key")
    @classmethod
    def _usable_key(cls, key: SecretStr | None) -> SecretStr | None:
        if key and not re.fullmatch(r"[\w+/-]{43}=", key.get_secret_value(), re.ASCII):
            raise ValueError("it must be 32 bytes in base64, as `openssl rand -base64 32` prints")
        return key

    @field_validator("discord_token", "telegram_token")
    @classmethod
    def _bare_token(cls, token: SecretStr | None) -> SecretStr | None:
        if token is None:
            return None
        bare = token.get_secret_value().strip().removeprefix("Bot ")
        if not re.fullmatch(r"[!-~]+", bare):
            raise ValueError("a token has no spaces, curly quotes or accents")
        return SecretStr(bare)


S = TypeVar("S", bound=Section)
_CLEARER = {"bool_parsing": "write true or false", "zoneinfo_str": "write a zone such as America/Sao_Paulo"}


def read(section: type[S], prefix: str = "") -> S:
    try:
        return section(_env_prefix=prefix)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        name, cause = f"{prefix}{error['loc'][0]}".upper(), error["msg"].removeprefix("Value error, ")
        cause = _CLEARER.get(error["type"], cause)
        raise Problem(f"{name} is not valid: {cause}. Correct it in .env or the environment.") from None


_from_file: set[tuple[str, str]] = set()  # so that a second reading can replace them


def env_file() -> Path:
    return Path(os.environ.get("ENV_FILE") or HOME / ".env")


def env_text(path: Path) -> str:
    """Raises OSError and Problem."""
    if (text := text_of(path.read_bytes())) is None:
        raise Problem(f"{path} is not in an encoding that Earshot reads. Save it as UTF-8.")
    return text


def load_env_file() -> None:
    """Adds `.env` to the environment, where providers' libraries look for their keys. The environment wins."""
    path = env_file()
    try:
        text = env_text(path)
    except OSError as error:
        if isinstance(error, FileNotFoundError) and not os.environ.get("ENV_FILE"):
            return
        raise Problem(f"Cannot read {path}: {error.strerror}. Check the path and its permissions.") from None
    values = {}
    for line in parse_stream(io.StringIO(text, newline=None)):
        if line.error or (line.key and (line.value is None or not re.fullmatch(r"\w+", line.key, re.ASCII))):
            raise Problem(f"{path} has a line that is not NAME=value, near line {line.original.line}. Correct it.")
        if line.key and line.value:
            values[line.key] = line.value
    for name, _ in _from_file.intersection(os.environ.items()):
        del os.environ[name]
    added = {name: value for name, value in values.items() if name not in os.environ}
    _from_file.update(added.items())
    os.environ.update(added)
