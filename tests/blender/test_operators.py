import itertools

import bmesh
import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scenes import (
    add,
    add_rig,
    degrees_apart,
    euler,
    key,
    seen,
    select,
    select_bones,
    state,
    turn,
    world,
)

import gimbal_kit
from gimbal_kit import operators

kit = bpy.ops.gimbal_kit
QUARTER = np.pi / 2


def settings():
    return bpy.context.scene.gimbal_kit


@pytest.mark.parametrize(
    ("options", "axis", "pivot"),
    [
        ({"axis": (1, 3, 4)}, (1, 3, 4), (2, 0, 0)),
        ({"axis": (1, 3, 4), "clockwise": True, "pivot": "WORLD"}, (-1, -3, -4), (0, 0, 0)),
        ({"axis": (1, 0, 0), "space": "LOCAL", "pivot": "CURSOR"}, (0, 1, 0), (0, 0, 5)),
        ({"pivot": "POINT", "point": (1, 1, 1)}, (0, 0, 1), (1, 1, 1)),
        ({"source": "CURSOR", "which": "Y"}, (0, 0, 1), (0, 0, 5)),
        ({"source": "ACTIVE", "which": "X"}, (0, 0, -1), (0, 4, 0)),
        ({"source": "BETWEEN"}, (-2, 4, 0), (2, 0, 0)),
        ({"pivot": "MEDIAN"}, (0, 0, 1), (1, 2, 0)),
    ],
)
def test_axes_and_pivots(options, axis, pivot):
    obj = add(degrees=(0, 0, 90), location=(2, 0, 0))
    select(obj, add("Active", (0, 90, 0), location=(0, 4, 0)))
    cursor = bpy.context.scene.cursor
    cursor.location, cursor.rotation_euler = (0, 0, 5), (QUARTER, 0, 0)
    settings().turn.source, settings().turn.space = (
        "VIEW",
        "LOCAL",
    )  # which a script does not inherit
    kit.rotate_about_axis(angle=np.radians(40), **options)
    assert degrees_apart(seen(obj), turn(axis, 40) @ euler(0, 0, 90)) < 1e-3
    assert_allclose(
        world(obj)[:3, 3], pivot + turn(axis, 40) @ np.subtract((2, 0, 0), pivot), atol=1e-5
    )


def edited_cube():
    bpy.ops.mesh.primitive_cube_add(location=(5, 0, 0), scale=(1, 1, 1))
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="DESELECT")
    return bmesh.from_edit_mesh(bpy.context.object.data)


def click(mesh, elements, *places):
    for place in places:
        element = next(
            e
            for e in elements
            if np.allclose(np.mean([v.co for v in getattr(e, "verts", [e])], 0), place)
        )
        element.select_set(True)
        mesh.select_history.add(element)


@pytest.mark.parametrize(
    ("source", "elements", "places", "direction"),
    [
        ("EDGE", "edges", [(1, 1, 0)], (0, 0, 1)),
        ("VERTICES", "verts", [(1, 1, 1), (1, 1, -1)], (0, 0, -1)),
        ("NORMAL", "faces", [(0, -1, 0)], (0, -1, 0)),
    ],
)
def test_a_line_is_picked_saved_and_used_on_a_door(tmp_path, source, elements, places, direction):
    add("Door", location=(8, 1, 0))
    mesh = edited_cube()
    click(mesh, getattr(mesh, elements), *places)
    kit.keep_line(source=source)
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "door.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "door.blend"))
    door, hinge = bpy.data.objects["Door"], np.add(places[0], (5, 0, 0))
    select(door)
    kit.rotate_about_axis(source=settings().turn.source, angle=QUARTER)
    assert_allclose(
        world(door)[:3, 3], hinge + turn(direction, 90) @ ((8, 1, 0) - hinge), atol=1e-5
    )


def test_a_face_folds_about_its_edge():
    mesh = edited_cube()
    click(mesh, mesh.faces, (0, 0, 1))
    click(mesh, mesh.edges, (1, 0, 1))
    kit.rotate_about_axis(source="EDGE", angle=QUARTER)
    assert_allclose(sorted(v.co.z for v in mesh.verts), [-1] * 4 + [1, 1, 3, 3], atol=1e-5)


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"source": "EDGE"}, "Select one edge"),
        ({"source": "VERTICES"}, "two vertices"),
        ({"source": "NORMAL"}, "Select one face"),
        ({"source": "BETWEEN"}, "exactly two"),
        ({"source": "KEPT"}, "Keep Line"),
        ({"source": "VIEW"}, "3D Viewport"),
        ({"axis": (0, 0, 0)}, "axis is zero"),
    ],
)
def test_no_line_says_what_to_select(options, advice):
    edited_cube()
    bpy.ops.mesh.select_all(action="SELECT")
    with pytest.raises(RuntimeError, match=advice):
        kit.rotate_about_axis(**options)


def test_selected_bones_in_two_armatures():
    rigs = [add_rig(name=name) for name in "ab"]
    select(*rigs)
    bpy.ops.object.mode_set(mode="POSE")
    for rig in rigs:
        select_bones(rig.pose.bones[1])
    kit.set_angles(angles=(0.1, 0.2, 0.3), order="ZYX", intrinsic=True)
    for rig in rigs:
        assert degrees_apart(seen(rig.pose.bones[1]), euler(*np.degrees((0.3, 0.2, 0.1)))) < 1e-3
        assert tuple(rig.pose.bones[0].rotation_quaternion) == (1, 0, 0, 0)


@pytest.mark.parametrize(
    "call",
    [
        lambda _: kit.rotate_about_axis("EXEC_DEFAULT", True, axis=(1, 3, 4), angle=1),
        lambda _: kit.set_angles("EXEC_DEFAULT", True, angles=(1, 2, 3), preset="UNITY"),
        lambda _: kit.paste_angles("EXEC_DEFAULT", True, text="1 2 3"),
        lambda _: kit.align_axis("EXEC_DEFAULT", True, axis=(1, 3, 4)),
        lambda _: kit.add_hinge("EXEC_DEFAULT", True),
        lambda _: kit.turn_dial("EXEC_DEFAULT", True, angle=1),
        lambda _: kit.orbit("EXEC_DEFAULT", True, replace=True, pivot="POINT", point=(1, 0, 0)),
        lambda _: kit.convert_animation("EXEC_DEFAULT", True, mode="QUATERNION"),
        lambda _: kit.remove_flips("EXEC_DEFAULT", True),
        lambda path: kit.import_table("EXEC_DEFAULT", True, filepath=path, replace=True),
    ],
)
def test_each_action_is_one_undo_step(tmp_path, call):
    select(key(add(), {1: (0, 0, 150), 4: (0, 0, 170), 7: (0, 0, -170), 9: (0, 0, -155)}))
    kit.export_table(filepath=str(tmp_path / "table.csv"), preset="GODOT", frame_end=9)
    bpy.context.scene.frame_set(1)
    before = state()
    bpy.ops.ed.undo_push()
    assert call(str(tmp_path / "table.csv")) == {"FINISHED"}
    assert state() != before
    bpy.ops.ed.undo()
    bpy.context.scene.frame_set(1)
    assert state() == before


def test_copying_works_without_a_window():
    select(add())
    assert kit.copy_angles(preset="UNREAL") == {"FINISHED"}


@pytest.mark.parametrize("operator", operators.CLASSES)
def test_every_operator_explains_itself(operator):
    name = operator.bl_idname.split(".")[1]
    rna = getattr(kit, name).get_rna_type()
    assert rna.description
    assert all(p.description for p in rna.properties if not p.is_hidden)
    if name not in ("keep_line", "import_table"):
        with pytest.raises(RuntimeError, match=r"Select an|active"):
            getattr(kit, name)()


def test_disabling_leaves_nothing_behind():
    def traces():
        handlers = [
            h
            for name in dir(bpy.app.handlers)
            if isinstance(h := getattr(bpy.app.handlers, name), list)
        ]
        drawn = bpy.types.VIEW3D_MT_object._dyn_ui_initialize()
        found = [
            f for f in itertools.chain(*handlers, drawn) if f.__module__.startswith("gimbal_kit")
        ]
        found += [name for name in dir(bpy.types) if name.startswith("GIMBAL_KIT")]
        return found + [name for name in dir(bpy.context.scene) if name == "gimbal_kit"]

    settings().show_axis = settings().show_rings = settings().show_dial = True
    for _ in range(2):
        assert traces()
        gimbal_kit.unregister()
        assert traces() == []
        gimbal_kit.register()
