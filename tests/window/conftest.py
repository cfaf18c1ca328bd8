import os
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[2] / "tools"))

from window import Window


@pytest.fixture(scope="session")
def blender_window():
    window = Window(os.environ.get("GIMBAL_KIT_BLENDER"), 1100, 800)
    yield window
    window.close()


@pytest.fixture
def window(blender_window):
    """The default scene seen from above, in which nothing may print an error."""
    printed = len(blender_window.output)
    blender_window.do("bpy.ops.wm.read_homefile(use_factory_startup=True, load_ui=False)")
    blender_window.move(*blender_window.run("on_screen((-2, -2, 0))"))
    blender_window.open_sidebar()
    blender_window.do("bpy.ops.view3d.view_axis(type='TOP'); region().data.view_distance = 12")
    blender_window.do("bpy.ops.ed.undo_push()")
    blender_window.move(*blender_window.run("on_screen((-2, -2, 0))"))
    yield blender_window
    assert "Traceback" not in blender_window.output[printed:]
    assert "Error" not in blender_window.output[printed:]
    # Draw handlers share `bpy.context`, which must have no owner: see tests/blender/conftest.py.
    assert blender_window.run("bpy.context.id_data is None")
