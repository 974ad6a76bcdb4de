"""What `jfa` does to save time and memory. Its full-size flood is the costliest thing here."""

from collections.abc import Sequence
from dataclasses import replace

from shadows.gpu.passes import MASK_TILE, Format, Pass, Target, reading
from shadows.settings import FLOOD_VIEWS, Settings
from shadows.techniques.flood import edge_cells

_MAX_SKIPPING_REACH = 160  # texels; past it, finding the empty tiles costs more than it saves
_LIVE_TILES = Target("live_tiles", Format.SINGLE)
_POSITIONS = Target("seed_positions", Format.RG32)


def skipping_empty_tiles(settings: Settings, flood: list[Pass]) -> list[Pass]:
    """The flood in just those tiles of the map that a penumbra can touch, if that pays."""
    reach = sum(settings.flood.steps)
    whole_map = settings.xbox.enabled or settings.image.view in FLOOD_VIEWS
    if whole_map or not settings.flood.skip_tiles or reach > _MAX_SKIPPING_REACH:
        return flood
    edges = edge_cells(settings, "edge tiles", MASK_TILE, "edge_tiles")
    live = Pass(
        "live tiles",
        edges.size,
        (_LIVE_TILES,),
        "techniques/jfa/live_tiles.glsl",
        uniforms={"reach": reach},
        defines=edges.defines,
        reads=reading(*edges.targets),
    )
    # Each side of the ping-pong is cleared once.
    fills = [0.0, 0.0, *[None] * len(flood)]
    masked = (replace(s, mask=_LIVE_TILES.name, fill=f) for s, f in zip(flood, fills, strict=False))
    return [edges, live, *masked]


def taking_turns(
    settings: Settings, flood: Sequence[Pass], penumbra: Pass
) -> tuple[Sequence[Pass], Sequence[Pass]]:
    """The light's passes and the camera's. Cascades are flooded in turn, in one pair of targets."""
    seeds = flood[-1].targets[0].name
    if settings.cascades == 1 or not settings.on_screen or settings.half_floats:
        return flood, [penumbra.also_reading(flood=seeds)]
    in_turn = [replace(s, targets=(replace(s.targets[0], scratch=True),)) for s in flood]
    shader, reads = "techniques/jfa/keep.glsl", reading(flood=seeds)
    keep = Pass("keep seeds", settings.map_extent, (_POSITIONS,), shader, reads=reads)
    penumbra = penumbra.also_reading(flood=_POSITIONS.name).also_defining(POSITIONS_ALONE=1)
    return [*in_turn, keep], [penumbra]
