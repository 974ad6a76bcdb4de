"""Traces NAME.truth.npz beside each scene file that is named, for the tests of accuracy."""

import io
import sys
from pathlib import Path

import numpy as np

from shadows import render
from shadows.files import write_bytes

SIZE, RAYS = (480, 270), 512


def trace(scene: Path) -> None:
    rays = {"raytraced.samples": RAYS}
    seen = render(scene, technique="raytraced", view="visibility", size=SIZE, settings=rays)
    scored = render(scene, view="scored", size=SIZE)[..., 0] > 0
    file = io.BytesIO()
    np.savez_compressed(file, visibility=seen.astype(np.float16), scored=scored)
    write_bytes(scene.with_suffix(".truth.npz"), file.getvalue())


if __name__ == "__main__":
    for name in sys.argv[1:]:
        trace(Path(name))
