"""The jump flood's passes (Rong and Tan, 2006), which both jump-flood techniques use."""

from collections.abc import Sequence
from dataclasses import replace

from shadows.gpu.passes import Format, Pass, Target, blocks
from shadows.settings import Settings


def shown_steps(settings: Settings) -> Sequence[int]:
    """The steps to run: all of them, unless a debug view looks at an earlier moment."""
    flood, view = settings.flood, settings.image.view
    if view == "seeds":
        return ()
    return (
        flood.steps[: flood.show_pass] if view == "flood" and flood.show_pass >= 0 else flood.steps
    )


def edge_cells(settings: Settings, name: str, side: int, target: str) -> Pass:
    """The pass that finds which cells of `side`² texels hold an edge, and how high each is."""
    size, targets = blocks(settings.map_extent, side), (Target(target, Format.VECTOR4),)
    return Pass(name, size, targets, "techniques/cell_seeds.glsl", defines={"CELL": side})


def flood_passes(seeds: Pass, shader: str, steps: Sequence[int], **defines: int) -> list[Pass]:
    """`seeds`, then one pass for each step, back and forth between its target and a second one."""
    first = seeds.targets[0]
    targets = first, replace(first, name=f"{first.name}_swap")
    return [seeds] + [
        replace(
            seeds,
            name=f"flood {number} (step {step})",
            targets=(targets[number % 2],),
            shader=shader,
            fill=seeds.fill if number == 1 else None,  # each target needs it once
            uniforms={"jump": step},
            defines={**seeds.defines, **defines},
            reads={"flood": targets[(number - 1) % 2].name},
        )
        for number, step in enumerate(steps, start=1)
    ]
