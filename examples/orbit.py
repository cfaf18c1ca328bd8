"""Key a body to orbit the line from (0, 0, 0) to (1, 3, 4) at 15 degrees a frame.

Give a file name to save the scene: `python tools/run.py example orbit orbit.blend`.
"""

import os
import sys
from math import radians

import bpy
from mathutils import Vector

from gimbal_kit import api

START, END = Vector((0, 0, 0)), Vector((1, 3, 4))
DEGREES_A_FRAME, FRAMES = 15, 48

scene = bpy.context.scene
scene.frame_start, scene.frame_end = 1, FRAMES
bpy.data.batch_remove([obj for obj in scene.objects if obj.type == "MESH"])
bpy.ops.mesh.primitive_monkey_add(location=(3, 0, 1), size=1)
body = bpy.context.object

api.orbit(body, END - START, radians(DEGREES_A_FRAME * FRAMES), 1, 1 + FRAMES, pivot=START)

print("frame       x       y       z   from the line")
for frame in (1, 1.5, 7, 13, 19, 25, 49):
    scene.frame_set(int(frame), subframe=frame % 1)
    place = body.matrix_world.translation
    distance = (place - START).cross((END - START).normalized()).length
    print(f"{frame:5}{place.x:z8.3f}{place.y:z8.3f}{place.z:z8.3f}{distance:16.3f}")

if sys.argv[-1].endswith(".blend"):
    bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath(sys.argv[-1]))
