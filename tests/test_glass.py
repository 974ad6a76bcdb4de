"""Glass against closed forms and ray tracing, and materials against glTF's formulas."""

import numpy as np
import pytest
from gltf_writer import CARD_UV, Gltf
from helpers import (
    FLOOR,
    UNMETERED,
    box,
    disc_fraction,
    looking_down,
    make_shot,
    picture,
    settings_for,
)
from PIL import Image

import shadows
from shadows.formats.models import read_model
from shadows.formats.scenes import load_scene
from shadows.gpu.executor import Executor
from shadows.gpu.passes import Format, Pass, Target
from shadows.gpu.run import Run
from shadows.pipeline.lighting import Lighting
from shadows.pipeline.plan import Plan
from shadows.scene.model import linear

RED, BLUE = np.array([0.9, 0.2, 0.1]), np.array([0.2, 0.5, 1.0])
SIZE, X = (160, 8), (np.arange(160) - 79.5) / 80
UNDER = looking_down(0.4, 0.05)
SUN = {
    "direction": (0, -1, 0),
    "angular_diameter_degrees": 12,
    "color": (1, 1, 1),
    "intensity": 0.5,
}
SPREAD = np.tan(np.radians(6))
SMALL = {"size": SIZE, "shadow__map_size": 512}
LINEAR = SMALL | {"image__tone_map": False, "image__samples": 1, "image__antialias": False}
PLAIN = UNMETERED | LINEAR | {"look__specular": False, "look__ambient_level": 0, "fog__density": 0}


def clear(color):
    surface = {"baseColorFactor": (*color, 1), "metallicFactor": 0}
    extensions = {"KHR_materials_transmission": {"transmissionFactor": 1}}
    return {"pbrMetallicRoughness": surface, "extensions": extensions, "doubleSided": True}


def blended(alpha, color=(1, 1, 1)):
    surface = {"baseColorFactor": (*color, alpha), "metallicFactor": 0}
    return {"pbrMetallicRoughness": surface, "alphaMode": "BLEND", "doubleSided": True}


def pane(folder, material, height, x=-2.0, texels=None):
    """A level square, 4 m wide, about this x."""
    gltf = Gltf(nodes=[{"mesh": 0}])
    if texels is not None:
        material["pbrMetallicRoughness"]["baseColorTexture"] = gltf.texture(Image.fromarray(texels))
    gltf.mesh(material=material, TEXCOORD_0=CARD_UV)
    path = gltf.save(folder / f"{len(list(folder.iterdir()))}.glb")
    return {"model": str(path), "position": (x, height, 0), "scale": 2}


def transmittance(objects, light=SUN, technique="auto", **changes):
    shot = make_shot([FLOOR | {"scale": 0.4}, *objects], light, UNDER)
    return picture(shot, technique, image__view="transmittance", **SMALL | changes)


def beside(tint, radius):
    """Under the edge of a pane that covers x < 0."""
    return 1 + (tint - 1) * disc_fraction(-X / radius)[:, None]


@pytest.mark.parametrize(
    ("technique", "changes"),
    [("auto", {}), ("hard", {"image__backend": "compute"}), ("raytraced", {})],
)
@pytest.mark.parametrize(
    ("light", "radius"),
    [(SUN, 3 * SPREAD), ({"kind": "spot", "position": (0, 9, 0), "target": (0, 0, 0)}, 0.25)],
)
def test_one_pane_has_the_penumbra_of_an_edge(tmp_path, technique, changes, light, radius):
    seen = transmittance([pane(tmp_path, clear(RED), 3)], light, technique, **changes)
    errors = np.abs(seen - beside(RED, radius))
    assert errors.mean(axis=(0, 2)).sum() / (np.abs(X) < radius).sum() < 0.008


def test_each_of_three_panes_has_the_penumbra_of_its_own_height_and_they_multiply(tmp_path):
    materials = {6: clear(RED), 2: clear(BLUE), 0.6: blended(0.4)}
    seen = transmittance([pane(tmp_path, each, height) for height, each in materials.items()])
    points = np.cos(np.linspace(0, np.pi, 2000))  # across the light, with the disc's weights
    weights, expected = 1 - points**2, np.ones((len(X), 2000, 3))
    for height, tint in zip(materials, (RED, BLUE, 0.6), strict=True):
        expected[np.add.outer(X, height * SPREAD * points) < 0] *= tint
    assert np.abs(seen - np.average(expected, 1, weights)).mean() < 0.005


@pytest.mark.parametrize("degrees", [-40, 55])
@pytest.mark.parametrize(
    "light",
    [
        SUN,
        {"kind": "spot", "position": (0, 3, 0), "target": (0, 0, 0), "radius": 0.2},
        {"kind": "point", "position": (0, 3, 0), "radius": 0.2},
        {"kind": "rect", "position": (0, 3, 0), "target": (0, 0, 0), "size": (0.4, 0.3)},
    ],
    ids=["sun", "spot", "bulb", "rectangle"],
)
def test_every_ray_crosses_a_slanting_pane_once(tmp_path, light, degrees):
    slanting = pane(tmp_path, clear(RED), 2, 0) | {"rotation_degrees": (degrees, 0, 0)}
    errors = np.abs(transmittance([slanting], light, shadow__map_size=2048) - RED)
    # Steep glass that reaches a rectangle's plane is read from the coarsest cascade.
    assert errors.mean() < (0.01 if "size" in light and degrees > 45 else 0.001)


def test_a_frame_does_not_whiten_the_light_beside_it_and_what_is_above_is_not_tinted(tmp_path):
    frame = box((2, 3, 0), (4, 0.01, 4))
    seen = transmittance([pane(tmp_path, clear(RED), 3), frame])
    assert np.abs(seen - RED * disc_fraction(-X / (3 * SPREAD))[:, None]).mean() < 0.005
    table = box((0, 0.2, 0), (4, 0.01, 4))
    assert transmittance([pane(tmp_path, clear(RED), 0.1), table]).min() == 1


@pytest.mark.parametrize(
    "light",
    [
        shadows.Point(position=(-0.5, 4, 0), radius=0.3),
        shadows.Rect(position=(-1, 5, -1), target=(0, 0, 0), size=(1.5, 0.4)),
    ],
)
def test_a_textured_slanting_pane_under_other_lights_is_as_the_rays_have_it(tmp_path, light):
    texels = np.full((2, 2, 4), 255, "u1")
    texels[0, 0, :3], texels[1, 1, :3] = (250, 60, 40), (40, 120, 255)
    slanting = pane(tmp_path, clear((1, 1, 1)), 1.5, 0, texels.repeat(32, 0).repeat(32, 1))
    objects = ["builtin:floor", slanting | {"scale": 0.7, "rotation_degrees": (30, 0, 0)}]
    camera, own = shadows.Camera(position=(0, 6, 4), target=(0, 0, 0)), {"shadow.map_size": 1024}
    with shadows.Studio(objects, light=light, camera=camera, size=(96, 64), settings=own) as studio:
        assert studio.errors(settings={"raytraced.samples": 128})["transmittance_error"] < 0.02


def radiance(objects, light=SUN, **changes):
    shot = make_shot(objects, light, looking_down(5, 0.05))
    return linear(picture(shot, **PLAIN | changes)[4, 40] / 255)


def test_glass_is_lit_shadowed_fogged_and_seen_through(tmp_path):
    floor, red = FLOOR | {"scale": 0.4}, pane(tmp_path, clear(RED), 2, 0)
    bare = radiance([floor])
    assert radiance([floor, red]) == pytest.approx(bare * RED**2, abs=0.005)
    veil = pane(tmp_path, blended(0.4), 3, 0)
    lit = 0.4 * 0.5 + 0.6 * 0.6 * bare * RED**2
    assert radiance([floor, veil, red]) == pytest.approx(lit, abs=0.005)
    assert radiance([floor, veil, box((0, 6, 0), (5, 0.1, 5))]).max() < 0.002

    fog = {"fog__density": 0.2, "fog__color": (0.8, 0.8, 0.8), "look__light_shafts": False}
    haze, near, far = linear(0.8), np.exp(-0.2 * 2.01), np.exp(-0.2 * 3.015)
    behind = 0.6 * bare * far + haze * (1 - far)
    expected = (0.4 * 0.5 + 0.6 * behind) * near + haze * (1 - near)
    assert radiance([floor, veil], **fog) == pytest.approx(expected, abs=0.006)


@pytest.mark.parametrize("light", [SUN, {"kind": "point", "position": (0, 7, 0), "intensity": 40}])
def test_shafts_take_the_colour_of_the_glass(tmp_path, light):
    black, fog = FLOOR | {"color": (0, 0, 0), "scale": 0.4}, {"fog__density": 0.1}
    plain = radiance([black], light, **fog)
    dark = radiance([black, box((0, 6, 0), (4, 0.01, 4))], light, **fog)
    tinted = radiance([black, pane(tmp_path, clear(RED), 6, 0)], light, **fog)
    assert (tinted - dark) / (plain - dark) == pytest.approx(RED, abs=0.03)


@pytest.mark.parametrize("most_texels", [4096, 1024, 512])  # one atlas, two, and four
def test_glass_is_lit_once_across_the_seams_of_cascades(tmp_path, gpu, monkeypatch, most_texels):
    monkeypatch.setattr(gpu, "max_texture_size", most_texels)
    sheet = pane(tmp_path, blended(0.5), 0, x=0) | {"scale": 80}
    roof = box((-20, 3, 0), (40, 0.1, 200))
    camera = {"position": (0, 1.5, 0), "target": (0, 0, -6), "fov_degrees": 24}
    shot = make_shot(
        [sheet, roof, FLOOR | {"position": (0, -0.01, 0), "scale": 8, "color": (0, 0, 0)}],
        SUN,
        camera,
    )
    own = PLAIN | {"size": (160, 90)}
    seen = linear(picture(shot, **own) / 255)[8:]
    cascades = picture(shot, image__view="cascades", **own)[8:, -1]
    assert len(np.unique(cascades, axis=0)) > 3
    assert seen[:, -8:] == pytest.approx(0.5 * SUN["intensity"], abs=0.01)
    assert seen[:, :8].max() < 0.003


def test_the_console_clips_and_a_scene_with_no_glass_has_no_pass_for_it(tmp_path):
    for alpha, expected in ((0.4, 1), (0.6, 0)):
        seen = transmittance([pane(tmp_path, blended(alpha), 3)], xbox__enabled=True)
        assert (seen[:, :10] == expected).all()
    for scene in ("showcase", "chapel"):
        shot = load_scene(scene).shot()
        plan = Plan(settings := settings_for(shot), Lighting.of(shot, settings))
        assert any("glass" in step.name for step in plan.passes) == (scene == "chapel")


def test_soft_edged_leaves_stay_clipped_and_a_gradient_is_blended(tmp_path):
    y, x = np.mgrid[-1:1:128j, -1:1:128j]
    for alpha, is_glass in (
        (np.clip(8 * (0.7 - np.hypot(x, y)), 0, 1), False),
        (x / 2 + 0.5, True),
    ):
        texels = np.dstack([255 + 0 * x] * 3 + [255 * alpha]).astype("u1")
        model = read_model(tmp_path / pane(tmp_path, blended(1), 0, 0, texels)["model"])
        material = model.parts[0].mesh.material
        assert (material.is_glass, material.cutoff) == (is_glass, None if is_glass else 0.5)


@pytest.mark.parametrize(
    ("lines", "alpha"), [("d 0.1", 0.1), ("Tr 0,25", 0.75), ("d 1\nTr 1", 1), ("Tr 1", 1)]
)
def test_an_mtl_gives_its_opacity_either_way(tmp_path, lines, alpha):
    (tmp_path / "a.mtl").write_text(f"newmtl pane\n{lines}\n")
    (tmp_path / "a.obj").write_text("mtllib a.mtl\nusemtl pane\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3")
    material = read_model(tmp_path / "a.obj").parts[0].mesh.material
    assert (material.color[3], material.is_glass) == (alpha, alpha < 1)


def over_roughness_and_angle(gpu, tmp_path, expression):
    """Rows have roughnesses, and columns the eye's cosine, each from 0.2 to 0.9."""
    (tmp_path / "probe.glsl").write_text(
        f"""#include "frame/brdf.glsl"
        vec4 kernel(ivec2 texel) {{
            float rough = 0.2 + 0.1 * float(texel.y), cosine = 0.2 + 0.1 * float(texel.x);
            vec3 eye = vec3(-sqrt(1.0 - cosine * cosine), 0.0, cosine);
            return vec4({expression}, 0.0);
        }}"""
    )
    step = Pass("probe", (8, 8), (Target("result", Format.VECTOR4),), str(tmp_path / "probe.glsl"))
    return Executor(gpu).probe(step, Run())()[..., :3]


def by_the_specification(base, metallic, rough, cosine, light):
    eye = np.array([-np.sqrt(1 - cosine**2), 0, cosine])
    halfway, a2 = (light + eye) / np.linalg.norm(light + eye, axis=-1, keepdims=True), rough**4
    d = a2 / (np.pi * (halfway[..., 2:] ** 2 * (a2 - 1) + 1) ** 2)
    to_light, to_eye = (np.sqrt(a2 + (1 - a2) * c**2) for c in (light[..., 2:], cosine))
    specular = d * 0.5 / (cosine * to_light + light[..., 2:] * to_eye)
    grazing = (1 - halfway @ eye[:, None]) ** 5
    fresnel = 0.04 + 0.96 * grazing
    dielectric = (1 - fresnel) * base / np.pi + fresnel * specular
    return (1 - metallic) * dielectric + metallic * specular * (base + (1 - base) * grazing)


@pytest.mark.parametrize("metallic", [0.0, 0.5, 1.0])
def test_the_brdf_is_the_specifications_and_vanishes_in_a_white_furnace(gpu, tmp_path, metallic):
    steps, light = 0.2 + 0.1 * np.arange(8), np.array([0.6, 0, 0.8])
    red = f"Finish(vec3(0.9, 0.2, 0.1), vec3(0.9, 0.2, 0.1), rough, {metallic})"
    seen = over_roughness_and_angle(
        gpu, tmp_path, f"brdf({red}, vec3(0, 0, 1), vec3(0.6, 0, 0.8), eye)"
    )
    expected = [[by_the_specification(RED, metallic, r, c, light) for c in steps] for r in steps]
    assert seen == pytest.approx(np.pi * np.array(expected), rel=1e-3)
    if metallic != 0.5:
        white = f"Finish(vec3(1), vec3(1), rough, {metallic})"
        (tmp_path / "furnace").mkdir()
        furnace = f"reflected({white}, cosine, vec3(1), vec3(1))"
        assert over_roughness_and_angle(gpu, tmp_path / "furnace", furnace) == pytest.approx(
            1, abs=1e-3
        )


def test_chrome_mirrors_the_sky_and_an_occlusion_map_dims_that(tmp_path):
    sky = {"look__specular": True, "look__ambient_level": 1, "fog__color": (0.6, 0.7, 0.8)}
    chrome = {"pbrMetallicRoughness": {"roughnessFactor": 0}}
    mirror = pane(tmp_path, chrome, 0, 0)
    assert radiance([mirror], SUN | {"intensity": 0}, **sky) == pytest.approx(
        linear((0.6, 0.7, 0.8)), abs=0.01
    )
    gltf = Gltf(nodes=[{"mesh": 0}])
    dimming = gltf.texture(Image.new("L", (1, 1), 51)) | {"strength": 0.5}
    gltf.mesh(material=chrome | {"occlusionTexture": dimming}, TEXCOORD_0=CARD_UV)
    dimmed = radiance(
        [{"model": str(gltf.save(tmp_path / "dim.glb"))}], SUN | {"intensity": 0}, **sky
    )
    assert dimmed == pytest.approx(0.6 * linear((0.6, 0.7, 0.8)), abs=0.01)
