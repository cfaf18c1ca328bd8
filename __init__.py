"""Gimbal Kit: Euler angles in any order, and rotation about any axis.

Nothing is imported at module level, so that `gimbal_kit.core` works without Blender.
"""


def register() -> None:
    from . import registration

    registration.register()


def unregister() -> None:
    from . import registration

    registration.unregister()
