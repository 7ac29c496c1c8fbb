"""A remembered step's record as bytes. Reading one builds plain data of a stated type, and runs nothing."""

from functools import cache
from typing import Any, TypeVar, cast

import numpy as np
from msgspec import msgpack

T = TypeVar("T")

_ENCODER = msgpack.Encoder(enc_hook=lambda array: array.tolist())


def encode(record: object) -> bytes:
    return _ENCODER.encode(record)


def decode(data: bytes, kind: type[T]) -> T:
    return _decoder(cast(Any, kind)).decode(data)


@cache
def _decoder(kind: Any) -> msgpack.Decoder:
    return msgpack.Decoder(kind, dec_hook=lambda _, numbers: np.array(numbers, float))
