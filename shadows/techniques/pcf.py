"""Percentage-closer filtering (Reeves, Salesin and Cook, 1987)."""

from pydantic import Field

from shadows.settings import Options, Settings, Taps
from shadows.techniques.technique import Technique, visibility_passes


class PcfOptions(Options):
    """The filter's disc."""

    section = "pcf"
    taps: Taps = Field(description="Depth comparisons per pixel")
    radius_texels: float = Field(
        ge=0, le=256, description="The fixed radius, in texels of the single map of fit = scene"
    )


class Pcf(Technique):
    """Blurs the hard shadow, by the same width everywhere."""

    summary = "Depth tests over a disc of fixed size: equally soft everywhere."
    uses_atlas = True
    options = PcfOptions
    hardens = False
    efforts = ("8", "16", "32", "64", "128", "256")
    numbers = ("pcf.taps",)

    def __init__(self, settings: Settings) -> None:
        options = settings.options(PcfOptions)
        self.filter_texels, uniforms = options.radius_texels, options.model_dump()
        self.camera_passes = visibility_passes(
            settings, "techniques/pcf.glsl", uniforms, sampled=True
        )
