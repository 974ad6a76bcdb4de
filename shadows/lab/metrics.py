"""How far a visibility image is from the truth."""

from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import numpy as np
import scipy

from shadows.pipeline.truth import Fractions, Weights, heat_map
from shadows.scene.model import Pixels

MEASURES = ("penumbra_error", "worst_patch", "rmse", "ssim")
LEAST_PIXELS = 25  # no figure is given that rests on fewer

_PATCHES_DOWN = 45  # would span the picture's height


@dataclass(frozen=True)
class Truth:
    """The true visibility of one shot, and the measures of error against it.

    Its arrays are rows × columns. Or they are lights × rows × columns, and it judges all together.
    """

    visibility: Fractions
    scored: Weights  # see views/scored.glsl

    def figures(self, visibility: Fractions) -> dict[str, Any]:
        """All the measures; and under `lights`, those of each light, if it has several."""
        figures = {name: getattr(self, name)(visibility) for name in MEASURES}
        if visibility.ndim == 3 and len(visibility) > 1:
            figures["lights"] = [self.of(n).figures(each) for n, each in enumerate(visibility)]
        return figures

    def of(self, light: int) -> "Truth":
        return Truth(self.visibility[light], self.scored[light])

    def errors(self, visibility: Fractions) -> Fractions:
        """Weighted; positive where too light, and 0 where nothing is scored."""
        return ((visibility - self.visibility) * self.scored).astype(np.float32)

    def penumbra_error(self, visibility: Fractions) -> float | None:
        """All absolute error, over the number of pixels truly in penumbra.

        So acne and leaks anywhere count, and empty floor does not dilute them.
        """
        in_penumbra = self.scored * ((self.visibility > 0) & (self.visibility < 1))
        return _mean(np.abs(self.errors(visibility)), in_penumbra)

    def edge_error(self, transmittance: Fractions) -> float | None:
        """As `penumbra_error`. But under glass, only where the truth changes is it a penumbra."""
        seen = np.where(self.scored > 0, self.visibility, np.nan)
        changes = sum(np.abs(np.diff(seen, axis=axis, append=np.nan)) > 1e-4 for axis in (-2, -1))
        return _mean(np.abs(self.errors(transmittance)), self.scored * (np.asarray(changes) > 0))

    def worst_patch(self, visibility: Fractions) -> float | None:
        """The size of the largest mean error of any small square. Grain cancels in it."""
        return float(self._patches(visibility).max()) if _enough(self.scored) else None

    def worst_spot(self, visibility: Fractions) -> tuple[int, int]:
        """That square's centre: x and y from the top left."""
        patches = self._patches(visibility)
        *_, y, x = np.unravel_index(patches.argmax(), patches.shape)
        return int(x), int(y)

    def rmse(self, visibility: Fractions) -> float | None:
        mean = _mean(self.errors(visibility) * (visibility - self.visibility), self.scored)
        return None if mean is None else mean**0.5

    def ssim(self, visibility: Fractions) -> float | None:
        seen = np.where(self.scored, visibility, self.visibility)
        return ssim(seen, self.visibility) if _enough(self.scored) else None

    def heat_map(self, visibility: Fractions) -> Pixels:
        """Of several lights, each pixel shows the one with the largest error."""
        arrays: list[Any] = [visibility, self.visibility, self.scored]
        if visibility.ndim == 3:
            worst = (np.abs(self.errors(visibility)) + 1e-6 * self.scored).argmax(axis=0)[None]
            arrays = [np.take_along_axis(each, worst, 0)[0] for each in arrays]
        return heat_map(*arrays)

    def _patches(self, visibility: Fractions) -> Fractions:
        side = max(visibility.shape[-2] // _PATCHES_DOWN, 1)
        sums, weights = (
            scipy.ndimage.uniform_filter(
                each.astype(np.float64), side, mode="constant", axes=(-2, -1)
            )
            for each in (self.errors(visibility), self.scored)
        )
        return np.asarray(np.abs(sums) / max(weights.max(), 1e-9), np.float32)


def _enough(weights: Weights) -> bool:
    return int(np.count_nonzero(weights)) >= LEAST_PIXELS


def _mean(weighted: Fractions, weights: Weights) -> float | None:
    return float(weighted.sum(dtype=float) / weights.sum(dtype=float)) if _enough(weights) else None


def ssim(first: Fractions, second: Fractions) -> float:
    """The mean structural similarity of two images in 0 to 1 (Wang and others, 2004)."""
    from skimage.metrics import structural_similarity  # slow to import

    gaussian = {"gaussian_weights": True, "use_sample_covariance": False, "channel_axis": 0}
    pair = (np.array(each, np.float64, ndmin=3) for each in (first, second))
    return float(structural_similarity(*pair, data_range=1, win_size=1, **gaussian))  # no border


def indirect_error(light: Fractions, truth: Fractions) -> float:
    """The mean error of each pixel's light over its true value. A floor spares the darkest."""
    is_surface = light.any(axis=2) | truth.any(axis=2)
    if not is_surface.any():
        return 0.0
    light, truth = light[is_surface], truth[is_surface]
    errors = np.abs(light - truth).mean(axis=1)
    return float(np.mean(errors / (truth.mean(axis=1) + 0.1 * truth.mean() + 0.01)))


def has_flip() -> bool:
    return bool(find_spec("flip_evaluator"))


def flip(picture: Pixels, truth: Pixels) -> float | None:
    """The mean FLIP error (Andersson and others, 2020); None without the `flip` extra."""
    if picture.shape != truth.shape or not has_flip():
        return None
    from flip_evaluator import evaluate

    pair = (each.astype(np.float32) / 255 for each in (truth, picture))
    return float(evaluate(*pair, "LDR", applyMagma=False)[1])
