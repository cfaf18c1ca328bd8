"""Seeded scenes that mix what real ones have."""

import bpy
import numpy as np
from mathutils import Euler, Matrix
from scenes import MODES, add, add_rig, constrain, key, set_rotation, update, world

NAMES = ["=A1", "-x", 'say "hi"', "back\\slash", "a,b;c", "Ünï 骨", " padded ", "x].y[", "50%"]
INHERIT_SCALE = ["FULL", "FIX_SHEAR", "AVERAGE", "NONE", "NONE_LEGACY", "ALIGNED"]
CONSTRAINTS = ["COPY_ROTATION", "DAMPED_TRACK", "CHILD_OF", "COPY_LOCATION", "COPY_TRANSFORMS"]


def hangs_from_something_flat(target):
    if target.id_data != target:
        parent = target.parent or target.id_data
    elif target.parent and target.parent_bone:
        parent = target.parent.pose.bones[target.parent_bone]
    else:
        parent = target.parent
    if parent is None:
        return False
    spans = np.linalg.svd(world(parent)[:3, :3], compute_uv=False)
    return spans[2] <= 1e-5 * spans[0] or hangs_from_something_flat(parent)


class RandomScene:
    """`targets` lists objects and bones, each after all that it depends on.

    Under something flat, Blender's constraints and inherit settings divide by zero, and give NaN
    or noise. Only an `erratic` scene has them there.
    """

    def __init__(self, seed, animated=False, erratic=False):
        self.rng, self.targets = np.random.default_rng(seed), []
        names = iter(self.rng.permutation(NAMES))
        for _ in range(2):
            self._add_object(add(next(names)))
        rig = add_rig(4, next(names), connect=self.chance(0.3))
        self._add_object(rig)
        for bone, name in zip(rig.pose.bones, self.rng.permutation(NAMES), strict=False):
            bone.name = name
            bone.bone.inherit_scale = self.pick(INHERIT_SCALE) if self.chance(0.4) else "FULL"
            bone.bone.use_inherit_rotation = self.chance(0.8)
            self._add(bone)
        for _ in range(4):
            self._add_object(add(next(names)))
        self.objects = [target for target in self.targets if target.id_data == target]
        for target in () if erratic else filter(hangs_from_something_flat, self.targets):
            for constraint in target.constraints:
                target.constraints.remove(constraint)
            if target.id_data != target:
                target.bone.inherit_scale, target.bone.use_inherit_rotation = "FULL", True
        if animated:
            self._animate()
        update()

    def chance(self, probability):
        return bool(self.rng.random() < probability)

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def some(self):
        return [target for target in self.targets if self.chance(0.4)] or self.targets[:1]

    def degrees(self, reach=170):
        angles = self.rng.uniform(-reach, reach, 3)
        return angles.round(-1) // 90 * 90 if self.chance(0.15) else angles

    def hide_some(self):
        for obj in self.objects:
            obj.hide_viewport = self.chance(0.25)
        update()

    def show_all(self):
        for obj in self.objects:
            obj.hide_viewport = False
        update()

    def _add_object(self, obj):
        if self.targets and self.chance(0.7):
            parent = self.pick(self.targets)
            obj.parent = parent.id_data
            if parent.id_data != parent:
                obj.parent_type, obj.parent_bone = "BONE", parent.name
            if self.chance(0.5):
                turn = Euler(np.radians(self.degrees()))
                obj.matrix_parent_inverse = Matrix.LocRotScale((1, 0, 2), turn, None)
        if self.chance(0.3):
            obj.delta_rotation_euler = np.radians(self.degrees())
            obj.delta_rotation_quaternion = obj.delta_rotation_euler.to_quaternion()
            obj.delta_location, obj.delta_scale = self.rng.normal(size=3), self._scale()
        self._add(obj)

    def _add(self, target):
        set_rotation(target, self.degrees(), self.pick(MODES))
        target.location, target.scale = self.rng.normal(size=3), self._scale()
        if self.targets and self.chance(0.2):
            leader = self.pick(self.targets)
            constraint = constrain(target, self.pick(CONSTRAINTS), target=leader.id_data)
            constraint.subtarget = leader.name if leader.id_data != leader else ""
            constraint.influence = 1 if self.chance(0.7) else 0.5
        self.targets.append(target)

    def _scale(self):
        scale = self.rng.uniform(0.6, 1.6, 3 if self.chance(0.3) else 1) * np.ones(3)
        if self.chance(0.2):
            scale *= self.rng.choice((-1, 1), 3)
        if self.chance(0.05):
            scale[self.rng.integers(3)] = 0
        return scale

    def _animate(self):
        for obj in self.objects:
            for _ in range(self.rng.integers(3)):
                if obj.animation_data and obj.animation_data.action:
                    self._push_down(obj.animation_data)
                for target in (obj, *(obj.pose.bones if obj.pose else ())):
                    frames = self.rng.choice(np.arange(1, 30, 2), self.rng.integers(1, 5), False)
                    poses = {int(frame): self.degrees(120) for frame in frames}
                    key(target, poses, self.pick(["BEZIER", "BEZIER", "LINEAR", "CONSTANT"]))
        giver, taker = self.pick(self.objects), self.pick(self.objects)
        if giver.animation_data and not taker.animation_data:
            taker.animation_data_create().action = giver.animation_data.action
            if hasattr(taker.animation_data, "action_slot"):
                taker.animation_data.action_slot = giver.animation_data.action_slot
        bpy.context.scene.frame_set(1)

    def _push_down(self, animation):
        strip = animation.nla_tracks.new().strips.new("Strip", 3, animation.action)
        strip.blend_type = self.pick(["REPLACE", "REPLACE", "COMBINE", "ADD"])
        strip.mute = self.chance(0.3)
        animation.action = None
