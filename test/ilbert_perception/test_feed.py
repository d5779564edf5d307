"""A driver's topics over DDS, as the driver is started again with other settings."""

import time
from contextlib import contextmanager

import pytest
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, Image

from ilbert_bringup.ros.client import Client
from ilbert_core.errors import IlbertError
from ilbert_core.ros.geometry import header
from ilbert_perception.ros.feed import listening
from ilbert_perception.sources.live import CameraChoice

pytestmark = pytest.mark.realtime

RELIABLE = 1
WIDTH, HEIGHT = 8, 6


@contextmanager
def driver(node, qos):
    """Yields a function that publishes one picture, all of one grey."""
    colour, depth = (node.create_publisher(Image, name, qos) for name in ("/c", "/d"))
    info = node.create_publisher(CameraInfo, "/i", qos)

    def publish(grey):
        size, head = {"width": WIDTH, "height": HEIGHT}, header(time.time())
        info.publish(CameraInfo(k=[9.0, 0.0, 3.5, 0.0, 9.0, 2.5, 0.0, 0.0, 1.0], **size))
        for outlet, encoding, step in ((colour, "bgr8", 3 * WIDTH), (depth, "16UC1", 2 * WIDTH)):
            data = bytes([grey]) * step * HEIGHT
            outlet.publish(Image(header=head, encoding=encoding, step=step, data=data, **size))

    yield publish
    for each in (colour, depth, info):
        node.destroy_publisher(each)


def outcome(feed):
    """The grey of the next picture, or the complaint."""
    try:
        return int(feed.take().colour[0, 0, 0])
    except IlbertError as error:
        return str(error)


def test_best_effort_is_named_as_a_cause_and_a_restarted_driver_is_followed():
    with Client() as client, listening(CameraChoice("topics", "/c", "/d", "/i")) as feed:
        with driver(client.node, RELIABLE) as publish:
            client.until(lambda: publish(10) or outcome(feed) == 10, "a reliable driver's picture")
        with driver(client.node, qos_profile_sensor_data) as publish:
            client.until(lambda: publish(20) or outcome(feed) == 20, "a best-effort driver's picture")
            client.until(lambda: "sends /c and /d best-effort" in str(outcome(feed)), "the cause")
        with driver(client.node, RELIABLE):
            client.until(lambda: "best-effort" not in str(outcome(feed)), "that cause to be withdrawn")
