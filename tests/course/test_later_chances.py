"""The chance that `bias_variance` fails a right random answer, worked out from its tests' own figures."""

import sys
from runpy import run_path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats
from support import ROOT


@pytest.fixture(scope="module")
def hidden():
    folder = ROOT / "assignments" / "bias_variance"
    public = SimpleNamespace(**run_path(str(folder / "test_public.py")))
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "test_public", public)
        return SimpleNamespace(**run_path(str(folder / "test_hidden.py")))


def test_each_loss_check_has_a_chernoff_bound_below_its_share(hidden):
    x, t = np.linspace(-1, 1, 2001), np.geomspace(1e-4, 1, 200)[:, None]
    for predict, f, noise_sd in hidden.LOSS_CASES:
        loss, margin = hidden.loss_and_margin(predict, f, noise_sd)
        chance = 0
        for side in (1, -1):
            # Given x, a squared error is a scaled non-central chi-square, whose generating function is known.
            s = side * t / (4 * noise_sd**2 + 1)
            room = 1 - 2 * s * noise_sd**2
            moments = np.trapezoid(np.exp(s * (predict(x) - f(x)) ** 2 / room) / np.sqrt(room), x) / 2
            chance += np.exp(hidden.LOSS_SIZE * np.min(np.log(moments) - s[:, 0] * (loss + side * margin)))
        assert chance < hidden.BAD_LUCK


@pytest.mark.parametrize("size", [4000, 8000])
def test_a_sample_fails_only_past_kolmogorovs_exact_limit(hidden, size):
    even, limit = (np.arange(size) + 0.5) / size * 2 - 1, stats.kstwo.isf(hidden.BAD_LUCK, size)
    hidden.assert_follows(even + 2 * (limit - 1 / size), hidden.UNIFORM_QUANTILES, "sample")
    with pytest.raises(AssertionError, match="lies below"):
        hidden.assert_follows(even + 2 * limit * 1.1, hidden.UNIFORM_QUANTILES, "sample")
