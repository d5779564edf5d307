"""The `ilbert` command: gathers the subcommands, and turns errors into messages and exit codes."""

import importlib
import io
import pkgutil
import sys
from types import ModuleType
from typing import NoReturn

import typer

from ilbert_bringup import bench, commands
from ilbert_core.errors import BadInput, IlbertError

EXTRAS = {"franky": "franka", "pyk4a": "kinect", "distributed": "dask", "dask": "dask", "rclpy": "laptop"}


def group(package: ModuleType, summary: str) -> typer.Typer:
    """A command for each module of the package: its function `command`, or its own group `app`."""
    app = typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(lambda: None)  # without a callback, typer drops the name of an only subcommand
    for found in pkgutil.iter_modules(package.__path__):
        module = importlib.import_module(f"{package.__name__}.{found.name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=found.name)
        elif hasattr(module, "command"):
            app.command(found.name)(module.command)
    return app


def build() -> typer.Typer:
    app = group(commands, "Teach a Franka Panda a task by showing it with a bare hand.")
    app.add_typer(group(bench, "Run a benchmark, with its baseline in the same run."), name="bench")
    return app


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Users' names may be beyond the terminal's alphabet.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        build()(prog_name="ilbert")
    except BadInput as error:
        _leave(str(error), 2)
    except IlbertError as error:
        _leave(str(error), 1)
    except ModuleNotFoundError as error:
        _leave(_missing(error.name or ""), 2)
    except OSError as error:
        _leave(f"{error.filename}: {error.strerror}" if error.filename else str(error), 2)


def _missing(module: str) -> str:
    package = module.partition(".")[0]
    extra = "laptop" if package.endswith(("_msgs", "_interfaces", "_srvs")) else EXTRAS.get(package)
    if extra is None:
        return f"the module {module} is missing from this installation. Install ilbert again"
    advice = "Source your ROS 2 Jazzy workspace, or install" if extra == "laptop" else "Install"
    return f"this needs {package}. {advice} the `{extra}` extra, ilbert[{extra}]"


def _leave(message: str, code: int) -> NoReturn:
    print(f"ilbert: {message}", file=sys.stderr)
    sys.exit(code)
