"""`autograder verify`: shows that an assignment is fair and strong."""
