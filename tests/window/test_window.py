import math

import pytest

HANDLERS = "len(gimbal_kit.ui.overlay._draw_handles)"


def angles(window):
    return window.run("np.degrees(bpy.data.objects['Cube'].rotation_euler).tolist()")


def hover_over_field(window, marker):
    """Blender does not tell where a widget is, but Ctrl+C copies the one under the mouse."""
    x, top = window.run(
        "region('UI').x + region('UI').width // 2, region('UI').y + region('UI').height"
    )
    for y in range(top - 55, top - 220, -12):
        window.move(x, y)
        window.input("key", "ctrl+c")
        if window.run("bpy.context.window_manager.clipboard").startswith(marker):
            return
    pytest.fail("the field is not in the sidebar")


def search(window, text):
    window.input("key", "F3")
    window.input("type", text)
    window.input("key", "Return")


def test_typing_an_angle_is_one_undo_step(window):
    window.do("bpy.data.objects['Cube'].rotation_euler.y = 0.4321; bpy.ops.ed.undo_push()")
    hover_over_field(window, "24.757")
    window.input("key", "Return")
    window.input("type", "120")
    window.input("key", "Return")
    assert angles(window) == pytest.approx([0, 120, 0], abs=1e-3)
    assert window.run("np.degrees(settings().angles[1]).item()") == pytest.approx(120, abs=1e-3)
    window.input("key", "ctrl+z")
    assert angles(window) == pytest.approx([0, math.degrees(0.4321), 0], abs=1e-3)


def test_search_finds_the_operator_and_it_takes_the_panels_axis(window):
    window.do("settings().turn.source = 'VIEW'; settings().turn.angle = np.radians(25)")
    search(window, "Rotate About Axis")
    assert angles(window) == pytest.approx([0, 0, 25], abs=1e-3)
    window.input("key", "ctrl+z")
    assert angles(window) == [0, 0, 0]


def test_copy_and_paste_go_through_the_clipboard(window):
    window.do("bpy.data.objects['Cube'].rotation_euler = np.radians((24.9, 0, 90))")
    window.do("settings().preset = 'UNREAL'")
    search(window, "Copy Rotation as Text")
    assert window.run("bpy.context.window_manager.clipboard") == "(Pitch=0,Yaw=-90,Roll=24.9)"
    window.do("bpy.data.objects['Cube'].rotation_euler.zero()")
    search(window, "Paste Rotation from Text")
    assert angles(window) == pytest.approx([24.9, 0, 90], abs=1e-3)


def test_overlays_draw_only_when_asked_and_leave_nothing_behind(window, tmp_path):
    def picture():
        crop = window.run(
            "'300x300+%d+%d' % (on_screen((0, 0, 0))[0] - 150, 650 - on_screen((0, 0, 0))[1])"
        )
        window.screenshot(tmp_path / "view.ppm", "-crop", crop)
        return (tmp_path / "view.ppm").read_bytes()

    # Blender refines its anti-aliasing over redraws, so equal scenes give unequal pictures.
    window.do("bpy.context.preferences.system.viewport_aa = 'OFF'")
    plain = picture()
    assert window.run(HANDLERS) == 0
    window.do("settings().show_rings = settings().show_axis = True; bpy.ops.ed.undo_push()")
    assert picture() != plain
    window.do("area().spaces[0].overlay.show_overlays = False")
    hidden = picture()
    window.input("key", "ctrl+z")
    assert (window.run(HANDLERS), picture() == hidden) == (0, True)
    window.do("area().spaces[0].overlay.show_overlays = True")
    window.input("key", "ctrl+shift+z")
    assert window.run(HANDLERS) == 1

    window.do("settings().show_dial = True; bpy.data.objects.remove(bpy.data.objects['Cube'])")
    window.do("gimbal_kit.unregister()")
    assert window.run(HANDLERS) == 0
    events = "(getattr(bpy.app.handlers, n) for n in dir(bpy.app.handlers) if n.endswith('_post'))"
    listed = f"sum({events}, [])"
    assert window.run(f"[h.__name__ for h in {listed} if 'gimbal_kit' in h.__module__]") == []
    window.do("gimbal_kit.register()")
    assert window.run(HANDLERS) == 1
    window.do("bpy.ops.wm.read_homefile(use_factory_startup=True, load_ui=False)")
    assert window.run(HANDLERS) == 0
