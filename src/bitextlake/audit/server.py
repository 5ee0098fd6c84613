"""The annotators' web page. Every path starts with an annotator's secret."""

import hmac
import json
import socket
from collections.abc import Sequence
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit

from bitextlake.audit.answers import Desk
from bitextlake.languages import english_name, text_direction

_MAX_BODY = 2**15
_FILES = {
    "": ("page.html", "text/html"),
    "page.js": ("page.js", "text/javascript"),
    "page.css": ("page.css", "text/css"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class AuditServer(ThreadingHTTPServer):
    def __init__(self, host: str, port: int, desks: Sequence[Desk]) -> None:
        self.address_family, self.desks = socket.AF_INET6 if ":" in host else socket.AF_INET, desks
        super().__init__((host, port), _Handler)


class _Handler(BaseHTTPRequestHandler):
    server: AuditServer
    timeout = 30

    def do_GET(self) -> None:
        desk, name = self._route()
        if desk and name is None:  # The page's own addresses are relative to the slash.
            self._send(HTTPStatus.FOUND, headers={"Location": f"{desk.token}/"})
        elif desk and name in _FILES:
            file, kind = _FILES[name]
            self._send(HTTPStatus.OK, (files("bitextlake.audit") / "page" / file).read_bytes(), kind)
        elif desk and name == "batch":
            self._send(HTTPStatus.OK, json.dumps(_batch(desk)).encode(), "application/json")
        else:
            self._send(HTTPStatus.NOT_FOUND, b"This link is not valid. Ask for yours again.")

    def do_POST(self) -> None:
        (desk, name), length = self._route(), self.headers.get("Content-Length", "")
        if not desk or name != "answer":
            return self._send(HTTPStatus.NOT_FOUND, b"This link is not valid.")
        try:
            if not 0 < int(length) <= _MAX_BODY:
                raise ValueError("too long")
            desk.save(dict(json.loads(self.rfile.read(int(length)))))
        except (ValueError, TypeError, RecursionError):
            return self._send(HTTPStatus.BAD_REQUEST, b"That is not an answer to one of your pairs.")
        except OSError:
            return self._send(HTTPStatus.INSUFFICIENT_STORAGE, b"The server could not store the answer.")
        return self._send(HTTPStatus.OK, b"Saved.")

    def _route(self) -> tuple[Desk | None, str | None]:
        token, slash, name = urlsplit(self.path).path.removeprefix("/").partition("/")
        desks = [desk for desk in self.server.desks if hmac.compare_digest(desk.token.encode(), token.encode())]
        return desks[0] if desks else None, name if slash else None

    def _send(
        self, status: HTTPStatus, body: bytes = b"", kind: str = "text/plain", headers: dict[str, str] | None = None
    ) -> None:
        self.send_response(status)
        own = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in (_HEADERS | own | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        """A log would hold the secrets."""


def _batch(desk: Desk) -> dict[str, Any]:
    scheme = desk.audit.scheme.model_dump()
    for level, found in zip(desk.audit.scheme.levels, scheme["levels"], strict=True):
        for answer, key in zip(found["answers"], level.keys, strict=True):
            answer["key"] = key
    codes = desk.audit.details["direction"].split("-")
    return {
        "annotator": desk.annotator,
        "scheme": scheme,
        "sides": [{"code": code, "name": english_name(code), "direction": text_direction(code)} for code in codes],
        "items": desk.items,
        "labels": {
            item: found.model_dump(include={"label", "flags", "comment"}) for item, found in desk.labels().items()
        },
    }
