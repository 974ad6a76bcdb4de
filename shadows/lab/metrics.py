"""How far a visibility image is from the truth."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from shadows.scene.model import Pixels

Shares = NDArray[np.float32]
Mask = NDArray[np.bool_]

HEAT_RANGE = 0.25  # the error at which a heat map's colours end
_HEAT_STOPS = (-1.0, -0.3, 0.0, 0.3, 1.0)
_HEAT_COLORS = np.array(
    [(170, 235, 255), (30, 100, 220), (0, 0, 0), (210, 70, 20), (255, 235, 130)]
)


@dataclass(frozen=True)
class Truth:
    """The true visibility of one shot, and the measures of error against it."""

    visibility: Shares
    scored: Mask  # see views/scored.glsl

    def errors(self, visibility: Shares) -> Shares:
        """Positive where too light, and 0 where nothing is scored."""
        return np.where(self.scored, visibility - self.visibility, np.float32(0))

    def penumbra_error(self, visibility: Shares) -> float | None:
        """All absolute error, over the number of pixels truly in penumbra; None if there are none.

        So acne and leaks anywhere count, and empty floor does not dilute them.
        """
        in_penumbra = int((self.scored & (self.visibility > 0) & (self.visibility < 1)).sum())
        return float(np.abs(self.errors(visibility)).sum()) / in_penumbra if in_penumbra else None

    def rmse(self, visibility: Shares) -> float:
        squares = float(np.square(self.errors(visibility)).sum())
        return float(np.sqrt(squares / max(int(self.scored.sum()), 1)))

    def ssim(self, visibility: Shares) -> float:
        return ssim(self.visibility + self.errors(visibility), self.visibility)

    def heat_map(self, visibility: Shares) -> Pixels:
        """Orange where too light and blue where too dark, over a dim copy of the truth."""
        errors = self.errors(visibility) / HEAT_RANGE
        heat = np.stack([np.interp(errors, _HEAT_STOPS, each) for each in _HEAT_COLORS.T], axis=-1)
        backdrop = np.where(self.scored, 20 + 24 * self.visibility, 10)
        pixels: Pixels = np.maximum(heat, backdrop[..., None]).astype(np.uint8)
        return pixels


def ssim(first: Shares, second: Shares) -> float:
    """The mean structural similarity of two images in 0 to 1 (Wang and others, 2004)."""
    a, b = first.astype(np.float64), second.astype(np.float64)
    mean_a, mean_b, squares, product = (
        gaussian_filter(image, sigma=1.5, truncate=3.5) for image in (a, b, a * a + b * b, a * b)
    )
    powers, cross = mean_a**2 + mean_b**2, mean_a * mean_b
    brightness = (2 * cross + 0.01**2) / (powers + 0.01**2)
    structure = (2 * (product - cross) + 0.03**2) / (squares - powers + 0.03**2)
    return float(np.mean(brightness * structure))
