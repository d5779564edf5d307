"""The arm's settings, as node parameters."""

from pydantic import ValidationError
from rclpy.node import Node

from ilbert_core.errors import BadInput, choices
from ilbert_core.ros.process import parameter
from ilbert_core.yaml_file import explain
from ilbert_franka.settings import ArmSettings


def declare_settings(node: Node) -> ArmSettings:
    """Call it after declaring the node's other parameters."""
    values = {
        name: parameter(node, name, field.default, field.description or "")
        for name, field in ArmSettings.model_fields.items()
    }
    _refuse_unknown(node)
    try:
        return ArmSettings.model_validate(values)
    except ValidationError as error:
        raise BadInput(f"the arm's parameter {explain(error)}") from error


def _refuse_unknown(node: Node) -> None:
    """ROS ignores a misspelt parameter, which would leave a limit at its default in silence."""
    declared = list(node.get_parameters_by_prefix(""))
    for name in node._parameter_overrides.keys() - declared:  # rclpy has no public way to these
        if not name.startswith("qos_overrides"):
            raise BadInput(f"the {node.get_name()} node has no parameter '{name}'; {choices(name, declared)}")
