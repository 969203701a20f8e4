"""The repeats are left out.

Each repeat makes new folds, and every fold needs a fit.
"""

number_of_fits = 21
