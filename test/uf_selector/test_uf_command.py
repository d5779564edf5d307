import json

import pytest
from PIL import Image
from typer.testing import CliRunner

from ilbert_bringup.commands.uf import app
from ilbert_core.errors import BadInput
from uf_selector import Selector
from uf_selector.transport import pictures

TINY = ["--generations", 2, "--population", 4, "--episodes", 1, "--jobs", 1]


def uf(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_train_run_and_plot(tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "FRAME_ROWS", 30)
    output = tmp_path / "robot.json"
    options = ["--degree", 2, "--evolve-degree", "--fitness", "waypoints", "--json"]
    trained = json.loads(uf("train", "-o", output, *TINY, *options))
    assert trained["parameters"] == 6 + 6 + 21 + 3 + 24
    assert max(utility.degree for utility in Selector.load(output).utilities.values()) <= 2
    assert (
        json.loads(uf("run", output, "--runs", 20, "--json"))["targets"] == trained["unseen_seeds"]["targets"]
    )
    pictures_written = [Image.open(line) for line in uf("plot", output, "-o", tmp_path).splitlines()]
    assert [picture.format for picture in pictures_written] == ["PNG", "PNG", "GIF", "PNG"]
    assert pictures_written[2].n_frames > 1


@pytest.mark.parametrize("name", ["transport", "transport-uncertainty"])
def test_the_shipped_transport_selectors_do_the_job(name):
    figures = json.loads(uf("run", name, "--runs", 20, "--json"))
    assert figures["targets"] > 10 and figures["collisions"] <= 0.05


def test_a_selector_that_exists_is_replaced_only_on_request(tmp_path):
    output = tmp_path / "precious.json"
    output.write_text("mine")
    with pytest.raises(BadInput, match=r"precious\.json: exists already"):
        uf("train", "-o", output, *TINY)
    assert output.read_text() == "mine"
    uf("train", "-o", output, "--fresh", *TINY)
    assert list(Selector.load(output).utilities) == ["navigate", "localise", "avoid"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["train", "transprot"], "did you mean 'transport'"),
        (["train", "absent.py"], "absent.py: there is no such file"),
        (["train", "--optimiser", "adam"], "Choose ga or cma"),
        (["train", "--fitness", "speed"], "Choose targets or waypoints"),
        (["train", "--population", 1], "population must be from 4"),
        (["train", "-o", "."], "is a folder"),
        (["run", "absent.json"], "absent.json: cannot be read"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(BadInput, match=cause):
        uf(*arguments)
    assert not list(tmp_path.iterdir())
