"""The RGB-D video in a bag: which topics hold it, through what lens, and from where."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ilbert_core.errors import BadInput, choices
from ilbert_core.tracks import Array
from ilbert_perception.bags.reader import Bag
from ilbert_perception.shot import Image, Lens
from ilbert_perception.sources import images
from ilbert_perception.sources.frames import BASES, Frames
from ilbert_perception.sources.video import Remark, Timed, Video, check_length, shots

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
INFO_TYPE, TF_TYPE = "sensor_msgs/msg/CameraInfo", "tf2_msgs/msg/TFMessage"
INFRARED = re.compile(r"(^|[/_])(ir|infra\w*)([/_]|$)")


@dataclass(frozen=True)
class Topics:
    """Any that is left out is found by its type."""

    colour: str | None = None
    depth: str | None = None
    info: str | None = None


@dataclass(frozen=True, eq=False)
class BagCamera:
    colour: str
    depth: str
    lens: Lens
    frame: str
    base_from_camera: Array | None


@dataclass(frozen=True)
class _Stream:
    topic: str
    encoding: str
    shape: tuple[int, ...]
    frame: str


def has_video(bag: Bag) -> bool:
    return bool(bag.topics_of(*IMAGE_TYPES))


def find_camera(bag: Bag, named: Topics) -> BagCamera:
    try:
        static = [topic for topic in bag.topics_of(TF_TYPE) if "static" in topic]
        frames = Frames(link for _, _, message in bag.messages(static) for link in message.transforms)
        colour = _colour(_streams(bag, named.colour, images.COLOUR, images.colour_of))
        depth = _depth(_streams(bag, named.depth, images.DEPTH, images.depth_of), colour, frames)
        lens, info_frame = _lens(bag, named.info, colour)
        frame = colour.frame or info_frame
        return BagCamera(colour.topic, depth.topic, lens, frame, frames.base_from(frame))
    except BadInput as error:
        raise BadInput(f"{bag.path}: {error}") from error


def bag_video(bag: Bag, named: Topics, remark: Remark) -> Video:
    camera, source = find_camera(bag, named), str(bag.path)
    check_length(source, bag.counts[camera.colour], 0.0)
    stamped = _stamped(bag, camera.colour) and _stamped(bag, camera.depth)
    colours = _timed(bag, camera.colour, images.colour_of, stamped)
    depths = _timed(bag, camera.depth, images.depth_of, stamped)
    without = f"/tf_static has no chain from '{camera.frame}' to {BASES[0]}"
    return Video(
        source, shots(source, colours, depths, camera.lens, remark), camera.base_from_camera, without
    )


def _streams(
    bag: Bag, named: str | None, encodings: dict[str, Any], decode: Callable[[Any], Image]
) -> list[_Stream]:
    """The topics whose first image has one of these encodings, without compressed twins of raw ones."""
    topics = _named(bag, named, IMAGE_TYPES)
    streams, failure = [], None
    for topic in topics:
        first = bag.first(topic)
        try:
            if first is not None and (named or images.encoding_of(first) in encodings):
                streams.append(
                    _Stream(topic, images.encoding_of(first), decode(first).shape, images.frame_id_of(first))
                )
        except BadInput as error:
            failure = BadInput(f"{topic}: {error}")
    if failure and not streams:
        raise failure
    found = {stream.topic for stream in streams}
    return [stream for stream in streams if stream.topic.rpartition("/compressed")[0] not in found]


def _named(bag: Bag, named: str | None, types: tuple[str, ...]) -> list[str]:
    topics = bag.topics_of(*types)
    if named is None:
        return topics
    matching = [topic for topic in topics if topic.lstrip("/") == named.lstrip("/")]
    if not matching:
        raise BadInput(f"has no topic '{named}' of that type; {choices(named, topics)}")
    return matching


def _colour(streams: list[_Stream]) -> _Stream:
    if not streams:
        raise BadInput(f"has no colour images. The encodings that can be read are {', '.join(images.COLOUR)}")
    return _only([s for s in streams if s.encoding != "mono8"] or streams, "colour", "--colour-topic")


def _depth(streams: list[_Stream], colour: _Stream, frames: Frames) -> _Stream:
    if len(streams) > 1 or any(stream.encoding == "mono16" for stream in streams):
        streams = [stream for stream in streams if not INFRARED.search(stream.topic)]
    if not streams:
        raise BadInput("depth is missing: no topic has 16UC1 or 32FC1 images. Record depth aligned to colour")

    def misalignment(depth: _Stream) -> str:
        link = frames.between(colour.frame, depth.frame)
        same = link is not None and np.allclose(link, np.eye(4), atol=1e-4)
        return images.misalignment(colour.shape, colour.frame, depth.shape, "" if same else depth.frame)

    aligned = [stream for stream in streams if not misalignment(stream)]
    if not aligned:
        raise BadInput(f"{streams[0].topic}: {misalignment(streams[0])}")
    return _only([s for s in aligned if s.encoding != "mono16"] or aligned, "depth", "--depth-topic")


def _only(streams: list[_Stream], kind: str, option: str) -> _Stream:
    if len(streams) > 1:
        topics = ", ".join(stream.topic for stream in streams)
        raise BadInput(f"has several {kind} topics: {topics}. Name one with `ilbert track {option}`")
    return streams[0]


def _lens(bag: Bag, named: str | None, colour: _Stream) -> tuple[Lens, str]:
    """Of the camera_info topics that fit the colour images, the one whose name is most like theirs."""
    infos = {topic: info for topic in _named(bag, named, (INFO_TYPE,)) if (info := bag.first(topic))}
    if not infos:
        raise BadInput("the lens calibration is missing: no topic has a sensor_msgs/CameraInfo")
    height, width = colour.shape[:2]

    def fit(topic: str) -> tuple[bool, bool, int]:
        info = infos[topic]
        alike = len(set(Path(topic).parents) & set(Path(colour.topic).parents))
        return images.frame_id_of(info) == colour.frame, (info.width, info.height) == (width, height), alike

    topic = max(infos, key=fit)
    try:
        lens = images.lens_of(infos[topic], width, height, rectified="image_rect" in colour.topic)
    except BadInput as error:
        raise BadInput(f"{topic}: {error}") from error
    return lens, images.frame_id_of(infos[topic])


def _stamped(bag: Bag, topic: str) -> bool:
    return any(images.stamp_of(early) for _, _, early in islice(bag.messages([topic]), 2))


def _timed(bag: Bag, topic: str, decode: Callable[[Any], Image], stamped: bool) -> Iterator[Timed]:
    """By their own stamps, or if the driver left those empty, by when they were logged."""
    for _, logged, message in bag.messages([topic]):
        yield images.stamp_of(message) if stamped else logged, partial(decode, message)
