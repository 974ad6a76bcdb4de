"""A model's own sky lets the sun in, and what only looks like one keeps its shadow."""

from dataclasses import replace

import numpy as np
import pytest
from gltf_writer import Gltf
from helpers import UNMETERED, picture, visibility
from PIL import Image
from trimesh import Trimesh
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


def painted(folder, shells, inward=True):
    """An OBJ, whose materials seldom glow."""
    Image.new("RGB", (2, 2), (90, 140, 230)).save(folder / "sky.png")
    pictures = "".join(f"newmtl {number}\nmap_Kd sky.png\n" for number in range(len(shells)))
    (folder / "a.mtl").write_text(f"newmtl plain\nKd .7 .7 .7\n{pictures}")
    lines, first = ["mtllib a.mtl", "vt 0 0"], 1
    for number, piece in enumerate((GROUND, POST, *shells), -2):
        lines += [f"v {x} {y} {z}" for x, y, z in piece.vertices]
        lines.append(f"usemtl {number if number >= 0 else 'plain'}")
        faces = first + piece.faces[:, :: -1 if number >= 0 and inward else 1]
        lines += [f"f {a}/1 {b}/1 {c}/1" for a, b, c in faces]
        first += len(piece.vertices)
    (path := folder / f"{len(shells)}.obj").write_text("\n".join(lines))
    return load_scene(str(path))


@pytest.mark.parametrize("name", SKIES)
def test_a_picture_that_faces_inward_is_a_sky_too(tmp_path, name):
    bare, under = painted(tmp_path, []), painted(tmp_path, SKIES[name])
    assert under.camera == bare.camera
    expected, seen = (visibility(scene.shot())[60:] for scene in (bare, under))
    assert np.abs(seen - expected).mean() < 0.002
    plain = UNMETERED | {"fog__density": 0, "image__tone_map": False, "size": (16, 16)}
    upward = replace(under.shot(), camera=under.camera.turned(0, 70))
    assert np.abs(picture(upward, **plain) - np.array([90, 140, 230])).max() <= 2


@pytest.mark.parametrize(
    ("shell", "inward"),
    [(BALL, False), (CUBE.copy().apply_translation((0, 39.9, 0)), True)],  # a globe, and a room
)
def test_a_picture_that_is_no_sky_keeps_its_shadow(tmp_path, shell, inward):
    assert all(batch.casts for batch in painted(tmp_path, [shell], inward).batches)


@pytest.mark.parametrize("name", ["ball", "half", "box"])
def test_a_painted_ground_as_wide_as_the_sky_is_still_lit(tmp_path, name):
    ground = Trimesh(
        [(-38, -1, -38), (38, -1, -38), (38, -1, 38), (-38, -1, 38)], [(0, 1, 2), (0, 2, 3)]
    )
    parts = painted(tmp_path, [ground, *SKIES[name]]).actors[0].model.parts
    (sky,) = (part for part in parts if part.mesh.material.unlit)
    assert len(sky.mesh.triangles) == len(SKIES[name][0].faces)
