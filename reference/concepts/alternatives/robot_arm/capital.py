"""A capital letter in brackets."""

robot_arm = "(C)"
