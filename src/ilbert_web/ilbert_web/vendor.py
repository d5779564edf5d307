"""Brings in the page's third-party files when ilbert is built, so that the page needs no network later.

Builds run this file as a script, before anything of ours can be imported.
"""

import hashlib
import subprocess
import tarfile
import tempfile
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).resolve().parent / "page" / "vendor"


class Package(NamedTuple):
    release: str
    sha256: str
    files: dict[str, str]  # our name for each file, and its path in the package


PACKAGES = (
    # The last release that is one file; 2.x imports eight more packages.
    Package(
        "roslib@1.4.1",
        "6c3d1e9da711da10e23369655cfc93fcbab3d808bd70f35f5d48361eba7651e7",
        {"roslib.min.js": "build/roslib.min.js", "roslib.txt": "LICENSE"},
    ),
    Package(
        "@fontsource-variable/figtree@5.3.0",
        "745eb850be26774948b5aa9342b7182660ed3a48ac40509c7babcfdcd90c39d7",
        {"figtree.woff2": "files/figtree-latin-wght-normal.woff2", "figtree.txt": "LICENSE"},
    ),
)


def missing(folder: Path = FOLDER) -> list[Package]:
    return [package for package in PACKAGES if not all((folder / name).is_file() for name in package.files)]


def unpack(package: Package, archive: Path, folder: Path) -> None:
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    if digest != package.sha256:
        raise SystemExit(f"{package.release}: its SHA-256 is {digest}, not {package.sha256}. It was not used")
    folder.mkdir(parents=True, exist_ok=True)
    with tarfile.open(archive) as members:
        for name, path in package.files.items():
            content = members.extractfile(f"package/{path}")
            assert content
            draft = folder / f".{name}"
            draft.write_bytes(content.read())
            draft.replace(folder / name)


def main() -> None:
    for package in missing():
        with tempfile.TemporaryDirectory() as scratch:
            command = ["npm", "pack", "--silent", "--ignore-scripts", package.release]
            subprocess.run(command, cwd=scratch, check=True, stdout=subprocess.DEVNULL)
            unpack(package, next(Path(scratch).glob("*.tgz")), FOLDER)


if __name__ == "__main__":
    main()
