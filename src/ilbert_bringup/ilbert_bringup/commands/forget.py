from typing import Annotated

import typer

from ilbert_bringup.commands.visit import visits_in
from ilbert_bringup.options import SkillsFolder


def command(
    visit: Annotated[str, typer.Argument(metavar="ID", help="The id that the visitor was given.")],
    skills: SkillsFolder = None,
) -> None:
    """Erase one visitor's takes, recordings, skills and log, for good."""
    visits_in(skills).forget(visit)
    print(f"Visit {visit} is erased. Run `ilbert report` again, since earlier reports still hold its rows.")
