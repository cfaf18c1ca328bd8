import math

import pytest

HANDLERS = "len(gimbal_kit.ui.overlay._draw_handles)"
# Z has a flip at frame 21, and Y is at lock from frame 100 on.
KEYS = """
from gimbal_kit.state import rankings

def timeline_point(frame):
    editor = next(each for each in bpy.context.screen.areas if each.ui_type == "TIMELINE")
    strip = next(each for each in editor.regions if each.type == "WINDOW")
    return strip.x + strip.view2d.view_to_region(frame + 1, 0, clip=False)[0], strip.y + 16

def cube_curves():
    from gimbal_kit.scene.animation.actions import clip_of
    return clip_of(bpy.data.objects["Cube"].animation_data).curves

for frame, y, z in ((1, 0, 0.1), (21, 0, 0.2 + 2 * np.pi), (70, 0, 0.3), (100, 1.5, 0.4)):
    bpy.context.object.rotation_euler = 0, y, z
    bpy.context.object.keyframe_insert("rotation_euler", frame=frame)
"""
CURVES = "cube_curves()"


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


@pytest.mark.parametrize(
    ("words", "operator"), [("rotation order", "find_best_order"), ("euler filter", "remove_flips")]
)
def test_search_finds_us_by_the_words_that_animators_use(window, words, operator):
    window.do(KEYS)
    search(window, words)
    if operator == "find_best_order":
        assert window.run("settings().show_ranking")
    else:
        assert window.run(f"{CURVES}[2].evaluate(21)") == pytest.approx(0.2)


def test_the_tint_and_the_ranking_follow_the_keys(window, tmp_path):
    def is_tinted(frame):
        x, y = window.run(f"timeline_point({frame})")
        window.screenshot(
            tmp_path / "dot.ppm", "-depth", "8", "-crop", f"1x1+{x}+{window.height - y}"
        )
        red, green, _ = (tmp_path / "dot.ppm").read_bytes()[-3:]
        return red > green + 20

    def worst():
        return window.run("[e.risk.frame for e in rankings.current_survey(bpy.context).at_risk]")

    window.do(KEYS)
    assert not is_tinted(120)
    window.do("settings().show_lock_frames = settings().show_ranking = True")
    assert (is_tinted(120), is_tinted(60), len(worst())) == (True, False, 1)
    window.do("bpy.ops.ed.undo_push()")
    window.do(f"{CURVES}[1].keyframe_points[-1].co_ui.y = 0.3; bpy.ops.ed.undo_push()")
    assert (is_tinted(120), worst()) == (False, [])
    window.input("key", "ctrl+z")
    assert is_tinted(120)
    window.do("settings().show_lock_frames = False")
    assert not is_tinted(120)


def test_the_fields_follow_a_reference_that_is_disabled(window):
    window.do("light = bpy.data.objects['Light']; light.hide_viewport = True")
    window.do("settings().object_space = 'OBJECT'; settings().reference = light")
    window.do("light.rotation_euler = 0, 0, 0.5")
    window.settle()
    assert window.run("settings().angles[:]") == pytest.approx([0, 0, -0.5], abs=1e-5)


def test_search_finds_the_conversion_and_it_is_one_undo_step(window):
    mode = "bpy.data.objects['Cube'].rotation_mode"
    window.do(KEYS + "bpy.ops.ed.undo_push()")
    search(window, "convert rotation mode")
    window.input("key", "Return")
    assert (window.run(mode) != "XYZ", window.run("len(bpy.data.scenes)")) == (True, 1)
    window.input("key", "ctrl+z")
    assert (window.run(mode), window.run(f"len({CURVES}[0].keyframe_points)")) == ("XYZ", 4)
