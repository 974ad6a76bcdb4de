"""Percentage-closer soft shadows (Fernando, 2005)."""

from pydantic import Field

from shadows.settings import Options, Settings, Taps
from shadows.techniques.pyramid import pyramid_passes, using_pyramid
from shadows.techniques.technique import Technique, visibility_passes


class PcssOptions(Options):
    """The taps of its two steps."""

    section = "pcss"
    blocker_taps: Taps = Field(description="Taps of the blocker search")
    filter_taps: Taps = Field(description="Taps of the filter")
    denoise_pixels: float = Field(
        ge=2, le=1000, description="Least penumbra radius, in pixels, for interleaved sampling"
    )


class Pcss(Technique):
    """The usual way to contact-hardening shadows, and the rival that times are held against."""

    summary = "Searches for blockers, then filters as widely as their mean depth asks."
    uses_atlas = True
    options = PcssOptions
    numbers = ("pcss.blocker_taps", "pcss.filter_taps")
    efforts = ("8/8", "16/16", "17/34", "32/64", "64/128", "128/256", "256/512")
    budgets = ("16/32", "64/128")

    def __init__(self, settings: Settings) -> None:
        uniforms = settings.options(PcssOptions).model_dump()
        passes = visibility_passes(settings, "techniques/pcss.glsl", uniforms, sampled=True)
        self.light_passes = pyramid_passes(settings)
        self.camera_passes = using_pyramid(settings, passes)
