"""The passes round the cascades: where the receivers are, and which cascade serves each pixel.

scene/cascades.py does the fitting between the two.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from shadows.gpu.executor import Executor
from shadows.gpu.launch import Run
from shadows.gpu.passes import MASK_TILE, Format, Pass, Target, reading, tile_count
from shadows.scene.cascades import BLEND_FRACTION, MAX_RADIUS_FRACTION, Receivers, survey_cell
from shadows.scene.transforms import Array
from shadows.settings import Settings, schedule
from shadows.techniques.flood import CELL_FLOOD, edge_cells, flood_passes
from shadows.techniques.inputs import GBUFFER_DEPTH
from shadows.techniques.technique import Technique

CASCADE_LEVEL = Target("cascade_level", Format.SINGLE)

_CASCADE_TILES = Target("cascade_tiles", Format.SINGLE)
_BOXES = Target("receiver_boxes", Format.VECTOR4)
_SAMPLES = Target("receiver_samples", Format.VECTOR4)
_BOX_TILE, _COLUMNS, _ROWS = 8, 40, 32


def receiver_passes(settings: Settings) -> list[Pass]:
    """Reduces the G-buffer to one small target, which `read_receivers` reads back."""
    own, depth = {"gbuffer_size": settings.surface_size}, reading(GBUFFER_DEPTH)
    size, shader = (
        tile_count(settings.surface_size, _BOX_TILE),
        "shadow/cascades/receiver_boxes.glsl",
    )
    boxes = Pass("receiver boxes", size, (_BOXES,), shader, own, {"TILE": _BOX_TILE}, depth)
    size, shader = (_COLUMNS, 2 * _ROWS), "shadow/cascades/receiver_samples.glsl"
    return [
        boxes,
        Pass("receiver samples", size, (_SAMPLES,), shader, own, {}, depth | reading(_BOXES)),
    ]


def read_receivers(executor: Executor, face: Run, origin: Array, late: bool) -> Receivers:
    """If `late`, they are the last frame's, with a margin, and nothing waits for the GPU."""
    texture = executor.texture(_SAMPLES.name, face)
    texels = executor.readback.relayed(texture, (face.light, face.view, texture.dtype), late)
    samples, boxes = texels.reshape(2, -1, 4).astype("f4", copy=False)
    left, bottom, minus_right, minus_top = boxes.T.copy().min(axis=1).tolist()
    found = Receivers(origin, (left, bottom, -minus_right, -minus_top), samples)
    return found.grown() if late else found


def survey_passes(settings: Settings, fine: bool = False) -> list[Pass]:
    """A very coarse flood over cascade 0, which tells each pixel how wide its penumbra is.

    A rectangle lights nearly half of all directions, so it needs a `fine` one.
    """
    cell = survey_cell(settings.map_size)
    seeds = edge_cells(settings, "survey", cell // 4 if fine and cell % 8 == 0 else cell, "survey")
    steps = schedule((seeds.size[0] - 1).bit_length() + 1)[1:]  # they cross the whole map
    return flood_passes(seeds, CELL_FLOOD, steps, name="survey", NEAREST=0)


def cascade_pass(settings: Settings, survey: Pass, technique: Technique) -> Pass:
    """Gives each pixel its cascade."""
    size, map_size = settings.surface_size, settings.map_size
    return Pass(
        "cascade levels",
        size,
        (CASCADE_LEVEL,),
        "shadow/cascades/levels.glsl",
        {
            "widest_texels": min(technique.widest_texels, MAX_RADIUS_FRACTION * map_size),
            "filter_texels": technique.filter_texels,
            "blend_texels": BLEND_FRACTION * map_size,
        },
        {"CELL": survey.defines["CELL"], "FINER_CASCADES": settings.shadow.cascades - 1},
        reading(GBUFFER_DEPTH, flood=survey.targets[0].name),
    )


def face_pass(settings: Settings, faces: int) -> Pass:
    """Gives each pixel its face of a cube."""
    return Pass(
        "face levels",
        settings.surface_size,
        (CASCADE_LEVEL,),
        "shadow/cascades/faces.glsl",
        defines={"FACES": faces},
        reads=reading(GBUFFER_DEPTH),
    )


def tile_pass(settings: Settings) -> Pass:
    """Lists for each tile of the picture the views that serve its pixels."""
    return Pass(
        "cascade tiles",
        tile_count(settings.surface_size, MASK_TILE),
        (_CASCADE_TILES,),
        "shadow/cascades/tiles.glsl",
        defines={"TILE": MASK_TILE},
        reads=reading(CASCADE_LEVEL),
    )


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
