"""A cog is one feature. It declares what it offers, once, by decorating its methods."""

import inspect
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NewType, TypeVar, get_args, get_origin, get_type_hints

from bot.language.locales import Texts
from bot.messages import Message
from bot.settings import Section
from bot.turn import Reply, Request

if TYPE_CHECKING:
    from bot.app import App

ChannelId = NewType("ChannelId", int)
RoleId = NewType("RoleId", int)

F = TypeVar("F", bound=Callable[..., Awaitable[Any]])


class CogSettings(Section):
    """Read with the cog's name as a prefix: `enabled` is HELP_ENABLED for the help cog."""

    enabled: bool = True


class Cog:
    """Lives in `cogs/<name>/`, with its text in `locales/` there and its tables in `sql/<name>.sql`."""

    Settings: ClassVar[type[CogSettings]] = CogSettings

    def __init__(self, app: "App", name: str, settings: CogSettings) -> None:
        self.app, self.name = app, name
        self.say = Texts(f"cogs.{name}")


@dataclass(frozen=True)
class Argument:
    name: str
    type: Any  # str, int, bool, ChannelId or RoleId
    required: bool
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Declaration:
    cog: Cog
    handler: Callable[..., Awaitable[Any]]

    @property
    def name(self) -> str:
        return self.handler.__name__

    @property
    def arguments(self) -> list[Argument]:
        """The handler's parameters, after the request."""
        hints = get_type_hints(self.handler)
        _, *parameters = inspect.signature(self.handler).parameters.values()
        return [_argument(p.name, hints[p.name], p.default is p.empty) for p in parameters]


@dataclass(frozen=True)
class Command(Declaration):
    handler: Callable[..., Awaitable[Reply]]
    private: bool
    permission: int
    group: str
    on_message: bool

    @property
    def name(self) -> str:
        """As it is typed: `schedule_list` in the group "schedule" is "schedule list"."""
        return self.handler.__name__.replace("_", " ", 1) if self.group else self.handler.__name__

    def describe(self, locale: str, argument: str = "description") -> str:
        return self.cog.say(locale, f"commands.{self.handler.__name__}.{argument}")

    def is_private(self, arguments: dict[str, Any]) -> bool:
        return self.private or bool(arguments.get("private"))


Shown = Literal["instead", "privately", "publicly"]


@dataclass(frozen=True)
class Action(Declaration):
    handler: Callable[..., Awaitable[Reply]]
    shown: Shown


@dataclass(frozen=True)
class Intent(Declaration):
    handler: Callable[..., Awaitable[Reply | None]]
    personal: bool

    def examples(self, locale: str) -> list[str]:
        return self.cog.say.lines(locale, f"intents.{self.name}")


@dataclass(frozen=True)
class Claim(Declaration):
    handler: Callable[[Request], Awaitable[Reply | None]]


@dataclass(frozen=True)
class Before(Declaration):
    handler: Callable[[Request], Awaitable[Request]]


@dataclass(frozen=True)
class After(Declaration):
    handler: Callable[[Request, Reply], Awaitable[Reply]]


@dataclass(frozen=True)
class Reader(Declaration):
    @property
    def name(self) -> str:
        return self.cog.name

    @property
    def item(self) -> Any:
        return get_args(get_type_hints(self.handler)["items"])[0]


@dataclass(frozen=True)
class Tool(Declaration):
    handler: Callable[..., Awaitable[Sequence[Message]]]


@dataclass(frozen=True)
class Listener(Declaration):
    @property
    def event(self) -> Any:
        return get_type_hints(self.handler)["event"]


@dataclass(frozen=True)
class Job(Declaration):
    seconds: float


def _declares(kind: type[Declaration], **details: Any) -> Callable[[F], F]:
    def mark(method: F) -> F:
        vars(method)["declares"] = kind, details
        return method

    return mark


def command(
    *, private: bool = True, permission: int = 0, group: str = "", on_message: bool = False
) -> Callable[[F], F]:
    """A slash command or, `on_message`, an entry in a message's menu, which finds the message in `request.quoted`.

    A public one may take a `private` argument. One with a `permission` works in servers only, and is shown only to
    its holders. Admins can override that, so the handler must still check.
    """
    return _declares(Command, private=private, permission=permission, group=group, on_message=on_message)


def action(*, shown: Shown = "instead") -> Callable[[F], F]:
    """What a button does. It takes the request and the button's argument, and by default replaces the message."""
    return _declares(Action, shown=shown)


def intent(*, personal: bool = False) -> Callable[[F], F]:
    """Something asked in words like its examples. Returning None makes it an ordinary question.

    A `personal` one shows or changes the asker's own data, so it is neither remembered nor repeated.
    """
    return _declares(Intent, personal=personal)


def claim(method: F) -> F:
    """Sees the person's words before the router does, for when the cog has asked them something. Is personal."""
    return _declares(Claim)(method)


def before(method: F) -> F:
    """Adds to every request."""
    return _declares(Before)(method)


def after(method: F) -> F:
    """Sees, and may add to, every reply to a person who is there to read it."""
    return _declares(After)(method)


def reader(method: F) -> F:
    """Is given each stretch of talk with its `items`: the list, named for the cog, that `prompts/<cog>.md` asks for."""
    return _declares(Reader)(method)


def tool(method: F) -> F:
    """A read-only tool, described to the chat model by its docstring. Its arguments are strings."""
    return _declares(Tool)(method)


def listener(method: F) -> F:
    """Is given, in order, each event of the type that its `event` parameter names."""
    return _declares(Listener)(method)


def job(*, seconds: float) -> Callable[[F], F]:
    """Runs this often while the bot does, never twice at once."""
    return _declares(Job, seconds=seconds)


@dataclass
class Declared:
    """Everything that the loaded cogs offer."""

    cogs: list[Cog] = field(default_factory=list)
    commands: dict[str, Command] = field(default_factory=dict)
    actions: dict[str, Action] = field(default_factory=dict)
    intents: dict[str, Intent] = field(default_factory=dict)
    tools: dict[str, Tool] = field(default_factory=dict)
    listeners: list[Listener] = field(default_factory=list)
    jobs: list[Job] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    befores: list[Before] = field(default_factory=list)
    afters: list[After] = field(default_factory=list)
    readers: list[Reader] = field(default_factory=list)

    def add(self, cog: Cog) -> None:
        self.cogs.append(cog)
        for name, method in vars(type(cog)).items():
            if hasattr(method, "declares"):
                kind, details = method.declares
                declared, shelf = kind(cog, getattr(cog, name), **details), getattr(self, f"{kind.__name__.lower()}s")
                if isinstance(shelf, list):
                    shelf.append(declared)
                elif shelf.setdefault(declared.name, declared) is not declared:
                    raise ValueError(f"{cog.name} and {shelf[declared.name].cog.name} both declare {name}")


def _argument(name: str, hint: Any, required: bool) -> Argument:
    if get_origin(hint) is Literal:
        return Argument(name, str, required, get_args(hint))
    return _argument(name, get_args(hint)[0], required) if get_args(hint) else Argument(name, hint, required)
