"""Each input squares the count."""


def count_functions(n):
    return 2 if n == 0 else count_functions(n - 1) ** 2
