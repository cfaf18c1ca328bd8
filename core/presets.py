"""Other applications' rotations, as data. docs/conventions.md gives each one's source."""

from dataclasses import replace

import numpy as np

from .axes import Axes
from .blocks import evaluate
from .conventions import METRES, Convention, Fields, plain_convention
from .errors import RotationError
from .inputs import Array, ArrayLike, one_of
from .matrices import linear_part
from .orders import euler_sequence

_Y_UP = Axes(world="X Z -Y", object="X Z -Y")
_UNITY_AXES = Axes(world="-X Z -Y", object="-X Z -Y", camera="X Y -Z", bone="-X Y Z")
_TOOL = Axes(camera="X -Y -Z")
_VISION = Axes(camera="X -Y -Z", bone="X -Y -Z", inverse=True, extrinsics=True)


def _fields(shown: str, own_order: str = "") -> dict[str, int]:
    """`own_order` lists the fields in the order of the form's own values, if that differs."""
    places = (own_order or shown).split()
    return {name: places.index(name) for name in shown.split()}


_UNITY = Convention(
    "UNITY",
    "Unity",
    _fields("x y z", "y x z"),
    sequence=euler_sequence("YXZ", intrinsic=True),
    axes=_UNITY_AXES,
    quaternion_order="xyzw",
)
_MAYA = Convention(
    "MAYA",
    "Maya",
    _fields("x y z"),
    axes=_Y_UP,
    metres=METRES["cm"],
    quaternion_order="xyzw",
    row_vectors=True,
)
_OPTICAL = Convention(
    "OPTICAL",
    "Optical Frame",
    _fields("qx qy qz qw", "qw qx qy qz"),
    "QUATERNION",
    degrees=False,
    axes=_TOOL,
    quaternion_order="xyzw",
)
# Saved files store a preset by its position, so new ones go at the end.
_TABLE = [
    _UNITY,
    replace(
        _UNITY,
        key="UNITY_FBX",
        label="Unity (Default FBX)",
        axes=replace(_UNITY_AXES, object="-X Y Z"),
    ),
    Convention(
        "UNREAL",
        "Unreal",
        _fields("roll pitch yaw"),
        lock="ZERO_FIRST",
        axes=Axes(world="X -Y Z", object="X -Y Z", camera="-Z X Y", bone="X -Y Z"),
        metres=METRES["cm"],
        negated=("roll", "pitch"),
        quaternion_order="xyzw",
        row_vectors=True,
    ),
    replace(_UNITY, key="GODOT", label="Godot", axes=_Y_UP),
    Convention(
        "THREE_JS",
        "three.js",
        _fields("x y z"),
        sequence=euler_sequence("XYZ", intrinsic=True),
        degrees=False,
        axes=_Y_UP,
        quaternion_order="xyzw",
    ),
    _MAYA,
    replace(_MAYA, key="HOUDINI", label="Houdini", metres=METRES["m"]),
    Convention(
        "ROS",
        "ROS / URDF",
        _fields("roll pitch yaw"),
        lock="ZERO_FIRST",
        degrees=False,
        axes=Axes(camera="-Z -X Y"),
        quaternion_order="xyzw",
    ),
    Convention(
        "AEROSPACE",
        "Aerospace",
        _fields("yaw pitch roll"),
        sequence=euler_sequence("ZYX", intrinsic=True),
        axes=Axes(world="Y X -Z", object="X -Y -Z", camera="-Z X -Y", bone="X -Y -Z"),
    ),
    Convention(
        "KUKA",
        "KUKA",
        _fields("A B C"),
        sequence=euler_sequence("ZYX", intrinsic=True),
        axes=_TOOL,
        metres=METRES["mm"],
    ),
    Convention(
        "FANUC", "Fanuc", _fields("W P R"), lock="ZERO_FIRST", axes=_TOOL, metres=METRES["mm"]
    ),
    Convention("ABB", "ABB", _fields("q1 q2 q3 q4"), "QUATERNION", axes=_TOOL, metres=METRES["mm"]),
    Convention(
        "UNIVERSAL_ROBOTS",
        "Universal Robots",
        _fields("rx ry rz"),
        "ROTATION_VECTOR",
        degrees=False,
        axes=_TOOL,
    ),
    Convention(
        "OPENCV", "OpenCV", _fields("rx ry rz"), "ROTATION_VECTOR", degrees=False, axes=_VISION
    ),
    Convention("COLMAP", "COLMAP", _fields("qw qx qy qz"), "QUATERNION", axes=_VISION),
    Convention(
        "OPK",
        "Omega Phi Kappa",
        _fields("omega phi kappa"),
        sequence=euler_sequence("XYZ", intrinsic=True),
    ),
    Convention(
        "BUNGE",
        "Bunge",
        _fields("phi1 Phi phi2"),
        sequence=euler_sequence("ZXZ", intrinsic=True),
        from_zero=True,
    ),
    Convention(
        "RELION",
        "RELION",
        _fields("rot tilt psi"),
        sequence=euler_sequence("ZYZ", intrinsic=True),
        lock="ZERO_FIRST",
        axes=Axes(inverse=True),
    ),
    _OPTICAL,
    replace(_OPTICAL, key="GLTF", label="glTF", axes=_Y_UP, row_vectors=True),
    Convention("USD", "USD", _fields("x y z"), row_vectors=True),
]
PRESETS = {preset.key: preset for preset in _TABLE}


def preset_convention(preset: str) -> Convention:
    return PRESETS[one_of(preset, PRESETS, "preset")]


def convention_named(name: str) -> Convention:
    """A preset, or plain angles such as "ZXZ", "ZYX moving" or "XYZ fixed clockwise"."""
    if not isinstance(name, str) or not name.strip():
        raise RotationError(f"A convention is named by a preset or an order, not {name!r:.60}")
    order, *words = name.upper().split()
    if not set(order) <= set("XYZ"):
        return preset_convention(name)
    for word in words:
        one_of(word, ("FIXED", "MOVING", "CLOCKWISE"), "word after the order")
    return plain_convention(order, intrinsic="MOVING" in words, clockwise="CLOCKWISE" in words)


def preset_from_matrix(
    matrix: ArrayLike, preset: str, *, kind: str = "OBJECT"
) -> dict[str, float | Array]:
    """An application's fields, in its order and units, for Blender's 3x3 or 4x4 matrices.

    Each field is a float, or an array of the batch's shape. `kind` is OBJECT, CAMERA (lights too)
    or BONE. Raises RotationError for an unknown preset or kind, or a matrix that is mirrored,
    singular or not finite.
    """
    convention = preset_convention(preset)
    change = convention.change(kind)
    (values,) = evaluate(
        lambda m: [convention.entries(change.application_entries(m))],
        [(linear_part(matrix), 2)],
        [(len(convention.fields),)],
    )
    return by_name(convention, values)


def matrix_from_preset(values: Fields, preset: str, *, kind: str = "OBJECT") -> Array:
    """Blender's matrices (..., 3, 3) for an application's fields, in its own units.

    Give them by name, or as an array (..., fields) in its order. Raises RotationError for an
    unknown preset or kind, or fields that are missing or not finite.
    """
    convention = preset_convention(preset)
    return convention.change(kind).to_blender(convention.matrices(convention.ordered(values)))


def by_name(convention: Convention, values: Array) -> dict[str, float | Array]:
    columns = values.tolist() if values.ndim == 1 else np.moveaxis(values, -1, 0)
    return dict(zip(convention.fields, columns, strict=True))
