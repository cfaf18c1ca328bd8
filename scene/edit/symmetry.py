"""A mesh's mirror options, and the clipping of its Mirror modifiers."""

import numpy as np
from bmesh.types import BMesh
from bpy.types import Mesh, MirrorModifier, Object
from mathutils.kdtree import KDTree

from ...core.inputs import Array
from .points import data_of, moved

MIRROR_DISTANCE = 2e-5  # within which Blender's transform tools match mirrored vertices


def mirror_axes(obj: Object) -> list[int]:
    return [axis for axis, name in enumerate("xyz") if getattr(obj.data, f"use_mirror_{name}")]


def clipping_modifiers(obj: Object) -> list[MirrorModifier]:
    mirrors = [modifier for modifier in obj.modifiers if isinstance(modifier, MirrorModifier)]
    return [mirror for mirror in mirrors if mirror.show_viewport and mirror.use_clip]


def clipped(obj: Object, before: Array, after: Array) -> Array:
    """Vertices stay on a clipping plane, and do not cross it."""
    for modifier in clipping_modifiers(obj):
        space = np.eye(4)
        if modifier.mirror_object:
            relative = modifier.mirror_object.matrix_world.inverted_safe() @ obj.matrix_world
            space = np.array(relative, np.float64)
        old = moved(before, space)
        new = moved(after, space)
        stopped = (abs(old) <= modifier.merge_threshold) | (old * new < 0)
        new[stopped & np.array(modifier.use_axis)] = 0
        after = moved(new, np.linalg.inv(space))
    return after


def mirrored(
    obj: Object, mesh: BMesh, before: Array, after: Array, selected: Array, shown: Array
) -> Array:
    """The side that holds more of the selection leads, and its mirror images follow."""
    axes = mirror_axes(obj)
    if not axes:
        return after
    side = np.where(before[selected].sum(axis=0) >= 0, 1, -1)
    on_that_side = ((before * side)[:, axes] >= -MIRROR_DISTANCE).all(axis=1)
    leading = np.flatnonzero(selected & on_that_side)
    for axis in axes:
        on_the_plane = abs(before[leading, axis]) <= MIRROR_DISTANCE
        after[leading[on_the_plane], axis] = 0
    by_topology = data_of(obj, Mesh).use_mirror_topology and len(axes) == 1
    tree = None if by_topology else _tree(before)
    for axis in axes:
        flip = np.where(np.arange(3) == axis, -1, 1)
        if tree is None:
            images = _twins_by_topology(mesh)[leading]
        else:
            images = _find(tree, before[leading] * flip)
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


def _find(tree: KDTree, places: Array) -> Array:
    """The index of the vertex at each place, or -1."""
    found = np.array([tree.find(place)[1:] for place in places.tolist()]).reshape(-1, 2)
    indices, gaps = found.T
    return np.where(gaps <= MIRROR_DISTANCE, indices, -1).astype(int)


def _twins_by_topology(mesh: BMesh) -> Array:
    """Each vertex's mirror image, or -1.

    Vertices are coloured by their neighbours' colours, again and again, until that tells no more
    of them apart. A colour that is left with just two vertices marks a mirrored pair.
    """
    mesh.verts.index_update()
    edges = np.array([[v.index for v in edge.verts] for edge in mesh.edges], int).reshape(-1, 2)
    count = len(mesh.verts)
    random = np.random.default_rng(0)
    colours = np.zeros(count, int)
    sizes = np.array([count])  # how many vertices have each colour
    while True:
        # Sums of large random numbers differ unless they add up the same colours.
        own, theirs = random.integers(1 << 40, size=(2, len(sizes)))[:, colours]
        blend = own + np.bincount(edges.ravel(), theirs[edges[:, ::-1].ravel()], count)
        known = len(sizes)
        _, colours, sizes = np.unique(blend, return_inverse=True, return_counts=True)
        if len(sizes) <= known:
            break
    indices = np.arange(count)
    sum_of_pair = np.bincount(colours, indices).astype(int)[colours]
    partner = sum_of_pair - indices
    return np.where(sizes[colours] == 2, partner, -1)
