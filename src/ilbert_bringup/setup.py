from pathlib import Path

from setuptools import setup

# colcon wants relative paths, and runs this from the package's folder.
ROOT = Path("../..")
shipped = [
    (f"share/ilbert_bringup/{path.parent.relative_to(ROOT)}", [str(path)])
    for folder in ("config", "launch")
    for path in (ROOT / folder).rglob("*.*")
]
setup(
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/ilbert_bringup"]),
        ("share/ilbert_bringup", ["package.xml"]),
        *shipped,
    ]
)
