import hypothesis
import pytest

from shadows import cli
from shadows.gpu.context import headless

hypothesis.settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture
def gpu():
    """The headless context, made current. Without OpenGL this fails; it never skips."""
    with headless().context:
        yield headless()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def command(folder, capsys, monkeypatch):
    """Runs a command in the working folder; gives its exit status, output and error output."""
    monkeypatch.setattr("shadows.cli.terminal.LOG_SECONDS", 1e9)  # however slow this machine is

    def run(*arguments):
        status = cli.run([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run
