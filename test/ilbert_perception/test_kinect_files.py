"""Files laid out as the Azure Kinect SDK's recorder writes them, which FFmpeg's own muxer does not."""

import json
import struct

import cv2
import numpy as np
import pytest

from ilbert_core.errors import BadInput
from ilbert_perception.sources.kinect_lenses import read_lenses
from ilbert_perception.sources.video_file import kinect_video

STEP = 33_333  # µs
# Red above and blue below, so that swapped channels and an upturned picture both show.
PICTURE = np.repeat(np.array([[[30, 30, 200]], [[200, 30, 30]]], np.uint8), 24, axis=0).repeat(64, axis=1)
JPEG = cv2.imencode(".jpg", PICTURE)[1].tobytes()
WALL = np.full((288, 320), 1234, ">u2").tobytes()


def factory(photo_height=3072):
    def camera(purpose, width, height):
        return {
            "Purpose": f"CALIBRATION_CameraPurpose{purpose}",
            "SensorWidth": width,
            "SensorHeight": height,
            "Intrinsics": {"ModelParameters": [0.5, 0.5, 0.5, 0.5 * width / height, *[0] * 10]},
            "Rt": {"Rotation": np.eye(3).ravel().tolist(), "Translation": [0, 0, 0]},
        }

    cameras = [camera("Depth", 1024, 1024), camera("PhotoVideo", 4096, photo_height)]
    return json.dumps({"CalibrationInformation": {"Cameras": cameras}}).encode()


def element(name, *parts):
    body = b"".join(part.to_bytes(8) if isinstance(part, int) else part for part in parts)
    return bytes.fromhex(name) + (1 << 56 | len(body)).to_bytes(8) + body


def track(number, name, fourcc):
    width, height = (64, 48) if name == b"COLOR" else (320, 288)
    bits = {b"MJPG": 24, b"NV12": 12, b"BGRA": 32}.get(fourcc, 16)
    return element(
        "AE",
        element("D7", number),
        element("83", 1),  # video
        element("536E", name),
        element("86", b"V_MS/VFW/FOURCC"),
        element("63A2", struct.pack("<IiiHH4s20x", 40, width, height, 1, bits, fourcc)),
        element("23E383", STEP * 1000),
        element("E0", element("B0", width), element("BA", height)),
    )


def recording(folder, pictures, fourcc=b"MJPG", names=(b"COLOR", b"DEPTH", b"IR")):
    def capture(index, picture):
        images = {b"COLOR": picture, b"DEPTH": WALL, b"IR": bytes(len(WALL))}
        blocks = (element("A3", bytes([0x81 + n, 0, 0, 0x80]), images[name]) for n, name in enumerate(names))
        return element("1F43B675", element("E7", index * STEP), *blocks)

    tracks = (track(n + 1, name, fourcc if name == b"COLOR" else b"b16g") for n, name in enumerate(names))
    attached = element("466E", b"calibration.json"), element("4660", b"application/octet-stream")
    segment = element(
        "18538067",
        element(
            "1549A966", element("2AD7B1", 1000), element("4489", struct.pack(">d", len(pictures) * STEP))
        ),
        element("1654AE6B", *tracks),
        element("1941A469", element("61A7", *attached, element("465C", factory()))),
        *(capture(index, picture) for index, picture in enumerate(pictures)),
    )
    (folder / "take.mkv").write_bytes(element("1A45DFA3", element("4282", b"matroska")) + segment)
    return folder / "take.mkv"


def nv12(picture):
    luma, chroma = np.split(cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420), [len(picture)])
    return luma.tobytes() + chroma.reshape(2, -1).T.tobytes()


ENCODED = {
    b"MJPG": JPEG,
    b"NV12": nv12(PICTURE),
    b"YUY2": cv2.cvtColor(PICTURE, cv2.COLOR_BGR2YUV_YUY2).tobytes(),
    b"BGRA": cv2.cvtColor(PICTURE, cv2.COLOR_BGR2BGRA).tobytes(),
}


@pytest.mark.parametrize("fourcc", ENCODED)
def test_every_colour_format_comes_upright_and_blue_first(tmp_path, fourcc):
    [shot] = kinect_video(recording(tmp_path, [ENCODED[fourcc]], fourcc), pytest.fail).shots
    assert shot.colour[[4, -4], 32] == pytest.approx(PICTURE[[4, -4], 32].astype(float), abs=6)
    assert shot.depth[24, 32] == pytest.approx(1.234)


@pytest.mark.parametrize("bad", [0, 1, 3])
def test_a_malformed_jpeg_costs_only_its_own_frame(tmp_path, bad):
    pictures, said = [JPEG[:100] if index == bad else JPEG for index in range(4)], []
    times = [shot.time for shot in kinect_video(recording(tmp_path, pictures), said.append).shots]
    assert times == pytest.approx([index * STEP * 1e-6 for index in range(4) if index != bad])
    assert said == [f"{tmp_path / 'take.mkv'}: 1 of 4 pictures are damaged, and were left out."]


def test_a_cut_off_file_gives_its_start(tmp_path):
    path, said = recording(tmp_path, [JPEG] * 12), []
    path.write_bytes(path.read_bytes()[: 5 * len(WALL) + len(WALL) // 2])
    assert len(list(kinect_video(path, said.append).shots)) == 3
    assert said == [f"{path}: the file is cut off or damaged. Its first 3 frames could be read."]


@pytest.mark.parametrize(
    ("names", "words"), [((b"COLOR", b"IR"), "depth is missing"), ((b"DEPTH", b"IR"), "no colour images")]
)
def test_a_missing_track_is_named(tmp_path, names, words):
    with pytest.raises(BadInput, match=words):
        kinect_video(recording(tmp_path, [JPEG], names=names), pytest.fail)


@pytest.mark.parametrize("photo_height", [3072, 2304])  # early devices were calibrated at 16:9
@pytest.mark.parametrize(
    ("colour", "depth", "ranging"),
    [
        ((1280, 720), (640, 576), (512, 319.5, 331.5)),
        ((1920, 1080), (320, 288), (256, 159.5, 165.5)),
        ((2560, 1440), (512, 512), (256, 255.5, 255.5)),
        ((2048, 1536), (1024, 1024), (512, 511.5, 511.5)),
        ((3840, 2160), (640, 576), (512, 319.5, 331.5)),
        ((4096, 3072), (640, 576), (512, 319.5, 331.5)),
    ],
)
def test_every_mode_is_cropped_as_the_sdk_crops_it(photo_height, colour, depth, ranging):
    photo, lens, _ = read_lenses(factory(photo_height), colour, depth)
    across, down = np.array(colour) / 2
    assert (photo.fx, photo.fy, photo.cx, photo.cy) == pytest.approx(
        (across, across, across - 0.5, down - 0.5)
    )
    assert (lens.fx, lens.cx, lens.cy) == pytest.approx(ranging)
