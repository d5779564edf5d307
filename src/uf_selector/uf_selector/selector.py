"""A selector: one utility for each behaviour, and the hormones that give it a memory."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from uf_selector.files import Document, Value
from uf_selector.polynomial import MAX_TERMS, NAME, read_term

Name = Annotated[str, Field(pattern=rf"^{NAME}$")]


class Utility(Value):
    """How much one behaviour is worth: a polynomial, as written terms and their coefficients."""

    terms: dict[str, float]
    motor: bool = True
    """Motor behaviours compete for the robot. Any other runs beside them while its utility is positive."""
    requires: dict[Name, tuple[float, float]] = Field(default_factory=dict)
    """Closed ranges of state variables, outside which it is passed over whatever its utility."""

    @property
    def degree(self) -> int:
        return max((len(read_term(term)) for term in self.terms), default=0)


class Response(Value):
    """What one behaviour does to one hormone."""

    entry: float = 0.0
    exit: float = 0.0
    target: Literal[0, 1] = 0
    """While the behaviour is active, the level relaxes to this share of its maximum."""
    time_constant: float = Field(gt=0)
    """Seconds."""


class Hormone(Value):
    """A level that starts at 0 and stays in [0, maximum]."""

    maximum: float = Field(default=1.0, gt=0)
    responses: dict[Name, Response]


class Selector(Document):
    """Everything needed to choose behaviours. `Selection` runs one."""

    FORMAT = "uf-selector"
    VERSION = 1

    variables: tuple[Name, ...] = ()
    utilities: dict[Name, Utility]
    """By behaviour. The first of equals wins; if all are passed over, the last motor behaviour runs."""
    hormones: dict[Name, Hormone] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        inputs = (*self.variables, *self.hormones)
        require_distinct("state variables and hormones", inputs)
        if sum(len(utility.terms) for utility in self.utilities.values()) > MAX_TERMS:
            raise ValueError(f"there are more than the limit of {MAX_TERMS} terms")
        if not any(each.motor for each in self.utilities.values()):
            raise ValueError("there must be at least one motor behaviour")
        for name, utility in self.utilities.items():
            used = [factor for term in utility.terms for factor in read_term(term)]
            require_among(f"the utility of {name} uses", used, inputs)
            require_among(f"{name} requires", list(utility.requires), self.variables)
            if any(low > high for low, high in utility.requires.values()):
                raise ValueError(f"{name} requires a range that is empty; give the lower end first")
        for name, hormone in self.hormones.items():
            if set(hormone.responses) != set(self.utilities):
                raise ValueError(f"hormone {name} needs one response to each of: {', '.join(self.utilities)}")
        return self


def require_distinct(what: str, names: Sequence[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"{name!r} appears twice among the {what}")


def require_among(what: str, names: Sequence[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"{what} {name!r}, which is not one of: {', '.join(known) or '(none declared)'}")
