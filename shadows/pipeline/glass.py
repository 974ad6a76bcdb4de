"""Glass: how it tints any technique's shadows, and how it is seen. It is in no G-buffer or map."""

from collections.abc import Mapping
from dataclasses import replace

from shadows.gpu.passes import Blend, Draw, Format, Pass, Target, reading, tile_count
from shadows.pipeline.cascades import shared_among
from shadows.settings import Settings
from shadows.techniques.inputs import ABSORBED, GBUFFER_DEPTH, MAP_READS
from shadows.techniques.technique import receiver_pass

FRONT = Target("glass_front", Format.VECTOR4)
STACK = Target("glass_stack", Format.HALFVECTOR4)
LIGHT = Target("glass_light", Format.HALFVECTOR4)
PANES = [Target(f"glass_{layer}", Format.VECTOR4) for layer in range(3)]
FILTERING = Draw(clear=(1, 1, 1, 1), blend=Blend.FILTER, glass=True)

_CELLS, _BOUNDS = Target("glass_cells", Format.VECTOR2), Target("glass_bounds", Format.VECTOR2)
_NOISY = Target("noisy_absorbed", Format.VECTOR4)
_CELL = 32  # of the map's texels
_NEAREST = Draw(clear=(0, 0, 0, 0), glass=True)


def in_view_passes(settings: Settings) -> list[Pass]:
    """From the camera: the nearest pane, and the product of them all."""
    size, reads = settings.surface_size, reading(GBUFFER_DEPTH)
    nearest, filtering = (how._replace(cull_back_faces=True) for how in (_NEAREST, FILTERING))
    front = FRONT, Target("glass_front_depth", Format.DEPTH)
    return [
        Pass("glass front", size, front, "glass/front.frag", reads=reads, draw=nearest),
        Pass("glass stack", size, (STACK,), "glass/stack.frag", reads=reads, draw=filtering),
    ]


def map_passes(settings: Settings) -> list[Pass]:
    """From the light, at half the map's size: two panes are peeled off, and the rest multiply."""
    size, passes = tile_count(settings.map_extent, 2), []
    for layer, target in enumerate(PANES):
        is_rest = target is PANES[-1]
        depth = [Target(f"{target.name}_depth", Format.DEPTH)] * (not is_rest)
        passes.append(
            Pass(
                f"glass map {layer}",
                size,
                (target, *depth),
                "glass/pane.frag",
                defines={"LAYER": layer},
                reads=reading(above=PANES[layer - 1].name) if layer else {},
                draw=FILTERING if is_rest else _NEAREST,
            )
        )
    cells, side = tile_count(settings.map_extent, _CELL), {"CELL": _CELL}
    return [
        *passes,
        Pass("glass cells", cells, (_CELLS,), "glass/cells.glsl", {}, side, reading(*PANES)),
        Pass("glass bounds", cells, (_BOUNDS,), "glass/bounds.glsl", {}, side, reading(_CELLS)),
    ]


def tint_passes(settings: Settings, views: int) -> list[Pass]:
    tint = receiver_pass(settings, "tint", _NOISY, "glass/tint.glsl", CELL=_CELL)
    (tint,) = shared_among(views, [tint.also_reading(*PANES, _BOUNDS)], settings)
    reads = reading(_NOISY, GBUFFER_DEPTH)
    gather = Pass("tint denoise", tint.size, (ABSORBED,), "glass/denoise.glsl", reads=reads)
    return [replace(tint, fill=0.0), gather]


def light_pass(settings: Settings, defines: Mapping[str, int]) -> Pass:
    return Pass(
        "glass light",
        settings.surface_size,
        (LIGHT,),
        "glass/light.frag",
        defines=defines,
        reads=MAP_READS | reading(GBUFFER_DEPTH, FRONT, *PANES),
        per_view=True,
        additive=True,
        draw=_NEAREST._replace(cull_back_faces=True, blend=Blend.SUM),
    )
