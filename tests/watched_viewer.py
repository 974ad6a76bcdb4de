"""The real viewer, which also writes its state to state.json after each frame."""

import json
from pathlib import Path

import numpy as np
from imgui_bundle import imgui

from shadows import cli
from shadows.files import write_bytes
from shadows.settings import flatten
from shadows.viewer import loop

present = loop.present


def span_of(name):
    """The left, right, top and bottom of a box in the last frame."""
    box = imgui.internal.find_window_by_name(name)
    return box and (box.pos.x, box.pos.x + box.size.x, box.pos.y, box.pos.y + box.size.y)


def present_and_tell(session, size, pointer):
    present(session, size, pointer)
    shown = np.frombuffer(session.gpu.context.screen.read((0, 0, *size)), "u1").reshape(-1, 3)
    state = flatten(session.settings.model_dump()) | {
        "technique": session.settings.technique,
        "passes": len(session.settings.flood.steps),
        "light": round(session.shot.light.degrees_across, 1),
        "lights": len(session.shot.lights),
        "position": session.shot.camera.position,
        "scene": session.shot.scene.name,
        "message": session.message and session.message.text[:10],
        "contrast": shown.std(axis=0).max(),  # of the picture, before any widget is drawn
        "panes": len(session.panes),
        "inspected": session.inspector and session.inspector.seen and session.inspector.seen.pixel,
        "panel": span_of("panel"),
        "inspector": span_of("inspector"),
        "news": span_of("news"),
        "tour": span_of("tour"),
        "judged": bool(session.judge and session.judge.verdicts),
    }
    flags = ("magnifying", "paused", "shows_panel", "shows_help", "shows_markers")
    state |= {flag: getattr(session, flag) for flag in flags}
    write_bytes(Path("state.json"), json.dumps(state).encode())


loop.present = present_and_tell
cli.main()
