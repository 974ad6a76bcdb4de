"""Damaged, empty and oversized input."""

import numpy as np
import pytest
import trimesh
from gltf_writer import CARD, CARD_UV, Gltf
from helpers import FLOOR, make_shot, settings_for, visibility
from PIL import Image

from shadows import InputError, limits
from shadows.formats.scenes import load_scene
from shadows.pipeline.offline import studio
from shadows.techniques import TECHNIQUES


def card(**document):
    gltf = Gltf(**{"nodes": [{"mesh": 0}], **document})
    gltf.mesh()
    return gltf


def chain(depth):
    return [{"children": [n + 1]} for n in range(depth - 1)] + [{"mesh": 0}]


@pytest.mark.parametrize(
    ("document", "words"),
    [
        ({"extensionsRequired": ["ACME_packing"]}, "ACME_packing"),
        ({"nodes": [{"mesh": 0, "children": [1]}, {"children": [0]}]}, "cycle"),
        ({"nodes": [{"mesh": 0, "children": [0]}]}, "cycle"),
        ({"nodes": chain(limits.MAX_NODE_DEPTH + 1)}, "deeper than the limit"),
        ({"nodes": [{"mesh": 7}]}, "damaged"),
        ({"nodes": [{}]}, "no triangles"),
    ],
)
def test_a_gltf_that_cannot_be_shown(tmp_path, document, words):
    with pytest.raises(InputError, match=rf"m\.glb: .*{words}"):
        load_scene(card(**document).save(tmp_path / "m.glb"))


def test_the_deepest_tree_loads(tmp_path):
    gltf = card(nodes=chain(limits.MAX_NODE_DEPTH))
    assert load_scene(gltf.save(tmp_path / "m.glb")).batches[0].triangle_count == 2


@pytest.mark.parametrize("suffix", ["glb", "ply", "stl"])
@pytest.mark.parametrize("kept", [0, 0.02, 0.5, 0.9])
def test_a_cut_off_model(command, folder, suffix, kept):
    data = trimesh.creation.icosphere(2).export(file_type=suffix)
    (folder / f"m.{suffix}").write_bytes(data[: int(kept * len(data))])
    status, _, err = command("render", f"m.{suffix}", "-o", "x.png")
    assert (status, err.count("\n")) == (2, 1)
    assert err.startswith(f"error: m.{suffix}: ")


def test_too_many_triangles_are_refused_before_they_are_read(tmp_path):
    gltf = card()
    gltf.document["accessors"][1]["count"] = 3 * limits.MAX_MODEL_TRIANGLES + 3
    with pytest.raises(InputError, match="triangles are past the limit"):
        load_scene(gltf.save(tmp_path / "m.glb"))


def test_too_large_a_file(tmp_path):
    with (tmp_path / "m.obj").open("wb") as file:
        file.truncate(limits.MAX_MODEL_BYTES + 1)
    with pytest.raises(InputError, match="past the limit of 1024 MiB"):
        load_scene(tmp_path / "m.obj")


def test_too_large_a_texture(tmp_path):
    gltf = Gltf(nodes=[{"mesh": 0}])
    texture = gltf.texture(Image.new("1", (limits.MAX_TEXTURE_SIDE + 1, 1)))
    gltf.mesh(material={"pbrMetallicRoughness": {"baseColorTexture": texture}}, TEXCOORD_0=CARD_UV)
    with pytest.raises(InputError, match="past the limit of 16384 texels"):
        load_scene(gltf.save(tmp_path / "m.glb"))


def test_a_nan_vertex(tmp_path):
    gltf = Gltf(nodes=[{"mesh": 0}])
    gltf.mesh(CARD * np.float32("nan"))
    with pytest.raises(InputError, match="NaN"):
        load_scene(gltf.save(tmp_path / "m.glb"))


@pytest.mark.parametrize("technique", TECHNIQUES)
def test_nothing_and_degenerate_triangles_give_a_lit_picture(tmp_path, technique):
    shots = [make_shot([])]
    for positions in (CARD * 0, CARD * np.float32([1, 0, 0])):
        gltf = Gltf(nodes=[{"mesh": 0}])
        gltf.mesh(positions, NORMAL=CARD * 0)
        path = gltf.save(tmp_path / "m.glb")
        shots += [make_shot([{"model": str(path)}]), load_scene(path).shot()]
    assert "empty" in shots[0].scene.notes[0]
    for shot in shots:
        small = {"size": (32, 18), "shadow__map_size": 64, "reference__samples": 2}
        assert (visibility(shot, technique, **small) == 1).all()


def test_a_forest_costs_no_more_draw_calls_than_a_tree(monkeypatch):
    def instances_per_call(trees):
        shot = make_shot([FLOOR, *trees])
        small = {"size": (32, 18), "shadow__map_size": 64, "shadow__fit": "scene"}
        with studio(shot, settings_for(shot, **small)) as parts:
            calls = []
            monkeypatch.setattr("moderngl.VertexArray.render", lambda *given: calls.append(given))
            parts[0].draw(parts[1], shot)
        return [call[4] for call in calls if len(call) > 4]

    tree = {"model": "builtin:far-tree", "wind": 1}
    one = instances_per_call([tree])
    scattered = instances_per_call([tree | {"scatter": {"count": 1000, "radius": 80}}])
    listed = instances_per_call([tree | {"position": (n, 0, 0)} for n in range(1000)])
    assert len(one) == len(scattered) == len(listed) > 0
    assert max(scattered) == max(listed) == 1000
