"""All k sequences are the same list.

[[0] * n] * k repeats one list k times, so a 1 written to one class shows in all. Make a new list for each
class.
"""


def one_vs_rest(labels, k):
    problems = [[0] * len(labels)] * k
    for row, label in enumerate(labels):
        problems[label][row] = 1
    return problems
