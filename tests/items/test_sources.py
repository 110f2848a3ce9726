import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tamperlab.errors import InputError
from tamperlab.items.sources import item_files

COMMIT = "a" * 40
FILES = {
    f"data/{name}.jsonl": json.dumps({"id": name, "context": "c", "original": "o", "tampered": "t"})
    for name in ("test", "train")
} | {"weights.bin": "never fetched"}

LOAD = """
import sys
from tamperlab.errors import InputError
from tamperlab.items.loading import load_items
for address in sys.argv[1:]:
    try:
        print(*(item.id for item in load_items(address)))
    except InputError as error:
        print(error)
"""


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def do_HEAD(self):
        self.server.paths.append(self.path)
        name = self.path.partition(f"/resolve/{COMMIT}/")[2]
        listing = [{"type": "file", "path": p, "size": len(text), "oid": COMMIT} for p, text in FILES.items()]
        info = {"id": "lab/set", "sha": COMMIT, "siblings": [{"rfilename": path} for path in FILES]}
        body = FILES.get(name) or json.dumps(listing if "/tree/" in self.path else info)
        known = "/lab/set/" in self.path
        self.send_response(200 if known else 404)
        headers = {"Content-Length": len(body), "ETag": f'"{len(body)}"', "X-Repo-Commit": COMMIT}
        for header, value in (headers | ({} if known else {"X-Error-Code": "RepoNotFound"})).items():
            self.send_header(header, str(value))
        self.end_headers()
        return body.encode()

    def log_message(self, *arguments):
        pass


def test_a_hub_dataset_loads_whole_or_by_file_through_the_real_client(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.paths = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        # The client reads its settings when it is imported, so it needs a process of its own.
        environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")} | {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path),
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "NO_PROXY": "127.0.0.1",
        }
        addresses = ["hf://datasets/lab/set@v1/data/test.jsonl", "hf://lab/set", "hf://lab/gone"]
        run = subprocess.run(
            [sys.executable, "-c", LOAD, *addresses], env=environment, capture_output=True, text=True
        )
        server.shutdown()
    assert run.stdout.splitlines()[:2] == ["test", "test train"], run.stderr
    assert "hf://lab/gone: no such dataset" in run.stdout
    assert any(path.endswith("/revision/v1") for path in server.paths)
    assert not any("weights.bin" in path for path in server.paths)


@pytest.mark.parametrize("source", ["hf://lab", "hf://lab/set/../../x", "missing.csv", "", "."])
def test_a_source_that_holds_nothing_is_refused(source):
    with pytest.raises(InputError):
        item_files(source)
