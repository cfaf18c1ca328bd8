"""Record what is seen before a change, and say afterwards what has moved and who is to blame."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np
from bpy.types import Armature

from ...core.animation.differences import Differences, pose_differences
from ...core.inputs import Array
from ..evaluation import current_scene
from ..targets import Target, Targets, is_constrained, is_one, label
from .dependencies import Dependencies, DrivenValue, Node
from .judging import Miss
from .player import Player
from .progress import Progress
from .recording import Recording, View
from .scene_needs import has_frame_handlers

# Behind a constraint or a driver, nothing bounds the error between the frames that are checked.
# So there it must stay this far inside the tolerance.
_INDIRECT_SHARE = 0.8
_VALUE_ROUNDING = 1e-6  # as a share of a driven value


class _Seen(NamedTuple):
    matrices: Array  # (frames, targets, 4, 4)
    values: Array  # (frames, driven values)


@dataclass(frozen=True)
class Verdict:
    """`blamed` has the changed targets that are nearest to where a miss begins.

    `excess` has all that a miss depends on, each with the miss as a multiple of what is allowed.
    """

    blamed: dict[Target, Miss]
    excess: dict[Target, float]
    worst_angle: float  # radians, at the frames that count
    furthest_angle: float  # at the excused frames too


class Witness:
    """The targets and all that follows them, as Blender plays them at these rising frames."""

    def __init__(
        self,
        targets: Iterable[Target],
        frames: Array,
        dependencies: Dependencies | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.frames = frames
        self._graph = dependencies or Dependencies()
        followers = self._graph.downstream([*targets, *self._graph.scripts])
        if has_frame_handlers():
            # A handler may pose any object from any other. If it also deletes some, do without.
            with suppress(ReferenceError):
                self._begin(list(dict.fromkeys([*followers, *current_scene().objects])), progress)
                return
        self._begin(followers, progress)

    def compare(
        self,
        changed: list[Target],
        tolerance: float,
        excused: Mapping[Target, Array] | None = None,
        progress: Progress | None = None,
    ) -> Verdict:
        """`excused` marks the frames at which a target, and so what follows it, may move."""
        now, _ = self._record(progress)
        differences = pose_differences(self._before.matrices, now.matrices)
        counts = ~self._excused(excused or {})
        if self._again:
            noise = pose_differences(self._before.matrices, self._again.matrices)
            counts &= self._sizes(self._again, noise) < tolerance / 2
        sizes = np.where(counts, self._sizes(now, differences), 0)
        excess = sizes.max(axis=0) / (tolerance * self._shares())
        missed = [self._nodes[column] for column in np.flatnonzero(excess > 1)]

        blamed: dict[Target, Miss] = {}
        for node in self._first(missed):
            column = self._columns[node]
            step = int(sizes[:, column].argmax())
            for target in self._behind([node], changed, nearest=True):
                blamed.setdefault(target, self._miss(node, target, step, now, differences))
        behind: dict[Target, float] = {}
        for node in sorted(missed, key=lambda node: excess[self._columns[node]]):
            size = float(excess[self._columns[node]])
            behind |= dict.fromkeys(self._behind([node], changed, nearest=False), size)
        angles = differences.angles
        counted = angles[counts[:, : len(self._targets)]]
        return Verdict(blamed, behind, float(counted.max(initial=0)), float(angles.max()))

    def _begin(self, watched: list[Node], progress: Progress | None) -> None:
        self._targets = Targets(filter(is_one, watched))
        self._values = [node for node in watched if isinstance(node, DrivenValue)]
        self._nodes: list[Node] = [*self._targets, *self._values]
        self._columns = {node: column for column, node in enumerate(self._nodes)}
        self._before, is_private = self._record(progress)
        # A script or a simulation may play differently each time. That is no one's fault.
        self._again = None if is_private else self._record(None)[0]

    def _record(self, progress: Progress | None) -> tuple[_Seen, bool]:
        recording = Recording(self._targets, len(self.frames))
        values = []
        paths = [(value.block, value.path) for value in self._values]
        with _posed(self._targets), Player(self._targets, values=paths) as player:
            for view in player.visit(self.frames, progress):
                recording.add(view)
                values.append([_read(value, view) for value in self._values])
            return _Seen(recording.matrices(), np.array(values)), player.is_private

    def _sizes(self, now: _Seen, differences: Differences) -> Array:
        """How far each node has moved at each frame, in radians or in their like."""
        before = self._before.values
        change = abs(now.values - before) - _VALUE_ROUNDING * abs(before)
        # A value that ranges widely is taken to magnify the angles that it reads.
        relative = np.nan_to_num(change / np.fmax(1, np.ptp(before, axis=0)))
        return np.hstack([differences.sizes, relative])

    def _shares(self) -> Array:
        indirect = [*filter(is_constrained, self._targets), *self._values]
        shares = np.ones(len(self._nodes))
        shares[self._columns_of(self._graph.downstream(indirect))] = _INDIRECT_SHARE
        return shares

    def _excused(self, excused: Mapping[Target, Array]) -> Array:
        alike: dict[bytes, list[Target]] = {}
        for target, marks in excused.items():
            if marks.any():
                alike.setdefault(marks.tobytes(), []).append(target)
        mask = np.zeros((len(self.frames), len(self._nodes)), bool)
        for targets in alike.values():
            columns = self._columns_of(self._graph.downstream([*targets, *self._graph.scripts]))
            mask[:, columns] |= excused[targets[0]][:, None]
        return mask

    def _columns_of(self, nodes: list[Node]) -> list[int]:
        return [self._columns[node] for node in nodes if node in self._columns]

    def _first(self, missed: list[Node]) -> list[Node]:
        """The misses that do not merely follow another. In a loop of dependencies, all count."""
        readers = [reader for node in missed for reader in self._graph.readers.get(node, ())]
        following = set(self._graph.downstream(readers))
        return [node for node in missed if node not in following] or missed

    def _behind(self, nodes: list[Node], changed: list[Target], *, nearest: bool) -> list[Target]:
        upstream = set(self._graph.upstream(nodes, stop_at=changed if nearest else ()))
        # If none is found, a script has read one of them.
        return [target for target in changed if target in upstream] or changed

    def _miss(
        self, node: Node, blamed: Target, step: int, now: _Seen, differences: Differences
    ) -> Miss:
        frame = float(self.frames[step])
        column = self._columns[node]
        if isinstance(node, DrivenValue):
            change = abs(now.values - self._before.values)[step, column - len(self._targets)]
            return Miss(frame, value=float(change), what=f'{node.path} of "{node.block.name}"')
        what = label(node) if is_one(node) and node != blamed else ""
        angle = float(differences.angles[step, column])
        if angle >= differences.sizes[step, column]:
            return Miss(frame, angle=angle, what=what)
        return Miss(frame, distance=float(differences.distances[step, column]), what=what)


@contextmanager
def _posed(targets: Targets) -> Iterator[None]:
    """In Rest Position an armature would hide every miss."""
    rigs = [group.armature for group in targets.groups if group.armature and group.is_at_rest]
    resting = [cast(Armature, rig.data) for rig in rigs]
    for armature in resting:
        armature.pose_position = "POSE"
    try:
        yield
    finally:
        for armature in resting:
            armature.pose_position = "REST"


def _read(value: DrivenValue, view: View) -> float:
    found = value.block.evaluated_get(view.depsgraph).path_resolve(value.path)
    if isinstance(found, str):  # an item of a menu, which is the same or not
        return float(hash(found) % 1000)
    numbers = np.ravel(np.array(found, np.float64))
    return float(numbers[min(value.component, len(numbers) - 1)])
