"""What in the file follows what: through parents, constraints and drivers."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

import bpy
from bpy.types import (
    ID,
    Constraint,
    DriverTarget,
    FCurve,
    KinematicConstraint,
    Object,
    PoseBone,
    SplineIKConstraint,
    bpy_struct,
)

from ..evaluation import current_scene
from ..targets import Target, bones_of, is_one, parent_of
from .paths import every_block, parse_path, resolve


class Property(NamedTuple):
    """A property that a driver sets or reads."""

    holder: bpy_struct
    name: str


class DrivenValue(NamedTuple):
    block: ID
    path: str
    component: int


Node: TypeAlias = Target | Property | DrivenValue

# A constraint's settings that name an object, and a bone of it.
_CONSTRAINT_LINKS = (
    ("target", "subtarget"),
    ("pole_target", "pole_subtarget"),
    ("space_object", "space_subtarget"),
)
_READ_SHAPES = ("SHRINKWRAP", "FOLLOW_PATH", "CLAMP_TO", "SPLINE_IK", "GEOMETRY_ATTRIBUTE")


class Dependencies:
    """The whole file as a graph. `inputs` and `readers` are its edges, in each direction."""

    def __init__(self) -> None:
        self.inputs: dict[Node, list[Node]] = defaultdict(list)
        self.readers: dict[Node, list[Node]] = defaultdict(list)
        self.scripts: list[Node] = []  # drivers whose Python could read anything
        # For each target, the variables that read its angles in whatever order it has.
        self.auto_variables: dict[Target, list[DriverTarget]] = defaultdict(list)
        for block, prefix, holder in every_block():
            if animation := getattr(holder, "animation_data", None):
                for curve in animation.drivers:
                    self._add_driver(block, prefix + curve.data_path, curve)
            if isinstance(holder, Object):
                for target in (holder, *bones_of(holder)):
                    self._add_target(target)

    def downstream(self, nodes: Iterable[Node]) -> list[Node]:
        """These nodes, and all that follows them."""
        return _reach(nodes, self.readers)

    def upstream(self, nodes: Iterable[Node], stop_at: Iterable[Node] = ()) -> list[Node]:
        """These nodes, and all that they follow, but for what lies behind `stop_at`."""
        return _reach(nodes, self.inputs, set(stop_at))

    def is_read(self, target: Target, name: str) -> bool:
        """Whether a driver reads this property."""
        return bool(self.readers.get(Property(target, name)))

    def _link(self, source: Node, reader: Node) -> None:
        self.inputs[reader].append(source)
        self.readers[source].append(reader)

    def _add_target(self, target: Target) -> None:
        if parent := parent_of(target):
            self._link(parent, target)
            if isinstance(target, Object) and target.parent_type.startswith("VERTEX"):
                for deformer in _deformers(parent):
                    self._link(deformer, target)
        for constraint in target.constraints:
            chain = _solved_with(target, constraint)
            for source in [*_constraint_inputs(constraint), target]:
                for reader in chain:
                    if reader != source:
                        self._link(source, reader)

    def _add_driver(self, block: ID, path: str, curve: FCurve) -> None:
        driver = curve.driver
        place = resolve(block, path)
        if driver is None or place is None:
            return
        value = DrivenValue(block, path, curve.array_index)
        self._link(value, Property(*place))
        if isinstance(block, Object):
            self._link(value, _target_in(block, parse_path(path, block)[0]))
        names = re.findall(r"\w+", driver.expression) if driver.type == "SCRIPTED" else []
        if not driver.is_simple_expression and any(map(_could_read_anything, names)):
            self.scripts.append(value)
        for name in names if driver.use_self else ():
            self._add_read(Property(place[0], name), value)
        for variable in driver.variables:
            for read in variable.targets:
                self._add_variable(variable.type, read, value)

    def _add_variable(self, variable_type: str, read: DriverTarget, value: DrivenValue) -> None:
        root: bpy_struct | None = read.id
        if variable_type == "CONTEXT_PROP":
            is_scene = read.context_property == "ACTIVE_SCENE"
            root = current_scene() if is_scene else bpy.context.view_layer
        if variable_type in ("SINGLE_PROP", "CONTEXT_PROP"):
            if root and (place := resolve(root, read.data_path)):
                self._add_read(Property(*place), value)
        elif isinstance(root, Object):
            target = _target_in(root, read.bone_target)
            self._link(target, value)
            reads_angles = variable_type == "TRANSFORMS" and read.transform_type.startswith("ROT")
            if reads_angles and read.rotation_mode == "AUTO":
                self.auto_variables[target].append(read)

    def _add_read(self, read: Property, value: DrivenValue) -> None:
        self._link(read, value)
        is_custom = read.name.startswith("[")
        if is_one(read.holder) and not is_custom:
            self._link(read.holder, value)


def _reach(
    nodes: Iterable[Node], edges: dict[Node, list[Node]], stop_at: set[Node] | None = None
) -> list[Node]:
    found = dict.fromkeys(nodes)
    waiting = list(found)
    while waiting:
        node = waiting.pop()
        if stop_at and node in stop_at:
            continue
        for other in edges.get(node, ()):
            if other not in found:
                found[other] = None
                waiting.append(other)
    return list(found)


def _target_in(obj: Object, bone: str | None) -> Target:
    found = obj.pose.bones.get(bone) if obj.pose and bone else None
    return found or obj


def _constraint_inputs(constraint: Constraint) -> Iterator[Target]:
    for link in (constraint, *getattr(constraint, "targets", ())):
        for object_setting, bone_setting in _CONSTRAINT_LINKS:
            if obj := getattr(link, object_setting, None):
                part = getattr(link, bone_setting, "")  # a bone, or a vertex group
                yield _target_in(obj, part)
                if constraint.type in _READ_SHAPES or (part and not obj.pose):
                    yield from _deformers(obj)


def _deformers(target: Target) -> Iterator[Target]:
    """What shapes an object's geometry through its modifiers."""
    for modifier in getattr(target, "modifiers", ()):
        deformer = getattr(modifier, "object", None)
        if isinstance(deformer, Object):
            yield from (deformer, *bones_of(deformer))


def _solved_with(target: Target, constraint: Constraint) -> list[Target]:
    """What a constraint moves: its owner, and with inverse kinematics the chain above it."""
    is_chain = isinstance(constraint, KinematicConstraint | SplineIKConstraint)
    if is_chain and isinstance(target, PoseBone):
        return [target, *target.parent_recursive][: constraint.chain_count or None]
    return [target]


def _could_read_anything(name: str) -> bool:
    if name in ("self", "depsgraph"):
        return True
    is_harmless = hasattr(math, name) or name in ("frame", "noise", "clamp", "lerp", "smoothstep")
    return name in bpy.app.driver_namespace and not is_harmless
