"""The dial, Align and Add Hinge, with a real mouse and keyboard."""

import math

import pytest

DRAG = "gimbal_kit.operators.dial.GIMBAL_KIT_OT_turn_dial.drag"
RUNNING = "[operator.bl_idname for operator in bpy.context.window.modal_operators]"


def angles(window):
    return window.run("np.degrees(bpy.data.objects['Cube'].rotation_euler).tolist()")


def search(window, text):
    window.input("key", "F3")
    window.input("type", text)
    window.input("key", "Return")


def drag_dial(window, *degrees, hold=None, centre=(0, 0, 0)):
    """Take the dial at its right-hand side, and go round it by way of these angles."""
    x, y = window.run(f"on_screen({centre})")
    radius = window.run(
        "1.1 * bpy.context.preferences.view.gizmo_size * bpy.context.preferences.system.ui_scale"
    )
    window.move(x + radius - 1, y)
    window.move(x + radius, y)
    window.input("mousedown", 1)
    if hold:
        window.input("keydown", hold)
    for angle in map(math.radians, degrees):
        window.move(x + 200 * math.cos(angle), y + 200 * math.sin(angle))


def test_the_dial_makes_more_than_a_turn_in_one_undo_step(window):
    window.do("settings().show_dial = settings().show_axis = True; bpy.ops.ed.undo_push()")
    drag_dial(window, 100, 200, 300, 400)
    window.input("mouseup", 1)
    assert angles(window) == pytest.approx([0, 0, 400], abs=1)
    window.input("key", "ctrl+z")
    assert angles(window) == [0, 0, 0]
    assert window.run("settings().show_dial")


@pytest.mark.parametrize(("key", "expected", "within"), [("ctrl", 60, 1e-3), ("shift", 6.17, 0.1)])
def test_the_dial_snaps_and_is_precise(window, key, expected, within):
    window.do("settings().show_dial = True")
    drag_dial(window, 30, 61.7, hold=key)
    window.input("mouseup", 1)
    window.input("keyup", key)
    assert angles(window) == pytest.approx([0, 0, expected], abs=within)


def test_the_dial_takes_a_typed_number(window):
    window.do("settings().show_dial = True")
    drag_dial(window, 30)
    window.input("type", "412.57-")
    window.input("key", "BackSpace")
    window.move(300, 300)
    window.input("mouseup", 1)
    assert angles(window) == pytest.approx([0, 0, -412.5], abs=1e-3)


def test_the_dial_sits_on_the_line_beside_the_target(window):
    window.do("turn = settings().turn; turn.pivot = 'POINT'; turn.point = (-2, 0, -60)")
    window.do("settings().show_dial = True; region().data.view_perspective = 'PERSP'")
    drag_dial(window, 45, 90, centre=(-2, 0, 0))
    window.input("mouseup", 1)
    assert window.run("bpy.context.object.location[:]") == pytest.approx((-2, 2, 0), abs=0.1)


@pytest.mark.parametrize("mode", ["OBJECT", "EDIT"])
def test_escape_restores_exactly(window, mode):
    window.do("settings().show_dial = True; bpy.context.object.rotation_euler = (0.1, 0.2, 0.3)")
    window.do(f"bpy.ops.object.mode_set(mode={mode!r})")
    read = (
        "(o := bpy.context.object).update_from_editmode(), "
        "o.rotation_euler[:], [v.co[:] for v in o.data.vertices]"
    )
    before = window.run(read)
    drag_dial(window, 40, 80)
    assert window.run(read) != before
    window.input("key", "Escape", "mouseup", 1)
    assert window.run(read) == before


def test_with_a_tool_option_the_dial_starts_blenders_rotate(window):
    window.do("bpy.data.objects['Light'].location = (2, 0, 0); settings().show_dial = True")
    window.do("tools = bpy.context.scene.tool_settings")
    window.do("tools.use_proportional_edit_objects = True")
    window.do("tools.proportional_size = 4; tools.proportional_edit_falloff = 'LINEAR'")
    window.do("bpy.ops.ed.undo_push()")
    drag_dial(window, 45, 90)
    window.input("mouseup", 1)
    assert window.run(RUNNING) == []
    assert angles(window) == pytest.approx([0, 0, 90], abs=1)
    light = window.run("bpy.data.objects['Light'].location[:]")
    assert light == pytest.approx((2**0.5, 2**0.5, 0), abs=0.05)
    window.input("key", "ctrl+z")
    assert angles(window) == [0, 0, 0]


def test_a_face_is_laid_on_the_floor_and_the_redo_panel_drops_it(window):
    window.do("cube = bpy.context.object; cube.rotation_euler.x = 2.5; cube.location.z = 3")
    window.do("bpy.ops.object.mode_set(mode='EDIT'); settings().turn.source = 'NORMAL'")
    window.do("bpy.ops.mesh.select_mode(type='FACE')")
    window.move(*window.run("on_screen((0, 0.5, 3))"))
    window.input("key", "alt+a")
    window.input("click", 1)
    search(window, "Keep Line")
    window.input("key", "Tab")
    search(window, "Align Kept Line")
    assert angles(window) == pytest.approx([0, 0, 0], abs=1e-3)
    window.do("bpy.context.active_operator.move = True; bpy.ops.ed.undo_redo()")
    assert window.run("bpy.context.object.location.z") == pytest.approx(1, abs=1e-4)


def test_a_hinge_is_added_turned_and_undone(window):
    window.do("settings().turn.pivot = 'POINT'; settings().turn.point = (1, 1, 0)")
    search(window, "Add Hinge")
    window.input("type", "rz90")
    window.input("key", "Return")
    place = window.run("bpy.data.objects['Cube'].matrix_world.translation[:]")
    assert place == pytest.approx((2, 0, 0), abs=1e-4)
    window.input("key", "ctrl+z")
    window.input("key", "ctrl+z")
    assert window.run("bpy.data.objects.keys()") == ["Camera", "Cube", "Light"]


def test_the_dial_cleans_up_after_a_refusal(window):
    window.do("settings().show_dial = True")
    drag_dial(window, 30)
    window.input("type", "9999999")  # more turns than the limit
    window.input("mouseup", 1)
    window.input("key", "Escape")
    assert (window.run(DRAG), window.run(RUNNING), angles(window)) == (None, [], [0, 0, 0])
