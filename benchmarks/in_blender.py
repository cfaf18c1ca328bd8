"""What the benchmarks that run in Blender share. Importing it makes `scenes` importable too."""

import contextlib
import io
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import bpy

import gimbal_kit

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
gimbal_kit.register()

FOLDER = tempfile.TemporaryDirectory()
TABLE = Path(FOLDER.name, "table.csv")
SAVED = str(Path(FOLDER.name, "scene.blend"))


def reset() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def reload() -> None:
    """Go back to the scene that was saved as SAVED."""
    bpy.ops.wm.open_mainfile(filepath=SAVED)
    bpy.context.view_layer.update()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def quietly(job: Callable[[], object]) -> Callable[[], None]:
    def quiet() -> None:
        with contextlib.redirect_stdout(io.StringIO()):
            job()

    return quiet
