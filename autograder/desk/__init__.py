"""`autograder serve`: grading, marking and export in a browser, for several markers at once."""
