"""The annotators' web page. Every path starts with an annotator's secret."""

import json
import socket
from collections.abc import Sequence
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Any
from urllib.parse import urlsplit

from bitextlake.audit.answer_store import AnswerStore, ConflictError, Revision
from bitextlake.base.fingerprints import fingerprint
from bitextlake.base.languages import english_name, text_direction

_MAX_BODY = 2**15
_FILES = {
    "": ("page.html", "text/html"),
    "page.css": ("page.css", "text/css"),
    **{name: (name, "text/javascript") for name in ("page.js", "answers.js", "view.js")},
}
_INVALID_LINK = b"This link is not valid, or was withdrawn. Ask for yours again."
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class AuditServer(ThreadingHTTPServer):
    def __init__(self, host: str, port: int, stores: Sequence[AnswerStore]) -> None:
        self.address_family, self.stores = socket.AF_INET6 if ":" in host else socket.AF_INET, stores
        super().__init__((host, port), _Handler)


class _Handler(BaseHTTPRequestHandler):
    server: AuditServer
    timeout = 30

    def do_GET(self) -> None:
        store, name = self._route()
        try:
            if store and name is None:  # The page's own addresses are relative to the slash.
                self._send(HTTPStatus.FOUND, headers={"Location": f"{store.token}/"})
            elif store and name in _FILES:
                file, kind = _FILES[name]
                self._send(HTTPStatus.OK, (files("bitextlake.audit") / "page" / file).read_bytes(), kind)
            elif store and name == "batch":
                self._send_json(HTTPStatus.OK, _batch(store))
            elif store and name == "answers":
                self._send_json(HTTPStatus.OK, _answers(store))
            else:
                self._send(HTTPStatus.NOT_FOUND, _INVALID_LINK)
        except OSError as error:
            self._send(HTTPStatus.INTERNAL_SERVER_ERROR, f"The server cannot read its disk: {error.strerror}.".encode())

    def do_POST(self) -> None:
        """Replies with what is on disk for the item: the change itself or, in a conflict, another tab's."""
        try:
            length = int(self.headers.get("Content-Length", ""))
            if not 0 < length <= _MAX_BODY:
                raise ValueError("too long")
            body = self.rfile.read(length)
            store, name = self._route()
            if not store or name != "answer":
                return self._send(HTTPStatus.NOT_FOUND, _INVALID_LINK)
            status, stored = HTTPStatus.OK, store.save(Revision.model_validate_json(body))
        except ConflictError as conflict:
            status, stored = HTTPStatus.CONFLICT, conflict.stored
        except ValueError:
            return self._send(HTTPStatus.BAD_REQUEST, b"That is not an answer to one of your pairs. Reload the page.")
        except OSError as error:
            problem = f"The server cannot write to its disk: {error.strerror}."
            return self._send(HTTPStatus.INSUFFICIENT_STORAGE, problem.encode())
        return self._send_json(status, _for_page(stored))

    def _route(self) -> tuple[AnswerStore | None, str | None]:
        token, slash, name = urlsplit(self.path).path.removeprefix("/").partition("/")
        return next((store for store in self.server.stores if store.admits(token)), None), name if slash else None

    def _send_json(self, status: HTTPStatus, value: object) -> None:
        self._send(status, json.dumps(value).encode(), "application/json")

    def _send(
        self, status: HTTPStatus, body: bytes = b"", kind: str = "text/plain", headers: dict[str, str] | None = None
    ) -> None:
        self.send_response(status)
        own = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in (_HEADERS | own | (headers or {})).items():
            self.send_header(name, value)
        with suppress(ConnectionError):  # The tab was closed or reloaded.
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        """A log would hold the secrets."""


def _batch(store: AnswerStore) -> dict[str, Any]:
    scheme = store.audit.scheme.model_dump()
    for level, dumped in zip(store.audit.scheme.levels, scheme["levels"], strict=True):
        for answer, key in zip(dumped["answers"], level.keys, strict=True):
            answer["key"] = key
    codes = store.audit.facts.direction.split("-")
    return {
        # It names the batch in the browser's storage, which must not hold the link's secret.
        "id": fingerprint(store.audit.key, store.audit.fingerprint, store.annotator),
        "annotator": store.annotator,
        "scheme": scheme,
        "sides": [{"code": code, "name": english_name(code), "direction": text_direction(code)} for code in codes],
        "items": store.items,
        "answers": _answers(store),
    }


def _answers(store: AnswerStore) -> list[dict[str, Any]]:
    return [_for_page(stored) for stored in store.latest()]


def _for_page(stored: Revision) -> dict[str, Any]:
    return stored.model_dump(exclude={"labelled_at"})
