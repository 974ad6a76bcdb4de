"""The 2007 pipeline: silhouettes seed a full-size flood, and one seed gives the penumbra."""

from collections.abc import Mapping
from typing import ClassVar

from shadows.gpu.passes import Format, Pass, Target
from shadows.settings import Changes, Settings
from shadows.techniques.flood import flood_passes, shown_steps, widest_followed
from shadows.techniques.inputs import MAP_READS
from shadows.techniques.jfa_savings import skipping_empty_tiles, taking_turns
from shadows.techniques.technique import Technique, visibility_passes

SEEDS = Target("seeds", Format.VECTOR4)


class Jfa(Technique):
    """The method of the 2007 demo."""

    summary = "2007: each texel learns one silhouette from a full-size flood."
    uses_atlas = True
    variations: ClassVar[Mapping[str, Changes]] = {"nearest": {"flood.rule": "nearest"}}
    flood_unit_texels = 1

    def __init__(self, settings: Settings) -> None:
        reach, nearest = sum(settings.flood.steps), settings.flood.rule == "nearest"
        self.reach_texels = reach
        self.widest_texels = widest_followed(settings, settings.flood.followed_texels)
        self.flood_result = SEEDS.name

        # The frame has drawn the occluders. Seeds, then 1+JFA, and then each pixel's penumbra.
        seeds = Pass(
            "seeds", settings.map_extent, (SEEDS,), "techniques/jfa/seeds.glsl", reads=MAP_READS
        )
        steps = shown_steps(settings)
        flood = flood_passes(seeds, "techniques/jfa/flood.glsl", steps, MAP_READS, NEAREST=nearest)
        (penumbra,) = visibility_passes(
            settings, "techniques/jfa/penumbra.glsl", {"reach": reach}, NEAREST=nearest
        )

        # Neither of these was there in 2007, and neither changes the picture.
        flood = skipping_empty_tiles(settings, flood)
        self.light_passes, self.camera_passes = taking_turns(settings, flood, penumbra)
