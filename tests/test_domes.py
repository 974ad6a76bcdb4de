"""A model's own sky lets the sun in, and what only looks like one keeps its shadow."""

from dataclasses import replace

import numpy as np
import pytest
from gltf_writer import Gltf
from helpers import visibility
from trimesh.creation import box, icosphere
from trimesh.util import concatenate

from shadows.formats.scenes import load_scene

UNLIT = {"doubleSided": True, "extensions": {"KHR_materials_unlit": {}}}
GLOWING = {"doubleSided": True, "emissiveFactor": [0.3, 0.5, 1]}
GROUND, POST = box((6, 0.1, 6)), box((0.5, 2, 0.5)).apply_translation((0, 1, 0))
BALL, CUBE = icosphere(2, 40), box((80, 80, 80))
SKIES = {
    "ball": [BALL],
    "flattened": [BALL.copy().apply_scale((1, 0.5, 1))],
    "half": [BALL.submesh([BALL.triangles_center[:, 1] > 0], append=True)],
    "box": [CUBE],
    "six sides": CUBE.submesh(CUBE.facets),
}


def opened(folder, shells=(), material=None):
    gltf = Gltf()
    for piece in [(GROUND,), (POST,), *((shell, material) for shell in shells)]:
        gltf.add("nodes", {"mesh": gltf.solid(*piece)})
    return load_scene(str(gltf.save(folder / f"{len(shells)}.glb")))


@pytest.mark.parametrize("material", [UNLIT, GLOWING])
@pytest.mark.parametrize("name", SKIES)
def test_what_is_under_a_sky_is_framed_and_lit_as_it_is_without(tmp_path, name, material):
    bare, under = opened(tmp_path), opened(tmp_path, SKIES[name], material)
    assert under.camera == bare.camera
    assert "taken as a sky" in under.notes[0]
    expected, seen = (visibility(scene.shot())[60:] for scene in (bare, under))
    assert expected.min() == 0
    assert np.abs(seen - expected).mean() < 0.002


def test_a_camera_outside_the_sky_looks_in(tmp_path):
    shots = [scene.shot() for scene in (opened(tmp_path), opened(tmp_path, [BALL], GLOWING))]
    far = shots[0].camera.model_copy(update={"position": (0, 60, 30), "fov_degrees": 3})
    expected, seen = (visibility(replace(shot, camera=far)) for shot in shots)
    assert (expected < 0.5).mean() > 0.01
    assert np.abs(seen - expected).mean() < 0.002


@pytest.mark.parametrize(
    ("shell", "material"),
    [
        (box((8, 9, 8)), UNLIT),  # a room with baked light
        (concatenate([CUBE, box((9, 70, 9)).apply_translation((20, 0, 0))]), GLOWING),  # a hall
        (box((3, 40, 3)).apply_translation((9, 20, 0)), UNLIT),  # a tower
        (BALL, {"doubleSided": True}),
    ],
)
def test_what_is_no_sky_keeps_its_shadow(tmp_path, shell, material):
    assert all(batch.casts for batch in opened(tmp_path, [shell], material).batches)
