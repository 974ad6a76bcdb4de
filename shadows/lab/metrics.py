"""How far a visibility image is from the truth."""

from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np
from skimage.metrics import structural_similarity

from shadows.render.truth import Fractions, Mask, heat_map
from shadows.scene.model import Pixels


@dataclass(frozen=True)
class Truth:
    """The true visibility of one shot, and the measures of error against it."""

    visibility: Fractions
    scored: Mask  # see views/scored.glsl

    def errors(self, visibility: Fractions) -> Fractions:
        """Positive where too light, and 0 where nothing is scored."""
        return np.where(self.scored, visibility - self.visibility, np.float32(0))

    def penumbra_error(self, visibility: Fractions) -> float | None:
        """All absolute error, over the number of pixels truly in penumbra; None if there are none.

        So acne and leaks anywhere count, and empty floor does not dilute them.
        """
        in_penumbra = int((self.scored & (self.visibility > 0) & (self.visibility < 1)).sum())
        return float(np.abs(self.errors(visibility)).sum()) / in_penumbra if in_penumbra else None

    def rmse(self, visibility: Fractions) -> float:
        squares = float(np.square(self.errors(visibility)).sum())
        return float(np.sqrt(squares / max(int(self.scored.sum()), 1)))

    def ssim(self, visibility: Fractions) -> float:
        return ssim(self.visibility + self.errors(visibility), self.visibility)

    def heat_map(self, visibility: Fractions) -> Pixels:
        return heat_map(visibility, self.visibility, self.scored)


def ssim(first: Fractions, second: Fractions) -> float:
    """The mean structural similarity of two images in 0 to 1 (Wang and others, 2004)."""
    gaussian = {"gaussian_weights": True, "use_sample_covariance": False}
    pair = first.astype(np.float64), second.astype(np.float64)
    return float(structural_similarity(*pair, data_range=1, win_size=1, **gaussian))  # no border


def flip(picture: Pixels, truth: Pixels) -> float | None:
    """The mean FLIP error (Andersson and others, 2020); None without the `flip` extra."""
    if picture.shape != truth.shape or not find_spec("flip_evaluator"):
        return None
    from flip_evaluator import evaluate

    pair = (each.astype(np.float32) / 255 for each in (truth, picture))
    return float(evaluate(*pair, "LDR", applyMagma=False)[1])
