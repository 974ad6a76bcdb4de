"""One frame, from the camera's pass to the picture. passes.py fills the lists that it runs."""

from collections.abc import Callable

from shadows.pipeline.light_frame import Frame, LightFrame
from shadows.pipeline.lighting import drawing_order
from shadows.pipeline.shading import OTHER_LIGHTS
from shadows.techniques.inputs import ABSORBED, VISIBILITY

Resolve = Callable[[LightFrame], None]


def draw_frame(frame: Frame, resolve: Resolve) -> list[LightFrame]:
    """Returns the lights that may reach into it. `resolve` runs the technique's camera passes."""
    passes = frame.plan.lists

    # 1. The camera's list: the G-buffer, and motion vectors.
    frame.executor.run(passes.camera, frame.camera_run)

    # Each light's views are fitted to the pixels that it lights. They are plain values.
    fitted = [LightFrame(frame, light) for light in drawing_order(frame.shot, frame.plan.settings)]
    lights = [light for light in fitted if light.is_seen or light.is_last]
    frame.executor.gpu.uniforms.upload(block for light in lights for block in light.all_blocks())

    # 2. The shadow list, for each light. A per-view pass does all its views in one call.
    if frame.plan.lighting.several:
        frame.executor.clear(OTHER_LIGHTS.name, 0.0)
    for light in lights:
        light.plan.technique.restart()
        if light.casts:
            light.draw_maps()
            if passes.technique:  # a picture of the light's map needs no visibility
                resolve(light)
        else:
            frame.executor.clear(VISIBILITY.name, 1.0)
        shade(light)

    # 3. The finishing list: anti-aliasing, by itself or with other frames.
    lights[-1].run(*frame.plan.finish(frame.history))
    return fitted


def shade(light: LightFrame) -> None:
    """From the light's visibility to the sum of the lights; or for the last, to the picture."""
    passes = light.passes
    if light.casts:
        light.run(*passes.tint)
        light.run_in_fog(*passes.fog_maps)
    elif light.plan.lighting.glass:
        light.executor.clear(ABSORBED.name, 0.0)
    light.run(*passes.surfaces)
    light.run_in_fog(*passes.fog)
    light.add_to_picture()
