"""The recorder node: a bag for every take and every run."""

import time
import uuid
from collections import deque
from contextlib import suppress
from pathlib import Path

from rclpy.node import Node
from rclpy.serialization import deserialize_message
from std_msgs.msg import Bool, String

from ilbert_core.errors import BadInput
from ilbert_core.ros import topics
from ilbert_core.ros.process import every, parameter, spin
from ilbert_core.run import UNDER_WAY
from ilbert_core.tracks import MAX_DURATION
from ilbert_perception.bags import video
from ilbert_perception.bags.writer import BagWriter
from ilbert_perception.ros.definitions import definitions, type_name
from ilbert_perception.ros.inbox import Heard, Inbox
from ilbert_perception.ros.video_topics import POSE, VIDEO

STREAMS = (topics.TRACKS, topics.ARM_STATE, topics.ARM_COMMAND, topics.SELECTION)
LATCHED = (topics.TASK, topics.SKILL, topics.RUN)
BEFORE = 1.5  # s of the streams before a run's start, in which a replay comes to believe what the robot did
PERIOD = 0.2  # s between two batches
DEPTH, VIDEO_DEPTH = 500, 30  # messages that may wait on each topic, while the disk is slow


class RecorderNode(Node):
    def __init__(self) -> None:
        super().__init__("recorder")
        folder = parameter(self, "bags", "", "The folder that keeps the bags")
        self._video = parameter(self, "video", False, "Whether bags also hold the camera's pictures")
        if not folder:
            raise BadInput("the recorder has no folder. Give it as bags:=FOLDER")
        self._folder, self._visit = Path(folder), ""
        self._definitions = definitions(topic.type for topic in (*STREAMS, *LATCHED))
        self._bags: dict[str, tuple[BagWriter, float]] = {}
        self._wanted = {"take": False, "run": False}
        self._latest: dict[str, Heard] = {}
        self._before: deque[Heard] = deque()
        self._inbox = Inbox(self)
        topics.VIDEO.publisher(self).publish(Bool(data=self._video))
        for topic in (*STREAMS, *LATCHED, topics.VISIT, topics.TEACHING, *([POSE] if self._video else [])):
            self._inbox.open(topic, DEPTH)
        every(self, PERIOD, self._catch_up)

    def destroy_node(self) -> None:
        self._catch_up()
        for kind in list(self._bags):
            self._close(kind)
        super().destroy_node()

    def _catch_up(self) -> None:
        for heard in self._inbox.empty():
            if heard.topic is topics.TEACHING:
                self._want("take", deserialize_message(heard.data, Bool).data, heard.time)
            elif heard.topic is topics.VISIT:
                # A visitor's bags go in the visit's folder, to be erased with it.
                self._visit = deserialize_message(heard.data, String).data
                self._before.clear()
            else:
                self._record(heard)
        for topic in VIDEO:  # the camera encodes video only while somebody listens
            if self._video and self._bags:
                self._inbox.open(topic, VIDEO_DEPTH)
            else:
                self._inbox.close(topic)

    def _record(self, heard: Heard) -> None:
        topic = heard.topic
        running = (
            deserialize_message(heard.data, topic.type).phase in UNDER_WAY if topic is topics.RUN else None
        )
        if running:
            self._want("run", True, heard.time)
        for kind in list(self._bags):
            self._write(kind, heard)
        if running is False:
            self._want("run", False, heard.time)
        if topic in STREAMS:
            self._before.append(heard)
            while abs(heard.time - self._before[0].time) > BEFORE:
                self._before.popleft()
        elif topic not in VIDEO:
            self._latest[topic.name] = heard

    def _want(self, kind: str, wanted: bool, now: float) -> None:
        if wanted == self._wanted[kind]:
            return
        self._wanted[kind] = wanted
        if wanted:
            self._open(kind, now)
        elif kind in self._bags:
            self._close(kind)

    def _open(self, kind: str, now: float) -> None:
        folder = Path(self._visit, "bags") if self._visit else self._folder
        try:
            folder.mkdir(parents=True, exist_ok=True)
            name = f"{kind}-{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:4]}"
            self._bags[kind] = (BagWriter(folder / name, self._definitions), time.monotonic())
        except OSError as error:
            self.get_logger().error(f"This {kind} is not being recorded: {folder}: {error.strerror}")
            return
        earlier = list(self._before) if kind == "run" else []
        start = earlier[0].time if earlier else now
        for heard in (*(Heard(each.topic, start, each.data) for each in self._latest.values()), *earlier):
            if kind in self._bags:
                self._write(kind, heard)

    def _write(self, kind: str, heard: Heard) -> None:
        (bag, opened), topic = self._bags[kind], heard.topic
        try:
            if topic is POSE:
                link = bag.types.deserialize_cdr(heard.data, type_name(topic.type))
                bag.add(video.STATIC, heard.time, video.static_message(bag.types, link), latched=True)
            else:
                name = self.resolve_topic_name(topic.name)
                bag.write(name, type_name(topic.type), heard.time, heard.data, latched=topic in LATCHED)
        except OSError as error:
            self.get_logger().error(f"{bag.path} ends here: {error.strerror}")
            self._close(kind)
            return
        if time.monotonic() - opened > MAX_DURATION - 2 * BEFORE:
            self.get_logger().warning(f"{bag.path} ends here, at the limit of {MAX_DURATION:g} s")
            self._close(kind)

    def _close(self, kind: str) -> None:
        bag, _ = self._bags.pop(kind)
        with suppress(OSError):  # what was written can be read without the index
            bag.close()


def main() -> None:
    spin(RecorderNode)


if __name__ == "__main__":
    main()
