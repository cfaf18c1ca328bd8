import bpy
import numpy as np
import pytest
from scenes import add, add_rig, constrain, curves, native_rotate, select, select_bones

from gimbal_kit import api

PREFERENCES = [
    "use_keyframe_insert_available",
    "use_auto_keyframe_insert_needed",
    "keyframe_new_interpolation_type",
    "keyframe_new_handle_type",
]


@pytest.fixture
def preferences():
    edit = bpy.context.preferences.edit
    saved = {name: getattr(edit, name) for name in PREFERENCES}
    edit.use_keyframe_insert_available = edit.use_auto_keyframe_insert_needed = False
    yield edit
    for name, value in saved.items():
        setattr(edit, name, value)


def keys(obj):
    return {
        (curve.data_path, curve.array_index, curve.group and curve.group.name): [
            (p.co.x, round(p.co.y, 4), p.type, p.interpolation, p.handle_left_type)
            for p in curve.keyframe_points
        ]
        for curve in curves(obj)
    }


@pytest.mark.parametrize("available", [False, True])
@pytest.mark.parametrize("needed", [False, True])
@pytest.mark.parametrize("keyed_at", [None, 1, 5])
@pytest.mark.parametrize("setting", ["off", "add", "replace", "keying set"])
def test_keys_are_those_of_blenders_rotate(preferences, available, needed, keyed_at, setting):
    scene = bpy.context.scene
    ours, theirs = (add(name, (10, 20, 30), location=(1, 0, 0)) for name in "ab")
    for obj in (ours, theirs) if keyed_at else ():
        obj.keyframe_insert("rotation_euler", frame=keyed_at, group="Object Transforms")
    scene.frame_set(5)
    preferences.use_keyframe_insert_available = available
    preferences.use_auto_keyframe_insert_needed = needed
    tools = scene.tool_settings
    tools.use_keyframe_insert_auto, tools.keyframe_type = setting != "off", "BREAKDOWN"
    tools.auto_keying_mode = "REPLACE_KEYS" if setting == "replace" else "ADD_REPLACE_KEYS"
    tools.use_keyframe_insert_keyingset = setting == "keying set"
    scene.keying_sets_all.active = scene.keying_sets_all["Rotation"]
    select(theirs)
    scene.tool_settings.transform_pivot_point = "CURSOR"
    native_rotate((0, 0, 1), 35, (0, 0, 0))
    api.rotate(ours, (0, 0, 1), np.radians(35), pivot=(0, 0, 0))
    assert keys(ours) == keys(theirs)


def both_ways(build):
    """The keys that Blender's Rotate leaves on a target, and those that Gimbal Kit does."""
    results = []
    for native in (True, False):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        target = build(bpy.context.scene)
        bpy.context.scene.tool_settings.use_keyframe_insert_auto = True
        bpy.context.scene.frame_set(5)
        if native:
            native_rotate((0, 0, 1), 35, (0, 0, 0))
        else:
            api.rotate(target, (0, 0, 1), np.radians(35), pivot=(0, 0, 0))
        results.append(keys(target.id_data))
    return results


def prop():
    select(obj := add(location=(1, 0, 0)))
    return obj


def bone():
    posed = add_rig(1).pose.bones[0]
    bpy.ops.object.mode_set(mode="POSE")
    select_bones(posed)
    posed["switch"] = 1.0
    return posed


@pytest.mark.parametrize("interpolation", ["CONSTANT", "LINEAR", "BEZIER"])
@pytest.mark.parametrize("frames", [(), (1,), (9,), (5,), (1, 9), (7, 9), (1, 3), (1, 5, 9)])
@pytest.mark.parametrize("existing", ["BEZIER", "SINE"])
def test_default_interpolation_and_handles(preferences, interpolation, frames, existing):
    def build(_):
        obj = prop()
        for frame in frames:
            obj.keyframe_insert("rotation_euler", frame=frame, group="Object Transforms")
        for curve in curves(obj):
            for point in curve.keyframe_points:
                point.interpolation = existing
        return obj

    preferences.keyframe_new_interpolation_type = interpolation
    preferences.keyframe_new_handle_type = "VECTOR"
    theirs, ours = both_ways(build)
    assert ours == theirs != {}


@pytest.mark.parametrize("make", [prop, bone])
def test_every_built_in_keying_set(preferences, make):
    preferences.keyframe_new_interpolation_type = "LINEAR"
    # In the background, Rotate makes visual keys before the new pose has been evaluated.
    labels = [s.bl_label for s in bpy.context.scene.keying_sets_all if "Visual" not in s.bl_label]
    for label in labels:

        def build(scene, label=label):
            scene.tool_settings.use_keyframe_insert_keyingset = True
            scene.keying_sets_all.active = scene.keying_sets_all[label]
            return make()

        theirs, ours = both_ways(build)
        assert ours == theirs, label


@pytest.mark.parametrize("grouping", ["NAMED", "NONE", "KEYINGSET"])
def test_an_own_keying_set_with_paths_that_lead_nowhere(preferences, grouping):
    def build(scene):
        obj, gone = prop(), add("Gone")
        scene.tool_settings.use_keyframe_insert_keyingset = True
        paths = scene.keying_sets.new(idname="Own", name="Own Set").paths
        paths.add(gone, "location")
        paths.add(obj, '["missing"]')
        paths.add(obj, "rotation_euler", group_method=grouping, group_name="Turns")
        paths.add(obj, "location", index=1, group_method=grouping, group_name="Moves")
        bpy.data.objects.remove(gone)
        return obj

    theirs, ours = both_ways(build)
    assert ours == theirs != {}


def test_a_path_overrides_its_keying_set(preferences):
    def build(scene):
        obj = prop()
        obj.keyframe_insert("scale", frame=1)
        obj.keyframe_insert("delta_scale", frame=1)
        scene.tool_settings.use_keyframe_insert_keyingset = True
        keying_set = scene.keying_sets.new()
        keying_set.use_insertkey_override_needed = keying_set.use_insertkey_needed = True
        keying_set.paths.add(obj, "scale")
        keying_set.paths.add(obj, "delta_scale").use_insertkey_override_needed = True
        return obj

    theirs, ours = both_ways(build)
    assert ours == theirs
    assert {len(points) for points in ours.values()} == {1, 2}


def test_a_visual_keying_set_keys_what_is_seen(preferences):
    obj, scene = prop(), bpy.context.scene
    constrain(obj, "COPY_ROTATION", target=add("Tilt", (30, 0, 0)), mix_mode="AFTER")
    tools = scene.tool_settings
    tools.use_keyframe_insert_auto = tools.use_keyframe_insert_keyingset = True
    scene.keying_sets_all.active = scene.keying_sets_all["Visual Rotation"]
    api.rotate(obj, (0, 0, 1), np.radians(40))
    keyed = [curve.keyframe_points[0].co.y for curve in curves(obj)]
    assert np.degrees(keyed) == pytest.approx([30, 0, 40], abs=1e-3)


@pytest.mark.parametrize("other", [None, "LIMIT_SCALE"])
def test_a_limit_that_affects_transforms_limits_the_key(preferences, other):
    def build(_):
        limit = {"use_limit_z": True, "max_z": 0.2, "owner_space": "LOCAL"}
        constrain(obj := prop(), "LIMIT_ROTATION", use_transform_limit=True, **limit)
        if other:
            constrain(obj, other)
        return obj

    theirs, ours = both_ways(build)
    assert ours == theirs != {}
