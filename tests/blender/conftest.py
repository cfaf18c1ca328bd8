import bpy
import pytest

import gimbal_kit


@pytest.fixture(autouse=True)
def empty_scene():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    gimbal_kit.register()
    yield
    gimbal_kit.unregister()
