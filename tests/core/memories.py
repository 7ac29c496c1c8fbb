from contextlib import suppress

from abf_core.encoding import decode, encode
from abf_core.memory import Memory


def through_bytes(key, kind, compute):
    return decode(encode(compute()), kind)


class OneStepAtATime:
    """A store that keeps values as bytes, and abandons the call before a second new step."""

    def __init__(self):
        self.known, self.spent = {}, False

    def __call__(self, key, kind, compute):
        if key not in self.known:
            if self.spent:
                raise TimeoutError
            self.known[key] = encode(compute())
            self.spent = True
        return decode(self.known[key], kind)

    def run(self, job):
        while True:
            self.spent = False
            with suppress(TimeoutError):
                return job(memory=Memory(self))
