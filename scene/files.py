"""Paths as Blender spells them, and files that are replaced whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import bpy

from ..core import RotationError


def absolute(path: str | os.PathLike[str]) -> Path:
    """Blender's // stands for the folder of the .blend file."""
    return Path(bpy.path.abspath(os.fspath(path))).resolve()


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A file to write beside `path`, which takes its place only once it is complete."""
    final = absolute(path)
    draft = final.with_name(f".{final.name[:100]}.{uuid4().hex[:8]}")
    try:
        try:
            yield draft
            draft.replace(final)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise RotationError(f"Cannot write {final}: {error.strerror}") from None
