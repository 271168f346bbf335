"""For each runtime: what two pods export, and every line of every panel, worked out by hand."""

from tests.metrics.series import FAST, PERCENTILES, SLOW

INFER = "/v2/models/{model_name}/infer"
SUCCESSES = "model_infer_request_success_total"
FAILURES = "model_infer_request_failure_total"


def tensorflow_serving(a, b):
    prefix = ":tensorflow:serving:"
    a.histogram(f"{prefix}request_latency", FAST, 1e6, model_name="m", API="predict", entrypoint="REST")
    b.histogram(f"{prefix}request_latency", SLOW, 1e6, model_name="m", API="Predict", entrypoint="GRPC")
    a.histogram(f"{prefix}request_latency", (7, 7, 7), 1e6, model_name="m", API="GetModelStatus", entrypoint="REST")
    a.counter(f"{prefix}request_count", 12, model_name="m", status="OK")
    a.counter(f"{prefix}request_count", 2, model_name="m", status="INVALID_ARGUMENT")
    a.histogram(f"{prefix}batching_session:queuing_latency", FAST, 1e6)
    b.histogram(f"{prefix}batching_session:queuing_latency", SLOW, 1e6)
    return {"requests": 5 + 5 + 2, "errors": 2, "latency": PERCENTILES, "queue_time": PERCENTILES}


def torchserve(a, b):
    for pod, requests, microseconds in ((a, 9, 90_000), (b, 1, 110_000)):
        pod.counter("ts_inference_requests_total", requests, model_name="m")
        pod.counter("ts_inference_latency_microseconds", microseconds, model_name="m")
        pod.counter("ts_queue_latency_microseconds", 5000, model_name="m")
        pod.counter("Requests2XX", 50)
    a.counter("Requests4XX", 0.5).counter("Requests5XX", 0.25)
    return {"requests": 10.5, "errors": 0.75, "latency": {"mean": 0.2 / 10}, "queue_time": {"mean": 0.01 / 10}}


def triton(a, b):
    for pod, successes in ((a, 6), (b, 2)):
        pod.counter("nv_inference_request_success", successes, model="m")
        pod.counter("nv_inference_request_duration_us", 200_000, model="m")
        pod.counter("nv_inference_queue_duration_us", 4000, model="m")
        pod.gauge("nv_inference_pending_request_count", 3, model="m")
    a.counter("nv_inference_request_failure", 1, model="m", reason="BACKEND")
    b.counter("nv_inference_request_failure", 2, model="m")
    latency, waited = {"mean": 0.4 / 8}, {"mean": 0.008 / 8}
    return {"requests": 8 + 3, "errors": 3, "latency": latency, "queue": {"waiting": 6}, "queue_time": waited}


def mlserver(a, b):
    for pod, buckets in ((a, FAST), (b, SLOW)):
        pod.counter(SUCCESSES, 4, model="m").counter(FAILURES, 1, model="m")
        pod.counter("model_infer_request_duration_sum", 1, model="m")
        pod.counter("model_infer_request_duration_count", 5, model="m")
        pod.histogram("rest_server_request_duration_seconds", buckets, path=INFER)
        pod.histogram("rest_server_request_duration_seconds", (9, 9, 9), path="/v2/models/{model_name}/ready")
        pod.gauge("rest_server_requests_in_progress", 2, method="POST")
        pod.gauge("rest_server_requests_in_progress", 1, method="GET")
    a.counter("rest_server_requests_total", 1, path=INFER, status_code="500")
    a.counter("rest_server_requests_total", 0.5, path=INFER, status_code="422")
    return {"requests": 8 + 2 + 0.5, "errors": 2.5, "latency": PERCENTILES, "queue": {"in progress": 4}}


def _llm_histograms(a, b, *names):
    for position, name in enumerate(names):
        a.histogram(name, FAST, 10**-position)
        b.histogram(name, SLOW, 10**-position)
    return [{line: value / 10**position for line, value in PERCENTILES.items()} for position in range(len(names))]


def vllm(a, b):
    latency, first = _llm_histograms(a, b, "vllm:e2e_request_latency_seconds", "vllm:time_to_first_token_seconds")
    for pod in (a, b):
        pod.counter("vllm:request_success_total", 4, finished_reason="stop")
        pod.gauge("vllm:num_requests_waiting", 1).gauge("vllm:num_requests_running", 7)
        pod.counter("vllm:generation_tokens_total", 300).counter("vllm:prompt_tokens_total", 1000)
    a.counter("vllm:request_success_total", 0.25, finished_reason="abort")
    # The same failures, seen by the engine and by the HTTP server.
    a.counter("vllm:request_success_total", 1, finished_reason="error")
    a.counter("http_requests_total", 1, handler="/v1/completions", method="POST", status="5xx")
    b.counter("http_requests_total", 0.5, handler="/v1/chat/completions", method="POST", status="4xx")
    b.counter("http_requests_total", 3, handler="/v1/models", method="GET", status="4xx")
    # One pod has the old names, and the other has both.
    for pod, buckets, used, hits, queries in ((a, FAST, 0.2, 90, 100), (b, SLOW, 0.6, 30, 300)):
        pod.histogram("vllm:time_per_output_token_seconds", buckets).gauge("vllm:gpu_cache_usage_perc", used)
        pod.counter("vllm:gpu_prefix_cache_hits_total", hits).counter("vllm:gpu_prefix_cache_queries_total", queries)
    b.histogram("vllm:inter_token_latency_seconds", SLOW).gauge("vllm:kv_cache_usage_perc", 0.6)
    b.counter("vllm:prefix_cache_hits_total", 30).counter("vllm:prefix_cache_queries_total", 300)
    return {
        "requests": 8 + 0.25 + 1 + 0.5,
        "errors": 0.25 + 1 + 0.5,
        "latency": latency,
        "queue": {"waiting": 2, "running": 14},
        "tokens": {"generated": 600, "prompt": 2000},
        "first_token": first,
        "inter_token": PERCENTILES,
        "kv_cache": {"used": 0.4},
        "prefix_hits": {"hits": 120 / 400},
    }


def sglang(a, b):
    names = ("e2e_request_latency", "time_to_first_token", "inter_token_latency")
    latency, first, between = _llm_histograms(a, b, *(f"sglang:{name}_seconds" for name in names))
    for pod, share in ((a, 0.2), (b, 0.8)):
        pod.counter("sglang:num_requests_total", 3)
        pod.counter("sglang:generation_tokens_total", 50).counter("sglang:prompt_tokens_total", 70)
        for rank in "01":
            pod.gauge("sglang:num_queue_reqs", 2, tp_rank=rank).gauge("sglang:num_running_reqs", 5, tp_rank=rank)
            pod.gauge("sglang:token_usage", share, tp_rank=rank).gauge("sglang:cache_hit_rate", share / 2, tp_rank=rank)
    a.counter("sglang:http_responses_total", 1, endpoint="/generate", method="POST", status_code="400")
    a.counter("sglang:http_responses_total", 9, endpoint="/health", method="GET", status_code="503")
    b.counter("sglang:num_aborted_requests_total", 0.5)
    return {
        "requests": 6 + 1,
        "errors": 1.5,
        "latency": latency,
        "queue": {"waiting": 4, "running": 10},
        "tokens": {"generated": 100, "prompt": 140},
        "first_token": first,
        "inter_token": between,
        "kv_cache": {"used": 0.5},
        "prefix_hits": {"hits": 0.25},
    }


def tgi(a, b):
    latency, between = _llm_histograms(a, b, "tgi_request_duration", "tgi_request_mean_time_per_token_duration")
    for pod in (a, b):
        pod.counter("tgi_request_count", 6).counter("tgi_request_failure", 1, err="validation")
        pod.gauge("tgi_queue_size", 4).gauge("tgi_batch_current_size", 8)
        pod.counter("tgi_request_generated_tokens_sum", 20).counter("tgi_request_input_length_sum", 35)
    queue, tokens = {"waiting": 8, "running": 16}, {"generated": 40, "prompt": 70}
    return {"requests": 12, "errors": 2, "latency": latency, "queue": queue, "tokens": tokens, "inter_token": between}


def llama_cpp(a, b):
    for pod, generated in ((a, 30), (b, 10)):
        pod.counter("llamacpp:tokens_predicted_total", generated).counter("llamacpp:prompt_tokens_total", 6)
        pod.counter("llamacpp:tokens_predicted_seconds_total", 0.5)
        pod.gauge("llamacpp:requests_deferred", 1).gauge("llamacpp:requests_processing", 2)
    tokens = {"generated": 40, "prompt": 12}
    return {"tokens": tokens, "inter_token": {"mean": 1 / 40}, "queue": {"waiting": 2, "running": 4}}


SCENARIOS = {
    "tensorflow-serving": tensorflow_serving,
    "torchserve": torchserve,
    "triton": triton,
    "mlserver": mlserver,
    "vllm": vllm,
    "sglang": sglang,
    "tgi": tgi,
    "llama.cpp": llama_cpp,
}


def exporters(lab, a, b):
    """cAdvisor, kube-state-metrics and DCGM, which also see a pod of the service `iris-b`."""
    exporter, neighbour = lab.exporter(), {"namespace": "models", "pod": "iris-b-7d9f-x2"}
    first, second = ({"namespace": pod.labels["namespace"], "pod": pod.labels["pod"]} for pod in (a, b))
    for pod in (first, second, neighbour):
        for container in ({"container": "server"}, {"container": "POD"}, {}):
            exporter.counter("container_cpu_usage_seconds_total", 0.75, **pod, **container)
            exporter.gauge("container_memory_working_set_bytes", 2**30, **pod, **container)
        exporter.gauge("kube_pod_container_status_restarts_total", 2, container="server", **pod)
    own = {"namespace": "gpu-operator", "pod": "dcgm-exporter-1"}
    holders = [
        (20, first),
        (50, {**own, "exported_namespace": second["namespace"], "exported_pod": second["pod"]}),
        (80, {**own, "pod_namespace": second["namespace"], "pod_name": second["pod"]}),
        (100, neighbour),
    ]
    for busy, holder in holders:
        exporter.gauge("DCGM_FI_DEV_GPU_UTIL", busy, UUID=f"GPU-{busy}", **holder)
        exporter.gauge("DCGM_FI_DEV_FB_USED", 1024, UUID=f"GPU-{busy}", **holder)
    return {
        "cpu": {"used": 1.5},
        "memory": {"used": 2 * 2**30},
        "restarts": {"restarts": 4},
        "gpu": {"busy": 0.5},
        "gpu_memory": {"used": 3 * 2**30},
    }


def play(lab, runtime, name="iris", **options):
    """The service, its two pods, and the lines to expect. A bare number is a line named after its panel."""
    service = lab.service(runtime, name, **options)
    pods = lab.pod(service, "a"), lab.pod(service, "b")
    expected = SCENARIOS[runtime](*pods)
    return (
        service,
        pods,
        {panel: lines if isinstance(lines, dict) else {panel: lines} for panel, lines in expected.items()},
    )
