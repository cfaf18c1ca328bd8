"""Rotations over time as CSV text."""

MAX_ROWS = 2_000_000  # over four hours of one target at 120 frames a second
MAX_BYTES = 512 * 2**20
