def test_a_question_keeps_the_dialog_open_until_it_is_answered(window, tmp_path):
    path = tmp_path / "log.csv"
    path.write_text("time,roll,pitch,yaw\n0,0.1,0.2,0.3\n")
    start = f"bpy.ops.gimbal_kit.import_table('INVOKE_DEFAULT', True, filepath={str(path)!r})"
    angles = "bpy.data.objects['Cube'].rotation_euler[:]"

    window.do(start)
    window.input("key", "Return")
    assert window.run(angles) == (0, 0, 0)
    # The dialog has come back, so the same key imports once the file says what was missing.
    path.write_text("time,roll (rad),pitch,yaw\n0,0.5,0,0\n")
    window.input("key", "Return")
    assert window.run(angles) == (0.5, 0, 0)
    window.input("key", "ctrl+z")
    assert window.run("bpy.data.objects['Cube'].animation_data is None")
