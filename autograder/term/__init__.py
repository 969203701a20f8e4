"""`autograder term`: joins the assignments of a term, spends slip days and adds up totals."""
