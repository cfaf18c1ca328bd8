"""The one exception that Gimbal Kit raises on purpose."""


class RotationError(ValueError):
    """Bad input. The message names the cause and is fit to show to a user."""
