"""Fitting scikit-learn's perceptron for a set number of epochs, without its slowest step."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from gazeforge.samples.arrays import Array


@contextmanager
def fitting_perceptrons() -> Iterator[None]:
    """A context in which stopping after the last epoch is the method, and no failure."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network._base import DERIVATIVES

    usual, DERIVATIVES["relu"] = DERIVATIVES["relu"], _relu_derivative
    try:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            yield
    finally:
        DERIVATIVES["relu"] = usual


def _relu_derivative(activations: Array, deltas: Array) -> None:
    """The same numbers as scikit-learn's masked assignment, which takes a quarter of a fit."""
    np.multiply(deltas, activations != 0, out=deltas)
