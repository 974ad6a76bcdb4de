"""A frame's passes under given settings, checked. Making a plan needs no OpenGL."""

from collections.abc import Mapping
from functools import cached_property

from shadows.errors import UnavailableError
from shadows.gpu.passes import MASK_TILE, Pass, check_passes, storage, tile_count
from shadows.gpu.profile import Profile
from shadows.pipeline.history import Blending, History, Kind
from shadows.pipeline.lighting import ONE_ROUND_LIGHT, Lighting
from shadows.pipeline.passes import Stage, frame_lists
from shadows.pipeline.shading import PICTURE
from shadows.settings import FLOOD_VIEWS, Settings, changed
from shadows.techniques import CLASSIC, TECHNIQUES
from shadows.techniques.inputs import VISIBILITY
from shadows.xbox.profile import XBOX_360, why_refused

_SHRINKS, _LEAST_MAP = (2, 4), 128


class Plan:
    """The executor, the timers and the EDRAM budget all read its one list of passes."""

    def __init__(
        self,
        settings: Settings,
        lighting: Lighting = ONE_ROUND_LIGHT,
        moving: bool = False,
        is_smaller: bool = False,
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
        self.settings, self.technique = settings, kind(settings)
        self._moving, self.variant = moving, settings.map_size if is_smaller else None
        edge_on = lighting.edge_on and self.technique.edge_on_triangles > 0
        self.lighting = lighting = lighting._replace(edge_on=edge_on)
        self.profile = XBOX_360 if settings.xbox.enabled else Profile()
        self.views = lighting.views(settings)
        self.blending = Blending.of(settings, kind.progressive, moving)
        self.lists = frame_lists(settings, lighting, self.technique, self.profile, self.blending)
        self.passes = self.lists.all
        self.by_name = {step.name: step for step in self.passes}
        check_passes(self.passes, looping=self.lists.technique if kind.progressive else ())
        self._gathers = any(each.history for s in self.lists.technique for each in s.targets)
        self._atlases = [each for each in storage(self.passes).values() if each.in_atlas]

    @cached_property
    def smaller(self) -> dict[int, "Plan"]:
        """The same with smaller maps, by their side, for further lights that need no more.

        A truth keeps its maps whole, and so do the console and a single map of the scene.
        """
        settings, technique = self.settings, self.technique
        may_shrink = technique.uses_maps and not (technique.progressive or settings.xbox.enabled)
        if not (may_shrink and self.lighting.several and settings.fit == "receivers"):
            return {}
        sides = (settings.shadow.map_size // shrink for shrink in _SHRINKS)
        shrunk = (changed(settings, {"shadow.map_size": n}) for n in sides if n >= _LEAST_MAP)
        return {
            each.map_size: Plan(each, self.lighting, self._moving, is_smaller=True)
            for each in shrunk
        }

    def finish(self, history: History) -> list[Pass]:
        """The last list of such a frame. A sample that is not shown only joins the mean."""
        if not self.blending.accumulates(history.kind):
            return self.lists.antialias
        return self.lists.accumulate if history.is_shown else self.lists.accumulate[:1]

    def turns(self, history: History) -> int:
        """Of the pattern of samples. It holds still while things move, as the history could not
        average all of the new noise, unless the technique gathers its samples itself.
        """
        if history.kind is not Kind.SAMPLE and not self.blending.has_history:
            return 0
        return history.number if self._gathers else history.rests

    def views_of(self, faces: int) -> int:
        """The most views that a light with so many faces may have."""
        if not self.settings.on_screen:
            return 1
        return faces if faces > 1 or self.variant else self.settings.cascades

    def atlas_rows(self, faces: int, most_texels: int) -> int:
        """How many of those lie in one texture, whose side may have so many texels."""
        if self.profile is XBOX_360 or not self.technique.uses_atlas:
            return 1
        tallest = max(tile_count(each.size, MASK_TILE)[1] for each in self._atlases) * MASK_TILE
        pages = -(-self.views_of(faces) // max(most_texels // tallest, 1))
        return -(-self.views_of(faces) // pages)

    @property
    def shared_targets(self) -> set[str]:
        """The sides of a split draw these once, or have no use for them between two frames."""
        lists, own = self.lists, self.lists.lights[False, True]
        steps = *lists.camera, own.maps[0], *own.fog, *own.shade
        names = {each.name for step in steps for each in step.targets if not each.history}
        return (names - {PICTURE.name}) | (
            {VISIBILITY.name} if self.blending.has_history else set()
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
    def tiled_pass(self) -> Pass:
        """The pass whose target is on show."""
        if self.settings.image.view in FLOOD_VIEWS:
            return next(s for s in self.passes if s.targets[0].name == self.technique.flood_result)
        lists = self.lists
        return (lists.camera if self.settings.on_screen else lists.lights[False, True].maps)[0]

    @property
    def tile_fraction(self) -> float:
        """For `xbox.show_tiles`: a tile's part of the width, in that pass."""
        if not (self.profile is XBOX_360 and self.settings.xbox.show_tiles):
            return 0.0
        return self.profile.tile_width(self.tiled_pass) / self.tiled_pass.size[0]

    @property
    def megabytes(self) -> float:
        """The GPU memory of all targets, with the most views that one light may have, in MiB."""
        return self.megabytes_with(self.views)

    def megabytes_with(self, views: int) -> float:
        once = sum(each.megabytes for each in storage(self.passes).values())
        return once + (views - 1) * self.view_megabytes

    @cached_property
    def view_megabytes(self) -> float:
        return sum(each.megabytes for each in self._atlases)

    @cached_property
    def kept_megabytes(self) -> float:
        """In which further lights may keep their maps. The rest take turns in one set."""
        budget = min(self.settings.shadow.kept_megabytes, self.profile.megabytes - self.megabytes)
        return max(budget, 0) if self.lighting.several else 0

    def maps_ms(self, pass_ms: Mapping[str, float]) -> float:
        return sum(pass_ms.get(step.name, 0.0) for step in self.passes if step.stage == Stage.MAPS)

    def shadow_ms(self, pass_ms: Mapping[str, float]) -> float:
        """What the technique takes beyond the maps and the G-buffer."""
        return sum(pass_ms.get(s.name, 0.0) for s in self.passes if s.stage == Stage.TECHNIQUE)

    def total_ms(self, pass_ms: Mapping[str, float]) -> float:
        """Both together: what having shadows costs."""
        return self.maps_ms(pass_ms) + self.shadow_ms(pass_ms)
