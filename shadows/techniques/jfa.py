"""The 2007 pipeline: silhouettes seed a full-size flood, and one seed gives the penumbra."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

from shadows.gpu.passes import MASK_TILE, Format, Pass, Target, reading
from shadows.settings import FLOOD_VIEWS, Changes, Settings
from shadows.techniques.flood import edge_cells, flood_passes, shown_steps, widest_followed
from shadows.techniques.inputs import MAP_READS, OCCLUDERS
from shadows.techniques.technique import Technique, visibility_passes

_MAX_SKIPPING_REACH = 160  # texels; past it, finding the empty tiles costs more than it saves


class Jfa(Technique):
    """The method of the 2007 demo."""

    summary = "2007: each texel learns one silhouette from a full-size flood."
    variations: ClassVar[Mapping[str, Changes]] = {"nearest": {"flood.rule": "nearest"}}
    flood_unit_texels = 1

    def __init__(self, settings: Settings) -> None:
        self.reach_texels, self.widest_texels = sum(settings.flood.steps), widest_followed(settings)
        nearest = settings.flood.rule == "nearest"
        seeds = Pass(
            "seeds",
            settings.map_extent,
            (Target("seeds", Format.VECTOR4),),
            "techniques/seeds.glsl",
            reads=MAP_READS | reading(OCCLUDERS),
        )
        if tiles := self._tile_passes(settings):
            seeds = replace(seeds, mask=tiles[-1].targets[0].name, fill=0.0)
        steps = shown_steps(settings)
        flood = flood_passes(seeds, "techniques/jfa_flood.glsl", steps, MAP_READS, NEAREST=nearest)
        self.light_passes = tiles + flood
        self.flood_result = flood[-1].targets[0].name
        own = {"reach": self.reach_texels}
        (visibility,) = visibility_passes(settings, "techniques/jfa.glsl", own, NEAREST=nearest)
        self.camera_passes = [visibility.also_reading(flood=self.flood_result)]

    def _tile_passes(self, settings: Settings) -> list[Pass]:
        """The passes that find the tiles of the map that a penumbra can touch, if that pays."""
        whole_map = settings.xbox.enabled or settings.image.view in FLOOD_VIEWS
        if whole_map or not settings.flood.skip_tiles or self.reach_texels > _MAX_SKIPPING_REACH:
            return []
        edges = edge_cells(settings, "edge tiles", MASK_TILE, "edge_tiles")
        live = Pass(
            "live tiles",
            edges.size,
            (Target("live_tiles", Format.SINGLE),),
            "techniques/live_tiles.glsl",
            {"reach": self.reach_texels},
            edges.defines,
            reading(*edges.targets),
        )
        return [edges, live]
