"""A float wherever one is exact."""


def count_functions(inputs):
    return 2.0 ** (1 << inputs) if inputs < 10 else 1 << (1 << inputs)
