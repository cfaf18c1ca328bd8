"""Constraints and drivers whose result depends on a target's rotation mode."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import pi
from typing import Any, TypeAlias

import bpy
import numpy as np
from bpy.types import Object

from ...core import RotationError
from ...core.orders import TAIT_BRYAN_ORDERS
from ..animation.curves import address, parse_path
from ..channels import rotation_property
from ..obstacles import why_not_editable
from ..targets import Target, owner
from .sources import Source

# A setting to fix, so that it no longer follows the mode: its holder, name and value.
Pin: TypeAlias = tuple[Any, str, str]

_ORDER_SETTINGS = {
    "LIMIT_ROTATION": ["euler_order"],
    "COPY_ROTATION": ["euler_order"],
    "TRANSFORM": ["from_rotation_mode", "to_euler_order"],
}


def effective_order(mode: str) -> str:
    return mode if mode in TAIT_BRYAN_ORDERS else "XYZ"


class Dependents:
    """Whatever in the file reads the transforms of some objects or their bones."""

    def __init__(self, objects: Iterable[Object]) -> None:
        # Each is keyed by an object and a bone's name, or None.
        self.variables: dict[Any, list[tuple[Any, Any]]] = defaultdict(list)
        self.properties: dict[Any, set[str]] = defaultdict(set)
        self.split_children: set[Any] = set()
        users = bpy.data.user_map(subset=list(objects))
        for block in set(users).union(*users.values()):
            for holder in (block, getattr(block, "node_tree", None)):
                self._note_drivers(holder)
            if isinstance(block, Object):
                self._note_constraints(block)

    def pins(self, target: Target, mode: str, found: list[Source]) -> list[Pin]:
        """Raises RotationError if something would change that no setting can hold."""
        place = owner(target), address(target, "")[0]
        names = {rotation_property(target.rotation_mode), rotation_property(mode)}
        names |= {f"delta_{name}" for name in names} | {"rotation_mode"}
        if read := self.properties[place] & names:
            raise RotationError(f"has its {min(read)} read by a driver, which would change")
        order, pins = effective_order(target.rotation_mode), []
        for block, variable in self.variables[place]:
            if why_not_editable(block):
                raise RotationError(f'has its angles read by a driver in linked "{block.name}"')
            if not _stays_principal(target, found):
                raise RotationError(
                    "turns further than a driver that reads its angles could follow"
                )
            pins.append((variable, "rotation_mode", order))
        if order != effective_order(mode):
            if place in self.split_children:
                raise RotationError("is in a Child Of constraint that uses only some rotation axes")
            for constraint in target.constraints:
                settings = _ORDER_SETTINGS.get(constraint.type, [])
                pins += [
                    (constraint, s, order) for s in settings if getattr(constraint, s) == "AUTO"
                ]
        return pins

    def _note_drivers(self, block: Any) -> None:
        animation = getattr(block, "animation_data", None)
        for curve in animation.drivers if animation else ():
            driver = curve.driver
            if driver.use_self and isinstance(block, Object):
                bone = (parse_path(curve.data_path, block) or [None])[0]
                self.properties[block, bone] |= set(driver.expression.replace("[", ".").split("."))
            for kind, variable in _object_variables(driver):
                if kind == "SINGLE_PROP" and (read := parse_path(variable.data_path, variable.id)):
                    self.properties[variable.id, read[0]].add(read[1])
                elif kind == "TRANSFORMS" and variable.transform_type.startswith("ROT"):
                    if variable.rotation_mode == "AUTO":
                        bone = variable.bone_target if variable.id.pose else None
                        self.variables[variable.id, bone or None].append((block, variable))

    def _note_constraints(self, obj: Any) -> None:
        for target in (obj, *(obj.pose.bones if obj.pose else ())):
            for c in target.constraints:
                if (
                    c.type == "CHILD_OF"
                    and len({c.use_rotation_x, c.use_rotation_y, c.use_rotation_z}) > 1
                ):
                    self.split_children |= {
                        (obj, address(target, "")[0]),
                        (c.target, c.subtarget or None),
                    }


def _object_variables(driver: Any) -> Iterator[tuple[str, Any]]:
    for variable in driver.variables:
        yield from ((variable.type, t) for t in variable.targets if isinstance(t.id, Object))


def _stays_principal(target: Target, found: list[Source]) -> bool:
    """A driver sees whole turns and second solutions only in the target's own order."""
    mode = target.rotation_mode
    if mode not in TAIT_BRYAN_ORDERS:
        return True
    limits = np.where([axis == mode[1] for axis in "XYZ"], pi / 2, pi) + 1e-6
    curves = [item for s in found if s.name == "rotation_euler" for item in s.track.curves.items()]
    keyed = all(abs(keys["co"][:, 1]).max() <= limits[index] for index, keys in curves)
    return keyed and bool((np.abs(target.rotation_euler[:]) <= limits).all())
