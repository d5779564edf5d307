"""Which live camera to use, and what every one offers."""

from dataclasses import dataclass
from typing import Protocol

from ilbert_core.errors import BadInput, choices
from ilbert_perception.shot import Shot

KINECT = "kinect"  # opened directly, with no driver node
# The colour, aligned depth and camera_info topics of each maker's driver, as it is launched by default.
DRIVERS = {
    "azure_kinect": ("/rgb/image_raw", "/depth_to_rgb/image_raw", "/rgb/camera_info"),
    "realsense": (
        "/camera/camera/color/image_raw",
        "/camera/camera/aligned_depth_to_color/image_raw",
        "/camera/camera/color/camera_info",
    ),
    "orbbec": ("/camera/color/image_raw", "/camera/depth/image_raw", "/camera/color/camera_info"),
}
CAMERAS = (KINECT, *DRIVERS, "topics")


class Feed(Protocol):
    def take(self) -> Shot:
        """Wait for a shot newer than the last. Any that came in between is dropped.

        Raises IlbertError, saying what is wrong, if there is none within a second.
        """

    def close(self) -> None: ...


@dataclass(frozen=True)
class CameraChoice:
    """A topic that is given replaces the driver's usual one."""

    camera: str = KINECT
    colour_topic: str = ""
    depth_topic: str = ""
    info_topic: str = ""

    def topics(self) -> tuple[str, str, str] | None:
        """None for a Kinect that is opened directly."""
        given = (self.colour_topic, self.depth_topic, self.info_topic)
        if self.camera not in CAMERAS:
            raise BadInput(f"'{self.camera}' is not a camera; {choices(self.camera, CAMERAS)}")
        if self.camera == KINECT and not any(given):
            return None
        colour, depth, info = (
            a or b for a, b in zip(given, DRIVERS.get(self.camera, ("",) * 3), strict=True)
        )
        if not (colour and depth and info):
            raise BadInput(
                f"name the colour, depth and info topics, or one of {', '.join(DRIVERS)} as the camera"
            )
        return colour, depth, info
