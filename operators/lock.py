"""Key a rotation, find gimbal lock in time, and choose an order that stays clear of it."""

from bpy.props import BoolProperty, StringProperty
from bpy.types import Context

from ..core import RotationError
from ..core.orders import TAIT_BRYAN_ORDERS
from ..scene.animation.auto_keying import group_name
from ..scene.animation.lock_frames import near_lock_spans
from ..scene.channels import rotation_property
from ..scene.conversion.ranking import rank_orders, with_twin
from ..scene.evaluation import go_to
from ..scene.obstacles import why_not_editable
from ..scene.targets import label, owner
from ..state.rankings import Survey, renew_survey
from ..state.selection import animated_targets
from ..state.settings import settings_of
from .base import ActiveOperator, SelectionOperator

NO_LOCK = "Only the Euler modes have gimbal lock"


class GIMBAL_KIT_OT_key_rotation(ActiveOperator):
    """Key the rotation of the active object or bone at this frame"""

    bl_idname = "gimbal_kit.key_rotation"
    bl_label = "Key Rotation"
    bl_options = {"UNDO"}

    def run(self, context: Context) -> None:
        target = self.active(context)
        animation = owner(target).animation_data
        action = animation.action if animation else None
        if reason := why_not_editable(owner(target)) or (action and why_not_editable(action)):
            raise RotationError(f"{label(target)} or its action {reason}")
        is_keyed = target.keyframe_insert(
            rotation_property(target.rotation_mode),
            group=group_name(target),
            keytype=context.scene.tool_settings.keyframe_type,
        )
        if not is_keyed:
            raise RotationError(f"{label(target)} has locked or baked rotation curves")


class GIMBAL_KIT_OT_find_best_order(SelectionOperator):
    """Rank the six Euler orders by how far the selection's animation stays from gimbal lock"""

    bl_idname = "gimbal_kit.find_best_order"
    bl_label = "Find Best Rotation Order"
    bl_options = {"UNDO"}

    def run(self, context: Context) -> None:
        settings_of(context).show_ranking = True
        with self.progress(context) as progress:
            survey = renew_survey(context, progress)
        self.warn([f"{name} {reason}" for name, reason in survey.problems.items()])
        self.report({"INFO"}, _summary(survey))


class GIMBAL_KIT_OT_jump_to_worst_frame(ActiveOperator):
    """Go to the frame where the object or bone is nearest to gimbal lock in its own order"""

    bl_idname = "gimbal_kit.jump_to_worst_frame"
    bl_label = "Jump to Worst Frame"
    bl_options = {"UNDO"}

    target: StringProperty(
        name="Target",
        description="A target of the ranking as reports name it, in place of the active one",
        options={"HIDDEN", "SKIP_SAVE"},
    )

    def run(self, context: Context) -> None:
        listed = [*with_twin(self.active(context)), *animated_targets(context)]
        named = (each for each in listed if label(each) == self.target)
        risk = rank_orders(next(named, self.active(context))).current
        if risk is None:
            raise RotationError(NO_LOCK)
        if risk.action is None:
            raise RotationError("Its rotation is not animated")
        if risk.frame is None:
            raise RotationError(f'It is nearest to lock in "{risk.action}", which is not playing')
        go_to(risk.frame if context.scene.show_subframe else round(risk.frame))


class GIMBAL_KIT_OT_jump_to_lock(ActiveOperator):
    """Go to the next or previous place where the active object or bone is near gimbal lock"""

    bl_idname = "gimbal_kit.jump_to_lock"
    bl_label = "Jump to Gimbal Lock"
    bl_options = {"UNDO"}

    next: BoolProperty(
        name="Next", description="Go forward in time", default=True, options={"SKIP_SAVE"}
    )

    def run(self, context: Context) -> None:
        target = self.active(context)
        if target.rotation_mode not in TAIT_BRYAN_ORDERS:
            raise RotationError(NO_LOCK)
        now = context.scene.frame_current_final
        frames = [span.nearest for span in near_lock_spans(target)]
        if self.next:
            frame = min((frame for frame in frames if frame > now), default=None)
        else:
            frame = max((frame for frame in frames if frame < now), default=None)
        if frame is None:
            self.report({"INFO"}, f"No {'later' if self.next else 'earlier'} place is near lock")
        else:
            go_to(frame)


def _summary(survey: Survey) -> str:
    parts = []
    if survey.orders:
        names = " and ".join(f'"{name}"' for name in survey.names)
        parts.append(f"The best order for {names} is {survey.orders[0].order}")
    if survey.at_risk:
        worst = survey.at_risk[0].name
        parts.append(f'{len(survey.at_risk)} at risk of lock, "{worst}" most')
    elif survey.keyed_count:
        parts.append("Nothing selected comes near lock")
    return ". ".join(parts) or "The selection has no rotation keys"


CLASSES = (
    GIMBAL_KIT_OT_key_rotation,
    GIMBAL_KIT_OT_find_best_order,
    GIMBAL_KIT_OT_jump_to_worst_frame,
    GIMBAL_KIT_OT_jump_to_lock,
)
