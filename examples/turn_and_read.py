"""Turn an object about the axis (1, 3, 4), and read its Euler angles in several conventions."""

from math import radians

import bpy
import numpy as np

from gimbal_kit import api


def show(title: str, order: str, **options: object) -> None:
    euler = api.read_euler(body, order, **options)
    angles = "".join(f"{angle:z10.3f}" for angle in np.degrees(euler.angles))
    lock = "locked" if euler.locked else f"{np.degrees(euler.lock_distance):.1f} from lock"
    print(f"  {title:24}{angles}   {lock}")


body = bpy.data.objects.new("Body", None)
bpy.context.scene.collection.objects.link(body)

print(f"Blender {bpy.app.version_string}; angles in degrees, in each order's own sequence")
print("Turned 75 about (1, 3, 4):")
api.rotate(body, (1, 3, 4), radians(75))
show("XYZ", "XYZ")
show("ZYX, moving axes", "ZYX", intrinsic=True)
show("ZXZ, moving axes", "ZXZ", intrinsic=True)

print("Set to XYZ (50, 90, 20), where only X - Z = 30 is fixed:")
api.write_euler(body, np.radians((50, 90, 20)), "XYZ")
show("XYZ, third angle zero", "XYZ")
show("XYZ, split", "XYZ", lock="SPLIT")
show("XYZ, near (50, 80, 20)", "XYZ", near=np.radians((50, 80, 20)))
show("ZXY", "ZXY")
