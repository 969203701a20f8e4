"""The final fit is left out.

After the comparison, the winner is fitted once more.
"""

number_of_fits = 60
