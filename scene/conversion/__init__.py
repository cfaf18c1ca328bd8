"""Change the rotation mode of animation, and rank the modes that it could have."""
