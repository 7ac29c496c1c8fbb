"""Tables as people really save them, read into named columns of numbers."""

from .errors import AmbiguousTable
from .reading import MAX_BYTES, MAX_ROWS, read_table
from .table import Column, Table

__all__ = ["MAX_BYTES", "MAX_ROWS", "AmbiguousTable", "Column", "Table", "read_table"]
