"""Takes up files as they are saved: shaders, techniques, scenes, models and settings."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from time import monotonic

import watchfiles

from shadows.errors import ShadowsError
from shadows.files import DATA, noting_reads
from shadows.formats.request import read_settings, split_layer, with_shot_changes
from shadows.gpu import shaders
from shadows.scene.scene import Shot
from shadows.settings import Overrides, defaults, flatten, layered
from shadows.settings.overrides import read_defaults
from shadows.techniques import plugins
from shadows.viewer.session import Session

_POLL_SECONDS = 0.2
_SHADERS = (DATA / "shaders").resolve()
_DEFAULTS = DATA / "config.toml"
_SHADER_KINDS = (".glsl", ".vert", ".frag", ".comp")


class Live:
    """A mistake stays in `session.mistakes`, over the last good picture, until a save mends it."""

    def __init__(self, session: Session) -> None:
        self._session, self._due = session, 0.0
        self._folders: set[Path] = set()
        self._changes: Iterator[set[tuple[watchfiles.Change, str]]] = iter(())
        self._worker = ThreadPoolExecutor(1)
        self._loading: Future[tuple[Shot, Overrides]] | None = None
        self._tried: set[Path] = set()  # by a load that failed

    def update(self) -> None:
        if self._loading and self._loading.done():
            loaded, self._loading = self._loading, None
            self._attempt("scene", lambda: self._take_scene(*loaded.result()))
        if monotonic() > self._due:
            self._due = monotonic() + _POLL_SECONDS
            self.take_up(self._saved())

    def take_up(self, saved: set[Path]) -> None:
        """Whatever failed is tried again too, as its cause may have lain in another file."""
        session = self._session
        kinds = {kind for kind, files in self._files().items() if files & saved}
        kinds |= {"shaders" for path in saved if path.suffix.lower() in _SHADER_KINDS}
        kinds |= session.mistakes.keys() if kinds else set()
        if "shaders" in kinds:
            self._attempt("shaders", self._take_shaders)
        if "settings" in kinds:
            self._attempt("settings", self._take_settings)
        if "scene" in kinds:
            self._loading = self._worker.submit(self._load, session.source)

    def release(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)

    def _files(self) -> dict[str, set[Path]]:
        session, scene = self._session, self._session.shot.scene
        source = (
            scene.folder / f"{scene.name}.toml" if session.is_built_in else Path(session.source)
        )
        files = {
            "shaders": plugins.offered().values(),
            "settings": [_DEFAULTS, *(s for _, s in session.layers if isinstance(s, Path))],
            "scene": [source, *scene.digests, *self._tried],
        }
        return {kind: {path.resolve() for path in paths} for kind, paths in files.items()}

    def _saved(self) -> set[Path]:
        """Folders are watched, and not files: editors save by replacing a file."""
        folders = {path.parent for files in self._files().values() for path in files}
        folders = {each for each in (*folders, *shaders.FOLDERS) if each.is_dir()}
        with suppress(OSError):  # a folder has just gone, or the system has no watches left
            if folders != self._folders:
                self._folders = folders
                self._changes = watchfiles.watch(
                    *folders,
                    *_SHADERS.glob("**"),
                    watch_filter=None,
                    recursive=False,
                    step=2,
                    rust_timeout=1,
                    yield_on_timeout=True,
                    ignore_permission_denied=True,
                )
            return {Path(path).resolve() for _, path in next(self._changes, ())}
        return set()

    def _attempt(self, kind: str, take: Callable[[], None]) -> None:
        try:
            take()
        except ShadowsError as error:
            self._session.mistakes[kind] = str(error)
        else:
            self._session.mistakes.pop(kind, None)
            self._session.say(f"Reloaded the {kind}")

    def _take_shaders(self) -> None:
        session = self._session
        try:
            with plugins.offering(unless_it_works=True):
                for path in plugins.offered().values():
                    plugins.offer(path)
                with session.gpu.recompiling():
                    session.rebuild()
        except ShadowsError:
            session.rebuild()
            raise

    def _take_settings(self) -> None:
        session, layers, shot = self._session, [], self._session.shot
        read_defaults()  # before the good ones are forgotten
        defaults.cache_clear()
        edits = session.edits
        for old, source in session.layers:
            new = old
            if isinstance(source, Path):
                (new, _), shot_changes = split_layer(
                    (plugins.with_names(read_settings(source)[0], source), source)
                )
                shot, edits = (
                    with_shot_changes(shot, *shot_changes),
                    _untouched(edits, (old, source), (new, source)),
                )
            layers.append((new, source))
        session.replace(layers=layers, edits=edits, shot=shot)

    def _load(self, source: str) -> tuple[Shot, Overrides]:
        with noting_reads() as read:
            try:
                return self._session.request_for(source).load()
            finally:
                self._tried = {path for path in read if not path.is_relative_to(_SHADERS)}

    def _take_scene(self, new: Shot, own: Overrides) -> None:
        """What the user has moved stays, unless the file has changed that very thing."""
        session = self._session
        now, old = session.shot, session.loaded
        camera = now.camera if new.camera == old.camera else new.camera
        time = now.time if new.time == old.time else new.time
        shot = Shot(new.scene, camera, now.lights if new.lights == old.lights else new.lights, time)
        session.replace(own=own, edits=_untouched(session.edits, session.own, own), shot=shot)
        session.loaded = new


def _untouched(edits: dict[str, object], old: Overrides, new: Overrides) -> dict[str, object]:
    """The changes made in the demo, less those of settings that the file has just changed."""
    layered([new])
    before, after = flatten(old[0]), flatten(new[0])
    return {key: value for key, value in edits.items() if before.get(key) == after.get(key)}
