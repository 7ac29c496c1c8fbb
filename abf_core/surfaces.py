"""Built-in targets of several inputs, each of which favours other families, and their samples."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .arrays import Array, Box, Domain, random_points
from .errors import InputError

Draw = Callable[[np.random.Generator, int], tuple[Array, Array]]  # n points, and the class of each
SQUARE, UNIT = (-1.0, 1.0), (0.0, 1.0)


@dataclass(frozen=True)
class Surface:
    """A formula in x and y or, if it `scales`, for any number of inputs."""

    label: str
    about: str
    text: Callable[[int], str]
    domain: Domain = SQUARE
    inputs: int = 2  # by default
    least_inputs: int = 2
    scales: bool = False


@dataclass(frozen=True)
class Classes:
    """Two classes of points in the square."""

    label: str
    about: str
    draw: Draw


def variables_of(inputs: int) -> tuple[str, ...]:
    return ("x", "y") if inputs == 2 else tuple(f"x_{k + 1}" for k in range(inputs))


def _direction(inputs: int, second: bool = False) -> str:
    """One of two oblique unit directions at right angles, as a formula."""
    first = np.linspace(1.3, 0.7, inputs)
    other = np.resize([1.0, -1.0], inputs)
    weights = other - first * (first @ other) / (first @ first) if second else first
    weights = (weights / np.linalg.norm(weights)).round(2).tolist()
    return " + ".join(f"{w}{name}" for w, name in zip(weights, variables_of(inputs), strict=True)).replace(
        "+ -", "- "
    )


def _each(template: str, between: str = " + ") -> Callable[[int], str]:
    return lambda inputs: between.join(
        template.format(x=name, k=k + 2) for k, name in enumerate(variables_of(inputs))
    )


FRANKE = (
    "0.75exp(-((9x-2)^2 + (9y-2)^2)/4) + 0.75exp(-(9x+1)^2/49 - (9y+1)/10)"
    " + 0.5exp(-((9x-7)^2 + (9y-3)^2)/4) - 0.2exp(-(9x-4)^2 - (9y-7)^2)"
)
SURFACES = {
    "franke": Surface(
        "Franke's hills", "Two hills and a pit: a standard test (Franke, 1979).", lambda _: FRANKE, UNIT
    ),
    "ridge": Surface(
        "Oblique ridges",
        "It changes along two slanting directions only, however many inputs there are.",
        lambda d: f"sin(3({_direction(d)})) + exp(-4({_direction(d, True)})^2)",
        scales=True,
    ),
    "ring": Surface("Ring", "A round wall.", lambda _: "exp(-25(sqrt(x^2 + y^2) - 0.6)^2)"),
    "checkerboard": Surface(
        "Checkerboard", "Boxes along the axes: a tree's home.", lambda _: "sign(sin(4x + 1) sin(4y + 2))"
    ),
    "product": Surface(
        "Product", "All interaction: a sum of one-input parts sees nothing.", _each("{x}", " "), scales=True
    ),
    "waves": Surface("Waves", "Smooth everywhere, which suits polynomials.", lambda _: "sin(3x) cos(2y)"),
    "additive": Surface(
        "Sum of waves", "One curve for each input, added up.", _each("sin({k}{x})"), scales=True
    ),
    "bump": Surface(
        "One bump",
        "All the action is near one point.",
        lambda d: f"exp(-{16 / d:.3g}({_each('({x} - 0.2)^2')(d)}))",
        scales=True,
    ),
    "creases": Surface(
        "Creases", "Flat faces that meet in slanting lines.", lambda _: "|x + 0.6y| - |y - 0.4x - 0.3|"
    ),
    "terraces": Surface(
        "Terraces", "Steps along each axis, added up.", lambda _: "(x > -0.4) + (x > 0.5) + 1.5(y > 0.1)"
    ),
    "friedman": Surface(
        "Friedman 1",
        "Five inputs matter, and any others do not (Friedman, 1991).",
        lambda _: "10sin(pi x_1 x_2) + 20(x_3 - 0.5)^2 + 10x_4 + 5x_5",
        UNIT,
        inputs=5,
        least_inputs=5,
        scales=True,
    ),
}


def _blobs(random: np.random.Generator, n: int) -> tuple[Array, Array]:
    y = np.resize(np.array([0.0, 1.0]), n)
    return (y[:, None] - 0.5) * [0.8, 0.6] + 0.22 * random.standard_normal((n, 2)), y


def _circle(random: np.random.Generator, n: int) -> tuple[Array, Array]:
    y, (u, turn) = np.resize(np.array([0.0, 1.0]), n), random.random((n, 2)).T
    return _polar(np.where(y == 1, 0.5 * np.sqrt(u), 0.62 + 0.33 * u), 2 * np.pi * turn), y


def _xor(random: np.random.Generator, n: int) -> tuple[Array, Array]:
    x = random.uniform(-0.9, 0.9, (n, 2))
    return x + 0.05 * np.sign(x), (x.prod(axis=1) > 0).astype(float)


def _spirals(random: np.random.Generator, n: int) -> tuple[Array, Array]:
    y, (u, across) = np.resize(np.array([0.0, 1.0]), n), random.random((n, 2)).T
    u = 0.05 + 0.95 * u
    return _polar(0.92 * u + 0.08 * (across - 0.5), 3.5 * np.pi * u + np.pi * y), y


def _polar(radius: Array, angle: Array) -> Array:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


CLASSES = {
    "blobs": Classes("Two blobs", "A straight line is enough.", _blobs),
    "circle": Classes("Circle", "One class surrounds the other.", _circle),
    "xor": Classes("Exclusive or", "Neither input alone says anything.", _xor),
    "spirals": Classes("Two spirals", "Each makes one and three quarter turns.", _spirals),
}


def sample_classes(draw: Draw, n: int, noise: float, seed: object) -> tuple[Array, Array]:
    """Noise moves the points, and keeps their classes."""
    places, errors = np.random.default_rng(seed).spawn(2)  # type: ignore[arg-type]
    x, y = draw(places, n)
    return x + noise * errors.standard_normal(x.shape), y


def sample_surface(
    f: Callable[[Array], Array], box: Box, n: int, noise: float, seed: object
) -> tuple[Array, Array]:
    """At random points of the box, but for those where f is undefined."""
    places, errors = np.random.default_rng(seed).spawn(2)  # type: ignore[arg-type]
    x = random_points(box, n, places)
    y = f(x) + noise * errors.standard_normal(n)
    if (defined := np.isfinite(y)).sum() < 2:
        raise InputError("The target is undefined at nearly every point. Change it, or the domain.")
    if np.abs(y[defined]).max() > 1e100:
        raise InputError("The target passes 1e100, too large to fit. Narrow the domain.")
    return x[defined], y[defined]
