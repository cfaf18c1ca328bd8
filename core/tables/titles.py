"""The words and the unit in a column's title, and the titles that belong together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

_SPELLINGS = {
    "DEGREES": "deg degs degree degrees",
    "RADIANS": "rad rads radian radians",
    "SECONDS": "s sec secs second seconds",
    "MILLISECONDS": "ms msec millis millisec millisecond milliseconds",
    "MICROSECONDS": "us usec micros microsec microsecond microseconds",
    "NANOSECONDS": "ns nsec nanos nanosec nanosecond nanoseconds",
    "METERS": "m meter meters metre metres",
    "CENTIMETERS": "cm centimeter centimeters centimetre centimetres",
    "MILLIMETERS": "mm millimeter millimeters millimetre millimetres",
    "FEET": "ft feet",
    "INCHES": "in inch inches",
}
UNIT_SPELLED = {word: unit for unit, words in _SPELLINGS.items() for word in words.split()}

_SYMBOLS = str.maketrans(
    {
        "°": " deg",
        "\N{MASCULINE ORDINAL INDICATOR}": " deg",
        "\N{GREEK SMALL LETTER MU}": "u",
        "/": " per ",  # so that deg/s ends in neither degrees nor plain seconds
    }
)
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W_]+")
_NOT_A_POSE = re.compile(r"(\b|\*)(per\b|rate|speed|vel|gyr|acc|delta|err|std|sigma|cov|bias)")
_HEADING = re.compile(r"(compass ?)?heading|azimuth")


@dataclass(frozen=True)
class Title:
    text: str  # as the file has it
    words: str  # in lower case with single spaces, and without the unit
    unit: str | None

    @property
    def name(self) -> str:
        """The same for "Frame No", "frame_no" and "frameno"."""
        return self.words.replace(" ", "")


@dataclass(frozen=True)
class Group:
    """Columns whose titles differ in one part alone, such as "rot x", "rot y" and "rot z"."""

    stem: str  # what they share, with * for the part: "rot *"
    columns: list[int]  # one for each part
    twins: list[int]  # the columns of a part that has several, if there is one


def parse_titles(cells: list[str]) -> list[Title]:
    """A heading counts as a yaw, unless the table has a yaw of that name too."""
    titles = list(map(parse_title, cells))
    names = {title.name for title in titles}
    as_yaws = [replace(title, words=_HEADING.sub("yaw", title.words)) for title in titles]
    return [old if new.name in names else new for old, new in zip(titles, as_yaws, strict=True)]


def parse_title(cell: str) -> Title:
    spelled = _CAMEL_HUMP.sub(" ", cell).casefold().translate(_SYMBOLS)
    words = _WORD.findall(spelled)
    unit = None
    is_lone_letter = len(cell.strip()) == 1  # "S" or "M" is a name, not a unit
    if words and words[-1] in UNIT_SPELLED and not is_lone_letter:
        unit = UNIT_SPELLED[words.pop()]
        if words[-1:] == ["in"]:  # "time in ms"
            words.pop()
    return Title(" ".join(cell.split()), " ".join(words), unit)


def groups_of(titles: Sequence[Title], parts: Sequence[str]) -> list[Group]:
    """Each group that has a column for every one of these parts, but for rates and errors."""
    columns_by_stem: dict[str, dict[str, list[int]]] = {}
    spaced_stems: dict[str, str] = {}
    for part in parts:
        for column, title in enumerate(titles):
            if part not in title.words:
                continue
            for found in re.finditer(part, title.words):
                spaced = f"{title.words[: found.start()]}*{title.words[found.end() :]}"
                stem = spaced.replace(" ", "")
                spaced_stems.setdefault(stem, spaced)
                columns_by_stem.setdefault(stem, {}).setdefault(part, []).append(column)

    groups = []
    for stem, columns in columns_by_stem.items():
        if len(columns) == len(parts) and not _NOT_A_POSE.search(spaced_stems[stem]):
            twins = next((each for each in columns.values() if len(each) > 1), [])
            groups.append(Group(spaced_stems[stem], [columns[part][0] for part in parts], twins))
    return groups
