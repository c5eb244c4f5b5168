"""Keeps out other users of the machine, and other sites that the user's browser has open."""

import secrets
from urllib.parse import urlsplit

import flask

# Any port is allowed, since an SSH tunnel may use a different one. Other host names are refused,
# since a foreign site can make its own name resolve to this machine (DNS rebinding).
_HOSTS = ("127.0.0.1", "localhost", "::1")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_REFUSAL = "Open the whole address that `ocrtrain review` printed. It is new at every start.\n"


def guard(app: flask.Flask, token: str) -> None:
    """Requires the token at the start of every path.

    A cookie would not do: the browser would send it to every port of this machine.
    """

    @app.before_request
    def admit() -> flask.Response | None:
        request = flask.request
        given = request.path.split("/")[1]
        own_origin = f"http://{request.host}"
        if (
            urlsplit(own_origin).hostname in _HOSTS
            and request.headers.get("Origin", own_origin) == own_origin
            and secrets.compare_digest(given.encode(), token.encode())
        ):
            return None
        return flask.Response(_REFUSAL, 403, mimetype="text/plain")

    @app.after_request
    def restrict(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response
