"""The .msg text of our message types, which a bag carries so that it can be read without them."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any

from rosidl_parser import definition

_MSG_NAMES = {"boolean": "bool", "float": "float32", "double": "float64", "octet": "byte"}


def type_name(kind: Any) -> str:
    return f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"


def definitions(kinds: Iterable[Any]) -> dict[str, str]:
    """For those of `ilbert_msgs`, and any of its types that they hold. They are read off the classes."""
    texts: dict[str, str] = {}
    waiting = [kind for kind in kinds if type_name(kind).startswith("ilbert_msgs/")]
    for kind in waiting:
        fields = dict(zip(kind.get_fields_and_field_types(), kind.SLOT_TYPES, strict=True))
        texts[type_name(kind)] = "\n".join(f"{_written(field)} {name}" for name, field in fields.items())
        for field in fields.values():
            inner = getattr(field, "value_type", field)
            if isinstance(inner, definition.NamespacedType) and inner.namespaces[0] == "ilbert_msgs":
                waiting.append(getattr(import_module("ilbert_msgs.msg"), inner.name))
    return texts


def _written(field: Any) -> str:
    if isinstance(field, definition.Array):
        return f"{_written(field.value_type)}[{field.size}]"
    if isinstance(field, definition.BoundedSequence):
        return f"{_written(field.value_type)}[<={field.maximum_size}]"
    if isinstance(field, definition.UnboundedSequence):
        return f"{_written(field.value_type)}[]"
    if isinstance(field, definition.NamespacedType):
        return f"{field.namespaces[0]}/{field.name}"
    if isinstance(field, definition.AbstractString):
        return "string"
    return str(_MSG_NAMES.get(field.typename, field.typename))
