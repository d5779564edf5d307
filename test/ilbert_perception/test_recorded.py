import shutil
from pathlib import Path

import numpy as np
import pytest
from rclpy.serialization import deserialize_message

from ilbert_bringup.recordings import read_recording
from ilbert_bringup.replay import Decisions, Difference, differences
from ilbert_core.errors import BadInput
from ilbert_core.skill_file import loads
from ilbert_perception.bags.reader import Bag
from ilbert_perception.ros.recorder import LATCHED, STREAMS

SAMPLE = Path(__file__).parents[1] / "samples" / "bag_v1"


def test_a_stored_bag_opens_by_its_folder_or_its_file(task):
    for path in (SAMPLE, SAMPLE / "bag_v1.mcap", SAMPLE / "metadata.yaml"):
        tracks = read_recording(path, task)
        assert len(tracks) == 20
        assert np.nanmedian(tracks.points["trashcan"][:, 2]) == pytest.approx(0.09, abs=0.002)


def test_a_stored_run_reads_with_todays_messages():
    """A replay hands the stored bytes to these types, so a changed field needs a migration."""
    bag = Bag(SAMPLE.with_name("run_v1"))
    read = {}
    for topic in (*STREAMS, *LATCHED):
        name = f"/ilbert/{topic.name}"
        [(_, _, data)] = bag.raw([name])
        read[topic.name] = deserialize_message(data, topic.type)
        stored = [field for field in vars(bag.first(name)) if not field.startswith("_")]
        assert stored == list(topic.type.get_fields_and_field_types())
    assert (read["run"].action, read["arm/state"].holding) == ("grasp trash", True)
    assert read["selector/selection"].active == "work"
    assert loads(read["skill"].document).deliveries[0].label == "release trash"


def test_a_bag_from_a_newer_release_is_refused(task, tmp_path):
    metadata = shutil.copytree(SAMPLE, tmp_path / "bag_v1") / "metadata.yaml"
    metadata.write_text(metadata.read_text().replace("ilbert_version: '1'", "ilbert_version: '2'"))
    with pytest.raises(BadInput, match="bag_v1: written by a newer release"):
        read_recording(metadata.parent, task)


def test_a_bag_of_tracks_under_a_mebibyte_still_gives_its_start_when_cut_off(task, tmp_path, capsys):
    whole = (SAMPLE / "bag_v1.mcap").read_bytes()
    (tmp_path / "cut.mcap").write_bytes(whole[: len(whole) // 2])
    assert 0 < len(read_recording(tmp_path / "cut.mcap", task)) < 20
    assert "cut off" in capsys.readouterr().err


def decided(*states):
    decisions = Decisions()
    for time, state in enumerate(states):
        decisions.note(time, *state)
    return decisions.made


def test_decisions_are_compared_whatever_their_timing_and_question_ids():
    earlier_run = ("done", ["reach lid"], None)
    asks = ("needs_help", ["reach trash"], ("a", "Did that work?"))
    recorded = decided(
        earlier_run, ("running", ["reach trash"], None), asks, asks, ("done", ["reach trash"], None)
    )
    assert [each.what for each in recorded] == ["reach trash", 'ask "Did that work?"', "done"]
    same = decided((*asks[:2], ("b", "Did that work?")), ("done", ["reach trash"], None))
    assert differences(recorded, same) == []
    other = decided(*[("running", ["reach trash"], None)] * 4, ("done", ["reach trash", "grasp trash"], None))
    assert differences(recorded, other) == [Difference(2, ('ask "Did that work?"',), ("grasp trash",))]
