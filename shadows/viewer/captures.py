"""Saves screenshots and whole comparisons, off the render thread."""

import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from shadows.errors import UnavailableError
from shadows.files import unused_path
from shadows.lab.setups import describe
from shadows.render.capture import write_capture
from shadows.scene.model import Pixels
from shadows.scene.scene import Shot
from shadows.settings import Settings, changed
from shadows.viewer.session import Session

_PACKAGE_HOME = Path(__file__).parents[2]  # where `python -m shadows` finds this very package


class Captures:
    """The screenshots and comparisons that are being saved."""

    def __init__(self, session: Session) -> None:
        self._session = session
        # One worker each, so that names are chosen in turn and no screenshot waits for a report.
        self._screenshots, self._comparisons = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._pending: list[Future[Path]] = []

    @property
    def busy(self) -> bool:
        return bool(self._pending)

    def screenshot(self) -> None:
        self._pending.append(self._screenshots.submit(_save, *self._view()))

    def comparison(self) -> None:
        """The report of `compare` for this view. It is a process, with a context of its own."""
        self._session.say("Comparing all techniques from here, in the background...")
        samples = self._session.settings.get("reference.samples")
        self._pending.append(self._comparisons.submit(_compare, *self._view(), samples))

    def report(self) -> None:
        """Says what has been saved since the last call."""
        for job in [job for job in self._pending if job.done()]:
            self._pending.remove(job)
            with self._session.reporting():
                self._session.say(f"Saved {job.result()}")
                print(f"Saved {job.result()}", flush=True)

    def finish(self) -> None:
        if self.busy:
            print("Finishing the captures...", flush=True)
        self._screenshots.shutdown()
        self._comparisons.shutdown()
        self.report()

    def _view(self) -> tuple[Pixels, Shot, Settings]:
        """The main pane, without the panel. It is drawn anew, as a key may just have changed it."""
        session = self._session
        session.main.draw(session.stage, session.shot)
        settings = changed(session.settings, session.main.plan.technique.so_far)
        return session.main.read_picture(), session.shot, settings


def _free_path(shot: Shot, settings: Settings, words: str, suffix: str = "") -> Path:
    stem = f"{shot.scene.name[:100]} {words}".replace(" ", "-").replace("/", "-").replace("\\", "-")
    return unused_path(Path(settings.viewer.captures).expanduser(), stem, suffix)


def _save(picture: Pixels, shot: Shot, settings: Settings) -> Path:
    path = _free_path(shot, settings, describe(settings), ".png")
    write_capture(path, picture, shot, settings)
    return path


def _compare(picture: Pixels, shot: Shot, settings: Settings, samples: int) -> Path:
    folder = _free_path(shot, settings, "comparison").absolute()
    write_capture(folder / "view.png", picture, shot, settings)
    options = [f"--output={folder}", f"--set=reference.samples={samples}"]
    command = [sys.executable, "-m", "shadows", "compare", str(folder / "view.png"), *options]
    done = subprocess.run(command, cwd=_PACKAGE_HOME, capture_output=True, text=True)
    if done.returncode:
        raise UnavailableError(f"the comparison failed: {done.stderr.strip()[-300:]}")
    return folder / "index.html"
