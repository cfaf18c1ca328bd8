import bpy
import pytest

import gimbal_kit


@pytest.fixture(autouse=True)
def empty_scene():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    gimbal_kit.register()
    yield
    gimbal_kit.unregister()
    # In Blender 4.3, reading `tool_settings` or `layer_collection` from `bpy.context` ties it to
    # the scene for good. Once another file loads, writes through it corrupt freed memory.
    assert bpy.context.id_data is None, "read these from the scene or the view layer instead"
