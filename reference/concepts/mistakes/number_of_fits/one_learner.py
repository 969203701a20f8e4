"""Only one learner is counted.

Every learner is fitted for every fold of every repeat.
"""

number_of_fits = 16
