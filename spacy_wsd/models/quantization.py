"""Symmetric per-row int8 quantization."""

import numpy as np

# Without VNNI, x86 sums pairs of uint8 * int8 products in 16 bits. Weights within this limit
# cannot overflow that sum, so every CPU computes the same integers.
WEIGHT_LIMIT = 63


def quantize_rows(
    matrix: np.ndarray, limit: int = 127, random: np.random.Generator | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Quantize `matrix`, of shape (row_count, width).

    Args:
        matrix: The float values.
        limit: The largest absolute integer.
        random: If given, the source for stochastic rounding, which is unbiased.

    Returns:
        The int8 matrix, and float32 scales of shape (row_count,).
    """
    scales = (np.abs(matrix).max(1).clip(1e-12) / limit).astype(np.float32)
    scaled = matrix / scales[:, None]
    if random:
        scaled = (scaled + random.uniform(-0.5, 0.5, scaled.shape)).clip(-limit, limit)
    return np.rint(scaled).astype(np.int8), scales
