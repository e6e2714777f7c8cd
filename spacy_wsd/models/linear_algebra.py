"""Ridge regression and row normalization."""

import numpy as np


def solve_ridge(gram: np.ndarray, cross_products: np.ndarray, penalty: float) -> np.ndarray:
    """Return the ridge regression weights, of shape (input_width, output_width).

    Args:
        gram: `X.T @ X`, of shape (input_width, input_width).
        cross_products: `X.T @ Y`, of shape (input_width, output_width).
        penalty: The L2 penalty, as a fraction of the mean diagonal entry of `gram`.
    """
    regularizer = penalty * gram.diagonal().mean() * np.eye(len(gram), dtype=gram.dtype)
    return np.linalg.solve(gram + regularizer, cross_products)


def normalize_rows(vectors: np.ndarray) -> np.ndarray:
    """Return `vectors`, of shape (count, width), scaled to unit L2 norm. A zero row stays 0."""
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
