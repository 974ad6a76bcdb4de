"""XNA's rule for fitting render targets into the Xbox 360's 10 MiB of EDRAM."""

from dataclasses import dataclass
from typing import Any

from shadows.errors import InputError, unknown

EDRAM_BYTES = 10 << 20
MEMORY_MEGABYTES = 512  # main memory, into which each finished target is resolved
MAX_TILES = 15
MAX_COLOR_TARGETS = 4
TILE_ALIGNMENT = 32
DEPTH_BYTES = 4
MSAA_LEVELS = (1, 2, 4)
FORMAT_BYTES = {
    "color": 4,
    "rgba1010102": 4,
    "rg32": 4,
    "single": 4,
    "halfvector2": 4,
    "rgba64": 8,
    "vector2": 8,
    "halfvector4": 8,
    "vector4": 16,
}
LACKING = {"vector4": "halfvector4"}  # formats that the console lacks, and the nearest that it has


def _ceil_div(a: int, b: int) -> int:
    return -(-a // b)


@dataclass(frozen=True)
class Budget:
    """Surfaces that are bound together, and how they must be tiled."""

    size: tuple[int, int]
    targets: tuple[str, ...]
    depth: bool = True
    msaa: int = 1

    def __post_init__(self) -> None:
        for name in self.targets:
            if name not in FORMAT_BYTES:
                raise InputError(f"targets: {unknown('format', name, FORMAT_BYTES)}")
        if self.msaa not in MSAA_LEVELS:
            raise InputError(f"msaa: must be 1, 2 or 4 (got {self.msaa})")
        if not self.surfaces:
            raise InputError("targets: name at least one")

    @property
    def surfaces(self) -> list[tuple[str, int]]:
        """Each surface's format and its bytes per pixel, all samples counted."""
        colors = [(name, FORMAT_BYTES[name] * self.msaa) for name in self.targets]
        return [*colors, ("depth", DEPTH_BYTES * self.msaa)] if self.depth else colors

    @property
    def share_bytes(self) -> int:
        """EDRAM is split equally, whatever each surface needs."""
        return EDRAM_BYTES // len(self.surfaces)

    @property
    def total_bytes(self) -> int:
        return self.size[0] * self.size[1] * sum(each for _, each in self.surfaces)

    @property
    def column_bytes(self) -> int:
        """One pixel's width of the largest surface."""
        return self.size[1] * max(each for _, each in self.surfaces)

    @property
    def tiles_by_memory(self) -> int:
        return _ceil_div(self.size[0] * self.column_bytes, self.share_bytes)

    @property
    def tiles(self) -> int | None:
        """The fewest columns that fit their share; None if even the narrowest does not."""
        if self.tiles_by_memory == 1:
            return 1
        widest = self.share_bytes // self.column_bytes // TILE_ALIGNMENT * TILE_ALIGNMENT
        return _ceil_div(self.size[0], widest) if widest else None

    @property
    def tile_width(self) -> int:
        if self.tiles == 1:
            return self.size[0]
        columns = _ceil_div(self.size[0], (self.tiles or self.size[0]) * TILE_ALIGNMENT)
        return columns * TILE_ALIGNMENT

    @property
    def problem(self) -> str | None:
        """Why the console would refuse these surfaces."""
        for name in self.targets:
            if name in LACKING:
                return f"needs {name}, a format that the console lacks ({LACKING[name]} is nearest)"
        if len(self.targets) > MAX_COLOR_TARGETS:
            return f"needs {len(self.targets)} colour targets; the limit is {MAX_COLOR_TARGETS}"
        if self.tiles is None:
            return (
                f"is too tall for even a tile {TILE_ALIGNMENT} pixels wide, and needs at least "
                f"{self.tiles_by_memory} tiles; the limit is {MAX_TILES}"
            )
        if self.tiles > MAX_TILES:
            return f"needs {self.tiles} tiles; the limit is {MAX_TILES}"
        return None

    def as_json(self) -> dict[str, Any]:
        return {
            "fits": self.problem is None,
            "tiles": self.tiles,
            "tiles_by_memory": self.tiles_by_memory,
            "tile_size": [self.tile_width, self.size[1]],
            "size": list(self.size),
            "targets": list(self.targets),
            "depth": self.depth,
            "msaa": self.msaa,
            "bytes": self.total_bytes,
            "share_bytes": self.share_bytes,
            "problem": self.problem,
        }
