"""The passes of a frame under given settings. Making a plan needs no OpenGL."""

from collections.abc import Mapping

from shadows.errors import UnavailableError
from shadows.frame import LIGHT_DEPTH
from shadows.gpu.passes import Format, Pass, Target
from shadows.settings import FLOOD_VIEWS, SCREEN_VIEWS, Settings
from shadows.techniques import TECHNIQUES
from shadows.techniques.technique import wide_format

PICTURE = Target("picture", Format.COLOR, smooth=True)
_LIT = Target("lit", Format.COLOR, smooth=True)
_SURFACES = (
    Target("surface_color", Format.COLOR),
    Target("surface_normal", Format.RG32),
    Target("surface_facet", Format.RG32),
    Target("surface_depth", Format.SINGLE),
    Target("camera_depth", Format.DEPTH),
)


class Plan:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        view, kind = settings.image.view, TECHNIQUES[settings.technique]
        if settings.xbox.enabled and kind.console_lacks:
            raise UnavailableError(
                f"{settings.technique} cannot run in Xbox mode: it needs {kind.console_lacks}, "
                "which the console lacks; use jfa"
            )
        if view not in SCREEN_VIEWS and not kind.flood_unit_texels:
            kind = TECHNIQUES["jfa"]  # the light's views then show the classic pipeline
        self.technique = kind(settings)
        self.on_screen = view in SCREEN_VIEWS
        self.occluders = Pass(
            "occluders",
            settings.map_extent,
            (Target("occluders", wide_format(settings)), LIGHT_DEPTH),
        )
        self.surfaces = Pass("surfaces", settings.surface_size, _SURFACES)
        self.finish = self._finish()

    @property
    def passes(self) -> list[Pass]:
        """In the order in which they run."""
        technique = self.technique
        camera = [self.surfaces, *technique.camera_passes] if self.on_screen else []
        return [self.occluders, *technique.light_passes, *camera, *self.finish]

    def shadow_ms(self, pass_ms: Mapping[str, float]) -> float:
        """What the technique takes beyond a plain depth map and the camera's surfaces."""
        own = (*self.technique.light_passes, *self.technique.camera_passes)
        return sum(pass_ms.get(step.name, 0.0) for step in own)

    def _finish(self) -> list[Pass]:
        """The passes that make the picture of the chosen view."""
        settings, image = self.settings, self.settings.image
        if image.view == "shaded":
            passes = [Pass("shade", settings.surface_size, (_LIT,), "frame/shade.glsl")]
            options, defines = {"antialias": image.antialias}, {"SUPERSAMPLE": image.supersample}
            shader = "frame/antialias.glsl"
            passes.append(Pass("antialias", image.size, (PICTURE,), shader, options, defines))
        else:
            reads = {"flood": self.technique.flood_result} if image.view in FLOOD_VIEWS else {}
            shader = f"views/{image.view.replace('-', '_')}.glsl"
            passes = [Pass("view", image.size, (PICTURE,), shader, reads=reads)]
        return passes
