"""The one part of TensorFlow Serving that charts depend on, for a pod that the sandbox only marks as ready."""

import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count

_FLAG = "--monitoring_config_file="
_REST_PORT = 8501


def metrics_path(pod, config_maps):
    """Found as the server would: from its flag, through the mount, to the file."""
    container = pod["spec"]["containers"][0]
    (file,) = (each.removeprefix(_FLAG) for each in container["args"] if each.startswith(_FLAG))
    folder, _, name = file.rpartition("/")
    (mount,) = (each for each in container["volumeMounts"] if each["mountPath"] == folder)
    (volume,) = (each for each in pod["spec"]["volumes"] if each["name"] == mount["name"])
    (config,) = (each for each in config_maps if each["metadata"]["name"] == volume["configMap"]["name"])
    return re.search(r'enable: true\s+path: "(.+)"', config["data"][name])[1]


@contextmanager
def exporting(pod, config_maps):
    """Answers scrapes at the pod's own address. Each finds 20 more requests than the last."""
    path, requests = metrics_path(pod, config_maps), count(step=20)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            series = ':tensorflow:serving:request_latency_count{model_name="resnet",API="Predict",entrypoint="REST"}'
            self.send_response(200 if self.path == path else 404)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(f"{series} {next(requests)}\n".encode())

        def log_message(self, *arguments):
            pass

    with HTTPServer((pod["status"]["podIP"], _REST_PORT), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
