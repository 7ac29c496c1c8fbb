"""The error that points at a place in the typed text."""

from ..errors import InputError


class ExpressionError(InputError):
    """An expression that cannot be read. `position` is the index of the offending character."""

    def __init__(self, message: str, position: int = 0) -> None:
        super().__init__(message)
        self.position = position


def error_at(position: int, problem: str, fix: str) -> ExpressionError:
    return ExpressionError(f"{problem} (at character {position + 1:,}). {fix}", position)
