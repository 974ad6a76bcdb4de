"""The defines and the files of a pass's program: its shader, in the wrappers of shaders/gpu."""

from shadows.gpu.passes import MASK_TILE, Format, Pass

Recipe = tuple[dict[str, int], dict[str, tuple[str, ...]]]  # the defines, and each stage's files


def kernel_program(step: Pass, backend: str) -> Recipe:
    masked, format = step.is_masked, step.targets[0].format
    defines = _defines(step) | {
        "MASK_TILE": MASK_TILE if masked else 0,
        "TILE_MASKED": bool(step.mask),
        "MASK_SIGN": step.mask_sign,
        "VIEW_MASKED": bool(step.view_mask),
        "COVERS_TILES": bool(step.draw),
        "POINTS_SPILL": bool(step.splats or (masked and step.size[1] % MASK_TILE)),
        "UINT_TARGET": format is Format.UINT4,
        "ADDITIVE_CHANNELS": step.additive * format.channels,
    }
    body = "gpu/kernel.glsl", step.shader
    if step.splats:
        return defines, {"vertex": (*body, "gpu/splat.vert"), **_fragment("gpu/splat.frag")}
    if backend == "compute":
        return defines, {"compute": (*body, "gpu/kernel.comp")}
    return defines, {"vertex": ("gpu/kernel.vert",), **_fragment(*body, "gpu/kernel.frag")}


def draw_program(step: Pass) -> Recipe:
    """Each batch adds defines of its own."""
    defines = _defines(step) | {"PER_VIEW": step.is_of_one_view}
    return defines, {"vertex": ("scene/mesh.vert",), **_fragment(step.shader)}


def cover_program(step: Pass) -> Recipe:
    """What covers the unwanted tiles of a masked draw."""
    defines, stages = kernel_program(step, "fragment")
    return defines, stages | _fragment("gpu/nothing.frag")


def _defines(step: Pass) -> dict[str, int]:
    return {**step.defines, "PER_VIEW": step.per_view, "IN_ATLAS": step.in_atlas}


def _fragment(*files: str) -> dict[str, tuple[str, ...]]:
    return {"fragment": ("gpu/fragment.glsl", *files, "gpu/fragment.frag")}
