"""Series with known rates in a real Prometheus. They are written ahead of the clock, so no test waits for a scrape."""

import json
import struct
import time
from contextlib import contextmanager

from controlplane.sandbox.admin import answers, direct_session
from controlplane.sandbox.installation import program
from controlplane.sandbox.process import Process
from controlplane.sandbox.tools import KUBERNETES
from tests.support.programs import free_port

INTERVAL = 15
# The pods of one histogram. Together: half under 0.1, 90% under 0.5, all under 1, at 10 a second.
FAST, SLOW = (4, 5, 5), (1, 4, 5)
# So the 95th is halfway from 0.5 to 1, and the 99th nine tenths of the way.
PERCENTILES = {"p50": 0.1, "p95": 0.75, "p99": 0.95}


@contextmanager
def running_prometheus(directory, config):
    (directory / "config.json").write_text(json.dumps(config))
    address = f"127.0.0.1:{free_port()}"
    command = [
        program(KUBERNETES, "prometheus"),
        "--config.file=config.json",
        f"--web.listen-address={address}",
        "--web.enable-remote-write-receiver",
        # The block in memory takes samples of any age that a test needs.
        "--storage.tsdb.min-block-duration=100d",
        "--storage.tsdb.max-block-duration=100d",
    ]
    process = Process("Prometheus", command, log=directory / "prometheus.log", cwd=directory)
    try:
        with direct_session() as session:
            process.wait_until(lambda: answers(session, f"http://{address}/-/ready"))
            yield Prometheus(f"http://{address}", session)
    finally:
        process.stop()


class Prometheus:
    def __init__(self, url, session):
        self.url, self._session = url, session

    def get(self, path, **form):
        answer = self._session.request("POST" if form else "GET", f"{self.url}/api/v1/{path}", data=form, timeout=30)
        assert answer.ok, answer.text
        return answer.json()["data"]

    def values(self, query):
        return [float(each["value"][1]) for each in self.get("query", query=query)["result"]]

    def write(self, labels, samples):
        """Remote write is protobuf inside snappy, of which a block of one literal is the simplest form."""
        series = b"".join(_field(1, _field(1, k.encode()) + _field(2, v.encode())) for k, v in sorted(labels.items()))
        series += b"".join(_field(2, b"\x09" + struct.pack("<d", v) + b"\x10" + _varint(t * 1000)) for t, v in samples)
        message = _field(1, series)
        block = _varint(len(message)) + b"\xfc" + struct.pack("<I", len(message) - 1) + message
        answer = self._session.post(f"{self.url}/api/v1/write", data=block, timeout=30)
        assert answer.ok, answer.text


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _field(number, content):
    return bytes([number << 3 | 2]) + _varint(len(content)) + content


class Target:
    """Something that is scraped. Times are seconds from its creation, and `gap` is a stretch with no scrape."""

    def __init__(self, prometheus, labels, *, since=-1500, until=600, every=INTERVAL, gap=(0, 0)):
        self._prometheus, self.labels, self.now = prometheus, labels, int(time.time())
        self._moments = [moment for moment in range(since, until, every) if not gap[0] <= moment < gap[1]]

    def curve(self, name, value_at, /, **labels):
        """Where `value_at` gives None, the series does not exist."""
        samples = [(self.now + moment, value) for moment in self._moments if (value := value_at(moment)) is not None]
        self._prometheus.write({**self.labels, **labels, "__name__": name}, samples)
        return self

    def gauge(self, name, value, /, **labels):
        return self.curve(name, lambda moment: value, **labels)

    def counter(self, name, rate, /, **labels):
        return self.curve(name, lambda moment: 1000 + rate * (moment - self._moments[0]), **labels)

    def histogram(self, name, rates, /, scale=1, **labels):
        """`rates` are those of the buckets up to 0.1, 0.5 and 1, times `scale`."""
        for bound, rate in zip((0.1 * scale, 0.5 * scale, 1 * scale, "+Inf"), (*rates, rates[-1]), strict=True):
            self.counter(f"{name}_bucket", rate, le=str(bound), **labels)
        return self.counter(f"{name}_count", rates[-1], **labels)
