"""The arm's limits and the guard's distances and times. The defaults are slow and safe."""

from typing import Self

from pydantic import Field, model_validator

from ilbert_core.task import Position
from ilbert_core.yaml_file import Strict
from ilbert_franka.robots import PANDA, ROBOTS, Robot, RobotName


class ArmSettings(Strict):
    model: RobotName = Field("panda", description="The robot: panda or fr3")
    realtime: bool = Field(True, description="Insist on a real-time kernel. False is for franky-sim only")
    speed: float = Field(0.25, ge=0.01, le=1.0, description="Top speed of gripper, wrist and elbow, m/s")
    joint_speed: float = Field(
        0.4, ge=0.02, le=0.8, description="Share of each joint's speed limit on the Panda"
    )
    grip_force: float = Field(40.0, ge=5, le=70, description="With which the fingers squeeze, N")
    collision_force: float = Field(30.0, gt=0, le=100, description="At the gripper, for a reflex, N and Nm")
    collision_torque: float = Field(25.0, gt=0, le=100, description="At any joint, for a reflex, Nm")
    workspace_min: Position = Field(
        (-0.8, -1.05, 0.0), description="Lowest corner of the box that the whole arm and its load stay in, m"
    )
    workspace_max: Position = Field((1.05, 1.05, 1.3), description="Its highest corner, m")
    hand_distance: float = Field(0.3, ge=0.1, description="A hand this near any part of the arm stops it, m")
    intruder_distance: float = Field(
        0.25, ge=0.1, description="Anything unknown in the depth image this near the arm stops it, m"
    )
    lost_hand_time: float = Field(
        2.0, ge=0.2, description="How long a hand lost from sight near the arm is taken to be still there, s"
    )
    timeout: float = Field(
        0.2, gt=0, le=1.0, description="Silence from the camera or the executor that stops the arm, s"
    )
    countdown: float = Field(3.0, ge=0.2, description="From a clear workspace to moving again, s")

    @model_validator(mode="after")
    def _a_box(self) -> Self:
        if any(low >= high for low, high in zip(self.workspace_min, self.workspace_max, strict=True)):
            raise ValueError("workspace_min must be below workspace_max on x, y and z")
        return self

    @property
    def robot(self) -> Robot:
        return ROBOTS[self.model]

    @property
    def joint_speeds(self) -> tuple[float, ...]:
        """In rad/s. The FR3 could go faster, but would take longer to stop."""
        return tuple(self.joint_speed * speed for speed in PANDA.speeds)
