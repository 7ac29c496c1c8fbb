"""Networks: adaptive units in several inputs, or in several layers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from ..arrays import Array
from ..curves.architectures import Architecture, Dense
from ..curves.curve import Curve, with_updated_sse
from ..curves.hidden import HiddenUnits
from ..data.dataset import Dataset
from ..data.standardization import Standardization, compute_moment_scaling
from ..errors import InputError
from ..losses.squared import SQUARED
from ..memory import Memory
from ..models.base import Variables
from ..models.network import NetworkModel
from ..models.network_curve import Network
from ..optimize.multistart import CountSearch, run_multistart
from ..optimize.penalties import STRONGEST
from ..optimize.plans import plan_network_search
from ..optimize.result import OptimizeResult
from ..optimize.weight_decay import with_ridge
from ..settings import Settings
from ..words import plural
from .base import Family
from .nonlinear import NonlinearFamily, split_record

MAX_LAYERS = 8
MAX_PARAMETERS = 2000
MAX_SEARCHED_PARAMETERS = 120  # in a search for the best size


@dataclass(frozen=True, kw_only=True)
class NetworkFamily(NonlinearFamily):
    """The count is the number of units in each hidden layer. `like` is the family of one input and layer."""

    max_count = 100
    is_network = True
    planner = plan_network_search

    like: Family
    architecture_type: type[Architecture] = Dense

    @property
    def most_searched(self) -> int:  # type: ignore[override]
        return max(self.largest_count(MAX_SEARCHED_PARAMETERS, True), 3)

    def get_variant(self, inputs: int, layers: int) -> Family | None:
        return (
            self if (inputs, layers) == (self.inputs, self.layers) else self.like.get_variant(inputs, layers)
        )

    def _create_plain_model(self, count: int, intercept: bool) -> NetworkModel:
        assert self.like.unit_shape
        return NetworkModel(
            count, self.architecture_type, self.like.unit_shape, self.inputs, self.layers, bool(intercept)
        )

    def create_model(self, dataset: Dataset, count: int, settings: Settings) -> NetworkModel:
        model = self._create_plain_model(count, settings.intercept)
        if isinstance(settings.ridge, str) or not settings.ridge:
            return model
        return replace(model, decay=min(settings.ridge / _get_weight_unit(model, dataset), STRONGEST**2))

    def fit(self, dataset: Dataset, counts: list[int], settings: Settings, memory: Memory) -> Sequence[Curve]:
        if not settings.ridge:
            return super().fit(dataset, counts, settings, memory)
        results = run_multistart(self.create_search(dataset, settings, memory), max(counts, default=0))
        return [
            self._build_penalised_curve(dataset, count, settings, results[count - 1].best) for count in counts
        ]

    def _build_penalised_curve(
        self, dataset: Dataset, count: int, settings: Settings, result: OptimizeResult
    ) -> Curve:
        """Return the network with its decays as its penalty, so that BIC and the bands allow for them."""
        model = self.create_model(dataset, count, settings)
        standardization = model.standardize(dataset.ordered, SQUARED)[0]
        curve = model.build_curve(dataset, standardization, result.variables, is_normalised=False)
        curve = with_updated_sse(dataset, curve, convergence=result.convergence)
        prior = model.get_prior()
        decays = result.parameters[-prior.decay_count :] * _get_weight_unit(model, dataset)
        roots = np.sqrt(prior.weights * decays[prior.groups]) * np.where(
            prior.groups, standardization.y_scale, 1
        )
        strength = decays[0] if isinstance(settings.ridge, str) else settings.ridge
        return with_ridge(
            dataset, curve, float(strength), np.diag(np.fmin(roots * curve.factors(), STRONGEST))
        )

    def replay_search(
        self, dataset: Dataset, count: int, settings: Settings, memory: Memory
    ) -> list[Variables]:
        """Return the steps by which the search reached its answer, all as networks of `count` units.

        They begin at the last count whose winner started afresh, and then follow each added unit.
        """
        problem = self.create_search(dataset, settings, memory)
        results = run_multistart(problem, count)
        path = [results[-1].best.variables]
        for size in range(count, 0, -1):
            search = CountSearch(problem, size)
            steps = search.replay(results[size - 1])
            for larger in range(size + 1, count + 1):
                steps = list(map(problem.model.resize(larger).extend, steps))
            path[:0] = steps
            if results[size - 1].pool[0].round_index:
                break
        return path

    def get_record(self, curve: Any) -> Array:
        """Return the weights, the hidden parameters, and the offset and scale of each input."""
        basis = curve.basis
        return np.concatenate([curve.weights, basis.numbers, basis.scaling.x_offset, basis.scaling.x_scale])

    def restore_curve(self, dataset: Dataset, count: int, settings: Settings, record: Array) -> Network:
        model = self._create_plain_model(count, settings.intercept)
        lengths = model.coefficient_count, model.architecture.size
        if len(record) == sum(lengths):  # the first format of hand-ins, which scaled by all rows
            record = np.concatenate([record, *compute_moment_scaling(dataset)])
        weights, numbers, *scaling = split_record(record, *lengths, self.inputs, self.inputs)
        units = HiddenUnits(
            model.architecture, numbers, Standardization(scaling[0], scaling[1]), model.intercept
        )
        return Network.create(model, units, weights, dataset)

    def n_params(self, count: int, intercept: bool) -> int:
        model = self._create_plain_model(count, intercept)
        return model.architecture.n_params + model.coefficient_count

    def check(self, counts: Sequence[int], settings: Settings) -> None:
        super().check(counts, settings)
        self.check_size(max(counts, default=1), MAX_PARAMETERS)

    def get_max_count(self, max_network_parameters: int) -> int:
        return self.largest_count(max_network_parameters, True)

    def check_size(self, count: int, max_network_parameters: int) -> None:
        size = self.n_params(count, True)
        if size > max_network_parameters:
            raise InputError(
                f"With {plural(self.inputs, 'input')} and {plural(self.layers, 'layer')}, {count} units make "
                f"{size:,} parameters, and the limit is {max_network_parameters:,}. "
                f"Use up to {self.get_max_count(max_network_parameters)}."
            )

    def title(self, count: int) -> str:
        title = super().title(count)
        return f"{title}, {self.layers} layers" if self.layers > 1 else title

    @property
    def options(self) -> tuple[str, ...]:
        return ("ridge",)

    def sketch(self, x: Array) -> Array:
        return self.like.sketch(x)


def _get_weight_unit(model: NetworkModel, dataset: Dataset) -> float:
    """Return the weight in the dataset that the model's standardised points count as 1."""
    return dataset.mass / model.standardize(dataset.ordered, SQUARED)[1].mass


@lru_cache(maxsize=256)
def create_network_family(
    like: Family, inputs: int, layers: int, about: str = "", architecture_type: type[Architecture] = Dense
) -> Family:
    if inputs > 1 and not about:
        unit_name = like.label.removeprefix("Adaptive ")
        about = f"A neural network of {unit_name}. Each unit learns its own direction and position."
    return NetworkFamily(
        name=like.name,
        label=like.label,
        about=about or like.about,
        formula=like.formula,
        inputs=inputs,
        layers=layers,
        can_deepen=architecture_type is Dense,
        like=like,
        architecture_type=architecture_type,
    )
