"""Chooses the places of a comparison's pictures that are worth a closer look."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import maximum_filter, uniform_filter

from shadows.errors import InputError
from shadows.lab.comparison import Entry

Crop = tuple[int, int, int, int]  # left, top, width and height, in pixels

CROPS, ASPECT = 2, 1.5
_BUSY = 0.015  # of white, by which the pixels of a busy place differ from their neighbours
_CROPS_ACROSS = 10  # would span the picture


def check_crops(crops: Sequence[Crop], size: tuple[int, int]) -> None:
    if len(crops) > CROPS:
        raise InputError(f"--crop: the sheet has room for {CROPS} (got {len(crops)})")
    for left, top, width, height in crops:
        if not (0 < width <= size[0] - left and 0 < height <= size[1] - top):
            raise InputError(
                f"--crop: {left},{top},{width},{height} does not lie within the "
                f"{size[0]}x{size[1]} picture"
            )


def telling_crops(entries: Sequence[Entry], chosen: Sequence[Crop] = ()) -> list[Crop]:
    """The chosen ones, then separate, lit places where the set-ups' shadows differ most.

    Where they do not, the crops go to their errors. All the pictures have one size.
    """
    truth, judged = entries[0].truth, [entry for entry in entries if not entry.is_truth]
    interest = 1e-5 * (truth.scored * truth.visibility * (1 - truth.visibility)).sum(axis=0)
    if judged:  # by the median, or the worst few would choose for all
        middle = np.median([entry.visibility for entry in judged], axis=0, overwrite_input=True)
        apart = np.median([np.abs(entry.visibility - middle) for entry in judged], axis=0)
        interest += (apart * truth.scored + 1e-3 * np.abs(truth.errors(middle))).sum(axis=0)
    # A shadow shows on what is bright and plain, and is lost among leaves.
    brightness = entries[0].picture.mean(axis=2) / 255
    grain = uniform_filter(np.abs(brightness - uniform_filter(brightness, 3)), 9)
    interest *= maximum_filter(brightness, 5) ** 2 / (1 + (grain / _BUSY) ** 2)
    height, width = interest.shape
    across = max(width // _CROPS_ACROSS, 1)
    down = min(max(round(across / ASPECT), 1), height)
    interest, crops = uniform_filter(interest, (down, across), mode="constant"), list(chosen)
    while len(crops) < CROPS:
        for x, y, wide, tall in crops:
            interest[
                max(y - down, 0) : y + tall + down, max(x - across, 0) : x + wide + across
            ] = -1
        y, x = divmod(int(interest.argmax()), width)
        left = min(max(x - across // 2, 0), width - across)
        crops.append((left, min(max(y - down // 2, 0), height - down), across, down))
    return crops
