"""Saves screenshots and whole comparisons, while the window goes on."""

import os
import subprocess
import sys
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path

from shadows.errors import InputError, ShadowsError, UnavailableError
from shadows.files import check_writable, unused_path, write_bytes
from shadows.formats.capture import write_capture
from shadows.formats.scene_file import scene_text
from shadows.gpu.jobs import Job
from shadows.gpu.scene import GpuScene
from shadows.pipeline.composite import Compositor, joined, labelled, plain, sides
from shadows.pipeline.quality import drawable_size
from shadows.scene.model import Pixels
from shadows.scene.scene import Shot
from shadows.settings import Settings, changed
from shadows.techniques import plugins
from shadows.techniques.setups import describe
from shadows.viewer.session import Session

_PACKAGE_HOME = Path(__file__).parents[2]  # where `python -m` finds this very package


class Captures:
    """The screenshots and comparisons that are under way."""

    def __init__(self, session: Session) -> None:
        self.doing = "", 0.0  # what is being drawn, and how far it is
        self._session = session
        self._drawing: deque[Job] = deque()  # on this thread, which has the context
        # One worker each, so that names are chosen in turn and no screenshot waits for a report.
        self._screenshots, self._comparisons = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._pending: list[Future[Path | None]] = []
        self._children: list[subprocess.Popen[str]] = []
        self._abandoned = False

    @property
    def busy(self) -> bool:
        return bool(self._pending or self._drawing)

    def screenshot(self) -> None:
        """The picture as seen, without the panel, at full quality and the window's size."""
        session, (shot, settings) = self._session, self._view()
        times = [pane.time_in_words if pane.is_finished else "" for pane in session.panes]
        pointers = [each for pane in session.panes if (each := pane.cut_off_in(shot))]
        shown = None
        if settings == session.settings and session.shows_finished_picture:
            shown = joined([pane.read_picture() for pane in session.panes], session.split)

        def save() -> None:
            picture = self._picture(shot, settings) if shown is None else shown
            picture = labelled(picture, settings, times, pointers)
            self._pending.append(self._screenshots.submit(_save, picture, shot, settings))

        self._drawing.append(Job(save))

    def comparison(self) -> None:
        """The report of `compare` for this view. It is a process, with a context of its own."""
        self._session.say("Comparing all techniques from here, in the background...")
        shot, settings = self._view()
        self._drawing.append(Job(partial(self._comparison, shot, plain(settings))))

    def scene(self) -> None:
        """A scene file that opens at this view."""
        self._pending.append(self._screenshots.submit(_save_scene, *self._view()))

    def report(self) -> None:
        """Draws a little more, and says what has been saved since the last call."""
        session = self._session
        try:
            if self._drawing and self._drawing[0].advance(2 * session.slice_seconds):
                self._drawing.popleft()
        except ShadowsError as error:
            self._drawing.popleft()
            self._fail(error)
        for job in [job for job in self._pending if job.done()]:
            self._pending.remove(job)
            try:
                if path := job.result():
                    session.say(f"Saved {path}")
                    print(f"Saved {path}", flush=True)
            except ShadowsError as error:
                self._fail(error)

    def abandon_comparisons(self) -> None:
        self._abandoned = True
        for child in self._children:
            child.terminate()

    def finish(self) -> None:
        if self.busy:
            print("Finishing the captures...", flush=True)
        while self._drawing:
            self.report()
        self._screenshots.shutdown()
        self._comparisons.shutdown()
        self.report()

    def _fail(self, error: ShadowsError) -> None:
        self._session.say(f"Not saved: {error}", is_error=True)
        print(f"Not saved: {error}", file=sys.stderr, flush=True)

    def _view(self) -> tuple[Shot, Settings]:
        session = self._session
        return session.shot, drawable_size(
            changed(session.settings, {"image.size": session.window_size})
        )

    def _picture(self, shot: Shot, settings: Settings) -> Pixels:
        """It has its own copy of the scene, as the window may move on to another."""
        check_writable(_free_path(shot, settings, "", ".png"))  # now, and not after a long wait
        with GpuScene(self._session.gpu, shot.scene) as gpu_scene, Compositor(gpu_scene) as drawer:
            return drawer.unlabelled(shot, settings, progress=self._note)

    def _note(self, doing: str, fraction: float) -> None:
        self.doing = doing, fraction

    def _comparison(self, shot: Shot, settings: Settings) -> None:
        if not self._abandoned:
            picture = self._picture(shot, settings)
            self._pending.append(self._comparisons.submit(self._compare, picture, shot, settings))

    def _compare(self, picture: Pixels, shot: Shot, settings: Settings) -> Path | None:
        if self._abandoned:
            return None
        folder = _free_path(shot, settings, "comparison").absolute()
        write_capture(folder / "view.png", picture, shot, settings)
        arguments = ["compare", str(folder / "view.png"), f"--output={folder}"]
        arguments += [f"--plugin={path}" for path in plugins.offered().values()]
        with subprocess.Popen(
            [sys.executable, "-m", "shadows.cli.child", *arguments],
            cwd=_PACKAGE_HOME,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUTF8": "1"},  # or Windows would use its ANSI code page
            encoding="utf-8",
            errors="replace",
        ) as child:
            self._children.append(child)
            assert child.stderr
            complaint = "" if self._abandoned else child.stderr.read()
        if self._abandoned:
            return None
        if child.returncode:
            cause = complaint.strip()[-300:] or f"it ended with status {child.returncode}"
            raise UnavailableError(f"the comparison failed: {cause}")
        return folder / "index.html"


def _free_path(shot: Shot, settings: Settings, words: str, suffix: str = "") -> Path:
    stem = f"{shot.scene.name[:100]} {words}".replace(" ", "-").replace("/", "-").replace("\\", "-")
    try:
        return unused_path(Path(settings.viewer.captures).expanduser(), stem, suffix)
    except RuntimeError as error:  # the ~ of a user who does not exist
        raise InputError(f"viewer.captures: {settings.viewer.captures}: {error}") from error


def _save(picture: Pixels, shot: Shot, settings: Settings) -> Path:
    words = " vs ".join(map(describe, sides(settings))) + " error" * settings.image.heat_map
    path = _free_path(shot, settings, words, ".png")
    write_capture(path, picture, shot, settings)
    return path


def _save_scene(shot: Shot, settings: Settings) -> Path:
    path = _free_path(shot, settings, "scene", ".toml")
    write_bytes(path, scene_text(path, shot, settings).encode(errors="replace"))
    return path
