import os
import random
from typing import Any, NamedTuple

import numpy as np
import pytest
from flask import Flask

from components.runtime.cache import MISSING, LayeredCache, edition
from components.runtime.cache_backends import ProcessCache, RingCache
from components.runtime.work import Pending, Work


@pytest.fixture
def store():
    return LayeredCache(Flask(__name__), 2**20)


def forget_locally(store):
    store.layers[0] = ProcessCache(10_000)


class Record(NamedTuple):
    centres: list[float]
    widths: list[float]
    weights: list[float]
    sse: float


def test_a_value_is_the_same_whether_computed_or_found(fresh_resources):
    record = Record([0.5], [np.float64(2)], [1, 3], np.inf)
    first, second = (Work(fresh_resources).remember("key", Record, lambda: record) for _ in range(2))
    assert repr(first) == repr(second) == "Record(centres=[0.5], widths=[2.0], weights=[1.0, 3.0], sse=inf)"


def test_none_is_a_value_and_not_a_miss(store):
    store.set("key", Any, None)
    assert store.get("key", Any) is None
    assert store.get("other", Any) is MISSING


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_shares_its_results(store):
    if (child := os.fork()) == 0:
        store.set("key", Any, [1.5])
        os._exit(0)
    os.waitpid(child, 0)
    assert store.get("key", Any) == [1.5]


def test_a_damaged_entry_that_can_still_be_decoded_is_a_miss(store):
    store.set("key", Any, ["12345"])
    forget_locally(store)
    assert store.get("key", Any) == ["12345"]
    forget_locally(store)
    memory = store.layers[1].memory
    at = memory.find(b"12345", 0)
    memory[at : at + 5] = b"12346"
    assert store.get("key", Any) is MISSING


def test_an_entry_under_another_key_is_a_miss(store):
    store.set("mine", Any, 1)
    store.layers[1].set(store._name("yours"), store.layers[1].get(store._name("mine")))
    assert store.get("yours", Any) is MISSING


@pytest.mark.parametrize("byte", [None, 0, 255])
def test_the_shared_memory_works_again_after_being_overwritten(store, byte):
    store.set("old", Any, 1)
    memory = store.layers[1].memory
    memory[:] = random.Random(0).randbytes(len(memory)) if byte is None else bytes([byte]) * len(memory)
    forget_locally(store)
    assert store.get("old", Any) is MISSING
    store.set("new", Any, 2)
    forget_locally(store)
    assert store.get("new", Any) == 2


def test_a_shared_layer_that_takes_no_writes_leaves_the_first_one(store, monkeypatch):
    monkeypatch.setattr(store.layers[1], "set", lambda *_: False)
    store.set("key", Any, 1)
    assert store.get("key", Any) == 1


@pytest.mark.parametrize("kind", [ProcessCache, RingCache])
def test_a_layer_keeps_the_newest_entries_within_its_size(kind):
    layer, draw = kind(200_000), random.Random(0)
    values = {f"key {number}": draw.randbytes(draw.randint(1, 3000)) for number in range(2000)}
    for key, value in values.items():
        assert layer.set(key, value)
    kept = {key: found for key in values if (found := layer.get(key))}
    assert kept.items() <= values.items()
    assert set(list(values)[-50:]) <= set(kept)
    assert 150_000 < sum(map(len, kept.values())) <= 200_000
    assert not layer.set("huge", bytes(200_000))


def test_any_change_of_code_or_data_changes_the_edition(tmp_path):
    editions = set()
    for name, text in [("a.py", "1"), ("a.py", "2"), ("b.csv", "3")]:
        (tmp_path / name).write_text(text)
        editions.add(edition.__wrapped__((tmp_path,)))
    assert len(editions) == 3


def test_only_complete_replies_are_kept(fresh_resources):
    def hurried():
        work.remember("first", int, int)
        with pytest.raises(Pending):
            work.remember("second", int, int)
        return {"text": "cut short"}

    work = Work(fresh_resources, seconds=0)
    assert work.cached_reply("key", lambda: {"more": True}) == {"more": True}
    assert work.cached_reply("key", hurried) == {"text": "cut short"}
    assert Work(fresh_resources).cached_reply("key", lambda: {"text": "whole"}) == {"text": "whole"}
    assert Work(fresh_resources).cached_reply("key", dict) == {"text": "whole"}
