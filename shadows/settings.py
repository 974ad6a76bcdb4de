"""Every setting, with its range and help. The defaults are in config.toml."""

from typing import Annotated, Any

from pydantic import Field, StringConstraints

from shadows.errors import InputError
from shadows.validation import Color, Listed, Table, one_of

MAX_PASSES = 16
SCREEN_VIEWS = ("shaded", "visibility", "scored")
FLOOD_VIEWS = ("seeds", "flood", "penumbra")
VIEWS = (*SCREEN_VIEWS, "light-depth", "occluder", *FLOOD_VIEWS)
PRESETS = ("fast", "default", "best")
RULES = ("penumbra", "nearest")
BACKENDS = ("auto", "fragment", "compute")

Step = Annotated[int, Field(ge=1, le=1 << 16)]
Side = Annotated[int, Field(ge=1)]
Size = Annotated[tuple[Side, Side], Listed]
MapSize = Annotated[int, Field(ge=32)]
Taps = Annotated[int, Field(ge=1, le=1024)]
Preset = Annotated[str, one_of(*PRESETS)]
Scale = Annotated[float, Field(ge=0.1, le=1)]


def schedule(passes: int) -> tuple[int, ...]:
    """The steps of 1+JFA: one short step, then halving steps down to 1."""
    if not 1 <= passes <= MAX_PASSES:
        raise InputError(f"passes: must be from 1 to {MAX_PASSES} (got {passes})")
    return (1, *(1 << power for power in reversed(range(passes - 1))))


class Shadow(Table):
    technique: Annotated[str, StringConstraints(to_lower=True, strip_whitespace=True)] = Field(
        description="What turns the light's map into visibility"
    )
    map_size: MapSize = Field(description="Texels along each side of the light's map")
    distance: float = Field(ge=0, le=1e6, description="Metres that a sun's shadows reach; 0: auto")
    bias_texels: float = Field(ge=0, le=16, description="Least height of a blocker")
    normal_offset_texels: float = Field(ge=0, le=16, description="Lift of the receiver")
    denoise: bool = Field(description="Neighbouring pixels share samples in wide penumbrae")


class Flood(Table):
    steps: Annotated[tuple[Step, ...], Listed] = Field(
        min_length=1, max_length=32, description="The length of each pass's jump"
    )
    rule: Annotated[str, one_of(*RULES)] = Field(description="Which seed a texel keeps")
    edge_texels: float = Field(gt=0, le=1000, description="Least depth step of a silhouette")
    skip_tiles: bool = Field(description="Leave out the tiles that no penumbra can touch")
    show_pass: int = Field(ge=-1, le=32, description="The flood view stops after this pass")


class SweepBudget(Table):
    spokes: int = Field(ge=1, le=256, description="Most spokes of the light behind each result")
    taps: int = Field(ge=1, le=128, description="Most depth taps along a spoke")
    density: float = Field(gt=0, le=1000, description="Taps per squared texel of a narrow radius")


class Sweep(Table):
    preset: Preset = Field(description="The budget that jfa-sweep uses")
    flood: bool = Field(description="Find and bound the penumbrae with the flood")
    fast: SweepBudget
    default: SweepBudget
    best: SweepBudget

    @property
    def budget(self) -> SweepBudget:
        return {"fast": self.fast, "default": self.default, "best": self.best}[self.preset]


class Pcf(Table):
    taps: Taps = Field(description="Depth comparisons per pixel")
    radius_texels: float = Field(ge=0, le=256, description="The fixed filter radius")


class Pcss(Table):
    blocker_taps: Taps = Field(description="Taps of the blocker search")
    filter_taps: Taps = Field(description="Taps of the filter")


class Reference(Table):
    samples: int = Field(ge=1, le=65536, description="Hard shadows in the mean")


class Leaves(Table):
    threshold: float = Field(ge=0, le=1, description="Alpha below this is clipped")


class Fog(Table):
    density: float = Field(ge=0, le=10, description="Extinction per metre")
    color: Color = Field(description="The fog, and the sky at the horizon")


class Image(Table):
    size: Size = Field(description="Width and height in pixels")
    view: Annotated[str, one_of(*VIEWS)] = Field(description="The picture, or a step on the way")
    backend: Annotated[str, one_of(*BACKENDS)] = Field(description="How full-screen passes run")
    antialias: bool = Field(description="Smooth the edges of the shaded view")
    supersample: int = Field(ge=1, le=4, description="Samples along each side of a shaded pixel")
    exposure: float = Field(gt=0, le=64, description="Multiplies all light")
    tone_map: bool = Field(description="Roll highlights off instead of clipping them")


class Xbox(Table):
    enabled: bool = Field(description="Run under the Xbox 360's limits")
    show_tiles: bool = Field(description="Draw the borders of the EDRAM tiles")


class SoftwareQuality(Table):
    scale: Scale
    map_size: MapSize
    preset: Preset


class Viewer(Table):
    scale: Scale = Field(description="Rendered pixels per window pixel")
    captures: str = Field(min_length=1, description="The folder for screenshots")
    software: SoftwareQuality


class Settings(Table):
    shadow: Shadow
    flood: Flood
    sweep: Sweep
    pcf: Pcf
    pcss: Pcss
    reference: Reference
    leaves: Leaves
    fog: Fog
    image: Image
    xbox: Xbox
    viewer: Viewer

    @property
    def technique(self) -> str:
        """The technique's name, with `auto` decided."""
        if self.shadow.technique != "auto":
            return self.shadow.technique
        return "jfa" if self.xbox.enabled else "jfa-sweep"

    @property
    def map_extent(self) -> tuple[int, int]:
        return self.shadow.map_size, self.shadow.map_size

    @property
    def surface_size(self) -> tuple[int, int]:
        """The size of the camera's targets: only the shaded view is supersampled."""
        factor = self.image.supersample if self.image.view == "shaded" else 1
        return self.image.size[0] * factor, self.image.size[1] * factor

    def get(self, key: str) -> Any:
        """The value of `section.key`."""
        section, name = key.split(".")
        return getattr(getattr(self, section), name)
