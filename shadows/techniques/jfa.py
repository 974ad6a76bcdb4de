"""The 2007 pipeline: silhouettes seed a full-size flood, and one seed gives the penumbra."""

from dataclasses import replace

from shadows.gpu.passes import MASK_TILE, Format, Pass, Target
from shadows.settings import FLOOD_VIEWS, Settings
from shadows.techniques.flood import edge_cells, flood_passes, shown_steps
from shadows.techniques.technique import Technique, visibility_passes, wide_format

_MAX_SKIPPING_REACH = 160  # texels; past it, finding the empty tiles costs more than it saves


class Jfa(Technique):
    summary = "2007: each texel learns one silhouette from a full-size flood."
    flood_unit_texels = 1

    def __init__(self, settings: Settings) -> None:
        flood, reach = settings.flood, sum(settings.flood.steps)
        target = Target("seeds", wide_format(settings))
        seeds = Pass("seeds", settings.map_extent, (target,), "techniques/seeds.glsl")
        tiles: list[Pass] = []
        whole_map = settings.xbox.enabled or settings.image.view in FLOOD_VIEWS
        if flood.skip_tiles and not whole_map and reach <= _MAX_SKIPPING_REACH:
            edges = edge_cells(settings, "edge tiles", MASK_TILE, "edge_tiles")
            mask = Target("live_tiles", Format.SINGLE)
            shader = "techniques/live_tiles.glsl"
            tiles = [
                edges,
                Pass("live tiles", edges.size, (mask,), shader, {"reach": reach}, edges.defines),
            ]
            seeds = replace(seeds, mask=mask.name, fill=0.0)
        nearest = flood.rule == "nearest"
        passes = flood_passes(
            seeds, "techniques/jfa_flood.glsl", shown_steps(settings), NEAREST=nearest
        )
        self.light_passes = tiles + passes
        self.flood_result = passes[-1].targets[0].name
        (visibility,) = visibility_passes(settings, "techniques/jfa.glsl", NEAREST=nearest)
        self.camera_passes = [replace(visibility, reads={"flood": self.flood_result})]
