"""What a conversion did."""

from collections import Counter
from dataclasses import dataclass, field
from math import degrees

_NAMES_LISTED = 8


@dataclass
class ConversionReport:
    """Targets are named as in messages, such as `Bone "Hand" of "Rig"`. Angles are in radians."""

    converted: dict[str, str] = field(default_factory=dict)  # each one's new mode
    unchanged: list[str] = field(default_factory=list)  # already in that mode, safe, or unkeyed
    skipped: dict[str, str] = field(default_factory=dict)  # why each was left untouched
    worst_error: float = 0.0  # in the world, of the targets and of all that follows them
    in_between_shift: float | None = None  # how far the way between poses moved, if they were kept
    keys_before: int = 0
    keys_after: int = 0
    keys_dropped: int = 0  # generated keys, which are no poses
    short_ways: int = 0  # sign changes and wraps between adjacent frames
    unassigned_converted: list[str] = field(default_factory=list)  # names of actions
    unassigned_left: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        parts = [f"Converted {len(self.converted)}{self._modes()}"]
        if self.converted:
            parts.append(f"worst error {degrees(self.worst_error):.3f}°")
            if self.in_between_shift is not None:
                parts.append(f"in-betweens moved up to {degrees(self.in_between_shift):.1f}°")
            parts.append(f"{self.keys_before:,} keys before and {self.keys_after:,} after")
        counts = {
            "generated keys dropped": self.keys_dropped,
            "flips between adjacent frames taken the short way": self.short_ways,
            "needed no change": len(self.unchanged),
            "left untouched": len(self.skipped),
        }
        parts += [f"{count:,} {what}" for what, count in counts.items() if count]
        if self.unassigned_converted:
            parts.append(f"unassigned actions converted: {_listed(self.unassigned_converted)}")
        return "; ".join(parts)

    @property
    def warnings(self) -> list[str]:
        lines = [f"{name} is left untouched: it {why}" for name, why in self.skipped.items()]
        if self.unassigned_left:
            lines.append(
                "Unassigned actions left as they are, since nothing shows whom they are for: "
                f"{_listed(self.unassigned_left)}. Stash one on its object to have it converted"
            )
        return lines + self.notes

    def __str__(self) -> str:
        return "\n".join([self.summary, *self.warnings])

    def _modes(self) -> str:
        counts = Counter(self.converted.values()).most_common()
        if len(counts) > 1:
            return f" ({', '.join(f'{count} to {mode}' for mode, count in counts)})"
        return f" to {counts[0][0]}" if counts else ""


def _listed(names: list[str]) -> str:
    listed = ", ".join(f'"{name}"' for name in names[:_NAMES_LISTED])
    more = len(names) - _NAMES_LISTED
    return f"{listed} and {more:,} more" if more > 0 else listed
