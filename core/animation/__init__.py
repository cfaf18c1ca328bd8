"""Animation curves as arrays: playing them, fitting them, and judging them."""
