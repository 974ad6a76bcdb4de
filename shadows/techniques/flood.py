"""The jump flood's passes (Rong and Tan, 2006), which all jump-flood techniques use."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from shadows.gpu.passes import Format, Pass, Target, tile_count
from shadows.settings import Settings, defaults
from shadows.techniques.inputs import MAP_READS

CELL_FLOOD = "techniques/cell_flood.glsl"


def shown_steps(settings: Settings) -> Sequence[int]:
    """The steps to run: all of them, unless a debug view looks at an earlier moment."""
    flood, view = settings.flood, settings.image.view
    if view == "seeds":
        return ()
    return (
        flood.steps[: flood.show_pass] if view == "flood" and flood.show_pass >= 0 else flood.steps
    )


def widest_followed(settings: Settings, least: int = 0) -> int:
    """The radius, in steps, up to which a cascade keeps a penumbra rather than pass it on.

    It never falls below `least`, or else the default reach: too few passes should show as a
    cut-off, and not hide behind a coarser map. A smaller map spans the same metres in fewer steps.
    """
    usual = defaults()
    shrunk = min(settings.map_size / usual.shadow.map_size, 1)
    return max(sum(settings.flood.steps), round(shrunk * (least or sum(usual.flood.steps))))


def edge_cells(settings: Settings, name: str, side: int, target: str) -> Pass:
    """The pass that finds which cells of `side`² texels hold an edge, and how high each is."""
    size, targets = tile_count(settings.map_extent, side), (Target(target, Format.VECTOR4),)
    return Pass(
        name, size, targets, "techniques/cell_seeds.glsl", defines={"CELL": side}, reads=MAP_READS
    )


def flood_passes(
    seeds: Pass,
    shader: str,
    steps: Sequence[int],
    reads: Mapping[str, str] | None = None,
    name: str = "flood",
    **defines: int,
) -> list[Pass]:
    """`seeds`, then one pass for each step, which reads their target and writes it anew."""
    return [seeds] + [
        replace(
            seeds,
            name=f"{name} {number} (step {step})",
            shader=shader,
            fill=seeds.fill if number == 1 else None,  # each side of the ping-pong needs it once
            uniforms={"jump": step},
            defines={**seeds.defines, **defines},
            reads={**(reads or {}), "flood": seeds.targets[0].name},
        )
        for number, step in enumerate(steps, start=1)
    ]
