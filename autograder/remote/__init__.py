"""The judge's end of a runner: loading a submission into it, and calling its code. It needs no pytest."""
