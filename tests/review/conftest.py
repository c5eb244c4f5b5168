import contextlib

import pytest

from ocrtrain.review.server import serving
from tests.support import program

sync_api = pytest.importorskip("playwright.sync_api")

from tests.review.driving import Tab  # noqa: E402

# Generous, for a loaded machine. Nothing waits that long unless it fails.
_MILLISECONDS = 120_000
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@pytest.fixture(scope="session")
def browser():
    sync_api.expect.set_options(timeout=_MILLISECONDS)
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=_QUIET)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "book.lines").mkdir()
    return tmp_path / "book.lines"


@pytest.fixture
def servers():
    """Closing it ends the servers that `serve` has started."""
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def serve(folder, servers):
    return lambda model=None, port=0: servers.enter_context(serving(folder, model, port))


@pytest.fixture
def visit(browser, folder, serve):
    """Opens a tab, by default on a new server. A script's error or a breach of policy fails."""
    context, errors = browser.new_context(viewport={"width": 1200, "height": 800}), []
    context.set_default_timeout(_MILLISECONDS)
    context.on("weberror", lambda error: errors.append(error.error))
    context.on("console", lambda said: "Policy" in said.text and errors.append(said.text))
    yield lambda address=None: Tab(context.new_page(), address or serve(), folder)
    context.close()
    assert errors == []
