import contextlib
from urllib.parse import parse_qsl, urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abf_core import InputError
from components.runtime.packed_tables import id_of, unpack
from components.tasks import TASKS, spec_of_link

FULL_LINK = (
    "v=1&task=function&target=x%2B1/2&family=gaussian&count=9&width=0.25&intercept=0&ridge=0.001&effort=thorough"
    "&method=kde&pieces=3&average=0&bandwidth=0.5&normalise=0&domain=-1,2.5&n=50&noise=0.1&spacing=chebyshev&seed=4"
    "&data=0123456789abcdef&x=a&y=b&drawn=1,2.5&added=0.5,3&removed=1,7&parts=1&band=1&pins=step,haar"
    "&views=data,export&present=1&lesson=steps&step=2&answer=1&export.form=latex"
)
FIELDS = sorted({name for task in TASKS.values() for name in task.spec.defaults()})
STORED_TABLE = (
    "eAGrVspLzE1VslI6vFIvubhMSUcpL78ktVjJKlrJUQHE1FOK1VFKzs8pzc0DiUYrpSRWKumUFJWmxupEKwGZaYk5xa"
    "mxsbVcDEBwwOmyA4hmcIbQDkB61kwQ2GkPFmf4Uc_A0FD5_nLrIQCCvCfK"
)
STORED_ID = "a61c108332d8681c"


def parameters_of(link):
    return dict(parse_qsl(link))


def test_a_link_of_format_1_opens_whole_and_is_written_back_with_the_same_values():
    spec = spec_of_link(FULL_LINK)
    assert set(spec.chosen) == set(parameters_of(FULL_LINK)) - {"v", "effort"}
    assert (spec.effort, spec.budget) == ("thorough", None)
    assert (spec.target, spec.domain, spec.added, spec.intercept) == ("x+1/2", (-1, 2.5), (0.5, 3), False)
    assert parameters_of(spec.query) == parameters_of(
        FULL_LINK.replace("&effort=thorough", "")
    )  # the default


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("budget", ["13", "best"])
def test_every_field_of_the_spec_is_written_to_the_link_and_read_back(task, budget):
    family = list(TASKS[task].scene.choices)[1]
    link = parameters_of(FULL_LINK) | {
        "task": task,
        "family": family,
        "pins": family,
        "effort": "live",
        "uncut_count": "40",
        "dates": "x",
        "removed_rows": "3",
        "budget": budget,
        "values": "a:2,k:0.5:100",
        "model": "a x^b; hill",
        "shape": "|z|",
        "sigma": "c",
        "layers": "2",
        "intro": "1",
        "focus": "plot",
        "sliders": "count,n",
        "embed": "1",
        "centres": "1,2",
        "widths": "3,4",
        "guess": "a b",
        "sketch": "1,2",
        "student": "ab 12",
        "work": "eJw",
        "added": "0.5,3,1,2,4,0",
        "dimension": "4",
        "inputs": "a,c",
        "across": "2",
        "up": "3",
        "towards": "4",
        "turn": "30",
        "log_y": "1",
        "log_axes": "x,y",
        "within": "0,2",
        "at": "3.5",
        "prediction": "1",
        "draws": "1",
        "knots": "0.5,1",
        "loss": "huber",
        "penalty": "lasso",
        "decay": "auto",
    }
    spec = spec_of_link(urlencode(link))
    assert set(spec.chosen) == {*FIELDS, "export.form"} - {"smoothing", "lasso"}
    assert parameters_of(spec.query) == link
    for penalty in ("smoothing", "lasso"):  # a link has one at a time
        other = {name.replace("ridge", penalty): value for name, value in link.items()}
        assert parameters_of(spec_of_link(urlencode(other)).query) == other


def test_a_table_stored_in_a_link_of_format_1_opens_whole():
    own = unpack(STORED_TABLE)
    assert (own.name, own.table.names, own.table.notes, id_of(own.key)) == (
        "é.csv",
        ("day", "y"),
        ("A note.",),
        STORED_ID,
    )
    assert [column.is_date for column in own.table.columns] == [True, False]
    assert [column.tolist() for column in own.table.select()] == [[19723, 19725], [0.1, -3e12]]


def test_what_a_link_leaves_out_has_the_documented_default():
    spec = spec_of_link("?utm_source=course&target=sin(x)")
    assert (spec.task, spec.n, spec.noise, spec.spacing, spec.domain) == ("function", 101, 0, "even", None)


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("v=2", "format 2"),
        ("family=legendr", 'Did you mean "legendre"'),
        ("family=step&count=201", "1 to 200"),
        ("count=31", "1 to 30"),
        ("task=density&count=31", "0 to 30"),
        ("task=density&family=haar", "no basis"),
        ("task=other", '"task"'),
        ("n=5001", "5000"),
        ("count=many", '"count" cannot be many'),
        ("noise=nan", '"noise"'),
        ("width=-1", '"width"'),
        ("domain=1", "two numbers"),
        ("domain=1,0", "left to right"),
        ("domain=1,1.0000000000000002", "too narrow"),
        ("target=" + "x" * 2001, "2,000"),
        ("target=table", "no table"),
        ("target=drawing", "drawing"),
        ("views=nothing", "no view"),
        ("lesson=nothing", "no lesson"),
        ("x=" + "a" * 40_000, "32,000"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_link_names_its_cause_and_leaves_the_last_one_drawn(visitor, query, cause):
    reply = visitor.main("family=step", ("link", query))
    assert cause in reply["message"].unescape()
    assert reply["figure"]["layout"]["meta"]["family"] == "step"


NUMBERS = st.sampled_from(
    ["0", "1", "2", "3", "-1", "30", "0.5", "1e-100", "1e100", "1e308", "nan", "inf", "9" * 30]
)
WORDS = st.sampled_from(
    [
        "density",
        "function",
        "essay",
        "normal",
        "nile",
        "co2",
        "rivers",
        "drawing",
        "table",
        "step",
        "haar",
        "fourier",
        "gaussian",
        "cosine",
        "exponential",
        "kl",
        "l2",
        "kde",
        "random",
        "1/x",
        "0",
        "exp(x)",
        "data",
    ]
)
VALUES = NUMBERS | WORDS | st.lists(NUMBERS, min_size=2, max_size=4).map(",".join) | st.text(max_size=8)
STARTS = st.sampled_from(
    ["family=gaussian", "family=fourier", "family=adaptive-sigmoid&count=1", "task=density&count=2"]
)


@settings(max_examples=400)
@given(STARTS, st.dictionaries(st.sampled_from(FIELDS), VALUES, max_size=2))
def test_any_link_ends_in_a_plot_or_a_message(visitor, start, parameters):
    reply = visitor.main(f"{start}&{urlencode(parameters)}")
    assert bool(reply["message"]) != ("figure" in reply)
    if "figure" in reply:
        assert spec_of_link(reply["query"]).query == reply["query"]


@given(st.text(max_size=60), st.integers(0, len(STORED_TABLE)))
def test_a_damaged_table_in_a_link_is_refused_or_unchanged(text, place):
    with contextlib.suppress(InputError):
        own = unpack(STORED_TABLE[:place] + text + STORED_TABLE[place + 1 :])
        assert own.table.select()[1].tolist() == [0.1, -3e12]
