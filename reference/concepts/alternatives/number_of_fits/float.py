"""A count as a float."""

number_of_fits = 4 * 5 * 3 + 1.0
