import math
import time
from pathlib import Path

import pytest

rclpy = pytest.importorskip("rclpy")

from ilbert_core.ros import topics  # noqa: E402
from ilbert_msgs import msg  # noqa: E402
from uf_selector import SelectorError  # noqa: E402
from uf_selector.ros.node import SelectorNode  # noqa: E402

SAMPLE = Path(__file__).parents[1] / "samples" / "selector_v1.json"


@pytest.fixture
def ros():
    yield lambda *arguments: rclpy.init(args=["--ros-args", *arguments])
    rclpy.try_shutdown()


@pytest.mark.realtime
def test_the_node_answers_good_variables_and_outlives_bad_ones(ros):
    ros("-p", f"selector:={SAMPLE}")
    node, answers = SelectorNode(), []
    publisher = topics.VARIABLES.publisher(node)
    topics.SELECTION.subscribe(node, answers.append)

    def ask(names, values, patience):
        answers.clear()
        deadline = time.monotonic() + patience
        while not answers and time.monotonic() < deadline:
            publisher.publish(msg.Variables(names=names, values=values))
            for _ in range(4):
                rclpy.spin_once(node, timeout_sec=0.02)
        return answers[-1] if answers else None

    for names, values in ((["other"], [1.0]), (["charge"], [math.nan]), (["charge"], [])):
        assert ask(names, values, patience=0.2) is None
    answer = ask(["other", "charge"], [5.0, 0.1], patience=60)
    assert (answer.active, answer.beside, answer.behaviours) == ("dock", ["beep"], ["clean", "dock", "beep"])
    assert list(answer.utilities[1:]) == pytest.approx([0, 0.1])


@pytest.mark.realtime
def test_the_node_does_not_start_without_a_selector(ros):
    ros()
    with pytest.raises(SelectorError, match="parameter `selector` must name"):
        SelectorNode()
