"""Which rows teach most."""

import numpy as np
from numpy.typing import NDArray

from seqgpt_webui.evaluation.intervals import Floats

# So many rows of the random order are considered, which the encoder must read first.
CANDIDATES = 600
# A sure row still counts for something, since a model can be surely wrong.
_LEAST_DOUBT = 0.05


def pick(
    vectors: Floats, confidences: Floats, is_checked: NDArray[np.bool_], count: int
) -> list[int]:
    """Unchecked rows, each the most like the unsure rows that no checked or chosen one is like.

    So they are typical and unlike each other, where the least sure rows are often odd or the same.
    """
    centred = vectors - vectors.mean(0)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True) + 1e-9
    alike, doubt = centred @ centred.T, _LEAST_DOUBT + 1 - confidences
    covered, is_taken = alike[is_checked].max(0, initial=0), is_checked.copy()
    chosen = []
    for _ in range(min(count, int((~is_taken).sum()))):
        gains = np.maximum(alike - covered, 0) @ doubt
        chosen.append(best := int(np.where(is_taken, -1, gains).argmax()))
        covered, is_taken[best] = np.maximum(covered, alike[best]), True
    return chosen
