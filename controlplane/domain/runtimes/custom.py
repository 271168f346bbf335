"""The user's own server: their image, ports and metrics. Nothing is assumed about its flags or its user."""

from controlplane.domain.runtimes.base import Launch, Runtime, Server, variables


def _launch(server: Server) -> Launch:
    if server.config:
        server.findings.refuse(("runtimeConfig",), "a custom server has no known settings; pass them in args or env")
    env = variables(MODEL_ID=server.model_id, MODEL_PATH=server.model.path) if server.model.directory else []
    return Launch(server.tcp_check(), server.tcp_check(), env=env)


RUNTIME = Runtime(name="custom", launch=_launch, metrics_path_movable=True, group_args=lambda leader: [])
