"""Percentage-closer soft shadows (Fernando, 2005)."""

from pydantic import Field

from shadows.settings import Options, Settings, Taps
from shadows.techniques.pyramid import pyramid_passes, using_pyramid
from shadows.techniques.technique import Technique, visibility_passes


class PcssOptions(Options):
    """The taps of its two steps, and what saves some."""

    section = "pcss"
    blocker_taps: Taps = Field(description="Taps of the blocker search")
    filter_taps: Taps = Field(description="Taps of the filter")
    denoise_pixels: float = Field(
        ge=2, le=1000, description="Its own shadow.denoise_pixels: sharing sooner suits it"
    )
    pyramid: bool = Field(description="Bound the search and skip tiles with a min–max pyramid")


class Pcss(Technique):
    """The usual way to contact-hardening shadows, and the rival that times are held against."""

    summary = "Searches for blockers, then filters as widely as their mean depth asks."
    options = PcssOptions
    numbers = ("pcss.blocker_taps", "pcss.filter_taps")
    budgets = ("16/32", "64/128")

    def __init__(self, settings: Settings) -> None:
        options = settings.options(PcssOptions)
        self.camera_passes = visibility_passes(
            settings,
            "techniques/pcss.glsl",
            options.model_dump(),
            sampled=True,
            PYRAMID=options.pyramid,
        )
        if options.pyramid:
            self.light_passes = pyramid_passes(settings)
            self.camera_passes = using_pyramid(settings, self.camera_passes)
