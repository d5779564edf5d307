"""The ways in which a skill changes. Each adds one version, or raises and changes nothing."""

from ilbert_core.errors import BadInput
from ilbert_core.questions import Option, Question
from ilbert_core.skill import Method, Skill
from ilbert_core.store import Change, SkillFolder
from ilbert_core.task import Task
from ilbert_learning.learn import Take, extend, learn
from ilbert_learning.library.shelf import Entry
from ilbert_learning.library.takes import TakeFolder, Verdict
from ilbert_learning.repair import repair
from ilbert_learning.segmentation import Classifier


def usable(entry: Entry) -> dict[TakeFolder, Verdict]:
    verdicts = {take: take.verdict() for take in entry.takes() if take.finished}
    return {take: verdict for take, verdict in verdicts.items() if verdict.demonstration}


def learn_afresh(entry: Entry, task: Task, method: Method, classifier: Classifier) -> str:
    """Learn from every take, and graft on again those that showed only a missing step."""
    old = entry.read() if entry.versions() else None
    partial = {each.name for each in old.demonstrations if not each.complete} if old else set()
    method = old.method if old else method
    whole: list[Take] = []
    extra: list[Take] = []
    for folder, verdict in usable(entry).items():
        take = _take(folder, verdict, task, method)
        (extra if verdict.question or take.name in partial else whole).append(take)
    for name in _from_elsewhere(entry, old):
        (extra if name in partial else whole).append(Take(entry.recording(name)))
    if not whole:
        whole, extra = extra, []
    if not whole:
        raise BadInput("There is no take to learn from yet. Show me the task first")
    skill = learn(task, whole, method, classifier)
    if extra:
        skill = extend(skill, extra, classifier)
    used = sum(not each.left_out for each in skill.demonstrations)
    summary = f"Learned {'again ' * bool(old)}from {_takes(used)}"
    entry.save(skill, Change(summary), {take.name: take.tracks for take in (*whole, *extra)})
    return summary


def graft(entry: Entry, classifier: Classifier, answered: tuple[Question, Option] | None = None) -> str:
    """Add the takes that the skill does not know yet; for a question, only those recorded for it."""
    with entry.locked():
        skill = entry.read()
        known = {each.name for each in skill.demonstrations}
        takes = [
            _take(folder, verdict, skill.task, skill.method)
            for folder, verdict in usable(entry).items()
            if verdict.name not in known and (answered is None or verdict.question == answered[0].id)
        ]
        if not takes:
            raise BadInput("There is no new take to learn from. Show me first")
        summary = f"Added {' and '.join(take.tracks.source.lower() for take in takes)}"
        change = _answer(summary, *answered) if answered else Change(summary)
        entry.commit(extend(skill, takes, classifier), change, {take.name: take.tracks for take in takes})
    return summary


def mend(folder: SkillFolder, question: Question, option: Option) -> str:
    summary = "Learned from an answer"
    with folder.locked():
        folder.commit(repair(folder.read(), question, option.answer), _answer(summary, question, option))
    return summary


def _take(folder: TakeFolder, verdict: Verdict, task: Task, method: Method) -> Take:
    """The paper's method finds its own segments, unless a person has set them."""
    return Take(folder.tracks(task), verdict.segments if verdict.corrected or method == "ours" else None)


def _from_elsewhere(entry: Entry, skill: Skill | None) -> list[str]:
    """The demonstrations that came from the command line, or with a prepared skill."""
    verdicts = [take.verdict() for take in (*entry.takes(), *entry.dropped()) if take.finished]
    ours = {verdict.name for verdict in verdicts}
    return [each.name for each in (skill.demonstrations if skill else ()) if each.name not in ours]


def _answer(summary: str, question: Question, option: Option) -> Change:
    return Change(summary, question=question.text, answer=option.label, question_id=question.id)


def _takes(count: int) -> str:
    return f"{count} take{'s' * (count != 1)}"
