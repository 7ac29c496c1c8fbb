"""The link of the surface task."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal, Self
from urllib.parse import unquote

from pydantic import Field

from abf_core.surfaces import CLASSES

from .fit_spec import FitSpec
from .spec import Listed, Number, Patch, SampleSize

MAX_INPUTS, MAX_PLACED = 10, 150
CLICKS = "clicks"  # the target whose points are all placed by hand

Input = Annotated[int, Field(ge=1, le=MAX_INPUTS)]


class SurfaceSpec(FitSpec):
    TARGET_FIELDS = (*FitSpec.TARGET_FIELDS, "inputs", "dimension")
    POINT_SIZE, MOST_EDITS, LEAST_INPUTS = 3, MAX_PLACED, 2

    task: Literal["surface"] = "surface"
    target: str = "franke"
    count: int = 12
    n: SampleSize = 400
    added: Annotated[tuple[Number, ...], Listed, Field(max_length=3 * MAX_PLACED)] = ()
    removed: Annotated[tuple[Annotated[int, Field(ge=0)], ...], Listed, Field(max_length=MAX_PLACED)] = ()
    removed_rows: Annotated[
        tuple[Annotated[int, Field(ge=0)], ...], Listed, Field(max_length=MAX_PLACED)
    ] = ()

    dimension: Annotated[int, Field(ge=2, le=MAX_INPUTS)] | None = None
    inputs: Annotated[
        tuple[Annotated[str, Field(max_length=400)], ...], Listed, Field(max_length=MAX_INPUTS)
    ] = Field((), description=f"up to {MAX_INPUTS} names of columns")
    across: Input = 1
    up: Input = 2
    towards: Input = 3
    turn: Annotated[int, Field(ge=0, le=180)] = 0

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """A target of two classes has no other loss than the logistic one."""
        return super().of({**values, "loss": "logistic"} if is_labelled(values.get("target")) else values)

    @property
    def input_columns(self) -> tuple[str, ...]:
        return tuple(map(unquote, self.inputs))

    def new_target(self, target: str, keeping: Collection[str] = ()) -> Patch:
        of_slice = ("across", "up", "towards", "turn")
        return super().new_target(target, keeping) | dict.fromkeys([*of_slice, *["loss"] * self.classifies])


def is_labelled(target: object) -> bool:
    return target == CLICKS or str(target) in CLASSES


def as_inputs(columns: Collection[str]) -> list[str]:
    """A name may hold the comma that separates them in a link."""
    return [name.replace("%", "%25").replace(",", "%2C") for name in columns]
