"""The passes round the cascades: where the receivers are, and which cascade serves each pixel.

scene/cascades.py does the fitting between the two.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from shadows.gpu.executor import Executor
from shadows.gpu.passes import MASK_TILE, Format, Pass, Target, reading, tile_count
from shadows.gpu.run import Run
from shadows.pipeline.lighting import Lighting
from shadows.pipeline.shadow_views import held_texels
from shadows.scene.cascades import BLEND_FRACTION, Receivers, coarse_cell
from shadows.scene.transforms import Array
from shadows.settings import Settings, schedule
from shadows.techniques.flood import CELL_FLOOD, edge_cells, flood_passes
from shadows.techniques.inputs import GBUFFER_DEPTH
from shadows.techniques.technique import Technique

CASCADE_LEVEL = Target("cascade_level", Format.HALFSINGLE)
CASCADE_FLOOD = "cascade_flood"

_SPLIT_LEVEL = replace(CASCADE_LEVEL, format=Format.VECTOR2)  # and a split cone's holder
_CASCADE_TILES = Target("cascade_tiles", Format.SINGLE)
_BOXES = Target("receiver_boxes", Format.VECTOR4)
_SAMPLES = Target("receiver_samples", Format.VECTOR4)
_BOX_TILE, _COLUMNS, _ROWS = 8, 40, 32


def receiver_passes(settings: Settings) -> list[Pass]:
    """Reduces the G-buffer to one small target, which `read_receivers` reads back."""
    boxes = Pass(
        "receiver boxes",
        tile_count(settings.surface_size, _BOX_TILE),
        (_BOXES,),
        "shadow/cascades/receiver_boxes.glsl",
        uniforms={"gbuffer_size": settings.surface_size},
        defines={"TILE": _BOX_TILE},
        reads=reading(GBUFFER_DEPTH),
        per_view=True,
    )
    shader, size = "shadow/cascades/receiver_samples.glsl", (_COLUMNS, 2 * _ROWS)
    samples = replace(boxes, name="receiver samples", size=size, targets=(_SAMPLES,), shader=shader)
    return [boxes, samples.also_reading(_BOXES)]


def read_receivers(
    executor: Executor, run: Run, origins: Sequence[Array], late: bool
) -> list[Receivers]:
    """Of each face. If `late`, they are the last frame's with a margin, so the GPU goes on."""
    pages = [
        executor.readback.latest(
            executor.texture(_SAMPLES.name, run, face), (run.light, face), late
        )
        for face in range(0, len(origins), run.rows)
    ]
    faces = np.concatenate(pages, dtype="f4").reshape(len(origins), 2, -1, 4)
    boxes = (faces[:, 1].transpose(0, 2, 1).copy().min(axis=2) * (1, 1, -1, -1)).tolist()
    found = map(Receivers, origins, map(tuple, boxes), faces[:, 0])
    return [each.grown() if late else each for each in found]


class Choice(NamedTuple):
    """How a point is given its view: what shadow/cascades/choice.glsl needs, and its passes."""

    uniforms: dict[str, float]
    defines: dict[str, int]
    reads: dict[str, str]
    # A very coarse flood over cascade 0 tells how wide each penumbra is. Then each pixel gets its
    # view, and each tile a list of views.
    passes: list[Pass]

    @classmethod
    def of(cls, settings: Settings, lighting: Lighting, technique: Technique) -> "Choice":
        size, cell = settings.map_size, coarse_cell(settings.map_size)
        finer, faces = settings.cascades - 1, lighting.faces if lighting.faces > 1 else 0
        if lighting.shaped and cell % 8 == 0:  # a rectangle lights nearly half of all directions
            cell //= 4
        uniforms = {
            "cascade_cell": cell,
            "widest_texels": held_texels(settings, technique),
            "filter_texels": technique.filter_texels,
            "blend_texels": BLEND_FRACTION * size,
        }
        defines = {"FINER_CASCADES": finer, "FACES": faces}
        if lighting.views(settings) == 1:
            return cls(uniforms, defines, {}, [])

        seeds = edge_cells(settings, "cascade seeds", cell, CASCADE_FLOOD)
        seeds = replace(seeds, kept=True, coarse=True, per_light=True)
        steps = schedule((seeds.size[0] - 1).bit_length())[1:]  # they cross half the map
        flood = (
            flood_passes(seeds, CELL_FLOOD, steps, name="cascade flood", NEAREST=0) if finer else []
        )
        reads = reading(*seeds.targets) if finer else {}
        levels = Pass(
            "cascade levels",
            settings.surface_size,
            (_SPLIT_LEVEL if lighting.splits_cones(settings, technique) else CASCADE_LEVEL,),
            "shadow/cascades/levels.glsl",
            uniforms=uniforms,
            defines=defines,
            reads=reads | reading(GBUFFER_DEPTH),
            fill=-1.0 if lighting.several else None,  # outside a lamp's crop
            kept=True,
        )
        tiles = Pass(
            "cascade tiles",
            tile_count(settings.surface_size, MASK_TILE),
            (_CASCADE_TILES,),
            "shadow/cascades/tiles.glsl",
            defines={"TILE": MASK_TILE, "VIEWS": lighting.views(settings)},
            reads=reading(CASCADE_LEVEL),
        )
        return cls(uniforms, defines, reads, [*flood, levels, tiles])


def shared_among(views: int, passes: Sequence[Pass], settings: Settings) -> Iterator[Pass]:
    """A technique's camera passes. In an additive one, each view adds its own pixels or tiles."""
    for step in passes:
        if step.splats and views > 1:  # of the receivers, each in its own view
            yield step.also_reading(CASCADE_LEVEL)
        elif not step.additive or views == 1:
            yield replace(step, additive=False, per_view=step.per_view and not step.additive)
        elif step.size != settings.surface_size:
            yield replace(step.also_reading(view_mask=_CASCADE_TILES.name), fill=0.0)
        else:
            yield replace(step.also_reading(CASCADE_LEVEL), fill=1.0, view_mask=_CASCADE_TILES.name)
