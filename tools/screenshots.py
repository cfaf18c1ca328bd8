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
    region().data.view_location, region().data.view_distance = (0, 0, 0), 4 * distance

def monkey(*degrees, **options):
    bpy.ops.mesh.primitive_monkey_add(rotation=np.radians(degrees), size=1.1, **options)

def centre_on(pixels_from_top):
    from bpy_extras.view3d_utils import region_2d_to_location_3d
    view, place = region().data, (region().width / 2, area().height - pixels_from_top)
    aside = region_2d_to_location_3d(region(), view, place, view.view_location)
    view.view_location += view.view_location - aside

bpy.context.preferences.view.gizmo_size = 100
space = area().spaces[0]
space.lens = 200  # so that a subject far from the middle is not seen from the side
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
    "axis": """
fresh(17); monkey(0, 0, 0, location=(-2.4, -0.8, 1.2))
bpy.context.preferences.view.gizmo_size = 60
turn = settings().turn
turn.axis, turn.pivot, turn.angle = (1, 3, 4), "WORLD", np.radians(120)
settings().show_axis = settings().show_dial = True
""",
    "edit": """
fresh(19); region().data.view_location.z = 0.4
bpy.ops.mesh.primitive_cube_add(); bpy.ops.object.mode_set(mode="EDIT")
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
fresh(10); bpy.ops.object.armature_add(enter_editmode=True)
region().data.view_location.z = 1.2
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
fresh(5); bpy.ops.object.camera_add(rotation=np.radians((75, 0, 40)))
settings().preset = "UNREAL"
""",
}
# The part of the viewport that each picture shows: pixels from its top, and the height.
BANDS = {"axis": (392, 320), "edit": (392, 220), "bone": (706, 385)}
ROTATION_PANEL = 0, 395


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "docs" / "images"
    folder.mkdir(exist_ok=True)
    window = Window(sys.argv[2] if len(sys.argv) > 2 else "sid", 1100, 1400)
    try:
        window.do(SET_UP)
        window.open_sidebar()
        for name, code in SCENES.items():
            window.do(code)
            start, height = BANDS.get(name, ROTATION_PANEL)
            window.do(f"centre_on({start + height / 2})")
            x, top, width = window.run("area().x, area().y + area().height, area().width")
            crop = f"{width}x{height}+{x}+{window.height - top + start}"
            window.screenshot(folder / f"{name}.png", "-crop", crop, "+repage", "-strip")
        print(window.output)
    finally:
        window.close()


if __name__ == "__main__":
    main()
