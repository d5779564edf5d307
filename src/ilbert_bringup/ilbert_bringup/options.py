"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

TaskFile = Annotated[Path, typer.Argument(metavar="TASK", help="The task file.")]
SkillPath = Annotated[Path, typer.Argument(metavar="SKILL", help="The skill folder.")]
Recordings = Annotated[
    list[Path], typer.Argument(metavar="REC...", help="Tracks CSVs, ROS 2 bags or Azure Kinect .mkv files.")
]
ClassifierFile = Annotated[
    Path | None,
    typer.Option("--classifier", help="A classifier from `ilbert train`, instead of the shipped one."),
]
