"""Small scenes, and short ways to render them."""

import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from shadows.formats.scenes import build_scene
from shadows.lab.metrics import Truth
from shadows.pipeline import offline
from shadows.scene.description import SceneFile
from shadows.settings import layered

ROOT = Path(__file__).parents[1]
ACCURACY = sorted((ROOT / "tests/accuracy").glob("*.toml"))
SMALL = ("--size", "160x90", "--map-size", "256", "--set", "image.samples=1")

# For tests that hold the direct light against a closed form.
UNMETERED = {"look__bounce": False, "look__bloom": False, "image__auto_exposure": False}
FLOOR = {"model": "builtin:floor"}
OVERHEAD_SUN = {"direction": (0, -1, 0), "angular_diameter_degrees": 0}


def box(position, scale):
    return {"model": "builtin:box", "position": position, "scale": scale}


def make_shot(objects, light=None, camera=None, folder=Path(), time=0.0, **tables):
    table = {"object": objects, "light": light or {}, "camera": camera, **tables}
    return build_scene("test", SceneFile.model_validate(table), folder, "test").shot(time)


def looking_down(height, half_depth, x=0.0):
    """A camera that sees `half_depth` metres of floor each way in z. +x is right and +z down."""
    fov = 2 * np.degrees(np.arctan(half_depth / height))
    return {"position": (x, height, 0), "target": (x, 0, 0), "fov_degrees": fov}


def settings_for(shot=None, technique="auto", size=(320, 180), **changes):
    """Write `section.key` as `section__key`. A still is one frame, unless it asks for more."""
    dotted = {key.replace("__", "."): value for key, value in changes.items()}
    own = shot.scene.file.settings if shot else {}
    chosen = {"shadow.technique": technique, "image.size": size, "image.samples": 1}
    return layered([(own, "scene"), (chosen | dotted, "test")])


def draw(shots, settings, exact=True):
    return list(offline.pictures([(shot, settings) for shot in shots], exact))


def picture(shot, technique="auto", **changes):
    return draw([shot], settings_for(shot, technique, **changes))[0]


def visibility(shot, technique="auto", **changes):
    return picture(shot, technique, image__view="visibility", **changes)


def scored(shot, **changes):
    return picture(shot, "hard", image__view="scored", **changes)[..., 0] > 0


def traced_truth(shot, samples=128, **changes):
    mean = visibility(shot, "raytraced", raytraced__samples=samples, **changes)
    return Truth(mean, scored(shot, **changes))


def stored_truth(path):
    stored = np.load(path.with_suffix(".truth.npz"))
    return Truth(stored["visibility"].astype("f4"), stored["scored"])


def runs_of(renderer, gpu_scene, shot):
    """Draws a frame, and gives the views for which each pass really ran."""
    views = defaultdict(list)
    renderer.executor.after_run = lambda step, run, drawn: views[step.name].extend(drawn)
    renderer.draw(gpu_scene, shot)
    return views


def disc_fraction(t):
    """The share of the unit disc left of x = t."""
    t = np.clip(t, -1, 1)
    return 0.5 + (t * np.sqrt(1 - t * t) + np.arcsin(t)) / np.pi


def refusal(command, *arguments):
    status, out, err = command(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1), err
    return err


def run_with_memory(spare, *arguments, first="pass"):
    """Runs a command that may take `spare` bytes more than it holds after the code `first`."""
    code = (
        f"import resource, shadows.cli; {first}\n"
        "held = int(open('/proc/self/statm').read().split()[0]) * resource.getpagesize()\n"
        f"resource.setrlimit(resource.RLIMIT_AS, (held + {spare},) * 2)\n"
        "shadows.cli.main()"
    )
    run = [sys.executable, "-c", code, *arguments]
    return subprocess.run(run, cwd=ROOT, capture_output=True, text=True, timeout=120)
