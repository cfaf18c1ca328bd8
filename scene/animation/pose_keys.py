"""Key targets so that they show given poses at given frames."""

import numpy as np

from ..spaces import Space
from ..targets import Target, Targets, is_constrained, parent_of
from .baking import KeyWriter, put_back_note
from .judging import transact
from .keying import Keying, Poses
from .player import Player
from .progress import Progress, stage
from .transaction import Transaction


def key_poses(
    poses: dict[Target, Poses], space: Space, *, replace: bool, progress: Progress | None = None
) -> dict[Target, str]:
    """Give each target a linear key for each pose.

    Returns a note for each target that playback showed to miss, and that was put back.
    Raises RotationError, and changes nothing, if keys are in the way or a curve is locked.
    """
    targets = Targets(poses)
    if not poses:
        return {}
    has_constraints = any(map(is_constrained, targets))
    # With parents or constraints any row may go wrong. Otherwise a few rows tell, at first.
    playing_all = has_constraints or any(map(parent_of, targets))
    with Player(targets, space.references) as player:
        keying = Keying(poses, space, player, progress)
        if has_constraints:
            keying.take_present_channels()  # which in a round trip are the answer
        else:
            keying.step(np.ones(len(targets), bool), keying.aim)

        def write(waiting: list[Target], transaction: Transaction) -> None:
            chosen = keying.mask_of(waiting)
            keying.writer = KeyWriter(transaction, replace=replace)
            keying.unwritten = chosen.copy()
            if not playing_all:
                keying.show(keying.spot_checks(chosen))
            if playing_all or (keying.misses() > 1).any():
                keying.converge(chosen)

        misses = transact(targets.items, write, keying.judge)
    stage(progress, 0, 1)(1)
    return {
        target: put_back_note(target, miss, moving=poses[target].positions is not None)
        for target, miss in misses.items()
    }
