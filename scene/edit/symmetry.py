"""A mesh's mirror options, and the clipping of its Mirror modifiers."""

from typing import Any

import numpy as np
from mathutils.kdtree import KDTree

from ...core.inputs import Array
from .points import moved

MIRROR_DISTANCE = 2e-5  # within which Blender's transform tools match mirrored vertices


def mirror_axes(obj: Any) -> list[int]:
    return [axis for axis, name in enumerate("xyz") if getattr(obj.data, f"use_mirror_{name}")]


def clipping_modifiers(obj: Any) -> list[Any]:
    return [m for m in obj.modifiers if m.type == "MIRROR" and m.show_viewport and m.use_clip]


def clipped(obj: Any, before: Array, after: Array) -> Array:
    """Vertices stay on a clipping plane, and do not cross it."""
    for modifier in clipping_modifiers(obj):
        space = np.eye(4)
        if modifier.mirror_object:
            relative = modifier.mirror_object.matrix_world.inverted_safe() @ obj.matrix_world
            space = np.array(relative, np.float64)
        old, new = moved(before, space), moved(after, space)
        stopped = (abs(old) <= modifier.merge_threshold) | (old * new < 0)
        new[stopped & modifier.use_axis[:]] = 0
        after = moved(new, np.linalg.inv(space))
    return after


def mirrored(
    obj: Any, mesh: Any, before: Array, after: Array, selected: Array, shown: Array
) -> Array:
    """The side that holds more of the selection leads, and its mirror images follow."""
    axes = mirror_axes(obj)
    if not axes:
        return after
    side = np.where(before[selected].sum(axis=0) >= 0, 1, -1)
    leading = np.flatnonzero(selected & ((before * side)[:, axes] >= -MIRROR_DISTANCE).all(axis=1))
    for axis in axes:
        after[leading[abs(before[leading, axis]) <= MIRROR_DISTANCE], axis] = 0
    by_topology = obj.data.use_mirror_topology and len(axes) == 1
    twins = _twins_by_topology(mesh) if by_topology else None
    tree = None if by_topology else _tree(before)
    for axis in axes:
        flip = np.where(np.arange(3) == axis, -1, 1)
        images = twins[leading] if twins is not None else _find(tree, before[leading] * flip)
        real = (images >= 0) & (images != leading) & shown[images]
        after[images[real]] = after[leading[real]] * flip
        leading = np.concatenate([leading, images[real]])
    return after


def _tree(places: Array) -> KDTree:
    tree = KDTree(len(places))
    for index, place in enumerate(places.tolist()):
        tree.insert(place, index)
    tree.balance()
    return tree


def _find(tree: Any, places: Array) -> Array:
    found = map(tree.find, places.tolist())
    return np.array([index if gap <= MIRROR_DISTANCE else -1 for _, index, gap in found], int)


def _twins_by_topology(mesh: Any) -> Array:
    """Colour vertices by their neighbours' colours until that tells no more apart; pairs remain."""
    mesh.verts.index_update()
    edges = np.array([[v.index for v in edge.verts] for edge in mesh.edges], int).reshape(-1, 2)
    count, random = len(mesh.verts), np.random.default_rng(0)
    colours, sizes = np.zeros(count, int), np.array([count])
    while True:
        own, theirs = random.integers(1 << 40, size=(2, len(sizes)))[:, colours]
        blend = own + np.bincount(edges.ravel(), theirs[edges[:, ::-1].ravel()], count)
        known = len(sizes)
        _, colours, sizes = np.unique(blend, return_inverse=True, return_counts=True)
        if len(sizes) <= known:
            break
    partner = np.bincount(colours, np.arange(count)).astype(int)[colours] - np.arange(count)
    return np.where(sizes[colours] == 2, partner, -1)
