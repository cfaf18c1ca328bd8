"""Make the pictures of the manual: `python tools/screenshots.py [FOLDER [BLENDER]]`."""

import sys
from pathlib import Path

from environment import ROOT
from window import Window

SET_UP = """
def fresh(distance=7):
    bpy.ops.object.mode_set(mode="OBJECT") if bpy.context.object else None
    bpy.data.batch_remove(list(bpy.data.objects))
    bpy.context.scene.property_unset("gimbal_kit")
    region().data.view_location, region().data.view_distance = (0, 0, 0.3), distance

def monkey(*degrees, **options):
    bpy.ops.mesh.primitive_monkey_add(rotation=np.radians(degrees), size=1.1, **options)

space = area().spaces[0]
space.show_region_toolbar = space.show_gizmo_navigate = space.show_region_tool_header = False
space.overlay.show_text = space.overlay.show_cursor = False
"""
SCENES = {
    "sidebar": """
fresh(); monkey(20, 35, 50)
settings().order, settings().show_rings = "ZXY", True
""",
    "lock": """
fresh(); monkey(20, 90, 50)
settings().show_rings = True
""",
    "near-lock": """
fresh(); monkey(20, 76, 50, scale=(1, 1, 1))
settings().show_rings = True
bpy.context.object.scale.x = -1
""",
    "axis": """
fresh(10); monkey(0, 0, 0, location=(2, -0.5, 0.6))
turn = settings().turn
turn.axis, turn.pivot, turn.angle = (1, 3, 4), "WORLD", np.radians(120)
settings().show_axis = settings().show_dial = True
""",
    "edit": """
fresh(9); bpy.ops.mesh.primitive_cube_add(); bpy.ops.object.mode_set(mode="EDIT")
import bmesh
bpy.ops.mesh.select_all(action="DESELECT"); bpy.ops.mesh.select_mode(type="EDGE")
mesh = bmesh.from_edit_mesh(bpy.context.object.data)
top = max(mesh.faces, key=lambda face: face.normal.z)
top.select_set(True)
mesh.select_history.add(max(top.edges, key=lambda edge: sum(v.co.y for v in edge.verts)))
turn = settings().turn
turn.source, turn.clockwise, turn.angle = "EDGE", True, np.radians(60)
settings().show_axis = True
""",
    "bone": """
fresh(); bpy.ops.object.armature_add(enter_editmode=True)
for _ in range(2):
    bpy.ops.armature.extrude_move(TRANSFORM_OT_translate={"value": (0.3, 0, 0.8)})
bpy.ops.object.mode_set(mode="POSE"); bpy.ops.pose.select_all(action="SELECT")
for bone, name, tilt in zip(bpy.context.object.pose.bones, ("Hip", "Spine", "Neck"), (20, 70, 100)):
    bone.name, bone.rotation_mode = name, "XYZ"
    for frame, degrees in ((1, (10, 0, 5)), (24, (25, tilt, 40))):
        bone.rotation_euler = np.radians(degrees)
        bone.keyframe_insert("rotation_euler", frame=frame)
bpy.context.scene.frame_set(12)
settings().bone_space, settings().show_rings = "REST", True
bpy.ops.gimbal_kit.find_best_order()
""",
    "preset": """
fresh(); bpy.ops.object.camera_add(rotation=np.radians((75, 0, 40)))
settings().preset = "UNREAL"
""",
    "nothing": "fresh()",
}


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "docs" / "images"
    folder.mkdir(exist_ok=True)
    window = Window(sys.argv[2] if len(sys.argv) > 2 else "sid", 1100, 1400)
    try:
        window.do(SET_UP)
        window.open_sidebar()
        for name, code in SCENES.items():
            window.do(code)
            x, y, width, height = window.run("area().x, area().y, area().width, area().height")
            crop = f"{width}x{height}+{x}+{window.height - y - height}"
            window.screenshot(folder / f"{name}.png", "-crop", crop, "+repage", "-strip")
        print(window.output)
    finally:
        window.close()


if __name__ == "__main__":
    main()
