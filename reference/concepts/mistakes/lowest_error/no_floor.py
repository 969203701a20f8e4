"""This leaves out the noise.

Even f itself misses the noisy labels.
"""

lowest_error = 0
