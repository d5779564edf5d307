"""A node's process: its parameters, and how it starts and ends."""

import signal
import sys
from collections.abc import Callable
from typing import Any, TypeVar

import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from ilbert_core.errors import BadInput, IlbertError

WAKE = 0.2  # s; Python handles a signal only between two waits
TURN = 0.001  # s for which a worker thread, such as the planner, may keep a callback waiting

Value = TypeVar("Value")


def parameter(node: Node, name: str, default: Value, description: str) -> Value:
    """Declare a parameter that is read once, at start-up, and return its value."""
    descriptor = ParameterDescriptor(description=description, read_only=True, dynamic_typing=True)
    value: Any = node.declare_parameter(name, default, descriptor).value
    # To a person `speed: 1` is a number like any other, and `skill: 2024` a name.
    if type(value) is int and type(default) in (float, str):
        value = float(value) if isinstance(default, float) else str(value)
    if isinstance(default, bool | int | float | str) and type(value) is not type(default):
        raise BadInput(f"parameter {name} is {value!r}; it takes a value such as {default!r}. {description}")
    result: Value = value
    return result


def wall_time(node: Node) -> float:
    """For stamps. Durations are measured on `time.monotonic`, which nobody can set."""
    return float(node.get_clock().now().nanoseconds * 1e-9)


def spin(make: Callable[[], Node]) -> None:
    """Run a node until Ctrl-C or SIGTERM, and let its `destroy_node` finish while it can still publish."""
    ending: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: ending.append(received))
    sys.setswitchinterval(TURN)
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = make()
    except (IlbertError, OSError) as error:
        print(f"ilbert: {error}", file=sys.stderr)
        sys.exit(2)
    executor = rclpy.get_global_executor()
    executor.add_node(node)
    try:
        while not ending:
            executor.spin_once(WAKE)
    finally:
        node.destroy_node()
        rclpy.shutdown()
