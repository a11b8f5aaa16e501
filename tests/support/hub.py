"""A mirror of Hugging Face and ModelScope on loopback. It serves some folders, and no others."""

import hashlib
import json
import re
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

# A mirror's listing may be of another commit than its files.
COMMIT, STALE = "a" * 40, "b" * 40


@contextmanager
def mirror(models):
    """Yields the server, whose `requests` lists the paths asked for.

    Its `is_cutting` breaks off weights, and its `is_stalling` keeps answers from ending.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            route = re.match(r"(/api/models|/api/v1/models)?/([^/]+/[^/?]+)/?([^?]*)", self.path)
            if not route or (folder := models.get(route[2])) is None:
                return self._send(403, b"")
            files = {path.name: path.read_bytes() for path in folder.iterdir()}
            asked = parse_qs(self.path.partition("?")[2]).get("FilePath")
            if asked or not route[1]:
                name = asked[0] if asked else route[3].rpartition("/")[2]
                return self._send(200, files[name], cut=server.is_cutting and name.endswith(".bin"))
            body = {"id": route[2], "sha": STALE, "siblings": [{"rfilename": n} for n in files]}
            if "v1" in route[1]:
                listed = [{"Path": name, "Size": len(data)} for name, data in files.items()]
                body = {"Code": 200, "Data": {"Files": listed}}
            elif route[3].startswith("tree"):
                return self._send(404, b"")
            return self._send(200, json.dumps(body).encode())

        do_HEAD = do_GET  # noqa: N815

        def _send(self, status, data, cut=False):
            self.send_response(status)
            while server.is_stalling:  # silence would run into the client's timeout
                self.send_header("X-Wait", "1")
                self.flush_headers()
                time.sleep(1)
            self.send_header("Content-Length", str(len(data)))
            self.send_header("ETag", f'"{_digest(data)}"')
            self.send_header("X-Repo-Commit", COMMIT)
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(data[:1000] if cut else data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.is_cutting, server.is_stalling = [], False, False
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.is_stalling = False
            server.shutdown()


def _digest(data):
    return hashlib.sha1(data).hexdigest()
