"""How applications write a rotation as text: what Paste reads, and what Copy writes.

docs/clipboard.md has an example and the source of each.
"""

import re
from dataclasses import dataclass
from functools import cache
from typing import Literal

NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
UNIT = r"°|deg(?:rees?)?\b|rad(?:ians?)?\b|mm\b"

# A value is a number, with any punctuation and label before it, and any unit after it.
_GAP = r"""(?:[\s,;:=()\[\]{}<>"']|\bnew\b|(?:THREE\.|geometry_msgs\.msg\.)?(?:Vector3|Point))*+"""
_LABEL = r"(?i:_?(?:q?[wxyz]|[abcopr]|pitch|yaw|roll)\b)"
_VALUE = rf"{_GAP}(?:{_LABEL}{_GAP})?(?<![\w.]){NUMBER}[fF]?(?:[ \t]*(?:{UNIT}))?"
_NO_ARITHMETIC = r"(?![\w.]|\s*(?:\*|/[^/>]|[-+]\s*[\d.(]))"
# In the patterns below, # is one number, and @ is all the numbers that follow, with their labels.
_SHORTHAND = {"#": rf"\s*+(?>{NUMBER})\s*", "@": rf"((?:{_VALUE})++){_NO_ARITHMETIC}"}


@dataclass(frozen=True)
class Syntax:
    """A way to write a rotation. The one group of `pattern` holds its numbers.

    It is read by the first of `presets`. Where the chosen preset is another of them, that one
    gives the axes. The other fields say how the text differs from the preset's own fields.
    """

    presets: str
    pattern: str
    form: str | None = None  # None: as the count of numbers tells
    fields: str = ""  # the order of numbers that have no labels
    position: Literal["FIRST", "LAST"] | None = None  # among the rotation's own numbers
    degrees: bool | None = None
    row_vectors: bool | None = None
    has_order: bool = False  # it may name an order, and lists its angles as x, y, z
    shared: bool = False  # it does not name its application, so the chosen one is used


# What any application may call the two parts of a pose.
ROTATION = r"""\b(?i:rotation|orientation)["']?\s*[:=]@"""
_POSITION_NAMES = [
    r"(?i:position|location|translation)(?:\.set)?",
    r"(?<!<axis )\b(?:xyz|pos) ?=",
    r"xformOp:translate",
    r"FVector",
    r"\btvec(?:\W*(?:np\.)?array)?",
    r'\.t(?:ranslate)?" -type "double3"',
]
POSITION = f"(?:{'|'.join(_POSITION_NAMES)})@"

# Bare lists, with commas or with spaces. A mixture of the two has decimal commas.
_SIX = r"^[(\[]?((?:#,){5}#|(?:# ){5}#)[)\]]?$"
_SEVEN = r"^[(\[]?((?:#,){6}#|(?:# ){6}#)[)\]]?$"

# The first that matches is taken. "XYZ" stands for Blender's own axes and unit of length.
SYNTAXES = [
    Syntax(
        "XYZ", r"(?:<Euler |(?<!THREE\.)\bEuler\()(?=\()@", "ANGLES", degrees=False, has_order=True
    ),
    Syntax("XYZ", r"(?:<Quaternion |\bQuaternion\()(?=\((?:[^(),]*,){3})@", "QUATERNION"),
    Syntax("XYZ", r"(?:<Matrix \dx\d |\bMatrix\()(?=\()@", "MATRIX"),
    Syntax("UNREAL", r"\bFRotator(?: \w+)?@", "ANGLES", fields="pitch yaw roll"),
    Syntax("UNREAL", r"(?:\bunreal\.Rotator|<Struct 'Rotator' \(\w+\))@", "ANGLES"),
    Syntax("UNREAL", r"(?=\(Pitch=#,\s*Yaw=|\bP=#Y=#R=)@", "ANGLES"),
    Syntax("UNREAL", r"(?:\bFQuat(?: \w+)?|\bunreal\.Quat|\((?=X=#,Y=#,Z=#,W=))@", "QUATERNION"),
    Syntax(
        "UNREAL",
        r"^((?:-?\d+\.\d{6}[,|]){6})(?<=\|)#,#,#$",
        "ANGLES",
        fields="pitch yaw roll",
        position="FIRST",
    ),
    Syntax("UNITY UNITY_FBX", r'(?s:TransformWorldPlacementJSON.{,200}?)"rotation"@', "QUATERNION"),
    Syntax("UNITY UNITY_FBX", r"\bm_LocalRotation@", "QUATERNION"),
    Syntax("UNITY UNITY_FBX", r"(?:\bQuaternion\.Euler|[eE]ulerAngles(?:Hint)?)@", "ANGLES"),
    Syntax(
        "GODOT",
        r"\b(?:Transform3D|Basis)(?=\(Vector3)@",
        "MATRIX",
        position="LAST",
        row_vectors=True,
    ),
    Syntax("GODOT", r"\b(?:Transform(?:3D)?|Basis)(?=\()@", "MATRIX", position="LAST"),
    Syntax("GODOT", r"\[(?=X: ?\()@", "MATRIX", position="LAST", row_vectors=True),
    Syntax("GODOT", r"\brotation_degrees(?= ?= ?Vector3)@", "ANGLES"),
    Syntax("GODOT", r"\brotation(?= ?= ?Vector3)@", "ANGLES", degrees=False),
    Syntax(
        "THREE_JS",
        r"""(?:THREE\.Quaternion|\.quaternion\.set|isQuaternion\W+true)@""",
        "QUATERNION",
    ),
    Syntax(
        "THREE_JS", r"(?:THREE\.Euler|\.rotation\.set|isEuler\W+true)@", "ANGLES", has_order=True
    ),
    Syntax("THREE_JS", r"THREE\.Matrix[34](?:\(\)\.set)?@", "MATRIX"),
    Syntax("THREE_JS", r'\belements"?:@', "MATRIX", row_vectors=True),
    Syntax("GLTF", r'"matrix"(?=\s*:\s*\[(?:#,){15}#\])@', "MATRIX"),
    Syntax("GLTF", r'"rotation"(?=\s*:\s*\[#,#,#,#\])@', "QUATERNION"),
    Syntax("USD", r"xformOp:transform(?=\s*=)@", "MATRIX"),
    Syntax("USD", r"xformOp:orient(?=\s*=)@", "QUATERNION"),
    Syntax("USD", r"xformOp:rotate[XYZ]{3}(?=\s*=)@", "ANGLES", has_order=True),
    Syntax("MAYA", r'\.r(?:otate)?" -type "double3"@', "ANGLES"),
    Syntax("MAYA", r"// Result:(###)(?://|$)", "ANGLES", shared=True),
    Syntax("ROS OPTICAL", r"\bin RPY \(degree\)@", "ANGLES", degrees=True),
    Syntax(
        "ROS OPTICAL",
        r"(?:\bin Quaternion(?: \(xyzw\))?|geometry_msgs\.msg\.Quaternion)@",
        "QUATERNION",
    ),
    Syntax("ROS OPTICAL", r"(?:\brpy ?=|\bin RPY(?: \(radian\))?)@", "ANGLES"),
    Syntax("ROS OPTICAL", r"\borientation:(?=[\s{]*[xw]:)@", "QUATERNION"),
    Syntax("ROS OPTICAL", r"<pose(?: relative_to=[^\s>]*)?>@", "ANGLES", position="FIRST"),
    Syntax("KUKA", r"\{(?:\w+:)?\s*(?=(?i:(?:X#, ?Y#, ?Z#, ?)?A#, ?B#,))@", "ANGLES"),
    Syntax("FANUC", r"\b(?=X\s*=#mm[^W]{,80}W\s*=|W\s*=#deg,\s*P\s*=)@", "ANGLES"),
    Syntax("ABB", r"\[\s*(\[#,#,#\]\s*,\s*\[#,#,#,#\])", "QUATERNION", position="FIRST"),
    Syntax("UNIVERSAL_ROBOTS", r"\bp(\[#,#,#,#,#,#\])", "ROTATION_VECTOR", position="FIRST"),
    Syntax("OPENCV", r"\brvec(?:\W*(?:np\.)?array)?@", "ROTATION_VECTOR"),
    Syntax("COLMAP", r"^\d+((?: \S+){7}) \d+ \S+\.[a-zA-Z]{3,4}$", "QUATERNION", position="LAST"),
    Syntax("UNITY UNITY_FBX GODOT", r"\b(?:Quaternion(?=\()|(?=Vector3\())@", shared=True),
    Syntax("KUKA FANUC UNIVERSAL_ROBOTS", _SIX, "ANGLES", position="FIRST", shared=True),
    Syntax("OPTICAL ROS ABB", _SEVEN, "QUATERNION", position="FIRST", shared=True),
    Syntax("OPTICAL", r"^# ((?:# ){6}#)$", "QUATERNION", position="FIRST", shared=True),
    Syntax("COLMAP", _SEVEN, "QUATERNION", position="LAST", shared=True),
]

_VECTOR3 = {"ANGLES": "Vector3({},{},{})", "QUATERNION": "Quaternion({},{},{},{})"}

# What Copy writes, by preset and form. Numbers come in the order of the fields.
ROTATION_TEMPLATES = {
    "UNITY": _VECTOR3,
    "UNITY_FBX": _VECTOR3,
    "GODOT": _VECTOR3,
    "UNREAL": {"ANGLES": "(Pitch={1},Yaw={2},Roll={0})", "QUATERNION": "(X={},Y={},Z={},W={})"},
    "THREE_JS": {
        "ANGLES": "new THREE.Euler({}, {}, {})",
        "QUATERNION": "new THREE.Quaternion({}, {}, {}, {})",
    },
    "ROS": {"ANGLES": 'rpy="{} {} {}"', "QUATERNION": "{{x: {}, y: {}, z: {}, w: {}}}"},
    "KUKA": {"ANGLES": "{{A {}, B {}, C {}}}"},
    "ABB": {"QUATERNION": "[{},{},{},{}]"},
    "UNIVERSAL_ROBOTS": {"ROTATION_VECTOR": "[{}, {}, {}]"},
    "GLTF": {"QUATERNION": '"rotation": [{}, {}, {}, {}]'},
    "USD": {
        "ANGLES": "float3 xformOp:rotateXYZ = ({}, {}, {})",
        "QUATERNION": "quatf xformOp:orient = ({}, {}, {}, {})",
    },
}

# The same with a position, x, y and z. `rotation` is the text that Copy gives without one.
_USD_POSE = "double3 xformOp:translate = ({x}, {y}, {z})\n{rotation}"
PLAIN_POSE = "position: {x}, {y}, {z}\nrotation: {rotation}"
POSE_TEMPLATES = {
    ("UNREAL", "ANGLES"): "RelativeLocation=(X={x},Y={y},Z={z})\nRelativeRotation={rotation}",
    ("UNREAL", "QUATERNION"): "(Rotation={rotation},Translation=(X={x},Y={y},Z={z}))",
    ("ROS", "ANGLES"): '<origin xyz="{x} {y} {z}" {rotation}/>',
    ("ROS", "QUATERNION"): "{{position: {{x: {x}, y: {y}, z: {z}}}, orientation: {rotation}}}",
    ("KUKA", "ANGLES"): "{{X {x}, Y {y}, Z {z}, A {}, B {}, C {}}}",
    ("FANUC", "ANGLES"): "X = {x} mm, Y = {y} mm, Z = {z} mm, W = {} deg, P = {} deg, R = {} deg",
    ("ABB", "QUATERNION"): "[[{x},{y},{z}],{rotation}]",
    ("UNIVERSAL_ROBOTS", "ROTATION_VECTOR"): "p[{x}, {y}, {z}, {}, {}, {}]",
    ("OPENCV", "ROTATION_VECTOR"): "rvec = [{}, {}, {}]\ntvec = [{x}, {y}, {z}]",
    ("COLMAP", "QUATERNION"): "{rotation} {x} {y} {z}",
    ("OPTICAL", "QUATERNION"): "{x} {y} {z} {rotation}",
    ("GLTF", "QUATERNION"): '"translation": [{x}, {y}, {z}], {rotation}',
    ("USD", "ANGLES"): _USD_POSE,
    ("USD", "QUATERNION"): _USD_POSE,
}


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """A pattern of this module as a regular expression."""
    return re.compile(re.sub("[#@]", lambda sign: _SHORTHAND[sign[0]], pattern), re.ASCII)
