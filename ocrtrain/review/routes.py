"""The addresses that are served. A line is asked for by its name, never by a path."""

from pathlib import Path

import flask
import numpy as np
from flask.typing import ResponseReturnValue
from PIL import Image, ImageOps

from ocrtrain.errors import OcrtrainError
from ocrtrain.images.loading import as_png, decode
from ocrtrain.review.api import Api
from ocrtrain.review.catalogue import Catalogue
from ocrtrain.review.guard import guard
from ocrtrain.review.request import Request
from ocrtrain.review.training import Training
from ocrtrain.runtime.files import read_bytes

_STATIC = Path(__file__).parent / "static"
# Windows takes these from a registry that other programs spoil.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_MOST_REQUEST_BYTES = 4 << 20


def make_app(catalogue: Catalogue, training: Training, token: str) -> flask.Flask:
    app = flask.Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = _MOST_REQUEST_BYTES
    app.register_error_handler(OcrtrainError, lambda error: ({"error": str(error)}, 400))
    guard(app, token)
    api = Api(catalogue, training)

    @app.post(f"/{token}/api/<name>")
    def call(name: str) -> ResponseReturnValue:
        if name.startswith("_") or name not in vars(Api):
            flask.abort(404)
        return flask.jsonify(getattr(api, name)(Request(flask.request.get_json())))

    @app.get(f"/{token}/", defaults={"name": "index.html"})
    @app.get(f"/{token}/static/<name>")
    def static_file(name: str) -> ResponseReturnValue:
        return flask.send_from_directory(_STATIC, name, mimetype=_TYPES.get(Path(name).suffix))

    @app.get(f"/{token}/line.png")
    def line_image() -> ResponseReturnValue:
        path = catalogue.require_inside(catalogue.line(flask.request.args["name"]).image)
        image = Image.fromarray(decode(read_bytes(path), path))
        # Grey ink on grey paper tires the eye.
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

    return app
