"""What a player shows: a view of one frame, and a recording of many."""

from array import array
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from bpy.types import Depsgraph, PoseBone
from mathutils import Vector

from ...core.inputs import Array
from ..spaces import Space
from ..targets import Group, Target, Targets, owner


class View:
    """Evaluated stand-ins, which show the frame that a player is at. They are for reading only."""

    def __init__(self, depsgraph: Depsgraph) -> None:
        self.depsgraph = depsgraph
        self._batches: dict[Targets, Targets] = {}

    def __call__(self, targets: Targets) -> Targets:
        if targets not in self._batches:
            self._batches[targets] = Targets([self.stand_in(target) for target in targets])
        return self._batches[targets]

    def stand_in(self, target: Target) -> Target:
        obj = owner(target).evaluated_get(self.depsgraph)
        if isinstance(target, PoseBone) and obj.pose:
            return obj.pose.bones[target.name]
        return obj

    def space(self, space: Space) -> Space:
        """The space to read stand-ins in."""
        if space.reference is None:
            return space
        return replace(space, reference=self.stand_in(space.reference))


class Recording:
    """The world matrices of targets over frames, and their own scales if those are asked for.

    Each frame costs only a few calls into Blender. The arithmetic is done once, at the end.
    """

    def __init__(self, targets: Targets, frame_count: int, *, with_scales: bool = False) -> None:
        self._shape = frame_count, len(targets)
        self._parts = [
            (_Bones if group.armature else _Objects)(group, frame_count, with_scales)
            for group in targets.groups
        ]
        self._view: View | None = None

    def add(self, view: View) -> None:
        for part in self._parts:
            if view is not self._view:
                part.look_through(view.depsgraph)
            part.add()
        self._view = view

    def matrices(self) -> Array:
        """As (frames, targets, 4, 4)."""
        matrices = np.empty((*self._shape, 4, 4))
        for part in self._parts:
            matrices[:, part.places] = part.matrices()
        return matrices

    def scales(self) -> Array:
        """As (frames, targets, 3), deltas included."""
        scales = np.empty((*self._shape, 3))
        for part in self._parts:
            scales[:, part.places] = part.scales()
        return scales


class _Objects:
    def __init__(self, group: Group, frame_count: int, with_scales: bool) -> None:
        self.places = group.places
        self._objects = [group.armature] if group.armature else list(map(owner, group.items))
        self._shape = frame_count, len(self._objects)
        self._with_scales = with_scales
        self._numbers = array("f")

    def look_through(self, depsgraph: Depsgraph) -> None:
        # These vectors stay linked to the stand-ins, and so follow the frames.
        self._vectors: list[Vector] = []
        for obj in self._objects:
            stand_in = obj.evaluated_get(depsgraph)
            self._vectors += stand_in.matrix_world[:3]
            if self._with_scales:
                self._vectors += stand_in.scale, stand_in.delta_scale

    def add(self) -> None:
        for vector in self._vectors:
            self._numbers.extend(vector[:])

    def matrices(self) -> Array:
        matrices = np.zeros((*self._shape, 4, 4))
        matrices[..., :3, :] = self._table()[..., :12].reshape(*self._shape, 3, 4)
        matrices[..., 3, 3] = 1
        return matrices

    def scales(self) -> Array:
        return self._table()[..., 12:15] * self._table()[..., 15:]

    def _table(self) -> Array:
        return np.frombuffer(self._numbers, np.float32).reshape(*self._shape, -1)


class _Bones:
    def __init__(self, group: Group, frame_count: int, with_scales: bool) -> None:
        assert group.armature is not None
        self.places = group.places
        self._armature = group.armature
        self._world = _Objects(group, frame_count, with_scales=False)
        row_of = {name: row for row, name in enumerate(group.collection.keys())}
        self._rows = np.array([row_of[bone.name] for bone in group.items])
        widths = {"matrix": 16, "scale": 3} if with_scales else {"matrix": 16}
        self._of_all_bones = {
            name: np.empty((len(row_of), width), np.float32) for name, width in widths.items()
        }
        self._recorded = {
            name: np.empty((frame_count, len(self._rows), width), np.float32)
            for name, width in widths.items()
        }
        self._step = 0

    def look_through(self, depsgraph: Depsgraph) -> None:
        self._world.look_through(depsgraph)
        pose = self._armature.evaluated_get(depsgraph).pose
        assert pose is not None
        self._fetch: Callable[..., None] = pose.bones.foreach_get

    def add(self) -> None:
        self._world.add()
        for name, values in self._of_all_bones.items():
            self._fetch(name, values.ravel())
            self._recorded[name][self._step] = values.take(self._rows, axis=0)
        self._step += 1

    def matrices(self) -> Array:
        by_column = self._recorded["matrix"].reshape(-1, len(self._rows), 4, 4)
        return self._world.matrices() @ by_column.swapaxes(2, 3).astype(np.float64, order="C")

    def scales(self) -> Array:
        return self._recorded["scale"]
