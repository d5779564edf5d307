import os
from pathlib import Path

import pytest

from uf_selector import Selection, Selector, SelectorError
from uf_selector.journal import Journal, journal_beside
from uf_selector.plots import learning_curve

SAMPLE = Path(__file__).parents[1] / "samples" / "selector_v1.json"


def test_version_1_opens_and_decides():
    selection = Selection(Selector.load(SAMPLE))
    decisions = [selection.step({"charge": charge}, 1) for charge in (0.5, 0.1, 0.5, 0.9)]
    assert [each.active for each in decisions] == ["clean", "dock", "dock", "clean"]
    assert decisions[1].beside == ("beep",)


def test_a_version_1_journal_opens_as_a_learning_curve():
    best, mean = learning_curve(Journal.load(journal_beside(SAMPLE))).axes[0].lines
    assert (list(best.get_ydata()), list(mean.get_ydata())) == ([2, 4], [1, 2])


def test_a_saved_selector_comes_back_the_same(tmp_path):
    Selector.load(SAMPLE).save(tmp_path / "new" / "copy.json")
    assert Selector.load(tmp_path / "new" / "copy.json") == Selector.load(SAMPLE)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "version 2, and this release reads up to version 1"),
        ('"version": 1', '"version": "1"', "whole number"),
        ("uf-selector", "uf-training", "another kind of file"),
        ('"hormones"', "", "not JSON"),
        ("-0.3", "NaN", "utilities.clean.terms.1"),
        ("charge^2", "charge**2", "not a term"),
        ("charge*x1", "charge*x9", "'x9', which is not one of: charge, x1"),
        ("30.0", "0", "time_constant"),
        ('"dock": {"entry"', '"doc": {"entry"', "one response to each of"),
        ('"motor"', '"moter"', "moter"),
    ],
)
def test_a_damaged_file_is_refused_by_name_and_cause(tmp_path, old, new, cause):
    path = tmp_path / "damaged.json"
    path.write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(SelectorError, match=f"damaged.json: .*{cause}"):
        Selector.load(path)


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "kept.json"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(SelectorError, match="No space left"):
        Selector.load(SAMPLE).save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
