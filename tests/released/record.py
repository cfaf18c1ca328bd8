"""Record a release's files and results: `record.py FOLDER`, run by that release's tools/launch.py.

Use the oldest Blender that is supported, so that every version can open the file.
"""

import json
import sys
from pathlib import Path

import bpy

import gimbal_kit
from gimbal_kit import api

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

import released

folder = Path(sys.argv[1])
bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
gimbal_kit.register()
released.build()

for name, (convention, options) in released.TABLES.items():
    where = options | {"relative_to": released.reference_for(options), "frames": released.FRAMES}
    api.export_table(released.targets(), folder / f"{name}.csv", convention, **where)

settings = bpy.context.scene.gimbal_kit
for group, values in ((settings, released.SETTINGS), (settings.turn, released.TURN)):
    for name, value in values.items():
        setattr(group, name, value)
settings.reference = bpy.data.objects["Reference"]
only_an_order = bpy.data.scenes.new("With Only an Order")
only_an_order.gimbal_kit.order = "ZXY"
only_an_order.collection.objects.link(bpy.data.objects["Camera"])
bpy.data.libraries.write(str(folder / "scene.blend"), set(bpy.data.scenes), compress=True)

record = {"signatures": released.signatures(), "results": released.results()}
sections = (
    f'"{title}": {{\n' + ",\n".join(f'"{name}": {json.dumps(v)}' for name, v in rows.items()) + "}"
    for title, rows in record.items()
)
(folder / "calls.json").write_text("{" + ",\n".join(sections) + "}\n")
