"""Code that depends on the width of a warp, or on how its lanes are scheduled."""
