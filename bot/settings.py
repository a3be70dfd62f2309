"""Settings, read from the environment and from `.env`."""

import io
import os
import re
from pathlib import Path
from typing import Annotated, Any, TypeVar
from zoneinfo import ZoneInfo

import charset_normalizer
from dotenv.parser import parse_stream
from pydantic import BeforeValidator, Field, HttpUrl, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from bot.errors import Problem
from bot.files import DEFAULT_DATA_DIR, HOME


def _split(value: Any) -> Any:
    return re.findall(r"[^\s,;]+", value) if isinstance(value, str) else value


Snowflake = Annotated[int, Field(gt=0, lt=2**63)]
Ids = Annotated[tuple[Snowflake, ...], NoDecode, BeforeValidator(_split)]
Names = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split)]


class Section(BaseSettings):
    """Some of the settings. The core has one section, and so has each cog."""

    model_config = SettingsConfigDict(env_ignore_empty=True, frozen=True, str_strip_whitespace=True)


class Settings(Section):
    discord_token: SecretStr | None = None
    discord_api_url: HttpUrl = HttpUrl("https://discord.com/api")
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

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return (HOME / folder.expanduser()).resolve()

    @field_validator("secret_key")
    @classmethod
    def _usable_key(cls, key: SecretStr | None) -> SecretStr | None:
        if key and not re.fullmatch(r"[\w+/-]{43}=", key.get_secret_value(), re.ASCII):
            raise ValueError("it must be 32 bytes in base64, as `openssl rand -base64 32` prints")
        return key

    @field_validator("discord_token")
    @classmethod
    def _bare_token(cls, token: SecretStr | None) -> SecretStr | None:
        if token is None:
            return None
        bare = token.get_secret_value().strip().removeprefix("Bot ")
        if not re.fullmatch(r"[!-~]+", bare):
            raise ValueError("a token has no spaces, curly quotes or accents")
        return SecretStr(bare)


S = TypeVar("S", bound=Section)


def read(section: type[S], prefix: str = "") -> S:
    try:
        return section(_env_prefix=prefix)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        name, cause = f"{prefix}{error['loc'][0]}".upper(), error["msg"].removeprefix("Value error, ")
        raise Problem(f"{name} is not valid: {cause}. Correct it in .env or the environment.") from None


def load_env_file() -> None:
    """Adds `.env` to the environment, where providers' libraries look for their keys. The environment wins."""
    path = Path(os.environ.get("ENV_FILE") or HOME / ".env")
    try:
        text = str(charset_normalizer.from_path(path).best() or "")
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
    os.environ.update({name: value for name, value in values.items() if name not in os.environ})
