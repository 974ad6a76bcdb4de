"""Puts the panes on the screen, with the split, the marks and the magnifier."""

from shadows.gpu.context import Texture
from shadows.gpu.passes import Size
from shadows.viewer.pane import Pane
from shadows.viewer.session import Session


def present(session: Session, size: Size, pointer: tuple[float, float]) -> None:
    def shown(pane: Pane) -> Texture:
        verdict = session.judge.verdicts.get(pane) if session.judge else None
        return verdict.heat_map if verdict else pane.shown.picture

    gpu, lesson = session.gpu, session.lesson
    marks = lesson.marks if lesson and lesson.mark_strength else None
    defines = {"SPLIT": bool(session.rival), "MAGNIFIER": session.magnifying, "MARKS": bool(marks)}
    program = gpu.program(defines, vertex=("gpu/screen.vert",), fragment=("viewer/screen.frag",))
    uniforms = {
        "right_pane": shown(session.panes[-1]),
        "marks": marks,
        "mark_strength": lesson.mark_strength if lesson else 0.0,
        "screen_size": size,
        "split": session.split,
        "pointer": (pointer[0], size[1] - pointer[1]),
    }
    screen, divider = (
        gpu.context.screen,
        round(session.split * size[0]) if session.rival else size[0],
    )
    screen.viewport = (0, 0, *size)
    screen.use()
    gpu.state.forget()
    for pane, (left, right) in zip(session.panes, ((0, divider), (divider, size[0])), strict=False):
        screen.scissor = (left, 0, right - left, size[1])
        program.bind(uniforms | {"pane": shown(pane), "left_pane": shown(session.main)})
        gpu.draw_generated(program)
    screen.scissor = (0, 0, *size)
