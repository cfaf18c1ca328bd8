"""Make the pictures of the manual: `python tools/screenshots.py [FOLDER [BLENDER]]`."""

import sys
from contextlib import closing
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

def show_only(name):
    gimbal_kit.unregister()
    for panel in gimbal_kit.ui.CLASSES:
        if getattr(panel, "bl_category", "") and not hasattr(panel, "bl_parent_id"):
            panel.poll = classmethod(lambda cls, context: cls.__name__.endswith(name))
    gimbal_kit.register()

bpy.context.preferences.view.gizmo_size = 100
space = area().spaces[0]
space.lens = 200  # so that a subject far from the middle is not seen from the side
space.show_region_toolbar = space.show_gizmo_navigate = space.show_region_tool_header = False
space.overlay.show_text = space.overlay.show_cursor = False
"""
SCENES = {
    "sidebar": """
fresh(); monkey(20, 35, 50)
bpy.context.object.rotation_mode = "ZXY"
settings().show_rings = True
""",
    "lock": """
fresh(); monkey(20, 90, 50)
settings().show_rings = True
""",
    "axis": """
fresh(11); monkey(0, 0, 0, location=(-2.4, -0.8, 1.2))
bpy.context.preferences.view.gizmo_size = 60
turn = settings().turn
turn.axis, turn.pivot, turn.angle = (1, 3, 4), "WORLD", np.radians(120)
settings().show_axis = settings().show_dial = True
""",
    "edit": """
fresh(10); region().data.view_location.z = 0.4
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
    "preset": """
fresh(5); bpy.ops.object.camera_add(rotation=np.radians((75, 0, 40)))
settings().preset = "UNREAL"
""",
}
# The panel that each picture shows, and its height in pixels.
PANELS = {"axis": ("turn", 340), "edit": ("turn", 290)}
ROTATION_PANEL = "rotation", 370

ARM = """
import addon_utils
addon_utils.enable("rigify", default_set=True)
bpy.data.batch_remove(list(bpy.data.objects))
bpy.ops.object.armature_human_metarig_add()
bpy.ops.pose.rigify_generate()
bpy.ops.object.mode_set(mode="OBJECT")
bpy.data.objects.remove(bpy.data.objects["metarig"])
rig = bpy.context.object
bpy.ops.object.mode_set(mode="POSE")
for collection in rig.data.collections_all:
    collection.is_visible = collection.name in ("Arm.L (FK)", "Arm.R (FK)", "DEF")
for side in "LR":
    rig.pose.bones[f"upper_arm_parent.{side}"]["IK_FK"] = 1.0
    rig.pose.bones[f"upper_arm_fk.{side}"].rotation_mode = "XYZ"
rig.pose.bones["forearm_fk.L"].rotation_quaternion = 0.85, 0.53, 0, 0
arm = rig.pose.bones["upper_arm_fk.L"]
for frame, degrees in {1: (0, 0, 0), 24: (-70, 75, -80), 48: (80, 80, 70), 72: (10, 20, 0)}.items():
    arm.rotation_euler = np.radians(degrees)
    arm.keyframe_insert("rotation_euler", frame=frame)
(arm if hasattr(arm, "select") else arm.bone).select = True
rig.data.bones.active = arm.bone
bpy.context.scene.frame_end = 72
bpy.context.scene.frame_set(36)
bpy.ops.view3d.view_axis(type="FRONT")
bpy.ops.view3d.view_orbit(angle=0.4, type="ORBITRIGHT")
region().data.view_location, region().data.view_distance = (0.15, 0, 1.45), 1.6
area().spaces[0].show_region_toolbar = area().spaces[0].show_region_tool_header = False
timeline = next(each for each in bpy.context.screen.areas if each.ui_type == "TIMELINE")
with bpy.context.temp_override(area=timeline, region=timeline.regions[-1]):
    bpy.ops.action.view_all()
"""
WALK_THROUGH = {
    "walk-locked": """
settings().show_rings = settings().show_lock_frames = True
settings().keep = "POSES"
bpy.ops.gimbal_kit.find_best_order()
""",
    "walk-free": """
best = gimbal_kit.state.rankings.current_survey(bpy.context).orders[0].order
bpy.ops.gimbal_kit.use_order(order=best, keep="POSES")
""",
}


def capture(window: Window, path: Path, height: int) -> None:
    """The 3D Viewport's width, from its top down."""
    left, top, width = window.run("area().x, area().y + area().height, area().width")
    crop = f"{width}x{height}+{left}+{window.height - top}"
    window.screenshot(path, "-crop", crop, "+repage", "-strip")


def panel_pictures(window: Window, folder: Path) -> None:
    window.do(SET_UP)
    for name, code in SCENES.items():
        panel, height = PANELS.get(name, ROTATION_PANEL)
        window.do(f"show_only({panel!r})")
        window.open_sidebar()
        window.do(code)
        window.do(f"centre_on({height / 2 + 12})")
        capture(window, folder / f"{name}.png", height)


def walk_through(window: Window, folder: Path) -> None:
    window.open_sidebar()
    window.do(ARM)
    for name, code in WALK_THROUGH.items():
        window.do(code)
        capture(window, folder / f"{name}.png", window.run("area().y + area().height - timeline.y"))


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "docs" / "images"
    folder.mkdir(exist_ok=True)
    which = sys.argv[2] if len(sys.argv) > 2 else "sid"
    for make, size in ((panel_pictures, (1100, 800)), (walk_through, (1500, 950))):
        with closing(Window(which, *size)) as window:
            make(window, folder)
            print(window.output)


if __name__ == "__main__":
    main()
