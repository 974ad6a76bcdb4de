"""The light in the shade, as a frame gets it: the probes, their pass, and the exposure."""

from functools import partial

from shadows.bounce.solver import Answer, Question
from shadows.bounce.sources import Sources
from shadows.gpu.jobs import pause_if_due
from shadows.gpu.passes import Format, Pass, Target, reading, tile_count
from shadows.gpu.scene import GpuScene
from shadows.pipeline.history import Kind
from shadows.scene.scene import Shot
from shadows.settings import Settings
from shadows.techniques.inputs import GBUFFER_ALBEDO, GBUFFER_NORMAL, RECEIVER_READS

AMBIENT = Target("ambient_light", Format.VECTOR4)
FLAT = Answer(probes=None, exposure=1.0, openness=1.0)


def ambient_pass(settings: Settings) -> Pass:
    """It varies slowly, so a quarter of the pixels will do."""
    size, reads = tile_count(settings.surface_size, 2), reading(GBUFFER_ALBEDO, GBUFFER_NORMAL)
    return Pass("ambient", size, (AMBIENT,), "bounce/gather.glsl", reads=RECEIVER_READS | reads)


def question_of(shot: Shot, settings: Settings) -> Question:
    sources = Sources.of(shot, settings)
    return Question(shot.camera, sources, settings.shows("bounce"), settings.fog.density)


def ambience(
    gpu_scene: GpuScene, shot: Shot, settings: Settings, metered: Settings, kind: Kind
) -> Answer:
    """For such a frame. Its exposure is that of the picture with the `metered` settings."""

    def answer(settings: Settings) -> Answer:
        question, meanwhile = question_of(shot, settings), partial(pause_if_due, lambda: None)
        follower = gpu_scene.followers.of(question)
        if kind is Kind.LIVE:
            return follower.live(shot, question)
        if kind is Kind.FILM:
            return follower.film(shot, question, meanwhile)
        return follower.still(question, meanwhile)

    own = answer(settings) if settings.shows("bounce") else FLAT
    if not settings.meters:
        return own._replace(exposure=1.0)
    if metered is not settings and metered.meters:
        return own._replace(exposure=answer(metered).exposure)
    return answer(settings) if own is FLAT else own
