"""A tree's decisions, and where those of a replay differ from the recorded ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from ilbert_core.run import UNDER_WAY, Phase


@dataclass(frozen=True)
class Decision:
    time: float  # s into the bag
    what: str  # an action's label, a question, or how the run ended


@dataclass(frozen=True)
class Difference:
    time: float
    recorded: tuple[str, ...]
    replayed: tuple[str, ...]

    def __str__(self) -> str:
        recorded, replayed = (", ".join(each) or "nothing" for each in (self.recorded, self.replayed))
        return f"At {self.time:.1f} s the recording has: {recorded}. The replay has: {replayed}."


class Decisions:
    """Gathered from one run state after another."""

    def __init__(self) -> None:
        self.made: list[Decision] = []
        self._actions: tuple[str, ...] | None = None  # None while no run is under way
        self._question = ""

    def note(self, time: float, phase: str, actions: Sequence[str], question: tuple[str, str] | None) -> None:
        """`question` is its id and its text."""
        under_way = phase in UNDER_WAY
        if self._actions is None and not under_way:
            return
        new = list(actions[len(self._actions or ()) :])
        if question and question[0] != self._question:
            self._question = question[0]
            new.append(f'ask "{question[1]}"')
        if phase in (Phase.DONE, Phase.FAILED):
            new.append(str(phase))
        self.made += [Decision(time, what) for what in new]
        self._actions = tuple(actions) if under_way else None


def differences(recorded: Sequence[Decision], replayed: Sequence[Decision]) -> list[Difference]:
    then, now = ([decision.what for decision in each] for each in (recorded, replayed))
    return [
        Difference(
            min(decision.time for decision in (*recorded[a:b], *replayed[c:d])),
            tuple(then[a:b]),
            tuple(now[c:d]),
        )
        for change, a, b, c, d in SequenceMatcher(None, then, now, autojunk=False).get_opcodes()
        if change != "equal"
    ]


@dataclass(frozen=True)
class Report:
    frames: int  # of tracks that reached the executor's topic
    recorded: tuple[Decision, ...]
    replayed: tuple[Decision, ...]
    differences: tuple[Difference, ...]

    def __str__(self) -> str:
        if not (self.recorded or self.replayed):
            return (
                f"Replayed {self.frames} frames. The bag holds no run, so there are no decisions to compare."
            )
        if not self.differences:
            return f"Replayed {self.frames} frames. All {len(self.recorded)} decisions are as recorded."
        after = (
            "The recorded arm cannot follow another decision, so the first difference is the one that counts."
        )
        return "\n".join([f"Replayed {self.frames} frames.", *map(str, self.differences), after])
