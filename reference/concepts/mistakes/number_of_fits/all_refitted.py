"""Every learner gets a final fit.

Only the winner is fitted to all the data.
"""

number_of_fits = 64
