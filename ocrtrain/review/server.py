"""Starts and stops the server of one line folder."""

import contextlib
import errno
import logging
import secrets
import socket
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from waitress import wasyncore
from waitress.server import create_server

from ocrtrain.errors import OcrtrainError
from ocrtrain.review.catalogue import Catalogue
from ocrtrain.review.finished_book import PageBook
from ocrtrain.review.routes import make_app
from ocrtrain.review.training import PageTraining
from ocrtrain.review.whole_pages import require_not_pages

# The browser stores unsaved text by port, so this same port is used whenever it is free.
USUAL_PORT = 8470

_HOST = "127.0.0.1"
_PORTS_TRIED = 20
# A request that runs the model or searches the folder can occupy a thread for seconds.
_THREADS = 8


@contextlib.contextmanager
def serving(path: Path, model: Path | None = None, port: int | None = None) -> Iterator[str]:
    """Gives the page's whole address, and serves in the background until the block ends."""
    catalogue = Catalogue(path)
    require_not_pages(catalogue.folder, model)
    training = PageTraining(path, model)
    token = secrets.token_hex(16)
    # The browser asks for many images at once, and waitress would warn of the queue each time.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    connections: dict[int, Any] = {}
    with _listen(port) as listener, contextlib.closing(PageBook(catalogue, training)) as book:
        app = make_app(catalogue, training, book, token)
        server: Any = create_server(app, connections, sockets=[listener], threads=_THREADS)
        threads = [
            threading.Thread(target=run, daemon=True) for run in (server.run, catalogue.watch)
        ]
        for thread in threads:
            thread.start()
        try:
            yield f"http://{_HOST}:{listener.getsockname()[1]}/{token}/"
        finally:
            catalogue.close()
            server.task_dispatcher.shutdown()  # Lets a save that has begun finish.
            server.trigger.pull_trigger(lambda: wasyncore.close_all(connections))
            for thread in threads:
                thread.join()
            training.job.close()


def _listen(port: int | None) -> socket.socket:
    if port is None:
        for usual in range(USUAL_PORT, USUAL_PORT + _PORTS_TRIED):
            with contextlib.suppress(OSError):
                return socket.create_server((_HOST, usual))
    try:
        return socket.create_server((_HOST, port or 0))
    except OSError as error:
        cause = "another program is using it" if error.errno == errno.EADDRINUSE else error.strerror
        raise OcrtrainError(
            f"Port {port}: {cause}. Choose another, or leave --port out to get a free one."
        ) from error
