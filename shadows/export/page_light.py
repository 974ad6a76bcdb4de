"""The light in the shade, for a page. It has no ray tracer, so the probes are lit here.

That is done for a grid of the light's directions, and player/ambient.js blends the nearest four.
"""

import math
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shadows.bounce.solver import Answer, Solver
from shadows.export.page_scene import Store
from shadows.gpu.probes import PROBE_SAMPLERS, face_texels, lattice_texels
from shadows.gpu.scene import SKY_SAMPLERS
from shadows.pipeline.ambient import FLAT, question_of
from shadows.scene.scene import Shot
from shadows.scene.sky import resized
from shadows.settings import Settings, changed

_YAWS = 8
_PITCHES = -8.0, 15.0, 40.0, 70.0  # degrees above the horizon; the light's own replaces the nearest
_SKY_COLUMNS, _MOST_HALF = 2048, 6e4


def ambient(shot: Shot, settings: Settings, store: Store) -> tuple[Answer, dict[str, Any]]:
    """The answer for the shot itself, and all that the player needs."""
    settings, solver = changed(settings, {"image.view": "shaded"}), Solver(shot.scene)
    light = shot.light
    x, y, z = np.negative(light.shading(shot.eye)["light_forward"]).tolist()
    pitch = math.degrees(math.atan2(y, math.hypot(x, z)))
    nearest = min(_PITCHES, key=lambda each: abs(each - pitch))
    pitches = [pitch if each == nearest else each for each in _PITCHES]
    answers: list[Answer] = []
    for up, turn in product(pitches, range(_YAWS)):
        lit = shot.lit_by([light.orbited(360 * turn / _YAWS, up - pitch)])
        last = answers[-1].probes if answers else None
        answer = solver.answer(question_of(lit, settings), last)
        answers.append(answer if settings.meters else answer._replace(exposure=FLAT.exposure))
    own = answers[pitches.index(pitch) * _YAWS]

    # Each is stored as the root of its share of the brightest, in a byte.
    faces = np.array([face_texels(answer.probes) for answer in answers])
    most = faces.max(axis=0)
    shares = np.round(255 * np.sqrt(faces / np.maximum(most, 1e-30))).astype(np.uint8)
    texels = *lattice_texels(own.probes.transfer if own.probes else None), most
    textures = {
        name: _texture(store, [each]) for name, each in zip(PROBE_SAMPLERS, texels, strict=True)
    }
    if sky := shot.scene.sky:
        images = [resized(sky.background, min(sky.background.shape[1], _SKY_COLUMNS))], sky.levels
        textures |= {
            name: _texture(store, each) for name, each in zip(SKY_SAMPLERS, images, strict=True)
        }
    return own, {
        "yaws": _YAWS,
        "yaw": math.degrees(math.atan2(x, z)),
        "pitches": pitches,
        "exposures": [settings.image.exposure * answer.exposure for answer in answers],
        "shares": [store.add(each.tobytes()) for each in shares],
        "focus": own.probes.transfer.focus if own.probes else (0, 0, 0),
        "textures": textures,
    }


def _texture(store: Store, levels: list[NDArray[Any]]) -> dict[str, Any]:
    """Floats with 8 bits of precision, whose zeros cost nothing once the page is compressed."""
    height, width, channels = levels[0].shape
    dropped = 0 if channels == 4 else 16  # a probe's number must stay whole
    bits = (
        level.clip(max=_MOST_HALF if channels == 3 else np.inf).astype("<f4").view("<u4")
        for level in levels
    )
    spans = [
        store.add(((each + (1 << dropped) // 2) >> dropped << dropped).tobytes()) for each in bits
    ]
    return {"size": (width, height), "channels": channels, "levels": spans}
