"""The parts of the picture that a side of a split shows, and that a lamp can light."""

from typing import NamedTuple, Self

from shadows.gpu.passes import Size, Tile, tile_count
from shadows.pipeline import bloom
from shadows.pipeline.plan import Plan
from shadows.scene.camera import WHOLE, Span
from shadows.scene.scene import Shot

_FILTERS = 32  # pixels; the filters after a technique reach less far together
_GLOW = 6  # pixels by which jitter and the fog's blur spread a lamp's light


class Crop(NamedTuple):
    """A rectangle of pixels, which may reach past the picture."""

    left: int
    bottom: int
    right: int
    top: int

    @classmethod
    def of(cls, size: Size, columns: Span, rows: Span) -> Self:
        """From fractions of the picture."""
        left, right = (int(fraction * size[0]) for fraction in columns)
        bottom, top = (int(fraction * size[1]) for fraction in rows)
        return cls(left, bottom, right, top)

    def grown(self, by: int) -> "Crop":
        return Crop(self.left - by, self.bottom - by, self.right + by, self.top + by)

    def within(self, other: "Crop") -> "Crop":
        return Crop(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def tiles(self, size: Size, *cells: int) -> dict[Size, Tile]:
        """For `Run.crops`: its part of each target whose texels are cells of so many pixels."""
        left, bottom, right, top = inside = self.within(Crop(0, 0, *size))
        if inside == (0, 0, *size):
            return {}
        crops = {}
        for cell in cells:
            x, y, (end_x, end_y) = left // cell, bottom // cell, tile_count((right, top), cell)
            crops[tile_count(size, cell)] = x, y, max(end_x - x, 0), max(end_y - y, 0)
        return crops


def shown_crop(plan: Plan, columns: Span) -> Crop:
    """What must be drawn for these columns to be right."""
    settings, margin = plan.settings, read_margin(plan)
    if settings.shows("bloom"):
        margin += round(bloom.REACH * settings.surface_size[1]) + 2 * bloom.cell_of(settings)
    return Crop.of(settings.surface_size, columns, WHOLE).grown(margin)


def lit_crop(plan: Plan, shot: Shot, light: int) -> Crop:
    """Round all that a further light can light, fog too. The console cannot add to a part."""
    settings = plan.settings
    part = shot.lit_part(light, settings.aspect) if plan.profile.blends else None
    return Crop.of(settings.surface_size, *part or (WHOLE, WHOLE)).grown(_GLOW)


def read_margin(plan: Plan) -> int:
    """How many pixels away a pixel's shadow may draw on others. A plug-in may read anywhere."""
    technique = plan.technique
    if technique.file and technique.file.suffix.lower() == ".py":
        return max(plan.settings.surface_size)
    return _FILTERS + technique.reach_texels * technique.floods_screen
