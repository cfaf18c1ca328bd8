"""Seeded scenes with the things that make playback hard to predict."""

import bpy
import numpy as np
from scenes import MODES, add, add_rig, constrain, curves, key, rotation_path, set_rotation, update

CONSTRAINT_TYPES = [
    item.identifier for item in bpy.types.Constraint.bl_rna.properties["type"].enum_items
]
VARIABLE_TYPES = ["SINGLE_PROP", "TRANSFORMS", "ROTATION_DIFF", "LOC_DIFF", "CONTEXT_PROP"]
BLENDS = ["REPLACE", "REPLACE", "REPLACE", "COMBINE", "ADD", "MULTIPLY"]


def add_strip_modifier(obj, strip, kind):
    """Python can add one only through the NLA editor."""
    obj.select_set(True)
    for track in obj.animation_data.nla_tracks:
        for each in track.strips:
            each.select = each == strip
    window = bpy.context.window_manager.windows[0]
    area = max(window.screen.areas, key=lambda area: area.width * area.height)
    area.ui_type = "NLA_EDITOR"
    region = next(region for region in area.regions if region.type == "WINDOW")
    with bpy.context.temp_override(window=window, area=area, region=region):
        bpy.ops.nla.fmodifier_add(type=kind, only_active=False)
    obj.select_set(False)
    return strip.modifiers[0]


class BusyScene:
    """Three objects and a rig of three bones, all keyed. `targets` follow only earlier ones.

    The seed picks the constraint and the driver variable in turn, so that all types come up.
    `layered` has the targets whose NLA may mean something else in another mode.
    """

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.layered = set()
        scene = bpy.context.scene
        scene.frame_end = 40
        rig = add_rig(3)
        objects = [add(name, location=self.rng.normal(size=3)) for name in "ABC"]
        self.targets = [objects[0], *rig.pose.bones, *objects[1:]]
        objects[2].parent = objects[self.rng.integers(2)]
        for target in self.targets:
            set_rotation(target, self.degrees(), self.pick(MODES))
        for obj in (*objects, rig):
            self._animate(obj, list(obj.pose.bones) if obj.pose else [obj])
        self._constrain(CONSTRAINT_TYPES[seed % len(CONSTRAINT_TYPES)])
        self.driven = add("Driven")
        self._drive(VARIABLE_TYPES[seed % len(VARIABLE_TYPES)])
        if self.chance(0.3):
            scene.render.frame_map_new = int(self.pick([50, 150]))
        self.camera = bpy.data.cameras.new("Camera")
        add("Camera", data=self.camera)
        self.camera.keyframe_insert("lens", frame=1)
        rig["switch"] = 0.0
        rig.keyframe_insert('["switch"]', frame=1)
        rig.keyframe_insert("scale", frame=1)
        self.rig = rig

    def chance(self, probability):
        return bool(self.rng.random() < probability)

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def degrees(self):
        return self.rng.uniform(-70, 70, 3)

    def edit_without_keys(self):
        bpy.context.scene.frame_set(int(self.rng.integers(1, 30)))
        self.camera.lens = 85
        self.rig["switch"] = 1.0
        self.rig.scale = 2, 2, 2
        update()

    def has_its_unkeyed_edits(self):
        update()
        return (self.camera.lens, self.rig["switch"], self.rig.scale.x) == (85, 1, 2)

    def _animate(self, obj, targets):
        layers = int(self.pick([1, 1, 1, 2, 3]))
        for layer in range(layers):
            for target in targets:
                frames = self.rng.choice(np.arange(1, 30, 3), self.rng.integers(2, 5), False)
                poses = {int(frame): self.degrees() for frame in frames}
                key(target, poses, self.pick(["BEZIER", "BEZIER", "LINEAR", "CONSTANT", "SINE"]))
            if layers > 1 and self.chance(0.2):
                curves(obj)[self.rng.integers(3)].mute = True
                self.layered.update(targets)
            if layer < layers - 1 or (layers > 1 and self.chance(0.7)):
                self._push_down(obj, targets)

    def _push_down(self, obj, targets):
        animation = obj.animation_data
        track = animation.nla_tracks.new()
        strip = track.strips.new("Strip", int(self.rng.integers(1, 12)), animation.action)
        animation.action = None
        strip.scale = self.pick([1, 1, 0.5, 1.3])
        strip.repeat = self.pick([1, 1, 2])
        strip.use_reverse = self.chance(0.2)
        strip.extrapolation = self.pick(["HOLD", "HOLD_FORWARD", "NOTHING"])
        strip.mute = self.chance(0.2)
        strip.blend_type = self.pick(BLENDS)
        strip.blend_in = 3 if self.chance(0.1) else 0
        if self.chance(0.15):
            add_strip_modifier(obj, strip, self.pick(["NOISE", "STEPPED"]))
        track.mute = self.chance(0.2)
        if strip.blend_type != "REPLACE" or strip.blend_in or strip.modifiers:
            self.layered.update(targets)

    def _constrain(self, kind):
        is_chain = kind in ("IK", "SPLINE_IK")
        place = 3 if is_chain else int(self.rng.integers(1, len(self.targets)))
        leader = self.targets[0 if is_chain else self.rng.integers(place)]
        self.constrained = self.targets[place]
        constraint = constrain(self.constrained, kind)
        if kind == "ARMATURE":
            constraint = constraint.targets.new()
        if kind in ("CLAMP_TO", "FOLLOW_PATH", "SPLINE_IK"):
            bpy.ops.curve.primitive_bezier_circle_add()
            bpy.context.object.parent = self.targets[0]
            leader = bpy.context.object
        elif kind in ("SHRINKWRAP", "GEOMETRY_ATTRIBUTE"):
            bpy.ops.mesh.primitive_plane_add(size=50)
            bpy.context.object.parent = self.targets[0]
            leader = bpy.context.object
        if hasattr(constraint, "target"):
            constraint.target = leader.id_data
            if leader.id_data != leader:
                constraint.subtarget = leader.name
        if kind == "ACTION":
            action = next(iter(bpy.data.actions))
            constraint.action, constraint.frame_end, constraint.max = action, 30, 2
            if hasattr(constraint, "action_slot"):
                constraint.action_slot = action.slots[0]
        elif kind == "TRANSFORM":
            constraint.map_from = constraint.map_to = "ROTATION"
            constraint.from_max_x_rot = constraint.to_max_x_rot = 1
        elif kind == "LIMIT_ROTATION":
            constraint.use_limit_x, constraint.max_x = True, 0.4
        elif kind in ("COPY_ROTATION", "CHILD_OF") and self.chance(0.5):
            setattr(constraint, "use_y" if kind == "COPY_ROTATION" else "use_rotation_y", False)

    def _drive(self, kind):
        driver = self.driven.driver_add("location", 0).driver
        driver.type = "SUM"
        variable = driver.variables.new()
        variable.type = kind
        self.read = [self.pick(self.targets) for _ in variable.targets]
        for read, target in zip(variable.targets, self.read, strict=True):
            name = self.pick([rotation_path(target), "location"])
            path = f"{target.path_from_id(name)}[1]"
            if kind == "CONTEXT_PROP":
                read.data_path = f'objects["{target.id_data.name}"].{path}'
                continue
            read.id, read.data_path = target.id_data, path
            read.bone_target = target.name if target.id_data != target else ""
            read.transform_type = self.pick(["ROT_X", "ROT_Y", "ROT_Z"])
            read.transform_space = self.pick(["WORLD_SPACE", "LOCAL_SPACE"])
