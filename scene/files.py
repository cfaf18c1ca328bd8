"""Paths as Blender spells them, text files to read, and files that are replaced whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from math import inf
from pathlib import Path
from typing import TypeAlias
from uuid import uuid4

import bpy

from ..core import RotationError

FilePath: TypeAlias = str | os.PathLike[str]

# In order of preference. The library's own ranking goes by language, and garbles short names.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SAMPLE_BYTES = 2**20


def absolute(path: FilePath) -> Path:
    """Blender's // stands for the folder of the .blend file."""
    return Path(bpy.path.abspath(os.fspath(path))).resolve()


@contextmanager
def opened_text(path: FilePath, max_bytes: int) -> Iterator[TextIOWrapper]:
    """A text file to read. Raises RotationError if it is missing, too large or not text."""
    import charset_normalizer  # ships with Blender, and is slow to import

    file = absolute(path)
    try:
        if file.exists() and not file.is_file():
            raise RotationError(f"{file} is not a file")
        if file.stat().st_size > max_bytes:
            raise RotationError(f"{file.name} is larger than the limit of {max_bytes >> 20} MB")
        readings = charset_normalizer.from_bytes(
            _sample(file), cp_isolation=_ENCODINGS, threshold=inf
        )
        if not readings:
            raise RotationError(f"{file.name} is not text. Save it as CSV")
        encoding = min((reading.encoding for reading in readings), key=_ENCODINGS.index)
        with file.open(encoding=encoding.replace("utf_8", "utf_8_sig"), errors="replace") as text:
            yield text
    except OSError as error:
        raise RotationError(f"Cannot read {file}: {error.strerror}") from None


def _sample(file: Path) -> bytes:
    with file.open("rb") as binary:
        sample = binary.read(_SAMPLE_BYTES)
    if len(sample) < _SAMPLE_BYTES or b"\n" not in sample:
        return sample
    # An even length next to a line break cuts no character in two, in any of the encodings.
    end = sample.rindex(b"\n")
    return sample[: end + end % 2]


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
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
