"""Other applications' rotations, as data. docs/conventions.md gives each one's source."""

from dataclasses import replace
from typing import Any

import numpy as np

from .axes import Axes
from .conventions import METRES, Convention, plain_convention
from .inputs import Array, ArrayLike, not_finite, one_of, refuse
from .matrices import linear_part
from .orders import euler_sequence

_Y_UP = Axes(world="X Z -Y", object="X Z -Y")
_UNITY = Axes(world="-X Z -Y", object="-X Z -Y", camera="X Y -Z", bone="-X Y Z")
_UNREAL = Axes(world="X -Y Z", object="X -Y Z", camera="-Z X Y", bone="X -Y Z")
_AIRCRAFT = Axes(world="Y X -Z", object="X -Y -Z", camera="-Z X -Y", bone="X -Y -Z")
_TOOL = Axes(camera="X -Y -Z")
_VISION = Axes(camera="X -Y -Z", bone="X -Y -Z", inverse=True, extrinsics=True)
_VECTOR3 = {"EULER": "Vector3({},{},{})", "QUATERNION": "Quaternion({},{},{},{})"}


def _preset(key: str, label: str, shown: str, own_order: str = "", **rest: Any) -> Convention:
    """`own_order` lists the fields in the order of the form's own values, if that differs."""
    places = (own_order or shown).split()
    return Convention(key, label, {name: places.index(name) for name in shown.split()}, **rest)


def _moving(order: str) -> dict[str, Any]:
    return {"sequence": euler_sequence(order, intrinsic=True)}


_UNITY_PRESET = _preset(
    "UNITY",
    "Unity",
    "x y z",
    "y x z",
    **_moving("YXZ"),
    axes=_UNITY,
    quaternion_order="xyzw",
    templates=_VECTOR3,
)
_MAYA_PRESET = _preset(
    "MAYA",
    "Maya",
    "x y z",
    axes=_Y_UP,
    quaternion_order="xyzw",
    row_vectors=True,
    metres=METRES["cm"],
)
_TABLE = [
    _UNITY_PRESET,
    replace(
        _UNITY_PRESET,
        key="UNITY_FBX",
        label="Unity (Default FBX)",
        axes=replace(_UNITY, object="-X Y Z"),
    ),
    _preset(
        "UNREAL",
        "Unreal",
        "roll pitch yaw",
        axes=_UNREAL,
        metres=METRES["cm"],
        negated=("roll", "pitch"),
        lock="ZERO_FIRST",
        quaternion_order="xyzw",
        row_vectors=True,
        templates={"EULER": "(Pitch={1},Yaw={2},Roll={0})", "QUATERNION": "(X={},Y={},Z={},W={})"},
    ),
    _preset(
        "GODOT",
        "Godot",
        "x y z",
        "y x z",
        **_moving("YXZ"),
        axes=_Y_UP,
        quaternion_order="xyzw",
        templates=_VECTOR3,
    ),
    _preset(
        "THREE_JS",
        "three.js",
        "x y z",
        **_moving("XYZ"),
        axes=_Y_UP,
        degrees=False,
        quaternion_order="xyzw",
        templates={
            "EULER": "new THREE.Euler({}, {}, {})",
            "QUATERNION": "new THREE.Quaternion({}, {}, {}, {})",
        },
    ),
    _MAYA_PRESET,
    replace(_MAYA_PRESET, key="HOUDINI", label="Houdini", metres=METRES["m"]),
    _preset(
        "ROS",
        "ROS / URDF",
        "roll pitch yaw",
        axes=Axes(camera="-Z -X Y"),
        degrees=False,
        lock="ZERO_FIRST",
        quaternion_order="xyzw",
        templates={"EULER": 'rpy="{} {} {}"', "QUATERNION": "{{x: {}, y: {}, z: {}, w: {}}}"},
    ),
    _preset("AEROSPACE", "Aerospace", "yaw pitch roll", **_moving("ZYX"), axes=_AIRCRAFT),
    _preset(
        "KUKA",
        "KUKA",
        "A B C",
        **_moving("ZYX"),
        axes=_TOOL,
        metres=METRES["mm"],
        templates={"EULER": "{{A {}, B {}, C {}}}"},
    ),
    _preset("FANUC", "Fanuc", "W P R", axes=_TOOL, metres=METRES["mm"], lock="ZERO_FIRST"),
    _preset(
        "ABB",
        "ABB",
        "q1 q2 q3 q4",
        form="QUATERNION",
        axes=_TOOL,
        metres=METRES["mm"],
        templates={"QUATERNION": "[{},{},{},{}]"},
    ),
    _preset(
        "UNIVERSAL_ROBOTS",
        "Universal Robots",
        "rx ry rz",
        form="ROTATION_VECTOR",
        axes=_TOOL,
        degrees=False,
        templates={"ROTATION_VECTOR": "[{}, {}, {}]"},
    ),
    _preset("OPENCV", "OpenCV", "rx ry rz", form="ROTATION_VECTOR", axes=_VISION, degrees=False),
    _preset("COLMAP", "COLMAP", "qw qx qy qz", form="QUATERNION", axes=_VISION),
    _preset("OPK", "Omega Phi Kappa", "omega phi kappa", **_moving("XYZ")),
    _preset("BUNGE", "Bunge", "phi1 Phi phi2", **_moving("ZXZ"), from_zero=True),
    _preset(
        "RELION",
        "RELION",
        "rot tilt psi",
        **_moving("ZYZ"),
        axes=Axes(inverse=True),
        lock="ZERO_FIRST",
    ),
    _preset(
        "OPTICAL",
        "Optical Frame",
        "qx qy qz qw",
        "qw qx qy qz",
        form="QUATERNION",
        axes=_TOOL,
        degrees=False,
        quaternion_order="xyzw",
    ),
    _preset(
        "GLTF",
        "glTF",
        "qx qy qz qw",
        "qw qx qy qz",
        form="QUATERNION",
        axes=_Y_UP,
        degrees=False,
        quaternion_order="xyzw",
        row_vectors=True,
    ),
    _preset("USD", "USD", "x y z", row_vectors=True),
]
PRESETS = {preset.key: preset for preset in _TABLE}


def preset_convention(preset: str) -> Convention:
    return PRESETS[one_of(preset, PRESETS, "preset")]


def convention_named(name: str) -> Convention:
    """A preset, or plain angles such as "ZXZ", "ZYX moving" or "XYZ fixed clockwise"."""
    first, *words = name.split() or [""] if isinstance(name, str) else [name]
    if not isinstance(first, str) or set(first.upper()) - set("XYZ"):
        return preset_convention(name)
    words = [one_of(word, ("FIXED", "MOVING", "CLOCKWISE"), "kind of axes") for word in words]
    return plain_convention(first, intrinsic="MOVING" in words, clockwise="CLOCKWISE" in words)


def preset_from_matrix(matrix: ArrayLike, preset: str, *, kind: str = "OBJECT") -> dict[str, Any]:
    """An application's values for Blender's matrices. `kind` is OBJECT, CAMERA or BONE."""
    convention = preset_convention(preset)
    # Changing axes only moves entries and signs, so the matrix keeps its precision and its faults.
    given = linear_part(matrix)
    refuse(~np.isfinite(given).all(axis=(-2, -1)), not_finite("matrix"))
    return by_name(convention, convention.values(convention.change(kind).to_application(given)))


def matrix_from_preset(values: Any, preset: str, *, kind: str = "OBJECT") -> Array:
    """Blender's matrices for an application's values, given by name or in its field order."""
    convention = preset_convention(preset)
    return convention.change(kind).to_blender(convention.matrices(convention.ordered(values)))


def by_name(convention: Convention, values: Array) -> dict[str, Any]:
    columns = values.tolist() if values.ndim == 1 else np.moveaxis(values, -1, 0)
    return dict(zip(convention.fields, columns, strict=True))
