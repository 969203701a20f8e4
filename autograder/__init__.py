"""An autograder for machine-learning homework. `__init__.pyi` lists the names that test authors import."""

import lazy_loader

# Loaded on first use, so that a runner and `--help` do not pay for pytest and NumPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
