"""Keeps the first release's import paths working. New code has no need of this file."""

import sys
from importlib import import_module
from types import ModuleType

from shadows.scene.light import Light
from shadows.scene.light_space import LightSpace, Region
from shadows.scene.transforms import Array

# Old module → new module, under `shadows`.
_MODULES = {
    "capture": "render.capture",
    "config": "settings.layers",
    "frame": "render.frame",
    "offline": "render.offline",
    "plan": "render.plan",
    "renderer": "render.renderer",
    "request": "render.request",
    "stage": "render.gpu_scene",
}
# Old name → new name.
_NAMES = {
    "frame.LIGHT_DEPTH": "techniques.inputs.LIGHT_DEPTH",
    "offline.render": "studio.render",
    "stage.Stage": "render.gpu_scene.GpuScene",
    "scene.light_space.fit": "released.fit",
    "settings.Pcf": "techniques.pcf.PcfOptions",
    "settings.Pcss": "techniques.pcss.PcssOptions",
    "settings.Reference": "techniques.reference.ReferenceOptions",
    "settings.Sweep": "techniques.jfa_sweep.SweepOptions",
    "settings.SweepBudget": "techniques.jfa_sweep.SweepBudget",
    **{
        f"settings.{name}": f"settings.tables.{name}"
        for name in (
            *("Flood", "Fog", "Image", "Leaves", "Shadow", "SoftwareQuality", "Viewer", "Xbox"),
            *("MapSize", "Scale", "Side", "Size", "Step"),
        )
    },
}


def fit(
    light: Light,
    hull: Array,
    region: Region,
    size: int,
    jitter_texels: tuple[float, float] = (0.0, 0.0),
    whole_light: Light | None = None,
) -> LightSpace:
    """The single map of `shadow.fit = "scene"`."""
    projection = light.projection(hull, whole_light)
    return projection.space(projection.scene_window(region, size).shifted(jitter_texels), size)


def _module(name: str) -> ModuleType:
    return import_module(f"shadows.{name}")


def install() -> None:
    for old, new in _MODULES.items():
        sys.modules[f"shadows.{old}"] = vars(sys.modules["shadows"])[old] = _module(new)
    for old, new in _NAMES.items():
        (old_module, old_name), (new_module, new_name) = old.rsplit(".", 1), new.rsplit(".", 1)
        setattr(_module(old_module), old_name, getattr(_module(new_module), new_name))
