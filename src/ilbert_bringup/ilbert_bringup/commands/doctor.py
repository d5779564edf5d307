"""`ilbert doctor`"""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ilbert_bringup.output import AsJson, print_json
from ilbert_bringup.rig import CameraName, Robot, Sim, Topic, lab_camera, lab_robot
from ilbert_core.errors import IlbertError

if TYPE_CHECKING:
    from ilbert_bringup.checkup import Finding
    from ilbert_core.task import Task
    from ilbert_perception.calibration import Calibration
    from ilbert_perception.sources.live import Feed


def command(
    task_file: Annotated[
        Path | None, typer.Argument(metavar="[TASK]", help="The task file; else the trash task.")
    ] = None,
    robot: Robot = "",
    camera: CameraName = "kinect",
    calibration: Annotated[Path | None, typer.Option(help="Not the usual calibration file.")] = None,
    colour_topic: Topic = "",
    depth_topic: Topic = "",
    info_topic: Topic = "",
    sim: Sim = False,
    as_json: AsJson = False,
) -> None:
    """Check the hand model, calibration, camera, rate, markers and robot, and say how to mend each.

    Run it with the objects on the table and ilbert's nodes stopped. Exits 1 if anything is amiss.
    """
    from ilbert_bringup.checkup import Finding
    from ilbert_core.resources import shipped
    from ilbert_core.task import read_task
    from ilbert_perception.calibration import default_path
    from ilbert_perception.objects.aruco import check_markers
    from ilbert_perception.sources.live import CameraChoice

    task_file = task_file or shipped("config/tasks/trash.yaml")
    task = read_task(task_file)
    check_markers(task, task_file)
    if sim:
        from ilbert_sim.camera.guided import still_life

        opened = still_life(task)
    else:
        opened = lab_camera(CameraChoice(camera, colour_topic, depth_topic, info_topic))
    model = _hand_model()
    calibrated, pose = _calibration(calibration or default_path())
    findings = [model, calibrated, *_camera(opened, task, pose, model.ok)]
    findings.append(Finding("robot", True, "simulated") if sim else _robot(robot))
    if as_json:
        print_json([asdict(finding) for finding in findings])
    else:
        for finding in findings:
            print(f"{'ok' if finding.ok else 'MEND':5}{finding.check}: {finding.words.rstrip('.')}.")
    raise typer.Exit(0 if all(finding.ok for finding in findings) else 1)


def _hand_model() -> "Finding":
    from ilbert_bringup.checkup import Finding
    from ilbert_perception.hand.landmarks import Landmarker
    from ilbert_perception.hand_model import hand_model

    try:
        Landmarker().close()
    except (IlbertError, OSError) as error:
        mend = (
            "Run `python -m ilbert_perception.hand_model` with a network, or set ILBERT_HAND_MODEL to a file"
        )
        return Finding("hand model", False, f"{error}. {mend}")
    return Finding("hand model", True, str(hand_model()))


def _calibration(path: Path) -> tuple["Finding", "Calibration | None"]:
    from ilbert_bringup.checkup import Finding
    from ilbert_perception.calibration import read_calibration

    try:
        calibration = read_calibration(path)
    except IlbertError as error:
        return Finding("calibration", False, str(error)), None
    residual = (
        "" if calibration.residual is None else f", with a residual of {calibration.residual * 1000:.1f} mm"
    )
    return Finding("calibration", True, f"{path}{residual}"), calibration


def _camera(
    opened: AbstractContextManager["Feed"], task: "Task", calibration: "Calibration | None", can_track: bool
) -> Iterator["Finding"]:
    from ilbert_bringup.checkup import Finding, check_pictures, check_rate, check_view

    try:
        with opened as feed:
            found = [check_pictures(feed), check_rate(feed)]
            found += check_view(feed, task, calibration) if can_track else ()
    except ModuleNotFoundError as error:
        found = [
            Finding("camera", False, f"{error.name} is missing. Source ROS 2, or install ilbert[laptop]")
        ]
    except IlbertError as error:
        found = [Finding("camera", False, str(error))]
    yield from found
    for check in ("rate", "markers"):
        if all(finding.check != check for finding in found):
            yield Finding(check, False, "not checked. Mend what is above first")


def _robot(address: str) -> "Finding":
    from ilbert_bringup.checkup import Finding

    if not address:
        return Finding("robot", False, "not checked. Name it with --robot ADDRESS")
    try:
        with lab_robot(address) as read:
            _, fault = read()
    except ModuleNotFoundError:
        fault = "franky is missing. Install ilbert[franka], or for a Panda the wheel that the lab page names"
    except IlbertError as error:
        fault = str(error)
    return Finding("robot", not fault, fault or f"ready at {address}")
