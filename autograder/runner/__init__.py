"""The process that holds student code: it loads a submission and answers the judge's calls."""
