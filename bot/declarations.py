"""What cogs have declared, as the core and the front ends see it."""

import inspect
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin, get_type_hints

from bot.turn import Manner, Passage, Reply, Request, Usable

if TYPE_CHECKING:
    from bot.cog import Cog


@dataclass(frozen=True)
class Argument:
    name: str
    type: Any  # str, int, bool, ChannelId, RoleId, PersonId or Attachment
    required: bool
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Declaration:
    cog: "Cog"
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
class Guarded(Declaration):
    """Something that a person runs. `Gate.admit` checks who they are each time."""

    handler: Callable[..., Awaitable[Reply]]
    permission: int
    operator: bool


@dataclass(frozen=True)
class Command(Guarded):
    private: bool
    group: str
    on_message: bool
    per_channel: bool

    @property
    def name(self) -> str:
        """As it is typed: `schedule_list` in the group "schedule" is "schedule list"."""
        return self._key.replace("_", " ", 1) if self.group else self._key

    @property
    def _key(self) -> str:
        return self.handler.__name__.removesuffix("_")  # for a name that is taken, such as `say`

    def describe(self, locale: str, argument: str = "description") -> str:
        return self.cog.say(locale, f"commands.{self._key}.{argument}")

    def is_private(self, arguments: dict[str, Any]) -> bool:
        return self.private or bool(arguments.get("private"))


Shown = Literal["instead", "privately", "publicly"]


@dataclass(frozen=True)
class Action(Guarded):
    shown: Shown
    form: int  # the most characters that its form takes, if it has one

    def form_text(self, locale: str, part: Literal["title", "label"]) -> str:
        return self.cog.say(locale, f"forms.{self.name}.{part}")


@dataclass(frozen=True)
class Completion(Declaration):
    handler: Callable[[Request], Awaitable[Sequence[str]]]
    argument: str

    @property
    def name(self) -> str:
        return f"{self.cog.name}.{self.argument}"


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
class Fallback(Declaration):
    handler: Callable[[Request], Awaitable[Reply | None]]


@dataclass(frozen=True)
class Before(Declaration):
    handler: Callable[[Request], Awaitable[Request]]


@dataclass(frozen=True)
class After(Declaration):
    handler: Callable[[Request, Reply], Awaitable[Reply]]


@dataclass(frozen=True)
class Context(Declaration):
    handler: Callable[..., Awaitable[Sequence[Passage]]]
    searchable: bool = False


@dataclass(frozen=True)
class Voice(Declaration):
    handler: Callable[[Request], Awaitable[Manner | None]]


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
    traits: dict[str, Any]

    @property
    def usable(self) -> Usable:
        arguments = self.arguments
        properties = {
            argument.name: {"type": "string", **({"enum": list(argument.choices)} if argument.choices else {})}
            for argument in arguments
        }
        schema = {"type": "object", "properties": properties, "required": [a.name for a in arguments if a.required]}

        async def run(request: Request, given: dict[str, Any]) -> Any:
            return await self.handler(request, **{name: str(given[name]) for name in properties if name in given})

        return Usable(self.name, inspect.getdoc(self.handler) or "", schema, run, **self.traits)


@dataclass(frozen=True)
class Toolbox(Declaration):
    handler: Callable[[Request], Awaitable[Sequence[Usable]]]


@dataclass(frozen=True)
class Listener(Declaration):
    event: Any = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "event", get_type_hints(self.handler)["event"])


@dataclass(frozen=True)
class Job(Declaration):
    seconds: float
    every_shard: bool


@dataclass(frozen=True)
class Page(Declaration):
    path: str


@dataclass
class Declared:
    """Everything that the loaded cogs offer."""

    kinds: dict[str, type["Cog"]] = field(default_factory=dict)  # every cog, switched on or not
    cogs: list["Cog"] = field(default_factory=list)
    commands: dict[str, Command] = field(default_factory=dict)
    actions: dict[str, Action] = field(default_factory=dict)
    completions: dict[str, Completion] = field(default_factory=dict)
    intents: dict[str, Intent] = field(default_factory=dict)
    tools: dict[str, Tool] = field(default_factory=dict)
    toolboxes: list[Toolbox] = field(default_factory=list)
    contexts: list[Context] = field(default_factory=list)
    voices: list[Voice] = field(default_factory=list)
    listeners: list[Listener] = field(default_factory=list)
    jobs: list[Job] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    fallbacks: list[Fallback] = field(default_factory=list)
    befores: list[Before] = field(default_factory=list)
    afters: list[After] = field(default_factory=list)
    readers: list[Reader] = field(default_factory=list)
    pages: list[Page] = field(default_factory=list)

    def add(self, cog: "Cog") -> None:
        """Of one that is switched off, only the background work."""
        if cog.settings.enabled:
            self.cogs.append(cog)
        methods = {name: method for kind in type(cog).__mro__[::-1] for name, method in vars(kind).items()}
        for name, method in methods.items():
            if hasattr(method, "declares") and (cog.settings.enabled or method.declares[0] in (Job, Listener)):
                kind, details = method.declares
                declared = kind(cog, getattr(cog, name), **details)
                shelf = getattr(self, kind.__name__.lower() + ("es" if kind is Toolbox else "s"))
                if isinstance(shelf, list):
                    shelf.append(declared)
                elif shelf.setdefault(declared.name, declared) is not declared:
                    raise ValueError(f"{cog.name} and {shelf[declared.name].cog.name} both declare {name}")

    def implementing(self, contract: Any) -> list[Any]:
        """The loaded cogs that fit one of the protocols in `bot.contracts`."""
        return [cog for cog in self.cogs if isinstance(cog, contract)]


def _argument(name: str, hint: Any, required: bool) -> Argument:
    if get_origin(hint) is Literal:
        return Argument(name, str, required, get_args(hint))
    return _argument(name, get_args(hint)[0], required) if get_args(hint) else Argument(name, hint, required)
