"""The error that a choice can settle, and others that reading a table raises."""

from ..errors import InputError


class AmbiguousTable(InputError):
    """A table with two readings. Pass `read_table` one of the keys of `choices` as its argument `option`."""

    def __init__(self, message: str, option: str, choices: dict[str, str]) -> None:
        super().__init__(message)
        self.option = option
        self.choices = choices

    def __reduce__(self) -> tuple[object, tuple[object, ...]]:
        return type(self), (str(self), self.option, self.choices)


def too_many_rows(max_rows: int) -> InputError:
    return InputError(f"The table has more than {max_rows:,} rows, which is the limit. Use a part of it.")
