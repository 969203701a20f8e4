"""Makes up the spirals, and draws the handout's figure: `python make_data.py`."""

from pathlib import Path

import numpy as np

COLOURS = ["#0072b2", "#e69f00", "#009e73"]


def spirals(count, seed):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(count) % 3)
    radius = rng.uniform(0.3, 2.2, count)
    angle = 2 * np.pi * y / 3 + 2 * radius
    return radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)]) + rng.normal(
        0, 0.15, (count, 2)
    ), y


def as_csv(X, y):
    return "x1,x2,y\n" + "".join(f"{x1:.3f},{x2:.3f},{label}\n" for (x1, x2), label in zip(X, y, strict=True))


def as_svg(X, y):
    """Each class has a shape of its own too, for readers who cannot tell the colours apart."""
    shapes = ["m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0", "m-3-3h6v6h-6z", "m0-4l4 7h-8z"]
    paths = [
        "".join(f"M{160 + 60 * x1:.0f} {160 - 60 * x2:.0f}{shape}" for x1, x2 in X[y == label])
        for label, shape in enumerate(shapes)
    ]
    drawn = "".join(f'<path fill="{fill}" d="{path}"/>\n' for fill, path in zip(COLOURS, paths, strict=True))
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="320" height="320">\n{drawn}</svg>\n'


def files():
    training, held_out = spirals(300, seed=1), spirals(1200, seed=2)
    return {
        "data/spirals.csv": as_csv(*training),
        "hidden_data/held_out.csv": as_csv(*held_out),
        "spirals.svg": as_svg(*training),
    }


if __name__ == "__main__":
    for name, text in files().items():
        (Path(__file__).resolve().parents[2] / "assignments/tanh_network" / name).write_text(text)
