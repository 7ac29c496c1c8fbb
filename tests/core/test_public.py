"""What holds for everything that the core exports."""

import doctest
import inspect
import re
from dataclasses import fields, is_dataclass

import numpy as np
import pytest

import abf_core as abf

EXPORTS = {
    name: thing
    for module in (abf, abf.density)
    for name in module.__all__
    if callable(thing := getattr(module, name))
}
FUNCTIONS = {name: thing for name, thing in EXPORTS.items() if inspect.isfunction(thing)}

X = np.linspace(0.05, 1, 24)
Y = np.sin(3 * X)
RAMP = abf.true_density("x", (0, 1))
FIT = abf.fit(X, Y, "legendre", 3)
DENSITY = abf.project_density(RAMP, level=1)
CONDITIONAL = abf.fit_conditional(np.sin(99 * X), X)
TABLE = abf.read_table(b"a,b\n1,2\n3,5\n")
GOOD = {  # a value for each argument that has no default
    **dict.fromkeys(["x", "sample", "points", "parent"], X),
    **dict.fromkeys(["y", "child", "heights"], Y),
    **dict.fromkeys(["count", "level", "n", "digits"], 2),
    "family": "gaussian",
    "counts": [1, 2],
    "f": np.exp,
    "domain": (0, 1),
    "text": "x",
    "model": "a x^b",
    "shape": "|z|",
    "source": b"a,b\n1,2\n3,5\n",
    "truth": RAMP,
    "estimate": DENSITY,
    "p": 0.5,
    "key": 0,
}
JUNK = [None, "junk", b"", -1.5, np.nan, 10**400, 1j, object(), [], ["a"], [[1, 2], [3]], {"a": 1}, np.eye(2)]
CALLS = FUNCTIONS | {
    f"{type(result).__name__}.{name}": method
    for result in (FIT, DENSITY, CONDITIONAL, TABLE, RAMP)
    for name in dir(type(result))
    if not name.startswith("_") and inspect.ismethod(method := getattr(result, name))
    if "Parameters" in inspect.getdoc(method)
}


def section(thing, title):
    return "".join(
        re.findall(rf"^{title}\n-+\n(.*?)(?=^\w[\w ]+\n---|\Z)", inspect.getdoc(thing), re.M | re.S)
    )


def described(thing, title):
    entries = re.findall(r"^(\S.*?)(?: : .*)?\n    ", section(thing, title), re.M)
    return {name.strip("* ") for entry in entries for name in entry.split(",")}


@pytest.mark.parametrize("name", CALLS)
def test_the_docstring_describes_every_parameter_and_the_result(name):
    signature = inspect.signature(CALLS[name])
    assert described(CALLS[name], "Parameters") == set(signature.parameters)
    assert bool(section(CALLS[name], "Returns")) == (signature.return_annotation is not None)


@pytest.mark.parametrize("name", [name for name, thing in EXPORTS.items() if is_dataclass(thing)])
def test_the_docstring_describes_every_attribute(name):
    assert described(EXPORTS[name], "Attributes") == {field.name for field in fields(EXPORTS[name])}


@pytest.mark.parametrize("name", EXPORTS)
def test_the_docstring_has_an_example_that_is_true(name):
    examples = doctest.DocTestParser().get_doctest(section(EXPORTS[name], "Examples"), {}, name, None, 0)
    failed, tried = doctest.DocTestRunner(verbose=False).run(examples)
    assert tried > 1
    assert not failed


def good_arguments(name):
    parameters = inspect.signature(CALLS[name]).parameters.values()
    good = GOOD | {"parent": 0.5} if name == "Conditional.given" else GOOD
    return {
        p.name: good[p.name]
        for p in parameters
        if p.kind == p.POSITIONAL_OR_KEYWORD and (p.default is p.empty or p.name == "domain")
    }


@pytest.mark.parametrize("name", CALLS)
def test_a_misspelt_option_raises_input_error(name):
    arguments = good_arguments(name)
    CALLS[name](**arguments)
    with pytest.raises(abf.InputError, match="sede"):
        CALLS[name](**arguments, sede=1)


@pytest.mark.slow
@pytest.mark.parametrize("name", CALLS)
def test_junk_in_any_argument_raises_no_error_but_input_error(name):
    others = []
    for parameter in inspect.signature(CALLS[name]).parameters:
        for junk in JUNK:
            try:
                CALLS[name](**good_arguments(name) | {parameter: junk})
            except abf.InputError:
                pass
            except Exception as error:
                others.append(f"{parameter}={junk!r:.20}: {error!r:.80}")
    assert others == []


def test_a_missing_argument_raises_input_error():
    with pytest.raises(abf.InputError, match="count"):
        abf.fit(X, Y, "legendre")
