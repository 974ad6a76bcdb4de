"""Shadow map ray tracing, as in Unreal's virtual shadow maps and Blender's EEVEE."""

from pydantic import Field

from shadows.settings import Options, Settings, Taps
from shadows.techniques.pyramid import pyramid_passes, using_pyramid
from shadows.techniques.technique import Technique, visibility_passes


class SmrtOptions(Options):
    """Its rays, and the taps along each."""

    section = "smrt"
    rays: Taps = Field(description="Most rays behind each result")
    steps: int = Field(ge=1, le=48, description="Most depth taps along a ray")


class Smrt(Technique):
    """The rival that today's engines ship. Here the pyramid sets the length of its rays."""

    summary = "Marches rays through the map, toward points of the light."
    uses_atlas = True
    options = SmrtOptions
    numbers = ("smrt.rays", "smrt.steps")
    efforts = ("1/6", "7/8", "18/6", "36/6", "72/8", "100/12", "144/16", "220/20", "320/28")
    budgets = ("36/6", "144/16")

    def __init__(self, settings: Settings) -> None:
        uniforms = settings.options(SmrtOptions).model_dump()
        passes = visibility_passes(settings, "techniques/smrt.glsl", uniforms, sampled=True)
        self.light_passes = pyramid_passes(settings)
        self.camera_passes = using_pyramid(settings, passes)
