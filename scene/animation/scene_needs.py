"""Find what plays rightly only in the user's own scene."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import bpy
from bpy.app import handlers
from bpy.types import ID, AnimData, Depsgraph, NodeTree, Object, PointCache

from ..evaluation import current_scene

# The lists of data-blocks that can have a say in where an object or bone is.
_BLOCK_LISTS = (
    "objects",
    "armatures",
    "cameras",
    "curves",
    "lattices",
    "meshes",
    "node_groups",
    "shape_keys",
)
_NODES_THAT_READ_THE_SCENE = ("GeometryNodeInputActiveCamera", "GeometryNodeSimulationOutput")


@dataclass(frozen=True)
class Needs:
    users_scene: bool
    simulated: range  # frames that must be played in turn


def has_frame_handlers() -> bool:
    """Whether a script acts on frame changes. It would be handed the private scene."""
    ours = (__package__ or "").removesuffix(".scene.animation") + "."
    listeners = (*handlers.frame_change_pre, *handlers.frame_change_post)
    return any(not str(getattr(each, "__module__", "")).startswith(ours) for each in listeners)


def needs_of(depsgraph: Depsgraph) -> Needs:
    """What the data-blocks that this graph evaluates ask of the scene."""
    scene = current_scene()
    # Something that reads the user's scene, such as its frame, pulls it into the graph.
    reads_scene = scene.evaluated_get(depsgraph).is_evaluated
    bounds: list[int] = []
    for block in evaluated_blocks(depsgraph):
        reads_scene |= _has_driver_on_context(block)
        if isinstance(block, Object):
            for cache in _caches(block):
                bounds += cache.frame_start, cache.frame_end
        elif isinstance(block, NodeTree):
            if any(node.bl_idname in _NODES_THAT_READ_THE_SCENE for node in block.nodes):
                bounds += scene.frame_start, scene.frame_end
    if bounds:
        return Needs(True, range(min(bounds), max(bounds)))
    return Needs(reads_scene, range(0))


def evaluated_blocks(depsgraph: Depsgraph) -> Iterator[ID]:
    """The graph's own list leaves out objects that are only targets of constraints."""
    for block in chain.from_iterable(getattr(bpy.data, name) for name in _BLOCK_LISTS):
        if block.evaluated_get(depsgraph).is_evaluated:
            yield block


def _has_driver_on_context(block: ID) -> bool:
    """A driver that runs Python can read anything, so it counts too."""
    animation: AnimData | None = getattr(block, "animation_data", None)
    for curve in animation.drivers if animation else ():
        driver = curve.driver
        if driver is None:
            continue
        if driver.type == "SCRIPTED" and not driver.is_simple_expression:
            return True
        if any(variable.type == "CONTEXT_PROP" for variable in driver.variables):
            return True
    return False


def _caches(obj: Object) -> Iterator[PointCache]:
    world = current_scene().rigidbody_world
    if obj.rigid_body and world:
        yield world.point_cache
    for modifier in obj.modifiers:
        if cache := getattr(modifier, "point_cache", None):
            yield cache
