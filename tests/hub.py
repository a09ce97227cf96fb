"""A stand-in for the Hugging Face Hub on loopback, with the routes that its real clients use."""

import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

COMMIT = "a" * 40


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def reply(self, body, status=200, **headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {
            "Content_Length": len(data),
            "X_Repo_Commit": COMMIT,
            **headers,
        }.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def do_GET(self):
        url = urlsplit(self.path)
        route = re.fullmatch(
            r"(?:/api)?/datasets/([^/]+/[^/]+)(?:/([\w-]+)/[^/]+/?(.*))?", unquote(url.path)
        )
        if not route or route[1] not in self.server.datasets:
            return self.reply({}, 404, X_Error_Code="RepoNotFound")
        name, action, path = route.groups()
        files = self.server.datasets[name]
        entries = [
            {"type": "file", "path": p, "size": len(d), "oid": "0"} for p, d in files.items()
        ]
        entries += [
            {"type": "directory", "path": d, "oid": "0"}
            for d in {p.rpartition("/")[0] for p in files} - {""}
        ]
        if action in (None, "revision"):
            return self.reply(
                {"id": name, "sha": COMMIT, "siblings": [{"rfilename": p} for p in files]}
            )
        if action == "paths-info":
            asked = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())["paths"]
            return self.reply([entry for entry in entries if entry["path"] in asked])
        if action == "tree":
            deep = "recursive=true" in url.query.lower()
            inside = [
                e for e in entries if e["path"].rpartition("/")[0] == path or (deep and not path)
            ]
            if inside:
                return self.reply(inside)
        if action != "resolve" or path not in files:
            return self.reply({}, 404, X_Error_Code="EntryNotFound")
        data, tag = files[path], f'"{hashlib.sha256(files[path]).hexdigest()}"'
        if span := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            return self.reply(data[int(span[1]) : int(span[2]) + 1], 206, ETag=tag)
        return self.reply(data, ETag=tag)

    do_HEAD = do_POST = do_GET


@contextmanager
def running_hub(datasets):
    """Serves `{dataset: {path: bytes}}`, and yields its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.datasets = datasets
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
