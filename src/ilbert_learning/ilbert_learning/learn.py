"""Takes to a skill, by either method."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from ilbert_core.errors import BadInput
from ilbert_core.skill import Demonstration, Method, Skill
from ilbert_core.task import Task
from ilbert_learning.ours import extend_ours, learn_ours
from ilbert_learning.paper.method import extend_paper, learn_paper
from ilbert_learning.segmentation import Classifier
from ilbert_learning.take import Take
from ilbert_learning.understanding import understand

__all__ = ["Take", "extend", "learn", "understood"]


def learn(
    task: Task, takes: Sequence[Take], method: Method = "ours", classifier: Classifier | None = None
) -> Skill:
    """Learn a skill. A take that could not be used says why in its `Demonstration.left_out`.

    `classifier` is for our method. The paper's has other inputs and classes, and brings its own.
    """
    takes = _distinct(takes)
    if method == "paper":
        return learn_paper(task, takes)
    return learn_ours(
        task,
        understood(takes, lambda take: understand(task, take.tracks, take.name, take.segments, classifier)),
    )


def understood(takes: Sequence[Take], read: Callable[[Take], Demonstration]) -> list[Demonstration]:
    """A take that cannot be read is left out, as long as most can."""
    demonstrations, errors = [], []
    for take in takes:
        try:
            demonstrations.append(read(take))
        except BadInput as error:
            errors.append(error)
            cause = str(error).removeprefix(f"{take.tracks.source}: ")
            demonstrations.append(Demonstration(take.name, (), {}, (), left_out=cause))
    if 2 * len(errors) >= len(takes):
        raise errors[0]
    return demonstrations


def extend(skill: Skill, takes: Sequence[Take], classifier: Classifier | None = None) -> Skill:
    """Graft extra takes into a skill. They may stop at the action that failed, and do not change the goal."""
    takes = _distinct(takes)
    if skill.method == "paper":
        return extend_paper(skill, takes)
    shown = (understand(skill.task, take.tracks, take.name, take.segments, classifier) for take in takes)
    return extend_ours(skill, [replace(each, complete=False) for each in shown])


def _distinct(takes: Iterable[Take]) -> list[Take]:
    """The same recording given twice has one vote."""
    distinct = list({take.name: take for take in takes}.values())
    if not distinct:
        raise BadInput("there is no demonstration to learn from")
    return distinct
