"""The command line: `blender -b shot.blend -c gimbal_kit ...`, a thin layer over `api`."""

import csv
import io
import json
import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from dataclasses import fields
from math import radians
from pathlib import Path
from typing import NoReturn

import bpy
import numpy as np
from bpy.types import Object, PoseBone

from . import api
from .core import PRESETS, RotationError
from .core.channels import MODES
from .core.tables.mapping import CHOICES, HELP, AmbiguousTableError, TableMapping
from .core.tables.names import unguarded
from .scene.animation.blocked_drivers import blocked_driver
from .scene.evaluation import go_to
from .scene.files import absolute, replacing
from .scene.reading import checked_frames
from .scene.spaces import BONE_SPACES, OBJECT_SPACES
from .scene.tables.matching import names_in_table
from .scene.targets import Target, bones_of, label

_TEXT_COLUMNS = ("object", "bone", "convention", "space")
_handles = []


def attach() -> None:
    _handles.append(bpy.utils.register_cli_command("gimbal_kit", _run_and_close_output))


def detach() -> None:
    bpy.utils.unregister_cli_command(_handles.pop())


def _run_and_close_output(arguments: list[str]) -> int:
    status = main(arguments)
    # Blender's version line reaches a pipe only on exit, where it would follow our table or JSON.
    sys.stdout.flush()
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return status


def main(arguments: list[str]) -> int:
    """Run a command on the open file. Returns the exit status."""
    try:
        options = _parser().parse_args(arguments)
        if not bpy.data.filepath:
            usage = "blender -b shot.blend -c gimbal_kit ..."
            raise RotationError(f"Name a file before the command: {usage}")
        options.run(options)
    except AmbiguousTableError as error:
        print(f"gimbal_kit: {error}, with {_flag(error.choice)}", file=sys.stderr)
        return 1
    except RotationError as error:
        print(f"gimbal_kit: {error}", file=sys.stderr)
        return 1
    except SystemExit:  # after --help
        pass
    return 0


def _print_angles(options: Namespace) -> None:
    targets = _trusted(_targets(options), options)
    if options.frame is not None:
        go_to(checked_frames([options.frame], 1)[0])
    reference = _reference(options)
    columns = api.read_as(targets, options.convention, space=options.space, relative_to=reference)
    values = (
        np.column_stack([np.ravel(each) for each in columns.values()]).round(6) + 0.0
    )  # which clears -0.0

    lines = []
    records = []
    for target, (obj, bone), row in zip(targets, names_in_table(targets), values, strict=True):
        by_field = dict(zip(columns, row.tolist(), strict=True))
        numbers = "  ".join(f"{name} {value:.6f}" for name, value in by_field.items())
        lines.append(f"{label(target)}: {numbers}")
        records.append({"object": obj, "bone": bone, **by_field})
    _print(options, "\n".join(lines), records)


def _export(options: Namespace) -> None:
    printed = io.StringIO()
    output = printed if options.output == "-" else _output(options)
    if isinstance(output, Path) and output.suffix == ".blend":
        raise RotationError("A table cannot be saved as a .blend file")
    rows = api.export_table(
        _trusted(_targets(options), options),
        output,
        options.convention,
        frames=options.frames and range(options.frames[0], options.frames[1] + 1),
        form="QUATERNION" if options.quaternions else "ANGLES",
        space=options.space,
        relative_to=_reference(options),
        position=options.position,
        seconds=options.seconds,
        wrap=options.wrap,
        as_camera=options.as_camera,
    )
    printed.seek(0)
    if output is not printed:
        left_out = "" if options.position else ", without positions"
        summary = f"Wrote {rows:,} rows to {options.output}{left_out}"
        _print(options, summary, {"rows": rows, "output": str(output)})
    elif options.json:
        _print(options, "", list(map(_with_numbers, csv.DictReader(printed))))
    else:
        print(printed.read().replace("\r\n", "\n"), end="")


def _with_numbers(row: dict[str, str]) -> dict[str, str | float]:
    return {
        title: unguarded(cell) if title in _TEXT_COLUMNS else float(cell)
        for title, cell in row.items()
    }


def _import(options: Namespace) -> None:
    if options.output is None and not options.preview:
        raise RotationError("Name the .blend file to write, or add --preview")
    output = None if options.preview else _output(options)
    choices = {field.name: getattr(options, field.name) for field in fields(TableMapping)}
    targets = None
    if options.bone or options.space in BONE_SPACES:
        targets = _targets(options)
    elif options.object:
        targets = list(map(_object, options.object))  # rows that name their bones find them
    report = api.import_table(
        targets,
        options.table,
        options.convention,
        mapping=TableMapping(**choices),
        position=options.position,
        space=options.space,
        relative_to=_reference(options),
        frame_start=options.frame_start,
        replace=options.replace,
        as_camera=options.as_camera,
        preview=options.preview,
    )
    if output:
        if not report.targets:
            raise RotationError(f"Nothing saved. {report.notes[-1]}")
        _trusted(report.targets, options)
        _save(output)
    _print(options, "\n".join(report.lines + report.notes), report)


def _convert(options: Namespace) -> None:
    output = _output(options)
    targets = _trusted(_targets(options), options)
    tolerance = radians(options.tolerance)
    report = api.convert_animation(targets, options.mode, keep=options.keep, tolerance=tolerance)
    _print(options, str(report), report)
    if report.skipped and not options.partial:
        count = len(report.skipped)
        raise RotationError(
            f"Nothing saved, as {count} cannot be converted; --partial saves the rest"
        )
    _save(output)


def _print(options: Namespace, text: str, data: object) -> None:
    print(json.dumps(data, default=_for_json, indent=2) if options.json else text)


def _for_json(value: object) -> object:
    if isinstance(value, Object | PoseBone):
        return label(value)
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else vars(value)


def _targets(options: Namespace) -> list[Target]:
    objects = list(map(_object, options.object)) or list(bpy.context.scene.objects)
    bones = [bone for obj in objects if obj.pose for bone in bones_of(obj)]
    for name in options.bone:
        if not any(bone.name == name for bone in bones):
            raise RotationError(f"There is no bone named {name!r}")
    if options.bone:
        return [bone for bone in bones if bone.name in options.bone]
    return [*bones] if options.space in BONE_SPACES else [*objects, *bones]


def _object(name: str) -> Object:
    if name not in bpy.data.objects:
        raise RotationError(f"There is no object named {name!r}")
    return bpy.data.objects[name]


def _reference(options: Namespace) -> Object | None:
    return _object(options.relative_to) if options.relative_to else None


def _trusted(targets: list[Target], options: Namespace) -> list[Target]:
    """The same targets, unless what Blender shows of them is wrong for want of a driver."""
    reference = _reference(options)
    if driver := blocked_driver([*targets, reference] if reference else targets):
        raise RotationError(
            f"Blender blocked {driver}. If you trust the file, put -y before its name"
        )
    return targets


def _output(options: Namespace) -> Path:
    if options.output == "-":
        raise RotationError("A .blend file cannot go to standard output")
    output = absolute(options.output)
    if output.exists() and not options.overwrite:
        what = "is the input file" if output.samefile(bpy.data.filepath) else "exists"
        raise RotationError(f"{options.output} {what}; add --overwrite to replace it")
    return output


def _save(output: Path) -> None:
    with replacing(output) as draft:
        draft.touch()  # for a plain message if the folder is missing or closed to us
        bpy.context.preferences.filepaths.save_version = 0
        try:
            with redirect_stdout(io.StringIO()):  # Blender's "Saved" would spoil the JSON
                bpy.ops.wm.save_as_mainfile(filepath=str(draft), copy=True)
        except RuntimeError as error:
            raise RotationError(" ".join(str(error).split())) from None


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise RotationError(f"{message} (see --help)")

    def switch(self, flag: str, meaning: str) -> None:
        self.add_argument(flag, action="store_true", help=meaning)


def _parser() -> _Parser:
    parser = _Parser(
        prog="blender -b FILE -c gimbal_kit",
        description="Read, export, import and convert rotations.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, run, add_options, meaning in (
        ("angles", _print_angles, _angles_options, "print the rotations that are seen"),
        ("export", _export, _export_options, "write poses over time as a CSV table"),
        ("import", _import, _import_options, "key a table into a new .blend file"),
        ("convert", _convert, _convert_options, "convert the rotation mode into a new .blend file"),
    ):
        command = commands.add_parser(name, help=meaning)
        command.set_defaults(run=run, space="WORLD", relative_to=None)
        for flag, what in (("--object", "an object with its bones"), ("--bone", "only this bone")):
            meaning = f"{what}; may be repeated (default: the whole scene)"
            command.add_argument(flag, action="append", default=[], metavar="NAME", help=meaning)
        command.switch("--json", "print JSON instead of text")
        add_options(command)
    return parser


def _angles_options(command: _Parser) -> None:
    _convention_options(command)
    command.add_argument("--frame", type=float, help="default: the file's current frame")


def _export_options(command: _Parser) -> None:
    command.add_argument("output", help="the file to write, or - for standard output")
    _table_options(command)
    command.add_argument(
        "--frames", nargs=2, type=int, metavar=("FIRST", "LAST"), help="default: the scene's"
    )
    command.switch("--quaternions", "write quaternions instead of angles")
    command.switch("--seconds", "add the time since the first frame")
    command.switch("--wrap", "keep angles within one turn")


def _import_options(command: _Parser) -> None:
    command.add_argument("table", help="the file to read")
    command.add_argument("output", nargs="?", help="the .blend file to write")
    _table_options(command)
    command.switch("--preview", "only show how the table would be read")
    command.switch("--replace", "replace keys that are in the table's range")
    command.add_argument("--frame-start", type=float, help="where times begin")
    for field in fields(TableMapping):
        flag = _flag(field.name)
        meaning = HELP[field.name]
        if field.default is False:
            command.switch(flag, meaning)
        elif field.name in CHOICES:
            choices = CHOICES[field.name]
            command.add_argument(
                flag, default="AUTO", type=str.upper, choices=choices, help=meaning
            )
        else:
            kind = type(field.default)
            command.add_argument(flag, default=field.default, type=kind, help=meaning)


def _convert_options(command: _Parser) -> None:
    command.add_argument("mode", type=str.upper, choices=[*MODES, "BEST"])
    command.add_argument("output", help="the .blend file to write")
    command.switch("--overwrite", "replace the output if it exists")
    command.add_argument(
        "--keep",
        default="MOTION",
        type=str.upper,
        choices=("MOTION", "POSES"),
        help="the exact motion (default), or the key poses only",
    )
    command.add_argument("--tolerance", type=float, default=0.1, help="in degrees (default: 0.1)")
    command.switch("--partial", "save even if some targets are left untouched")


def _table_options(command: _Parser) -> None:
    _convention_options(command)
    command.switch("--overwrite", "replace the output if it exists")
    command.switch("--position", "positions too, in the application's axes")
    command.switch("--as-camera", "give every target a camera's axes")


def _convention_options(command: _Parser) -> None:
    presets = ", ".join(PRESETS)
    meaning = f'an order such as ZXY or "ZYZ moving", or one of {presets}'
    command.add_argument("--convention", default="XYZ", help=meaning)
    spaces = OBJECT_SPACES + BONE_SPACES
    command.add_argument("--space", default="WORLD", type=str.upper, choices=spaces)
    command.add_argument("--relative-to", metavar="NAME", help="the object for space OBJECT")


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"
