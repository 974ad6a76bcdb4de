"""The shared settings, with their ranges and help. The defaults are in config.toml."""

from collections.abc import Collection
from functools import cache
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, create_model, model_validator

from shadows.errors import InputError
from shadows.settings.catalog import CATALOG, Options
from shadows.validation import Color, Listed, Table, one_of

OptionsT = TypeVar("OptionsT", bound=Options)

MAX_PASSES = 16
MAX_CASCADES = 8
EXACT_VIEWS = ("visibility", "transmittance", "indirect")  # which can be had as floats
LIT_VIEWS = ("shaded", "indirect")
SCREEN_VIEWS = ("shaded", *EXACT_VIEWS, "scored", "cascades")
FLOOD_VIEWS = ("seeds", "flood", "penumbra")
LAYER_VIEWS = ("cut", "upper-layer", "middle-layer", "lowest-layer")
VIEWS = (*SCREEN_VIEWS, "light-depth", "occluder", *FLOOD_VIEWS, *LAYER_VIEWS)
PRESETS = ("fast", "default", "best")
RULES = ("penumbra", "nearest")
FITS = ("auto", "receivers", "scene")
BACKENDS = ("auto", "fragment", "compute")

Step = Annotated[int, Field(ge=1, le=1 << 16)]
Side = Annotated[int, Field(ge=1)]
Size = Annotated[tuple[Side, Side], Listed]
_LEAST_MAP = 32
MapSize = Annotated[int, Field(ge=_LEAST_MAP)]
Taps = Annotated[int, Field(ge=1, le=1024)]
Name = Annotated[str, StringConstraints(to_lower=True, strip_whitespace=True)]
Preset = Annotated[str, one_of(*PRESETS)]
Scale = Annotated[float, Field(ge=0.1, le=1)]


def schedule(passes: int) -> tuple[int, ...]:
    """The steps of 1+JFA: one short step, then halving steps down to 1."""
    if not 1 <= passes <= MAX_PASSES:
        raise InputError(f"passes: must be from 1 to {MAX_PASSES} (got {passes})")
    return (1, *(1 << power for power in reversed(range(passes - 1))))


class Shadow(Table):
    """The light's maps, and what every technique does with them."""

    technique: Name = Field(
        description="What turns maps into visibility; auto: jfa-sweep, or jfa in Xbox mode"
    )
    map_size: MapSize = Field(description="Texels along each side of each of a light's maps")
    fit: Annotated[str, one_of(*FITS)] = Field(
        description="Cascades, or one map; auto: one map in Xbox mode only"
    )
    cascades: int = Field(
        ge=1, le=MAX_CASCADES, description="The most maps that a sun, spot or rectangle may use"
    )
    kept_megabytes: int = Field(
        ge=0,
        le=1 << 20,
        description="MiB in which several lights keep their maps; the rest share one set",
    )
    layers: int = Field(
        ge=1, le=2, description="2: jfa-sweep cuts each map into layers; 1: the plain map"
    )
    distance: float = Field(
        ge=0, le=1e6, description="Metres at which a sun's shadows fade out; 0: at the horizon"
    )
    scene_fit_distance: float = Field(
        ge=0, le=1e6, description="That distance, for the single map; 0: 4 × the scene camera's"
    )
    bias_texels: float = Field(
        ge=0, le=16, description="How far above the receiver's plane a blocker must be"
    )
    normal_offset_texels: float = Field(
        ge=0, le=16, description="How far the receiver is lifted off its surface"
    )
    half_floats: bool = Field(description="Store depths in halves, as Xbox mode does too")
    half_bias: float = Field(
        ge=0, le=16, description="The bias that halves need, in their steps; 0 shows the acne"
    )
    denoise: bool = Field(description="The pixels of a penumbra share their samples")
    denoise_pixels: float = Field(
        ge=2, le=1000, description="Least penumbra radius, in pixels, for interleaved sampling"
    )


class Flood(Table):
    """The jump flood, for every technique that has one."""

    steps: Annotated[tuple[Step, ...], Listed] = Field(
        min_length=1,
        max_length=32,
        description="Each pass's jump: texels for jfa, pixels for jfa-eye, cells for jfa-sweep",
    )
    rule: Annotated[str, one_of(*RULES)] = Field(
        description="The seed that a texel keeps: the one it is deepest in, or nearest"
    )
    edge_texels: float = Field(
        gt=0, le=1000, description="The least step in depth that is a silhouette, in texel widths"
    )
    followed_texels: int = Field(
        ge=1,
        le=1 << 16,
        description="jfa keeps a penumbra of this radius in a fine cascade, cut off or not",
    )
    skip_tiles: bool = Field(description="Leave out the tiles that no penumbra can touch")
    show_pass: int = Field(
        ge=-1, le=32, description="The flood view stops after this pass; 0: the seeds; -1: the last"
    )


class Leaves(Table):
    """The alpha test."""

    threshold: float = Field(
        ge=0, le=1, description="Alpha below this is clipped; a material's cutoff shifts with it"
    )


class Fog(Table):
    """Exponential fog."""

    density: float = Field(
        ge=0, le=10, description="A surface keeps exp(-density × metres) of its light"
    )
    color: Color = Field(description="The fog, and the sky at the horizon, in sRGB")


class Look(Table):
    """What the shaded view adds to light, shadow and fog. None of it touches visibility."""

    ambient_color: Color = Field(description="Tints the light that comes from the sky, in sRGB")
    ambient_level: float = Field(ge=0, le=16, description="Multiplies the light from the sky")
    bounce: bool = Field(description="The sky casts shadows, and light bounces")
    ambient_occlusion: bool = Field(description="Darken creases, and the ground under things")
    occlusion_radius: float = Field(gt=0, le=1e4, description="Metres within which things occlude")
    light_shafts: bool = Field(description="Lights glow in the fog, and shadows fall through it")
    emission: bool = Field(description="Emissive materials glow")
    normal_maps: bool = Field(description="Normal maps bend the shading")
    specular: bool = Field(description="Highlights, metals, and reflections of sky and ground")
    lamps: bool = Field(description="Bulbs, spots and rectangles are seen in the picture")
    smooth_terminator: bool = Field(description="Light ends before a coarse mesh's facets show")
    bloom: bool = Field(description="What is brighter than white glows")


EFFECTS = tuple(name for name, field in Look.model_fields.items() if field.annotation is bool)
_OF_INDIRECT_LIGHT = "bounce", "ambient_occlusion"


class Image(Table):
    """What the picture shows, and at what size."""

    size: Size = Field(description="Width and height of the picture, or of the window")
    view: Annotated[str, one_of(*VIEWS)] = Field(description="The picture, or a step on the way")
    light: int = Field(
        ge=0, description="The light that views other than shaded show, counted from 0"
    )
    cascade: int = Field(
        ge=0,
        lt=MAX_CASCADES,
        description="The cascade or face that the light's views show; 0: the first",
    )
    backend: Annotated[str, one_of(*BACKENDS)] = Field(
        description="How full-screen passes run; auto: compute on a GPU that has it"
    )
    antialias: bool = Field(description="Smooth the edges of the shaded view")
    samples: int = Field(
        ge=1, le=256, description="Shifted frames in the mean that is a shaded still; 1: FXAA"
    )
    history: bool = Field(description="Frames of the viewer and of films draw on those before")
    supersample: int = Field(
        ge=1, le=4, description="Draw the shaded view this many times larger, then shrink it"
    )
    heat_map: bool = Field(description="Show the error against the truth in place of the view")
    auto_exposure: bool = Field(description="Brighten a dim view, and dim a bright one")
    exposure: float = Field(gt=0, le=65536, description="Multiplies all light, after that")
    tone_map: bool = Field(description="Roll highlights off instead of clipping them")


class Split(Table):
    """Two set-ups in one picture, each under its label."""

    enabled: bool = Field(description="Show a second set-up right of a divider")
    position: float = Field(ge=0, le=1, description="The divider, as a fraction of the width")
    right: Name = Field(description="The right side's set-up, laid over the left's settings")


class Lab(Table):
    """How pictures are judged."""

    truth: Name = Field(
        description="What compare and the heat map judge by: raytraced or reference"
    )


class Xbox(Table):
    """The console's limits."""

    enabled: bool = Field(description="Run under the Xbox 360's limits")
    show_tiles: bool = Field(description="Draw the borders of the EDRAM tiles")


class SoftwareQuality(Table):
    """The viewer's lower quality, for while things move and frames are slow."""

    scale: Scale = Field(description="In place of viewer.scale")
    map_size: MapSize = Field(description="In place of shadow.map_size")
    preset: Preset = Field(description="In place of sweep.preset")
    cascades: int = Field(ge=1, le=MAX_CASCADES, description="In place of shadow.cascades")


class Viewer(Table):
    """The window."""

    scale: Scale = Field(description="Rendered pixels per window pixel")
    captures: str = Field(min_length=1, description="The folder for screenshots")
    software: SoftwareQuality = Field(description="What replaces the defaults in a draft")


@cache
def _tables_of(sections: tuple[tuple[str, type[Options]], ...]) -> type[BaseModel]:
    """By alias, since a section may have any name, such as `copy` or `_ring`."""
    fields: dict[str, Any] = {
        f"table{number}": (table, Field(default={}, validate_default=True, alias=name))
        for number, (name, table) in enumerate(sections)
    }
    return create_model("TechniqueOptions", **fields)


class Settings(Table):
    """All settings: the shared tables below, and one more for each technique with options."""

    model_config = ConfigDict(extra="allow")

    shadow: Shadow
    flood: Flood
    leaves: Leaves
    fog: Fog
    look: Look
    image: Image
    split: Split
    lab: Lab
    xbox: Xbox
    viewer: Viewer

    @classmethod
    def known_keys(cls) -> Collection[str]:
        return [*cls.model_fields, *CATALOG.sections]

    @model_validator(mode="after")
    def _read_technique_options(self) -> Self:
        assert self.model_extra is not None
        sections = CATALOG.sections
        tables = _tables_of(tuple(sections.items())).model_validate(self.model_extra)
        self.model_extra.update(zip(sections, dict(tables).values(), strict=True))
        return self

    def section(self, name: str) -> Any:
        """One table: a shared one, or a technique's."""
        return (self.model_extra or {}).get(name) or getattr(self, name)

    def options(self, table: type[OptionsT]) -> OptionsT:
        """A technique's own settings."""
        own: OptionsT = self.section(table.section)
        return own

    @property
    def technique(self) -> str:
        """The technique's name, with `auto` decided."""
        if self.shadow.technique != "auto":
            return self.shadow.technique
        return CATALOG.console_default if self.xbox.enabled else CATALOG.default

    @property
    def fit(self) -> str:
        """`receivers` or `scene`, with `auto` decided."""
        if self.shadow.fit != "auto":
            return self.shadow.fit
        return "scene" if self.xbox.enabled else CATALOG.techniques[self.technique].default_fit

    @property
    def cascades(self) -> int:
        """The most cascades of a light, under this fit."""
        return self.shadow.cascades if self.fit == "receivers" else 1

    @property
    def on_screen(self) -> bool:
        """Whether the picture is the camera's. If not, it is of one shadow view."""
        if self.image.view in FLOOD_VIEWS:
            return CATALOG.techniques[self.technique].floods_screen
        return self.image.view in SCREEN_VIEWS

    @property
    def half_floats(self) -> bool:
        return self.shadow.half_floats or self.xbox.enabled

    @property
    def shows_glass(self) -> bool:
        """Visibility is of opaque blockers alone, and the console must clip."""
        return self.image.view in ("shaded", "transmittance") and not self.xbox.enabled

    def shows(self, effect: str) -> bool:
        """Whether one of the EFFECTS is drawn. The console keeps its look of 2007."""
        views = LIT_VIEWS if effect in _OF_INDIRECT_LIGHT else ("shaded",)
        return getattr(self.look, effect) and self.image.view in views and not self.xbox.enabled

    @property
    def meters(self) -> bool:
        """Whether the exposure is automatic."""
        return self.image.auto_exposure and self.image.view in LIT_VIEWS and not self.xbox.enabled

    @property
    def aspect(self) -> float:
        return self.image.size[0] / self.image.size[1]

    @property
    def map_size(self) -> int:
        """Of the maps as they are drawn: a technique's budget may ask for smaller ones."""
        scale = CATALOG.techniques[self.technique].map_scale(self)
        return max(round(scale * self.shadow.map_size), _LEAST_MAP)

    @property
    def map_extent(self) -> tuple[int, int]:
        return self.map_size, self.map_size

    @property
    def surface_size(self) -> tuple[int, int]:
        """The size of the G-buffer: only the shaded view is supersampled."""
        factor = self.image.supersample if self.image.view == "shaded" else 1
        return self.image.size[0] * factor, self.image.size[1] * factor

    def get(self, key: str) -> Any:
        """The value of `section.key`."""
        section, name = key.split(".")
        return getattr(self.section(section), name)
