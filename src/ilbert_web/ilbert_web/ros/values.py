"""ROS messages to and from JSON values, in rosbridge's form."""

import base64
import math
from array import array
from importlib import import_module
from typing import Any

from rosidl_parser.definition import AbstractNestedType, AbstractString, BasicType, NamespacedType

from ilbert_core.errors import BadInput

INTEGERS = {"uint16": range(2**16), "uint32": range(2**32)}


def values_of(value: Any) -> Any:
    """Bytes become base64, and numbers that JSON lacks become null."""
    if hasattr(value, "get_fields_and_field_types"):
        return {name: values_of(getattr(value, name)) for name in value.get_fields_and_field_types()}
    if isinstance(value, array) and value.typecode == "B":
        return base64.b64encode(value).decode()
    if isinstance(value, list | array):
        return [values_of(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def message_of(kind: Any, values: Any, where: str = "the message") -> Any:
    """Check every field, because rclpy does not, and a value of the wrong type aborts its process."""
    slots = dict(zip(kind.get_fields_and_field_types(), kind.SLOT_TYPES, strict=True))
    if isinstance(values, list) and len(values) <= len(slots):
        values = dict(zip(slots, values, strict=False))
    if not isinstance(values, dict):
        raise BadInput(f"{where} must be an object")
    if unknown := values.keys() - slots.keys():
        raise BadInput(f"{where} has no field {min(unknown)[:40]!r}. Its fields are: {', '.join(slots)}")
    return kind(**{name: _field(slots[name], value, name) for name, value in values.items()})


def _field(slot: Any, value: Any, name: str) -> Any:
    if isinstance(slot, NamespacedType):
        package = import_module(".".join(slot.namespaces))
        return message_of(getattr(package, slot.name), value, name)
    if isinstance(slot, AbstractNestedType) and isinstance(value, list):
        return [_field(slot.value_type, each, name) for each in value]
    if isinstance(slot, AbstractString) and isinstance(value, str):
        # DDS would cut the text at a NUL, and cannot carry half of a surrogate pair.
        return value.replace("\0", "\N{REPLACEMENT CHARACTER}").encode(errors="replace").decode()
    kind = slot.typename if isinstance(slot, BasicType) else ""
    if kind == "double" and type(value) in (int, float) and abs(value) < 1e300:
        return float(value)
    if (kind == "boolean" and type(value) is bool) or (
        type(value) is int and value in INTEGERS.get(kind, ())
    ):
        return value
    raise BadInput(f"{name} cannot be {str(value)[:40]!r}")
