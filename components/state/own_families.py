"""The models and the shape that a link defines."""

from dataclasses import replace
from functools import lru_cache

from abf_core.errors import InputError
from abf_core.families.base import Family
from abf_core.families.shapes import unit_family
from abf_core.regression.models import as_model

from .spec import MAX_PARAMETERS

MAX_MODELS = 4
SHAPE, ADAPTIVE_SHAPE = "shape", "adaptive-shape"
YOUR_OWN = "Your own"


@lru_cache(maxsize=256)
def typed_models(text: str | None) -> dict[str, Family]:
    """Formulas or laws, separated by semicolons. The formulas are named "model", "model-2" and so on."""
    models: dict[str, Family] = {}
    parts = (text or "").split(";")
    for k, part in enumerate(parts):
        if part.strip():
            if len(models) == MAX_MODELS:
                raise InputError(f"The page ranks up to {MAX_MODELS} typed models at once.")
            before = len(";".join([*parts[:k], ""]))
            family = as_model(
                " " * before + part.rstrip()
            )  # so that an error's place is that in the whole text
            family.problem.model.check_size(MAX_PARAMETERS)
            if family.group == YOUR_OWN:
                formula, name = part.strip(), f"model-{len(models) + 1}" if models else "model"
                family = replace(family, name=name, label=_shortened(formula), formula=formula)
            models[family.name] = family
    return models


@lru_cache(maxsize=256)
def typed_shapes(text: str | None) -> dict[str, Family]:
    labels = {SHAPE: "Fixed shape", ADAPTIVE_SHAPE: "Adaptive shape"} if text else {}
    return {
        name: replace(unit_family(str(text), name == ADAPTIVE_SHAPE), name=name, label=label, group=YOUR_OWN)
        for name, label in labels.items()
    }


def _shortened(formula: str) -> str:
    return formula if len(formula) <= 26 else f"{formula[:25]}…"
