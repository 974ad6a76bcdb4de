"""Which of a shot's lights a picture takes, and what they ask of the plan."""

from typing import NamedTuple

from shadows.scene.scene import Shot
from shadows.settings import Settings
from shadows.techniques.technique import Technique


class Lighting(NamedTuple):
    """All that the passes and their programs know of the lights, and of what these shine on."""

    several: bool = False
    shaped: bool = False  # some outline is no circle
    wide_angle: bool = False  # some light's map spans nearly half of all directions
    faces: int = 1  # the most of any light
    bodies: int = 0  # how many are seen in the picture
    glass: bool = False  # the scene has some, and the view shows it
    emission: bool = False  # some material gives off light
    sky_image: bool = False
    edge_on: bool = False  # the technique is given triangles; see scene/edge_on.py

    @classmethod
    def of(cls, shot: Shot, settings: Settings) -> "Lighting":
        lights = [shot.lights[number] for number in _taken(shot, settings)]
        return cls(
            several=len(lights) > 1,
            shaped=not all(light.is_round for light in lights),
            wide_angle=any(light.is_wide_angle for light in lights),
            faces=max(light.faces for light in lights),
            bodies=sum(light.place is not None for light in lights) * settings.shows("lamps"),
            glass=shot.scene.has_glass and settings.shows_glass,
            emission=shot.scene.has_emission and settings.shows("emission"),
            sky_image=bool(shot.scene.sky),
        )

    def views(self, settings: Settings) -> int:
        """The most shadow views of any one light."""
        return max(settings.cascades, self.faces) if settings.on_screen else 1

    def splits_cones(self, settings: Settings, technique: Technique) -> bool:
        """Whether a pixel may read two cascades; see shadow/cascades/wide_cones.glsl."""
        return self.wide_angle and technique.splits_wide_cones and self.views(settings) > 1

    def defines(self, settings: Settings, technique: Technique) -> dict[str, bool]:
        """Those of every kernel."""
        return {
            "SHAPED": self.shaped,
            "SEVERAL": self.several,
            "GLASS": self.glass,
            "WIDE_ANGLE": self.wide_angle,
            "CASCADED": self.views(settings) > 1,
            "WIDE_CONES": self.splits_cones(settings, technique),
        }


ONE_ROUND_LIGHT = Lighting()


def drawing_order(shot: Shot, settings: Settings) -> list[int]:
    """The lights that may reach into the picture. Only the shaded view needs more than one.

    `image.light` comes last, so that the targets end with its maps and its visibility.
    """
    *others, shown = _taken(shot, settings)
    shining = (number for number in others if shot.lights_now[number].intensity)
    return [*(number for number in shining if shot.lit_part(number, settings.aspect)), shown]


def _taken(shot: Shot, settings: Settings) -> list[int]:
    shown = settings.image.light
    shot.check_light(shown, "image.light")
    others = range(len(shot.lights) if settings.image.view == "shaded" else 0)
    return [*(number for number in others if number != shown), shown]
