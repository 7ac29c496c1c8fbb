"""Passing a named tuple by pointer, with assignable fields, and calling a C function by its address.

numba passes a tuple as all its fields, which for `SolverState` is hundreds of words in each call.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    models,
    overload_method,
    register_model,
)

from .jit import INTERNAL_OPTIONS

F = TypeVar("F", bound=Callable[..., Any])


class TuplePointer(types.Type):
    """The numba type of a pointer to a named tuple. A field that is a named tuple is a pointer too."""

    def __init__(self, tuple_type: Any) -> None:
        self.tuple_type = tuple_type
        super().__init__(f"TuplePointer({tuple_type.instance_class.__name__})")

    @property
    def key(self) -> Any:
        return self.tuple_type

    def get_field_type(self, name: str) -> Any:
        field_type = self.tuple_type[self.tuple_type.fields.index(name)]
        return TuplePointer(field_type) if isinstance(field_type, types.BaseNamedTuple) else field_type

    def get_field_pointer(self, builder: Any, pointer: Any, name: str) -> Any:
        return cgutils.gep_inbounds(builder, pointer, 0, self.tuple_type.fields.index(name))


@register_model(TuplePointer)
class _TuplePointerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, pointer_type: TuplePointer) -> None:
        super().__init__(
            manager, pointer_type, manager[pointer_type.tuple_type].get_value_type().as_pointer()
        )


@infer_getattr
class _FieldTemplate(AttributeTemplate):
    key = TuplePointer

    def generic_resolve(self, pointer_type: TuplePointer, name: str) -> Any:
        return pointer_type.get_field_type(name) if name in pointer_type.tuple_type.fields else None


@lower_getattr_generic(TuplePointer)
def _load_field(context: Any, builder: Any, pointer_type: TuplePointer, pointer: Any, name: str) -> Any:
    field = pointer_type.get_field_pointer(builder, pointer, name)
    return field if isinstance(pointer_type.get_field_type(name), TuplePointer) else builder.load(field)


@lower_setattr_generic(TuplePointer)
def _store_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    pointer_type, value_type = signature.args
    value = context.cast(builder, arguments[1], value_type, pointer_type.get_field_type(name))
    builder.store(value, pointer_type.get_field_pointer(builder, arguments[0], name))


@intrinsic
def get_pointer(typing: Any, named_tuple: Any) -> Any:
    """Return a pointer to a copy of the named tuple, which is valid until the calling function returns."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return cgutils.alloca_once_value(builder, arguments[0])

    return TuplePointer(named_tuple)(named_tuple), generate


def compiled_method(function: F) -> F:
    """Make the function a method of tuple pointers in compiled code."""

    @wraps(function)
    def get_implementation(*argument_types: Any) -> F:
        return function

    overload_method(TuplePointer, function.__name__, jit_options=INTERNAL_OPTIONS)(get_implementation)
    return function


@intrinsic
def call_address(typing: Any, address: Any, first: Any, second: Any) -> Any:
    """Call the C function void (int64, int64) at `address`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        function_type = ir.FunctionType(ir.VoidType(), [ir.IntType(64)] * 2)
        builder.call(builder.inttoptr(arguments[0], function_type.as_pointer()), arguments[1:])

    return types.void(types.int64, types.int64, types.int64), generate
