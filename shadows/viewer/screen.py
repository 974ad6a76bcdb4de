"""Puts the panes on the screen, with the split, the marks and the magnifier."""

import moderngl

from shadows.gpu.passes import Size
from shadows.viewer.pane import Pane
from shadows.viewer.session import Session


def present(session: Session, size: Size, pointer: tuple[float, float]) -> None:
    def shown(pane: Pane) -> moderngl.Texture:
        verdict = session.judge.verdicts.get(pane) if session.judge else None
        return verdict.heat_map if verdict else pane.shown.picture

    gpu, lesson = session.gpu, session.lesson
    marks = lesson.marks if lesson and lesson.mark_strength else None
    defines = {"SPLIT": bool(session.rival), "MAGNIFIER": session.magnifying, "MARKS": bool(marks)}
    program = gpu.program(defines, vertex=("gpu/screen.vert",), fragment=("viewer/screen.frag",))
    program.bind(
        {
            "left_pane": shown(session.main),
            "right_pane": shown(session.rival or session.main),
            "marks": marks,
            "mark_strength": lesson.mark_strength if lesson else 0.0,
            "screen_size": size,
            "split": session.split,
            "pointer": (pointer[0], size[1] - pointer[1]),
        }
    )
    gpu.context.screen.viewport = gpu.context.screen.scissor = (0, 0, *size)
    gpu.context.screen.use()
    gpu.context.enable_only(moderngl.NOTHING)
    gpu.draw_generated(program, moderngl.TRIANGLES, 3)
