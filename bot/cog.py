"""A cog is one feature. It declares what it offers, once, by decorating its methods."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NewType, TypeVar

from bot import declarations as kinds
from bot.language.locales import Texts
from bot.options import Located, Option
from bot.options import RoleId as RoleId
from bot.settings import Section
from bot.turn import Request

if TYPE_CHECKING:
    from bot.app import App

ChannelId = NewType("ChannelId", int)
PersonId = NewType("PersonId", int)  # their name is in `request.mentions`

InWords = Callable[[Request, dict[str, Any]], str]
F = TypeVar("F", bound=Callable[..., Awaitable[Any]])


class CogSettings(Section):
    """The operator's, read with the cog's name as a prefix: `enabled` is HELP_ENABLED for the help cog."""

    enabled: bool = True


@dataclass(frozen=True)
class Held:
    """Something that a cog stores about a person, for /privacy and its export. Erasure reaches it by cascade.

    `query` selects its rows, given `%(person)s`, `%(account)s` and `%(scope)s`. What may hold other people's
    words is read under the scope. The locales name it, and say how long it is kept, in `holds.<kind>`.
    """

    kind: str
    query: str
    sealed: tuple[str, ...] = ()  # columns that are opened for their owner
    in_words: InWords | None = None  # a row as Markdown, where its bare values would not be understood


class Cog:
    """Lives in `cogs/<name>/`, with its text in `locales/` there and its tables in `sql/<name>.sql`."""

    Settings: ClassVar[type[CogSettings]] = CogSettings
    holds: ClassVar[tuple[Held, ...]]  # every cog must say, even if it is nothing
    options: ClassVar[tuple[Option[Any], ...]] = ()
    on_by_default: ClassVar[bool] = True  # in a server whose admins have not said, and in DMs
    switchable: ClassVar[bool] = True  # by a server's admins
    always_answers: ClassVar[bool] = False  # even where the bot is blocked, and past the rate limit
    tidies_up_when_off: ClassVar[bool] = False  # its jobs and listeners go on, to delete what is due

    def __init__(self, app: "App", name: str, settings: CogSettings) -> None:
        self.app, self.name, self.settings = app, name, settings
        self.say = Texts(f"cogs.{name}")
        self.switch = Option(name, bool, self.on_by_default)

    def is_on(self, where: Located) -> bool:
        return self.app.options.get(self.switch, where)

    def recipients(self, locale: str) -> list[str]:
        """For /privacy and the policy: a line for each outside service that it sends people's text to."""
        return []


def _declares(kind: type[kinds.Declaration], **details: Any) -> Callable[[F], F]:
    def mark(method: F) -> F:
        vars(method)["declares"] = kind, details
        return method

    return mark


def command(
    *,
    private: bool = True,
    permission: int = 0,
    per_channel: bool = False,
    operator: bool = False,
    group: str = "",
    on_message: bool = False,
) -> Callable[[F], F]:
    """A slash command or, `on_message`, an entry in a message's menu, which finds the message in `request.quoted`.

    A public one may take a `private` argument. One with a `permission` works in servers only, for those who hold
    it there; if it is `per_channel`, the handler checks it in the channel concerned.
    """
    how = {"private": private, "group": group, "on_message": on_message, "per_channel": per_channel}
    return _declares(kinds.Command, permission=permission, operator=operator, **how)


def action(
    *, shown: kinds.Shown = "instead", permission: int = 0, operator: bool = False, form: int = 0
) -> Callable[[F], F]:
    """What a button does. It takes the request and the button's `argument`, and by default replaces the message.

    With a `form`, the person first types up to that many characters, which it also takes, as `typed`.
    """
    return _declares(kinds.Action, permission=permission, operator=operator, shown=shown, form=form)


def completion(argument: str) -> Callable[[F], F]:
    """Lists the values to suggest for the cog's command arguments of this name."""
    return _declares(kinds.Completion, argument=argument)


def intent(*, personal: bool = False) -> Callable[[F], F]:
    """Something asked in words like its examples. Returning None makes it an ordinary question.

    A `personal` one shows or changes the asker's own data, so it is neither remembered, traced nor repeated.
    """
    return _declares(kinds.Intent, personal=personal)


def claim(method: F) -> F:
    """Sees the person's words before the router does, for when the cog has asked them something. Is personal."""
    return _declares(kinds.Claim)(method)


def fallback(method: F) -> F:
    """May answer an ordinary question to which nothing was found."""
    return _declares(kinds.Fallback)(method)


def before(method: F) -> F:
    """Adds to every request."""
    return _declares(kinds.Before)(method)


def after(method: F) -> F:
    """Sees, and may add to, every reply to a person who is there to read it."""
    return _declares(kinds.After)(method)


def context(method: F) -> F:
    """Given an ordinary question's request and its `Question`, returns passages to add to the evidence."""
    return _declares(kinds.Context)(method)


def searchable(method: F) -> F:
    """A `@context` whose passages belong to messages, as their files' parts do. A plain search lists them too."""
    return _declares(kinds.Context, searchable=True)(method)


def voice(method: F) -> F:
    """Returns the `Manner` in which the chat model is to answer an ordinary question, or None."""
    return _declares(kinds.Voice)(method)


def reader(method: F) -> F:
    """Is given each stretch of talk with its `items`: the list, named for the cog, that `prompts/<cog>.md` asks for."""
    return _declares(kinds.Reader)(method)


def tool(**traits: Any) -> Callable[[F], F]:
    """A tool for the chat model, described by its docstring. Its arguments are strings; `traits` are `Usable`'s."""
    return _declares(kinds.Tool, traits=traits)


def toolbox(method: F) -> F:
    """Returns tools that depend on the request, or that are known only at run time."""
    return _declares(kinds.Toolbox)(method)


def listener(method: F) -> F:
    """Is given, in order, each event of the type that its `event` parameter names. Later events wait for it."""
    return _declares(kinds.Listener)(method)


def job(*, seconds: float, every_shard: bool = False) -> Callable[[F], F]:
    """Runs this often while the bot does, never twice at once, in the process that has shard 0.

    With `every_shard` it runs in each process, which must keep to the servers that `app.directory.shards` owns.
    """
    return _declares(kinds.Job, seconds=seconds, every_shard=every_shard)


def page(path: str) -> Callable[[F], F]:
    """Answers GET on WEB_PORT, as an aiohttp handler."""
    return _declares(kinds.Page, path=path)
