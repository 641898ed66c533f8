"""Pass a named tuple to compiled helpers by its address.

numba passes a tuple by value, with seven or more words for each array. A move takes some eighty arrays, and compiling
calls of that size takes LLVM minutes. ``by_reference`` gives a stand-in that has the same fields and is one word long.
It is valid until the function that made it returns.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.imputils import impl_ret_borrowed
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model


class _Reference(types.Type):
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"&{target.instance_class.__name__}")

    @property
    def key(self) -> Any:
        return self.target

    def field(self, name: str) -> tuple[int, Any]:
        """A field's place and its type. A named tuple inside is referred to as well."""
        place = self.target.fields.index(name)
        kind = self.target[place]
        return place, _Reference(kind) if isinstance(kind, types.BaseNamedTuple) else kind


@register_model(_Reference)
class _Address(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Reference) -> None:
        super().__init__(manager, kind, manager.lookup(kind.target).get_value_type().as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, kind: _Reference, name: str) -> Any:
        return kind.field(name)[1]


@lower_getattr_generic(_Reference)
def _read_field(context: Any, builder: Any, kind: _Reference, address: Any, name: str) -> Any:
    place, field = kind.field(name)
    pointer = builder.gep(address, [ir.IntType(32)(0), ir.IntType(32)(place)], inbounds=True)
    if isinstance(field, _Reference):
        return pointer
    value = builder.load(pointer)
    # A tuple never changes. Saying so lets LLVM take the read out of a loop that writes to an array.
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return impl_ret_borrowed(context, builder, field, value)


@intrinsic
def by_reference(typing: Any, target: Any) -> Any:
    def store(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        with builder.goto_entry_block():
            address = builder.alloca(arguments[0].type)
        builder.store(arguments[0], address)
        # This empty instruction hides where the address came from, so that no read is moved above the store.
        return builder.asm(ir.FunctionType(address.type, [address.type]), "", "=r,0,~{memory}", [address], True)

    return _Reference(target)(target), store
