"""The other method of Rong and Tan's paper, reconstructed: the flood runs across the picture."""

from collections.abc import Mapping
from typing import ClassVar

from shadows.gpu.passes import Format, Pass, Target, reading
from shadows.settings import Changes, Settings
from shadows.techniques.flood import flood_passes, shown_steps
from shadows.techniques.inputs import RECEIVER_READS
from shadows.techniques.technique import Technique, receiver_pass, visibility_passes

_HARD = Target("hard_shadows", Format.VECTOR2)
_SEEDS = Target("seeds", Format.VECTOR4)


class JfaEye(Technique):
    """A boundary that is hidden, or outside the picture, gives no seed and so no penumbra."""

    summary = "The hard shadows' boundaries seed a flood across the picture."
    uses_atlas = True
    variations: ClassVar[Mapping[str, Changes]] = {"nearest": {"flood.rule": "nearest"}}
    flood_unit_texels = 1
    floods_screen = True

    def __init__(self, settings: Settings) -> None:
        hard = receiver_pass(settings, "hard shadows", _HARD, "techniques/eye/hard.glsl")
        reads = RECEIVER_READS | reading(_HARD)
        seeds = Pass("seeds", hard.size, (_SEEDS,), "techniques/eye/seeds.glsl", reads=reads)
        nearest, steps = settings.flood.rule == "nearest", shown_steps(settings)
        flood = flood_passes(
            seeds, "techniques/eye/flood.glsl", steps, RECEIVER_READS, NEAREST=nearest
        )
        (shade,) = visibility_passes(settings, "techniques/eye/shade.glsl")
        shade = shade.also_reading(_HARD, flood=_SEEDS.name)
        self.camera_passes = [hard, *flood, shade]
        self.reach_texels, self.flood_result = sum(settings.flood.steps), _SEEDS.name
