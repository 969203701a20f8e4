"""Views of results and grades: the terminal, grades.csv, feedback pages and the class report."""
