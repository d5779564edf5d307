"""The arm's settings, as node parameters."""

from pydantic import ValidationError
from rclpy.node import Node

from ilbert_core.errors import BadInput
from ilbert_core.ros.process import parameter
from ilbert_core.yaml_file import explain
from ilbert_franka.settings import ArmSettings


def declare_settings(node: Node) -> ArmSettings:
    values = {
        name: parameter(node, name, field.default, field.description or "")
        for name, field in ArmSettings.model_fields.items()
    }
    try:
        return ArmSettings.model_validate(values)
    except ValidationError as error:
        raise BadInput(f"the arm's parameter {explain(error)}") from error
