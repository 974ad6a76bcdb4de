"""The porting kit against the product, on OpenGL and on WebGPU."""

import re
import subprocess
import sys

import numpy as np
import pytest
from helpers import ROOT

import shadows
from shadows import cli
from shadows.export.kit import SCENE

ONE_MAP = {"shadow.fit": "scene", "shadow.distance": 1e6, "shadow.map_size": 768}
SUN = shadows.Sun(direction=(0.4, -0.85, 0.2), angular_diameter_degrees=8)


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export") / "kit"
    assert cli.run(["export", "-o", str(folder)]) == 0
    return folder


def differing(kit, name, seen):
    return (np.abs(seen - np.load(kit / f"vectors/{name}/visibility.npy")) > 0.01).mean()


def test_the_kit_draws_what_the_default_draws_for_one_map(kit, folder):
    assert "shadows" not in (kit / "example.py").read_text()
    subprocess.run([sys.executable, "-I", kit / "example.py", "out"], check=True)
    assert differing(kit, "spot", np.load("out/spot.npy")) < 1e-4
    with shadows.Studio(SCENE, light=SUN, view="visibility", size=(480, 270)) as studio:
        layered, plain = (studio.render(settings=ONE_MAP | {"shadow.layers": n}) for n in (2, 1))
    assert (np.abs(np.load("out/sun.npy")[::-1] - layered) > 0.01).mean() < 1e-4
    assert (np.abs(plain - layered) > 0.1).mean() > 0.005
    # Its own fit has placed these, and several of them serve the picture.
    assert "import shadows" not in (kit / "fit.py").read_text().replace("from", "import")
    assert len(np.unique(np.load(kit / "vectors/cascades/cascade_level.npy").round())) > 3
    truth = np.load(kit / "vectors/cascades/visibility.npy")
    assert (np.abs(np.load("out/cascades.npy") - truth) > 0.1).mean() < 1e-3


@pytest.mark.skipif(sys.platform != "linux", reason="lavapipe is Linux's")
def test_it_runs_as_hlsl_with_a_top_left_origin_and_direct3ds_culling(kit, folder):
    subprocess.run([sys.executable, ROOT / "tests/on_wgpu.py", kit], check=True)
    assert max(differing(kit, name, np.load(f"wgpu-{name}.npy")) for name in ("sun", "spot")) < 1e-4
    truth = np.load(kit / "vectors/cascades/visibility.npy")
    assert np.abs(np.load("wgpu-cascades.npy") - truth).mean() < 1e-3


def test_each_shader_stands_alone_and_becomes_metal(kit, folder):
    for shader in (*kit.glob("*.frag"), *kit.glob("*.vert")):
        code = re.sub(r"//.*", "", shader.read_text("ascii"))
        assert not re.search(r"#include|\b(kernel|level_at|rim|take_note)\b", code)
        defined = re.findall(r"(?m)^\w+ (\w+)\(.*\{$", code)
        for name in set(defined) - {"main"}:
            assert len(re.findall(rf"\b{name}\(", code)) >= 2 * defined.count(name), name
        subprocess.run(["glslangValidator", "-V", shader, "-o", "s.spv"], check=True)
        metal = subprocess.check_output(
            ["spirv-cross", "s.spv", "--msl", "--msl-decoration-binding"]
        )
        for number, name in re.findall(r"BINDING\((\d+)\) uniform sampler2D (\w+)", code):
            assert f"{name} [[texture({number})]]" in metal.decode()


def test_the_readmes_normals_from_depth_work_and_an_edited_kit_is_kept(command, folder):
    options = "export", "-o", "kit", "--set", "shadow.layers=1", "--preset", "fast"
    assert command(*options)[0] == command(*options)[0] == 0
    named = set(re.findall(r"\w+\.(?:frag|vert)\b", (folder / "kit/README.md").read_text()))
    assert named == {
        path.name for kind in ("frag", "vert") for path in folder.glob(f"kit/*.{kind}")
    }
    (recipe,) = re.findall(r"(?s)```glsl\n(.*?)```", (folder / "kit/README.md").read_text())
    sweep = folder / "kit/sweep.frag"
    edited = re.sub(r"(?s)vec3 receiving_side\(.*?\n}\n", recipe, sweep.read_text())
    assert "step_along" in edited
    sweep.write_text(edited)
    subprocess.run([sys.executable, "-I", "kit/example.py", "out"])
    assert differing(folder / "kit", "sun", np.load("out/sun.npy")) < 0.03
    assert command(*options)[0] == 2
    assert sweep.read_text() == edited
