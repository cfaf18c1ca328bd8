"""Each ring lies across the axis that the target turns about when its field changes."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from numpy.testing import assert_allclose
from scenes import add, add_rig, seen, select, select_bones, set_rotation, world

from gimbal_kit.core import PRESETS
from gimbal_kit.core.diagrams import gimbal_rings
from gimbal_kit.state import live_fields
from gimbal_kit.state.fields import gimbal

WITH_RINGS = ["NONE", *(name for name, preset in PRESETS.items() if preset.has_angles)]


def assert_rings_follow_the_fields(target):
    settings, place = bpy.context.scene.gimbal_kit, world(target)[:3, 3]
    shown = live_fields.reading(settings, bpy.context)
    rings = [s.points for s in gimbal_rings(*gimbal(shown), 1.0) if s.role == "RING"]
    rings = [points - place for points in rings if len(points) > 2]
    across = []
    for index in range(3):
        start, before = settings.angles[index], seen(target)
        settings.angles[index] = start + 0.5
        axis = Matrix(seen(target) @ before.T).to_quaternion().axis
        settings.angles[index] = start
        across.append(np.argmin([abs(ring @ axis).max() for ring in rings]))
        assert_allclose(rings[across[-1]] @ axis, 0, atol=1e-4)
    assert sorted(across) == [0, 1, 2]


@pytest.mark.parametrize("preset", WITH_RINGS)
@pytest.mark.parametrize("space", ["WORLD", "PARENT", "OBJECT"])
def test_a_camera(preset, space):
    settings, parent = bpy.context.scene.gimbal_kit, add("Parent", (40, -10, 75))
    settings.preset, settings.object_space = preset, space
    settings.reference = add("Reference", (-20, 30, 5))
    data = bpy.data.cameras.new("Camera")
    select(camera := add("Camera", (10, 20, 30), data=data, parent=parent, location=(1, 2, 3)))
    assert_rings_follow_the_fields(camera)


@pytest.mark.parametrize("preset", ["NONE", "UNITY"])
@pytest.mark.parametrize("space", ["WORLD", "PARENT", "ARMATURE", "REST", "REST_WORLD"])
def test_a_bone(preset, space):
    settings = bpy.context.scene.gimbal_kit
    settings.preset, settings.bone_space, settings.order = preset, space, "ZXZ"
    parent, bone = add_rig(2, degrees=(5, 15, 25)).pose.bones
    set_rotation(parent, (30, 0, -20))
    bpy.ops.object.mode_set(mode="POSE")
    select_bones(set_rotation(bone, (20, 35, 40)))
    assert_rings_follow_the_fields(bone)
