"""Works out a role's ports and its metrics path, which its flags, probes, Service and scraping all follow."""

from controlplane.domain.json_types import JsonObject
from controlplane.domain.paths import Member, Path
from controlplane.domain.render.settling import Settler
from controlplane.domain.runtimes import vllm

_CUSTOM_PORT = 8080
_MONITORING_PORT: Path = ("monitoring", "port")
_MONITORING_PATH: Path = ("monitoring", "path")


def settle_ports(settler: Settler, role: str) -> tuple[list[JsonObject], str]:
    """The server's ports, the serving one first, and the name of the one with the metrics."""
    ports = _custom_ports(settler) if settler.layered.runtime.is_custom else _runtime_ports(settler, role)
    taken = {(port["containerPort"], port["protocol"]) for port in ports}
    names = {port["name"] for port in ports}
    for port in map(_complete, settler.role.get("ports", ())):
        # Another name for a port that is already there adds nothing.
        if port["name"] not in names and (port["containerPort"], port["protocol"]) not in taken:
            ports.append(port)
            taken.add((port["containerPort"], port["protocol"]))
    return ports, _metrics_port(settler, ports)


def settle_metrics_path(settler: Settler) -> None:
    runtime, report, monitoring = settler.layered.runtime, settler.layered.report, settler.layered.spec["monitoring"]
    if not monitoring["enabled"]:
        return
    if setting := runtime.metrics_path_setting:
        path, written_at = settler.text(setting, _MONITORING_PATH) or (runtime.metrics_path, _MONITORING_PATH)
        if not path.startswith("/"):
            report.refuse(written_at, "must be a path such as /metrics; to switch metrics off, use monitoring.enabled")
        monitoring["path"] = path
        settler.decide(setting, path)
    elif not runtime.metrics_path_movable and monitoring["path"] != runtime.metrics_path:
        _cannot_follow(settler, _MONITORING_PATH, f"{runtime.name} always serves its metrics at {runtime.metrics_path}")
        monitoring["path"] = runtime.metrics_path


def _cannot_follow(settler: Settler, path: Path, cause: str) -> None:
    """A preset serves many runtimes, so what one of them cannot do is only a warning."""
    report = settler.layered.report
    if report.is_inherited(path):
        report.warn(path, f"{cause}, so that is used")
    else:
        report.refuse(path, f"{cause}; remove this")


def _complete(port: JsonObject) -> JsonObject:
    protocol = port.get("protocol", "TCP")
    return {"name": f"{protocol.lower()}-{port['containerPort']}", "protocol": protocol} | port


def _runtime_ports(settler: Settler, role: str) -> list[JsonObject]:
    layered = settler.layered
    declared = dict(layered.runtime.ports) | ({} if role == "server" else {"nixl": vllm.SIDE_CHANNEL})
    numbers: dict[str, int] = {}
    for name, port in declared.items():
        if name == "metrics" and not layered.spec["monitoring"]["enabled"]:
            continue
        fields: list[Path] = [(settler.key, "ports", Member(name), "containerPort")]
        if name == "metrics" and isinstance(layered.spec["monitoring"].get("port"), int):
            fields.append(_MONITORING_PORT)
        chosen = settler.number(port.setting, 65535, *fields)
        numbers[name] = chosen or (vllm.DECODE_PORT if (role, name) == ("decode", "http") else port.number)
        settler.decide(port.setting, numbers[name])
    for name, number in numbers.items():
        first = next(other for other in numbers if numbers[other] == number)
        if first != name:
            moved = name if number != declared[name].number else first
            found = settler.text(declared[moved].setting, (settler.key, "ports", Member(moved)), _MONITORING_PORT)
            path = found[1] if found else (settler.key, "ports")
            layered.report.refuse(path, f"the {first} and {name} ports would both be {number}; move one of them")
    return [_complete({"name": name, "containerPort": number}) for name, number in numbers.items()]


def _custom_ports(settler: Settler) -> list[JsonObject]:
    given = settler.role.get("ports", [])
    if not given:
        settler.layered.report.warn((settler.key, "ports"), f"is not set, so the server must listen on {_CUSTOM_PORT}")
    ranked = sorted(given, key=lambda port: (port.get("name") != "http", port.get("name") == "metrics"))
    return [_complete({"name": "http"} | (ranked[0] if ranked else {"containerPort": _CUSTOM_PORT}))]


def _metrics_port(settler: Settler, ports: list[JsonObject]) -> str:
    runtime, monitoring = settler.layered.runtime, settler.layered.spec["monitoring"]
    names = {key: str(port["name"]) for port in ports for key in (port["name"], port["containerPort"])}
    has_own = "metrics" in (runtime.ports or names)
    usual = "metrics" if has_own else str(ports[0]["name"])
    wanted = monitoring.get("port")
    if not monitoring["enabled"] or wanted is None or names.get(wanted) == usual:
        return usual
    if not runtime.is_custom:
        if not (has_own and isinstance(wanted, int)):  # otherwise a later layer has moved it
            _cannot_follow(settler, _MONITORING_PORT, f"{runtime.name} serves its metrics on its {usual} port")
        del monitoring["port"]
        return usual
    if wanted in names:
        return names[wanted]
    if isinstance(wanted, str):
        settler.layered.report.refuse(_MONITORING_PORT, f"no port is named {wanted}; add it to ports, or give a number")
        return usual
    ports.append(_complete({"containerPort": wanted} | ({} if has_own else {"name": "metrics"})))
    return str(ports[-1]["name"])
