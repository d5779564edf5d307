"""The recorder node: a bag for every take and every run."""

import time
import uuid
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from rclpy.subscription import Subscription
from std_msgs.msg import Bool, String

from ilbert_core.errors import BadInput
from ilbert_core.ros import topics
from ilbert_core.ros.process import parameter, spin, wall_time
from ilbert_core.run import Phase
from ilbert_core.tracks import MAX_DURATION
from ilbert_perception.bags import video
from ilbert_perception.bags.writer import BagWriter
from ilbert_perception.ros.definitions import definitions, type_name
from ilbert_perception.ros.video_topics import POSE, VIDEO

STREAMS = (topics.TRACKS, topics.ARM_STATE, topics.ARM_COMMAND, topics.SELECTION)
LATCHED = (topics.TASK, topics.SKILL, topics.RUN)
UNDER_WAY = (Phase.RUNNING, Phase.NEEDS_HELP, Phase.WAITING)
BEFORE = 1.5  # s of the streams before a run's start, in which a replay comes to believe what the robot did
EVERY_SAMPLE = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)  # a slow disk loses none
EVERY_CHANGE = QoSProfile(depth=100, durability=topics.LATCHED.durability)


@dataclass(frozen=True)
class _Heard:
    topic: topics.Topic
    time: float
    data: bytes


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
        self._latest: dict[str, _Heard] = {}
        self._before: deque[_Heard] = deque()
        self._watching: list[Subscription] = []
        topics.VIDEO.publisher(self).publish(Bool(data=self._video))
        topics.VISIT.subscribe(self, self._on_visit)
        topics.TEACHING.subscribe(self, lambda teaching: self._want("take", teaching.data))
        for topic in STREAMS:
            self._listen(topic, EVERY_SAMPLE)
        for topic in (*LATCHED, POSE) if self._video else LATCHED:
            self._listen(topic, EVERY_CHANGE)

    def destroy_node(self) -> None:
        for kind in list(self._bags):
            self._close(kind)
        super().destroy_node()

    def _listen(self, topic: topics.Topic, qos: QoSProfile) -> Subscription:
        return self.create_subscription(
            topic.type, topic.name, partial(self._on_message, topic), qos, raw=True
        )

    def _on_visit(self, visit: String) -> None:
        """A visitor's bags go in the visit's folder, and are erased with it."""
        self._visit = visit.data
        self._before.clear()

    def _on_message(self, topic: topics.Topic, data: bytes) -> None:
        heard = _Heard(topic, wall_time(self), data)
        running = deserialize_message(data, topic.type).phase in UNDER_WAY if topic is topics.RUN else None
        if running:
            self._want("run", True)
        for kind in list(self._bags):
            self._write(kind, heard)
        if running is False:
            self._want("run", False)
        if topic in STREAMS:
            self._before.append(heard)
            while abs(heard.time - self._before[0].time) > BEFORE:
                self._before.popleft()
        elif topic not in VIDEO:
            self._latest[topic.name] = heard

    def _want(self, kind: str, wanted: bool) -> None:
        if wanted == self._wanted[kind]:
            return
        self._wanted[kind] = wanted
        if wanted:
            self._open(kind)
        elif kind in self._bags:
            self._close(kind)

    def _open(self, kind: str) -> None:
        folder = Path(self._visit, "bags") if self._visit else self._folder
        try:
            folder.mkdir(parents=True, exist_ok=True)
            name = f"{kind}-{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:4]}"
            self._bags[kind] = (BagWriter(folder / name, self._definitions), time.monotonic())
        except OSError as error:
            self.get_logger().error(f"This {kind} is not being recorded: {folder}: {error.strerror}")
            return
        earlier = list(self._before) if kind == "run" else []
        start = earlier[0].time if earlier else wall_time(self)
        for heard in (*(_Heard(each.topic, start, each.data) for each in self._latest.values()), *earlier):
            if kind in self._bags:
                self._write(kind, heard)
        if self._video and self._bags and not self._watching:
            self._watching = [self._listen(topic, topic.qos) for topic in VIDEO]

    def _write(self, kind: str, heard: _Heard) -> None:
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
        while self._watching and not self._bags:
            self.destroy_subscription(self._watching.pop())


def main() -> None:
    spin(RecorderNode)


if __name__ == "__main__":
    main()
