"""A frame's passes under given settings, checked. Making a plan needs no OpenGL."""

from collections.abc import Mapping
from functools import cached_property
from itertools import groupby

from shadows.errors import UnavailableError
from shadows.gpu.passes import Pass, check_passes, storage
from shadows.gpu.profile import Profile
from shadows.pipeline.frame import (
    MAP_STAGES,
    TECHNIQUE_STAGES,
    TINT_STAGES,
    Blending,
    Stage,
    frame_passes,
)
from shadows.pipeline.history import Kind
from shadows.pipeline.lighting import ONE_ROUND_LIGHT, Lighting
from shadows.settings import FLOOD_VIEWS, Settings
from shadows.techniques import CLASSIC, TECHNIQUES
from shadows.xbox.profile import XBOX_360, why_refused


class Plan:
    """The executor, the timers and the EDRAM budget all read its one list of passes."""

    def __init__(
        self, settings: Settings, lighting: Lighting = ONE_ROUND_LIGHT, moving: bool = False
    ) -> None:
        """A `moving` plan also has the passes and targets of a history."""
        if settings.image.view != "shaded":  # which alone shows more than one light
            lighting = lighting._replace(several=False, bodies=0)
        lighting = lighting._replace(  # it may have been found under other settings
            glass=lighting.glass and settings.shows_glass,
            emission=lighting.emission and settings.shows("emission"),
        )
        kind = TECHNIQUES[settings.technique]
        if settings.xbox.enabled and kind.console_lacks:
            raise UnavailableError(
                f"{settings.technique} cannot run in Xbox mode: it needs {kind.console_lacks}, "
                "which the console lacks; use jfa"
            )
        if settings.image.view in FLOOD_VIEWS and not kind.flood_unit_texels:
            kind = TECHNIQUES[CLASSIC]
        self.settings, self.lighting, self.technique = settings, lighting, kind(settings)
        self.profile = XBOX_360 if settings.xbox.enabled else Profile()
        self.views = lighting.views(settings)
        self.blending = Blending.of(settings, self.technique, moving)
        self.passes = frame_passes(settings, lighting, self.technique, self.profile, self.blending)
        self.stages = [(stage, [*each]) for stage, each in groupby(self.passes, lambda p: p.stage)]
        self.by_name = {step.name: step for step in self.passes}
        check_passes(self.passes, looping=self.of(Stage.CAMERA) if kind.progressive else ())

    def of(self, *stages: Stage) -> list[Pass]:
        return [step for step in self.passes if step.stage in stages]

    def accumulates(self, kind: Kind) -> bool:
        """Whether the shaded picture of such a frame is blended with others."""
        return (
            self.blending.is_temporal
            if kind in (Kind.LIVE, Kind.ALONE)
            else self.blending.samples > 1
        )

    @property
    def over_budget(self) -> str | None:
        """Why the passes do not fit the console's EDRAM, if they are meant to and do not."""
        if self.profile is not XBOX_360:
            return None
        return why_refused(self.settings, lambda each: Plan(each, self.lighting).passes)

    def check_profile(self) -> None:
        if self.profile is XBOX_360 and self.settings.image.backend == "compute":
            raise UnavailableError("the Xbox 360 has no compute stage; use the fragment backend")
        if refusal := self.over_budget:
            raise UnavailableError(refusal)

    @property
    def tile_fraction(self) -> float:
        """For `xbox.show_tiles`: a tile's part of the width, in the pass that is on show."""
        if not (self.profile is XBOX_360 and self.settings.xbox.show_tiles):
            return 0.0
        name = "surfaces" if self.settings.on_screen else "occluders"
        name = "seeds" if self.settings.image.view in FLOOD_VIEWS else name
        shown = next(step for step in self.passes if step.name == name)
        return self.profile.tile_width(shown) / shown.size[0]

    @property
    def megabytes(self) -> float:
        """The GPU memory of all targets, with the most views that one light may have, in MiB."""
        return self.megabytes_with(self.views)

    def megabytes_with(self, views: int) -> float:
        stored = storage(self.passes).values()
        return sum(each.megabytes * (views if each.per_view else 1) for each in stored)

    @cached_property
    def kept_views(self) -> int:
        """How many views may keep targets of their own. All further ones take turns in one set."""
        if not self.lighting.several:
            return 0
        budget = min(self.settings.shadow.kept_megabytes, self.profile.megabytes - self.megabytes)
        return int(max(budget, 0) / (self.megabytes_with(2) - self.megabytes_with(1)))

    def maps_ms(self, pass_ms: Mapping[str, float]) -> float:
        """What all techniques share: to draw the maps, to give each pixel its own, and to tint."""
        return sum(pass_ms.get(step.name, 0.0) for step in self.of(*MAP_STAGES, *TINT_STAGES))

    def shadow_ms(self, pass_ms: Mapping[str, float]) -> float:
        """What the technique takes beyond the maps and the G-buffer."""
        return sum(pass_ms.get(step.name, 0.0) for step in self.of(*TECHNIQUE_STAGES))

    def total_ms(self, pass_ms: Mapping[str, float]) -> float:
        """Both together: what having shadows costs."""
        return self.maps_ms(pass_ms) + self.shadow_ms(pass_ms)
