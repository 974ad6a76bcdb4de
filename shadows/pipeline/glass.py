"""Glass: how it tints any technique's shadows, and how it is seen. It is in no G-buffer or map."""

from dataclasses import replace

from shadows.gpu.passes import Blend, Draw, Format, Pass, Size, Target, reading, tile_count
from shadows.pipeline.cascades import Choice, shared_among
from shadows.settings import Settings
from shadows.techniques.inputs import ABSORBED, GBUFFER_DEPTH, GLASS, LIGHT_DEPTH, MAP_READS
from shadows.techniques.technique import denoise_passes, receiver_pass

FRONT = Target("glass_front", Format.VECTOR4)
STACK = Target("glass_stack", Format.HALFVECTOR4)
LIGHT = Target("glass_light", Format.HALFVECTOR4)
PANES = [Target(f"glass_{layer}", Format.VECTOR4) for layer in range(4)]

_CELLS, _BOUNDS = Target("glass_cells", Format.VECTOR2), Target("glass_bounds", Format.VECTOR2)
_NOISY = Target("noisy_absorbed", Format.VECTOR4)
_CELL = 32  # of the map's texels
_NEAREST = Draw(clear=(0, 0, 0, 0), subject=GLASS)
_SUMMING = _NEAREST._replace(blend=Blend.SUM)
_PCSS = {"blocker_taps": 12, "filter_taps": 24, "denoise_pixels": 0}


def in_view_passes(settings: Settings) -> list[Pass]:
    """From the camera: the nearest pane, and the optical depth of them all."""
    nearest, summing = (how._replace(cull_back_faces=True) for how in (_NEAREST, _SUMMING))
    targets, reads = (FRONT, Target("glass_front_depth", Format.DEPTH)), reading(GBUFFER_DEPTH)
    front = Pass("glass front", settings.surface_size, targets, "glass/front.frag", reads=reads)
    stack = replace(front, name="glass stack", targets=(STACK,), shader="glass/stack.frag")
    return [replace(front, draw=nearest, kept=True), replace(stack, draw=summing, kept=True)]


def pane_passes(size: Size, prefix: str = "") -> list[Pass]:
    """Depth peeling from the light: two panes are peeled off, and the rest are added up."""
    panes, passes = [replace(pane, name=prefix + pane.name) for pane in PANES], []
    for layer, pane in enumerate(panes[:3]):
        is_rest = layer == 2
        reads = reading(above=panes[layer - 1].name) if layer else {}
        passes.append(
            Pass(
                f"{prefix.replace('_', ' ')}glass map {layer}",
                size,
                (pane, panes[3] if is_rest else Target(f"{pane.name}_depth", Format.DEPTH)),
                "glass/pane.frag",
                defines={"LAYER": layer},
                reads=reads | ({LIGHT_DEPTH.name: prefix + LIGHT_DEPTH.name} if is_rest else {}),
                draw=_SUMMING if is_rest else _NEAREST,
                per_view=True,
                kept=True,
            )
        )
    return passes


def map_passes(settings: Settings) -> list[Pass]:
    """The panes at half the map's size, and the heights of those that can shade each cell."""
    size, shader = tile_count(settings.map_extent, _CELL), "glass/cells.glsl"
    cells = Pass(
        "glass cells", size, (_CELLS,), shader, defines={"CELL": _CELL}, per_view=True, kept=True
    )
    bounds = replace(cells, name="glass bounds", targets=(_BOUNDS,), shader="glass/bounds.glsl")
    panes = pane_passes(tile_count(settings.map_extent, 2))
    return [*panes, cells.also_reading(*PANES), bounds.also_reading(_CELLS)]


def tint_passes(settings: Settings, views: int, choice: Choice) -> list[Pass]:
    defines = choice.defines | {"CELL": _CELL}
    tint = receiver_pass(settings, "tint", _NOISY, "glass/tint.glsl", choice.uniforms, **defines)
    (tint,) = shared_among(views, [tint.also_reading(*PANES, _BOUNDS)], settings)
    return [replace(tint, fill=0.0), *denoise_passes("tint denoise", tint, ABSORBED)]


def light_pass(settings: Settings, choice: Choice) -> Pass:
    return Pass(
        "glass light",
        settings.surface_size,
        (LIGHT,),
        "glass/light.frag",
        uniforms=choice.uniforms | _PCSS,
        defines=choice.defines | {"DENOISE": 0},
        reads=MAP_READS | choice.reads | reading(GBUFFER_DEPTH, FRONT, STACK, *PANES),
        per_view=True,
        additive=True,
        draw=_SUMMING._replace(cull_back_faces=True),
    )
