"""Spec: one frozen, validated description of what is on screen, to and from the URL."""

import re
from collections.abc import Collection, Mapping
from functools import cache, cached_property
from typing import Annotated, Any, ClassVar, Literal, Self
from urllib.parse import parse_qsl, urlencode

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from abf_core.arrays import Domain
from abf_core.errors import InputError

LINK_FORMAT = 1
MAX_LINK = 32_000
MAX_POINTS = 5000
MAX_EDITS = 40
MAX_REPLY, MAX_WORK = 600, 24_000  # characters of a student's answer, and of all their work once packed
MAX_PARAMETERS = 12  # of a typed model or target
OWN_TABLE, DRAWING = "table", "drawing"  # targets whose content is in `data` and in `drawn`
EDITS = ("added", "removed", "removed_rows")
MAIN_PLOT = "plot"  # in place of a panel's name
ALWAYS_IN_LINK = ("task", "target", "family", "count")

Patch = dict[str, Any]  # new values for fields or panel options; None restores the default
Listed = BeforeValidator(
    lambda value: [v for v in value.split(",") if v] if isinstance(value, str) else value
)
Number = Annotated[float, Field(ge=-1e100, le=1e100)]
Positive = Annotated[float, Field(ge=1e-100, le=1e100)]
Name = Annotated[str, Field(max_length=200)]
Numbering = Annotated[tuple[Annotated[int, Field(ge=0)], ...], Listed, Field(max_length=MAX_EDITS)]
SampleSize = Annotated[int, Field(ge=2, le=MAX_POINTS)]


class Spec(BaseModel):
    """What the links of all tasks have. A task's subclass adds fields, and gives the missing defaults.

    Each field is the query parameter of the same name, and docs/page.md describes them. `options` holds the
    other parameters as text: those of panels, and any that only another task reads.
    """

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    TARGET_FIELDS: ClassVar[tuple[str, ...]] = ("domain", "data", "x", "drawn", "dates", "values", *EDITS)
    SAMPLING_FIELDS: ClassVar[tuple[str, ...]] = ("n", "seed")

    POINT_SIZE: ClassVar[int] = 2  # numbers for each point in `added`
    MOST_EDITS: ClassVar[int] = MAX_EDITS

    task: str
    target: str
    family: Name
    count: int | None

    domain: Annotated[Domain, Listed] | None = Field(None, description="two numbers, such as 0,1")
    n: SampleSize
    seed: Annotated[int, Field(ge=0, le=10**9)] = 0
    data: Annotated[str, Field(pattern="^[0-9a-f]{16}$")] | None = None
    x: Name | None = None
    values: Annotated[tuple[Name, ...], Listed, Field(max_length=MAX_PARAMETERS)] = ()
    drawn: Annotated[tuple[Number, ...], Listed, Field(max_length=201)] = ()
    dates: Annotated[tuple[Literal["x", "y"], ...], Listed, Field(max_length=2)] = ()
    added: Annotated[tuple[Number, ...], Listed, Field(max_length=2 * MAX_EDITS)] = ()
    removed: Numbering = ()
    removed_rows: Numbering = ()

    parts: bool = False
    pins: Annotated[tuple[Name, ...], Listed, Field(max_length=64)] = ()
    views: Annotated[tuple[Name, ...], Listed, Field(max_length=24)] = ()
    present: bool = False
    intro: bool = False
    focus: Name | None = None
    sliders: Annotated[tuple[Name, ...], Listed, Field(max_length=12)] = ()
    embed: bool = False
    lesson: Name | None = None
    step: Annotated[int, Field(ge=1, le=1000)] = 1
    answer: bool = False
    guess: Annotated[str, Field(max_length=MAX_REPLY)] | None = Field(
        None, description=f"up to {MAX_REPLY} characters"
    )
    sketch: Annotated[tuple[Number, ...], Listed, Field(max_length=201)] = ()
    student: Annotated[str, Field(max_length=80)] | None = None
    work: Annotated[str, Field(max_length=MAX_WORK)] | None = None
    options: Annotated[dict[str, Annotated[str, Field(max_length=2000)]], Field(max_length=64)] = {}

    @model_validator(mode="after")
    def _has_whole_points(self) -> Self:
        if len(self.added) % self.POINT_SIZE:
            parts = "an x and a y" if self.POINT_SIZE == 2 else "two inputs and a class"
            raise InputError(f'"added" must list {parts} for each point.')
        return self

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """A Spec from parameters. One that is None or absent takes its default."""
        given = {name: value for name, value in values.items() if value is not None and value != ""}
        options = {name: as_text(given.pop(name)) for name in sorted(given.keys() - cls.defaults())}
        try:
            return cls(**given, options=options)
        except ValidationError as error:
            raise InputError(_explain(cls, error)) from None

    @classmethod
    @cache
    def defaults(cls) -> dict[str, Any]:
        return {name: field.default for name, field in cls.model_fields.items() if name != "options"}

    def changed(self, patch: Patch) -> Self:
        """With a patch that keeps the task."""
        return self.of({**self.chosen, **patch})

    def replaced_by(self, other: "Spec") -> Patch:
        """The patch that turns this Spec into the other."""
        return dict.fromkeys(self.chosen) | other.chosen

    def new_target(self, target: str, keeping: Collection[str] = ()) -> Patch:
        """The patch that sets another target, and clears what belonged to this one."""
        return {name: None for name in self.TARGET_FIELDS if name not in keeping} | {"target": target}

    @property
    def classifies(self) -> bool:
        """Whether y holds the labels 0 and 1."""
        return False

    @property
    def n_edits(self) -> int:
        return len(self.added) // self.POINT_SIZE + len(self.removed) + len(self.removed_rows)

    @property
    def data_fields(self) -> dict[str, Any]:
        """All that the points depend on."""
        return {
            name: getattr(self, name)
            for name in ("task", "target", *self.TARGET_FIELDS, *self.SAMPLING_FIELDS)
        }

    @cached_property
    def chosen(self) -> dict[str, Any]:
        """The parameters that a link must state."""
        return {
            name: value
            for name, default in self.defaults().items()
            if (value := getattr(self, name)) is not None and (name in ALWAYS_IN_LINK or value != default)
        } | self.options

    @cached_property
    def query(self) -> str:
        pairs = {name: as_text(value) for name, value in self.chosen.items()}
        return urlencode({"v": LINK_FORMAT, **pairs}, safe=",/")


def query_values(query: str) -> dict[str, str]:
    if len(query) > MAX_LINK:
        raise InputError(f"The link is longer than {MAX_LINK:,} characters.")
    values = dict(parse_qsl(query.removeprefix("?")))
    if values.get("v", "1") != str(LINK_FORMAT):
        raise InputError(
            f"This link is in format {values['v'][:10]}; this version reads format {LINK_FORMAT}."
        )
    return values


def as_text(value: object) -> str:
    """A value as a link writes it."""
    if isinstance(value, tuple | list):
        return ",".join(map(as_text, value))
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    return str(int(value) if isinstance(value, bool) else value)


def _explain(kind: type[Spec], error: ValidationError) -> str:
    first = error.errors()[0]
    if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
        return str(cause)
    name = first["loc"][0] if first["loc"] else "link"
    rule = re.sub(r"^(Input|String|Tuple|Dictionary)", "it", first["msg"]).split(", unable")[0]
    if (field := kind.model_fields.get(str(name))) and field.description:
        rule = f"it should be {field.description}"
    return f'"{str(name)[:40]}" cannot be {str(first["input"])[:40]}: {rule}.'
