"""The server's addresses. A request names a line, never a file, so it cannot leave the folder."""

import functools
from pathlib import Path
from typing import Any, TypedDict, get_type_hints

import flask
import msgspec
import numpy as np
from flask.typing import ResponseReturnValue
from PIL import Image, ImageOps

from ocrtrain.errors import OcrtrainError, UsageError
from ocrtrain.images.loading import as_png, decode
from ocrtrain.review.api import CALLS, Api
from ocrtrain.review.catalogue import Catalogue
from ocrtrain.review.finished_book import PageBook
from ocrtrain.review.guard import guard
from ocrtrain.review.training import PageTraining
from ocrtrain.runtime.files import read_bytes

_STATIC = Path(__file__).parent / "static"
# On Windows, Python looks these types up in the registry, where they are often wrong.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_MOST_REQUEST_BYTES = 4 << 20


def make_app(
    catalogue: Catalogue, training: PageTraining, book: PageBook, token: str
) -> flask.Flask:
    app = flask.Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = _MOST_REQUEST_BYTES
    app.register_error_handler(OcrtrainError, lambda error: ({"error": str(error)}, 400))
    guard(app, token)
    api = Api(catalogue, training, book)

    @app.post(f"/{token}/api/<name>")
    def call(name: str) -> ResponseReturnValue:
        if name not in CALLS:
            flask.abort(404)
        return flask.jsonify(CALLS[name](api, **_arguments(name, flask.request.get_json())))

    @app.get(f"/{token}/", defaults={"name": "index.html"})
    @app.get(f"/{token}/static/<name>")
    def static_file(name: str) -> ResponseReturnValue:
        return flask.send_from_directory(_STATIC, name, mimetype=_TYPES.get(Path(name).suffix))

    @app.get(f"/{token}/line.png")
    def line_image() -> ResponseReturnValue:
        path = catalogue.require_inside(catalogue.image(flask.request.args["name"]))
        image = Image.fromarray(decode(read_bytes(path), path))
        # Faded print is easier to read with its contrast stretched.
        image = ImageOps.autocontrast(image, cutoff=(0, 5), preserve_tone=True)
        if "turned" in flask.request.args and image.width > image.height:
            image = image.transpose(Image.Transpose.ROTATE_270)
        return flask.Response(as_png(np.asarray(image), path), mimetype="image/png")

    @app.get(f"/{token}/page.jpg")
    def page_image() -> ResponseReturnValue:
        path = catalogue.folder.index.preview(catalogue.line(flask.request.args["name"]).page)
        return flask.Response(read_bytes(catalogue.require_inside(path)), mimetype="image/jpeg")

    @app.get(f"/{token}/model")
    def model_file() -> ResponseReturnValue:
        response = flask.Response(read_bytes(training.output), mimetype="application/octet-stream")
        response.headers["Content-Disposition"] = "attachment"
        return response

    @app.get(f"/{token}/book.<book_format>")
    def book_file(book_format: str) -> ResponseReturnValue:
        response = flask.send_file(book.file(book_format), "application/octet-stream")
        response.headers.update({"Content-Disposition": "attachment", "Cache-Control": "no-store"})
        return response

    return app


def _arguments(call: str, body: object) -> dict[str, Any]:
    """The request's JSON, checked against the types of the call's parameters."""
    try:
        arguments: dict[str, Any] = msgspec.convert(body, _request_type(call))
    except (UnicodeError, msgspec.ValidationError) as error:
        raise UsageError(f"The request is not valid: {error}. Reload the page.") from error
    return arguments


@functools.cache
def _request_type(call: str) -> Any:
    parameters = get_type_hints(CALLS[call])
    del parameters["return"]
    return TypedDict(call, parameters)  # type: ignore[operator]
