"""The system's clipboard, which only a real window has."""

from numpy.testing import assert_allclose


def test_a_pose_is_copied_and_pasted_with_the_panels_choices(window):
    window.do(
        "settings().preset = 'KUKA'\n"
        "settings().copy_position = True\n"
        "cube = bpy.context.object; cube.location = (1, 2, 3); cube.rotation_euler.z = 0.5"
    )
    window.do("bpy.ops.gimbal_kit.copy_angles('INVOKE_DEFAULT')")
    copied = window.run("bpy.context.window_manager.clipboard")
    assert copied == "{X 1000, Y 2000, Z 3000, A 28.64789, B 0, C 0}"

    window.do("cube = bpy.context.object; cube.location = cube.rotation_euler = (0, 0, 0)")
    window.do("bpy.ops.gimbal_kit.paste_angles('INVOKE_DEFAULT')")
    pose = window.run("[*bpy.context.object.location, *bpy.context.object.rotation_euler]")
    assert_allclose(pose, (1, 2, 3, 0, 0, 0.5), atol=1e-6)
