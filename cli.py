"""The command line: `blender -b shot.blend -c gimbal_kit ...`, a thin layer over `api`."""

import argparse
import sys
from math import radians
from pathlib import Path
from typing import Any, NoReturn

import bpy

from . import api
from .core import PRESETS, RotationError
from .core.channels import MODES
from .scene.evaluation import go_to
from .scene.files import replacing
from .scene.reading import checked_frames
from .scene.spaces import BONE_SPACES, OBJECT_SPACES
from .scene.targets import Target, label

_handles: list[Any] = []


def attach() -> None:
    _handles.append(bpy.utils.register_cli_command("gimbal_kit", main))


def detach() -> None:
    bpy.utils.unregister_cli_command(_handles.pop())


def main(arguments: list[str]) -> int:
    try:
        options = _parser().parse_args(arguments)
        if not bpy.data.filepath:
            raise RotationError(
                "Name a file before the command: blender -b shot.blend -c gimbal_kit ..."
            )
        options.run(options)
    except RotationError as error:
        print(f"gimbal_kit: {error}", file=sys.stderr)
        return 1
    except SystemExit:  # after --help
        pass
    return 0


def _print_angles(options: Any) -> None:
    targets = _targets(options)
    if options.frame is not None:
        go_to(checked_frames([options.frame], 1)[0])
    values = api.read_as(targets, options.convention, **_space(options))
    for row, target in enumerate(targets):
        fields = "  ".join(
            f"{name} {round(column[row], 6) + 0.0:.6f}" for name, column in values.items()
        )
        print(f"{label(target)}: {fields}")


def _export(options: Any) -> None:
    frames = options.frames and range(options.frames[0], options.frames[1] + 1)
    rows = api.export_table(
        _targets(options),
        _output(options),
        options.convention,
        frames=frames,
        form="QUATERNION" if options.quaternions else "ANGLES",
        **_space(options),
    )
    print(f"Wrote {rows:,} rows to {options.output}")


def _convert(options: Any) -> None:
    output, tolerance = _output(options), radians(options.tolerance)
    report = api.convert_animation(_targets(options), options.mode, tolerance=tolerance)
    print(report)
    if report.skipped and not options.partial:
        count = len(report.skipped)
        raise RotationError(
            f"Nothing saved, as {count} cannot be converted; --partial saves the rest"
        )
    with replacing(output) as draft:
        draft.touch()  # for a plain message if the folder is missing or closed to us
        bpy.context.preferences.filepaths.save_version = 0
        try:
            bpy.ops.wm.save_as_mainfile(filepath=str(draft), copy=True)
        except RuntimeError as error:
            raise RotationError(" ".join(str(error).split())) from None


def _targets(options: Any) -> list[Target]:
    objects = [_named(bpy.data.objects, name, "object") for name in options.object]
    objects = objects or list(bpy.context.scene.objects)
    rigs = [obj for obj in objects if obj.pose]
    bones = [bone for rig in rigs for bone in rig.pose.bones]
    if options.bone:
        for name in options.bone:
            _named({bone.name: bone for bone in bones}, name, "bone")
        return [bone for bone in bones if bone.name in options.bone]
    return bones if getattr(options, "space", "") in BONE_SPACES else objects + bones


def _named(collection: Any, name: str, kind: str) -> Any:
    if name not in collection:
        raise RotationError(f"There is no {kind} named {name!r}")
    return collection[name]


def _space(options: Any) -> dict[str, Any]:
    reference = options.relative_to and _named(bpy.data.objects, options.relative_to, "object")
    return {"space": options.space, "relative_to": reference}


def _output(options: Any) -> Path:
    output = Path(options.output).resolve()
    if output.exists() and not options.overwrite:
        what = "is the input file" if output.samefile(bpy.data.filepath) else "exists"
        raise RotationError(f"{options.output} {what}; add --overwrite to replace it")
    if options.run is _export and output.suffix == ".blend":
        raise RotationError("A table cannot be saved as a .blend file")
    return output


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise RotationError(f"{message} (see --help)")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="blender -b FILE -c gimbal_kit", description="Read, export and convert rotations."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    angles = commands.add_parser("angles", help="print the rotations that are seen")
    export = commands.add_parser("export", help="write rotations over time as a CSV table")
    convert = commands.add_parser(
        "convert", help="convert the rotation mode into a new .blend file"
    )
    for command, run in ((angles, _print_angles), (export, _export), (convert, _convert)):
        command.set_defaults(run=run)
        many = {"action": "append", "default": [], "metavar": "NAME"}
        command.add_argument(
            "--object", **many, help="an object with its bones (default: the whole scene)"
        )
        command.add_argument("--bone", **many, help="only this bone; both options may be repeated")
    for command in (angles, export):
        command.add_argument(
            "--convention",
            default="XYZ",
            help=f'an order such as ZXY or "ZYZ moving", or one of {", ".join(PRESETS)}',
        )
        command.add_argument(
            "--space", default="WORLD", type=str.upper, choices=OBJECT_SPACES + BONE_SPACES
        )
        command.add_argument("--relative-to", metavar="NAME", help="the object for space OBJECT")
    convert.add_argument("mode", type=str.upper, choices=[*MODES, "BEST"])
    for command in (export, convert):
        command.add_argument("output", help="the file to write")
        command.add_argument("--overwrite", action="store_true", help="replace it if it exists")
    angles.add_argument("--frame", type=float, help="default: the file's current frame")
    export.add_argument(
        "--frames", nargs=2, type=int, metavar=("FIRST", "LAST"), help="default: the scene's"
    )
    export.add_argument(
        "--quaternions", action="store_true", help="write quaternions instead of angles"
    )
    convert.add_argument("--tolerance", type=float, default=0.1, help="in degrees (default: 0.1)")
    convert.add_argument(
        "--partial", action="store_true", help="save even if some targets are left untouched"
    )
    return parser
