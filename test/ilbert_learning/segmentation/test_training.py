import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from ilbert_core.errors import BadInput
from ilbert_learning.segmentation import (
    default_classifier,
    lab_classifier,
    read_classifier,
    segment,
    training,
)
from ilbert_learning.segmentation.classifier_file import write_classifier
from ilbert_learning.segmentation.classifiers import KINDS, Forest, Perceptron
from ilbert_learning.segmentation.comparison import compare_classifiers
from ilbert_learning.segmentation.retraining import retrain, split
from ilbert_learning.segmentation.scoring import score
from ilbert_learning.segmentation.training import balanced, examples_of, fit, joined
from ilbert_learning.segmentation.windows import WIDTH
from ilbert_sim.jobs import Job
from ilbert_sim.teachers import Teacher

JOB = Job.shipped("trash")
SAMPLE = Path(__file__).parents[2] / "samples" / "classifier_v1.npz"


@pytest.fixture(scope="module")
def takes():
    return [Teacher(seed).teach(JOB, 1, lid_on=True)[0].tracks for seed in range(9)]


@pytest.fixture(scope="module")
def examples(takes):
    return joined(examples_of(tracks, JOB.task) for tracks in takes[1:])


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_survives_its_file_and_segments_a_stranger(kind, takes, examples, tmp_path):
    fitted = fit(examples, kind, per_class=400)
    write_classifier(fitted, tmp_path / "any.name")
    loaded = read_classifier(tmp_path / "any.name")
    assert np.array_equal(loaded.scores(examples.windows), fitted.scores(examples.windows))
    result = score(segment(takes[0], JOB.task, loaded), takes[0], JOB.task)
    assert result.in_order == 1
    assert result.right / result.frames > 0.9


def test_the_stored_forest_votes_as_scikit_learn_does(examples):
    sample = balanced(examples, 100)
    theirs = RandomForestClassifier(
        training.TREES, max_depth=Forest.DEPTH, min_samples_leaf=3, random_state=0
    )
    ours = np.exp(fit(examples, "forest", 100).scores(examples.windows)) - Forest.FLOOR
    assert np.abs(ours - theirs.fit(*sample).predict_proba(examples.windows)).mean() < 1e-4


def test_classes_are_balanced_and_none_may_be_missing(examples):
    assert np.bincount(balanced(examples, 700).classes).tolist() == [700] * 5
    kept = examples.classes != 2
    with pytest.raises(BadInput, match="no frame is labelled grasp"):
        fit(training.Examples(examples.windows[kept], examples.classes[kept]))


def test_the_first_format_still_opens(takes):
    assert score(segment(takes[0], JOB.task, read_classifier(SAMPLE)), takes[0], JOB.task).in_order == 1


class Trap:
    def __init__(self, mark):
        self.mark = mark

    def __reduce__(self):
        return Path.touch, (self.mark,)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"version": 2}, "newer release"),
        ({"features": 0}, "features of another release"),
        ({"kind": "oracle"}, "damaged"),
        ({"bias": np.zeros(3)}, "damaged"),
        ({"bias": np.full(5, np.nan)}, "damaged"),
        ({"padding": np.zeros(2**23 + 1)}, "larger than the limit"),
    ],
)
def test_an_unusable_file_is_refused_by_name(change, words, tmp_path):
    with np.load(SAMPLE) as sample:
        np.savez_compressed(tmp_path / "bad.npz", **{**sample, **change})
    with pytest.raises(BadInput, match=f"bad.npz: .*{words}"):
        read_classifier(tmp_path / "bad.npz")


def test_no_pickle_is_ever_loaded(tmp_path):
    trap = Trap(tmp_path / "ran")
    (tmp_path / "whole.npz").write_bytes(pickle.dumps(trap))
    with np.load(SAMPLE) as sample:
        np.savez(tmp_path / "inner.npz", **{**sample, "bias": np.array([trap], dtype=object)})
    for name in ("whole.npz", "inner.npz"):
        with pytest.raises(BadInput, match="not a classifier file"):
            read_classifier(tmp_path / name)
    assert not trap.mark.exists()


def test_retraining_replaces_a_worse_classifier(takes, examples, tmp_path):
    blind = Perceptron(*(np.zeros(shape, np.float32) for shape in ((WIDTH, 1), 1, (1, 5), 5)))
    write_classifier(blind, tmp_path / "classifier.npz")
    result = retrain(tmp_path, JOB.task, *split(takes[:3], "lab"), examples)
    assert (result.replaced, result.old.in_order, result.new.in_order) == (True, 0, 1)
    assert score(segment(takes[8], JOB.task, lab_classifier(tmp_path)), takes[8], JOB.task).in_order == 1


def test_retraining_on_wrong_labels_changes_nothing(takes, examples, tmp_path):
    wrong = [replace(tracks, labels=tracks.labels[::-1]) for tracks in takes[:6]]
    result = retrain(tmp_path, JOB.task, wrong, takes[6:], examples, "mlp")
    assert not result.replaced
    assert lab_classifier(tmp_path) is default_classifier()


def test_a_copy_of_a_take_is_never_on_both_sides(takes):
    learn, judge = split([*takes, *(replace(tracks, source="copy") for tracks in takes)], "lab")
    assert (len(learn), len(judge)) == (6, 3)
    assert not {id(each.time) for each in learn} & {id(each.time) for each in judge}
    with pytest.raises(BadInput, match=r"lab: .*at least 3 .*there are 2"):
        split([takes[0], takes[0], takes[1]], "lab")


def test_the_comparison_never_lets_a_classifier_see_the_teacher_it_is_judged_on(takes):
    fair = compare_classifiers(JOB.task, [takes[:2], takes[2:4]])
    assert set(fair) == {"svm", "forest", "mlp"}
    assert all(figures["accuracy"] > 0.75 and figures["f1"] > 0.7 for figures in fair.values())
    contrary = [replace(tracks, labels=tracks.labels[::-1]) for tracks in takes[2:4]]
    assert all(
        figures["accuracy"] < 0.4 for figures in compare_classifiers(JOB.task, [takes[:2], contrary]).values()
    )
