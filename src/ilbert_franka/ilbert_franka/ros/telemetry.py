"""Joint states and diagnostics, for the tools that a ROS lab already has."""

import math

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from sensor_msgs.msg import JointState

from ilbert_core.arm import ArmState
from ilbert_core.ros.geometry import header
from ilbert_franka.settings import ArmSettings

DIAGNOSTICS_PERIOD = 1.0  # s, as REP 107 has it


class Telemetry:
    def __init__(self, node: Node, settings: ArmSettings) -> None:
        self._model = settings.model
        self._names = [*settings.robot.joint_names, *(f"{self._model}_finger_joint{n}" for n in (1, 2))]
        self._joints = node.create_publisher(JointState, "joint_states", 1)
        self._diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", 1)
        self._reported = -math.inf

    def publish(self, state: ArmState, stopped: bool) -> None:
        if state.joints and self._joints.get_subscription_count():
            position = [*state.joints, state.gap / 2, state.gap / 2]
            self._joints.publish(JointState(header=header(state.time), name=self._names, position=position))
        if abs(state.time - self._reported) >= DIAGNOSTICS_PERIOD:
            self._reported = state.time
            status = self._status(state, stopped)
            self._diagnostics.publish(DiagnosticArray(header=header(state.time), status=[status]))

    def _status(self, state: ArmState, stopped: bool) -> DiagnosticStatus:
        halted = DiagnosticStatus.ERROR if stopped else DiagnosticStatus.WARN
        values = {"progress": state.progress, "reason": state.reason, "holding": state.holding}
        return DiagnosticStatus(
            level=halted if state.halted else DiagnosticStatus.OK,
            name="ilbert: arm",
            message=state.halted or "free to move",
            hardware_id=self._model,
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
