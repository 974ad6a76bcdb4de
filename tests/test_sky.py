"""Sky images, made here from closed forms."""

import math
import shutil

import numpy as np
import OpenImageIO
import pytest
from helpers import FLOOR, SMALL, looking_down, make_shot, picture, refusal
from PIL import Image

from shadows.formats.capture import read_capture
from shadows.formats.request import Request
from shadows.formats.scene_file import scene_text
from shadows.scene.model import linear
from shadows.settings import defaults
from shadows.viewer.session import Session

TOWARD_SUN = np.array([0.48, 0.6, -0.64])
BARE = {"fog__density": 0, "image__tone_map": False, "look__specular": False, "size": (16, 16)}


def ways(width):
    """+y at the top, −z in the middle and +x right of that."""
    turn, fall = np.meshgrid(
        ((np.arange(width) + 0.5) / width - 0.5) * 2 * np.pi,
        (np.arange(width // 2) + 0.5) / width * 2 * np.pi,
    )
    return np.dstack([np.sin(fall) * np.sin(turn), np.cos(fall), -np.sin(fall) * np.cos(turn)])


def save(path, pixels):
    assert OpenImageIO.ImageBuf(np.ascontiguousarray(pixels, "f4")).write(str(path))
    return str(path)


def sunny(path, degrees=4.0, radiance=(1600, 1200, 800)):
    in_disc = ways(1024) @ TOWARD_SUN > math.cos(math.radians(degrees / 2))
    return save(path, np.where(in_disc[..., None], radiance, (0.2, 0.3, 0.5)))


def seen(sky, objects, camera):
    shot = make_shot(objects, None, camera, sky=sky)
    shot = shot.lit_by([shot.light.model_copy(update={"intensity": 0})])
    return linear(picture(shot, **BARE).mean(axis=(0, 1)) / 255)


def opened(folder, table):
    (folder / "own.toml").write_text(f'[[object]]\nmodel = "builtin:box"\n{table}', "utf-8")
    return Request(folder / "own.toml").load()[0]


@pytest.mark.parametrize("ending", ["hdr", "EXR"])
@pytest.mark.parametrize("degrees", [2, 8])
def test_its_sun_has_its_true_direction_size_and_colour(folder, ending, degrees):
    sunny(folder / f"ciel é.{ending}", degrees)
    sun = opened(folder, f'[sky]\nimage = "Ciel é.{ending}"\nintensity = 2').light
    irradiance = 2 * np.array([1600, 1200, 800]) * np.pi * math.sin(math.radians(degrees / 2)) ** 2
    assert sun.forward == pytest.approx(-TOWARD_SUN, abs=0.002)
    assert sun.angular_diameter_degrees == pytest.approx(degrees, rel=0.05)
    assert linear(sun.color) * sun.intensity == pytest.approx(irradiance / np.pi, rel=0.06)


def test_it_turns_as_an_object_does_and_a_given_light_stays(folder):
    sunny(folder / "sky.hdr")
    turned = opened(folder, '[sky]\nimage = "sky.hdr"\nrotation_degrees = 90').light
    x, y, z = TOWARD_SUN
    assert -turned.forward == pytest.approx((z, y, -x), abs=0.005)
    given = opened(folder, '[sky]\nimage = "sky.hdr"\n[light]\nintensity = 7').light
    assert given.intensity == 7


@pytest.mark.parametrize("width", [2, 256])
def test_an_overcast_sky_has_no_sun(folder, width):
    save(folder / "sky.hdr", (1 + 2 * ways(width)[..., [1, 1, 1]].clip(0)) / 3)
    assert opened(folder, '[sky]\nimage = "sky.hdr"').light.intensity == 0


def test_a_floor_gets_the_cosine_weighted_mean_without_the_sun(folder):
    floor, down = [FLOOR], looking_down(2, 0.1)
    even = seen({"image": save(folder / "even.hdr", np.ones((2, 4, 3)))}, floor, down)
    rising = seen(
        {"image": save(folder / "up.exr", ways(256)[..., [1, 1, 1]].clip(0))}, floor, down
    )
    assert rising / even == pytest.approx([2 / 3] * 3, rel=0.02)
    shade = seen({"image": sunny(folder / "sun.exr")}, floor, down)
    assert shade / even == pytest.approx((0.2, 0.3, 0.5), abs=0.02)


@pytest.mark.parametrize("way", [(0, 0, -1), (1, 0, 0), (0, 0.6, 0.8), (-0.6, -0.8, 0)])
def test_the_background_lies_where_it_should(folder, way):
    sky = {"image": save(folder / "sky.exr", 0.5 + 0.4 * ways(256))}
    camera = {
        "position": (50, 0, 50),
        "target": np.add((50, 0, 50), way).tolist(),
        "fov_degrees": 2,
    }
    assert seen(sky, [], camera) == pytest.approx(0.5 + 0.4 * np.array(way), abs=0.01)


def test_the_option_keeps_lamps_and_its_capture_and_scene_file_move_with_it(command, folder):
    (project := folder / "project").mkdir()
    sky = sunny(project / "sky.hdr")
    lights = '[[light]]\n[[light]]\nkind = "point"\nposition = [1, 2, 0]\n'
    (project / "own.toml").write_text(f'{lights}[[object]]\nmodel = "builtin:box"')
    assert (
        command("render", project / "own.toml", "--sky", sky, *SMALL, "-o", project / "a.png")[0]
        == 0
    )
    assert str(folder) not in Image.open(project / "a.png").info["jfa-shadows"]
    shutil.move(project, moved := folder / "moved")
    assert command("render", moved / "a.png", "-o", "b.png")[0] == 0
    assert np.array_equal(Image.open("b.png"), Image.open(moved / "a.png"))
    shot = read_capture(moved / "a.png").load_shot()
    assert [light.kind for light in shot.lights] == ["sun", "point"]
    assert shot.light.forward == pytest.approx(-TOWARD_SUN, abs=0.002)
    (saved := folder / "saved.toml").write_text(scene_text(saved, shot, defaults()))
    assert Request(saved).load()[0].scene.sky


def test_a_bad_sky_gets_one_line(command, folder):
    whole = (folder / sunny(folder / "sky.hdr")).read_bytes()
    (folder / "cut.hdr").write_bytes(whole[: len(whole) // 2])
    (folder / "text.exr").write_text("no image")
    save(folder / "square.hdr", np.ones((8, 8, 3)))
    causes = {"cut.hdr": "cut off", "text.exr": "no image", "square.hdr": "twice as wide"}
    for name, cause in (causes | {"gone.hdr": "No such file", "a.jpg": ".hdr or"}).items():
        message = refusal(command, "render", "contact", "--sky", name, "-o", "a.png")
        assert name in message
        assert cause in message
    assert "--sky" in refusal(command, "render", "sky.hdr", "-o", "a.png")


def test_one_that_is_dropped_lights_the_scene_on_show_and_a_bad_one_changes_nothing(gpu, folder):
    request = Request("contact")
    shot, own = request.load()
    small = {"shadow.map_size": 128, "image.samples": 1}, "test"
    session = Session(gpu, shot, own, [small], (64, 36), request)
    for dropped in (sunny(folder / "sky.hdr"), "gone.hdr"):
        session.open(dropped)
        while session.loading:
            session.update(0.01)
        assert session.source == "contact"
        assert session.shot.light.forward == pytest.approx(-TOWARD_SUN, abs=0.002)
    assert session.request_for("contact").sky == folder / "sky.hdr"
    session.release()


def test_a_scene_that_made_up_for_a_dim_sky_does_not_brighten_the_image(folder):
    sky = folder / sunny(folder / "sky.hdr")
    assert Request("night").open()[1].look.ambient_level > 1
    assert Request("night", sky=sky).open()[1].look.ambient_level == 1
