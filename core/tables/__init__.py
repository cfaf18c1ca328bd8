"""Poses over time as CSV text.

Reading has two steps. `head` and `finding` propose a mapping from what the file states, or ask.
`cells` and `reading` then apply it to the rows.
"""

MAX_ROWS = 2_000_000  # over four hours of one target at 120 frames a second
MAX_BYTES = 512 * 2**20
MAX_LINE = 1_000_000  # characters; room for some 50,000 columns
