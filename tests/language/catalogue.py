"""Specs that between them use every runtime and every option. The cluster tests and the pinned digests share them."""

from tests.language.writing import MINIMAL, spec_for

GPU = {"limits": {"nvidia.com/gpu": 1}}
QUEUE = {"maxReplicas": 4, "targetQueueLength": 5, "prometheusUrl": "http://prometheus.monitoring:9090"}
PICKED = {"gateway": {"name": "edge"}, "endpointPicker": {"name": "picker"}}
URIS = (
    "pvc://store",
    "pvc://store/a/model.joblib",
    "hf://org/model:v2",
    "s3://bucket/a",
    "gs://bucket/a",
    "https://models.example.com/a/model.joblib?version=2",
    "oci://registry.example.com/models/iris:3",
    "file:///opt/model",
)
ZONES = {"matchExpressions": [{"key": "zone", "operator": "In", "values": ["1", "2"]}]}
EVERY_ROLE_FIELD = {
    "replicas": 3,
    "image": "example.com/mlserver:2",
    "imagePullPolicy": "Always",
    "imagePullSecrets": [{"name": "registry"}],
    "command": ["/opt/bin/mlserver", "start"],
    "args": ["/srv/models"],
    "env": [
        {"name": "EMPTY", "value": ""},
        {"name": "TOKEN", "valueFrom": {"secretKeyRef": {"name": "keys", "key": "token", "optional": True}}},
        {"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
    ],
    "envFrom": [{"configMapRef": {"name": "settings"}, "prefix": "APP_"}],
    "ports": [{"name": "http", "containerPort": 9000}, {"containerPort": 9001, "protocol": "UDP"}],
    "resources": {"requests": {"cpu": 0.5, "memory": "0.5Gi", "nvidia.com/gpu": 1}, "limits": {"memory": "1024Mi"}},
    "sharedMemory": "2048Mi",
    "tolerations": [{"key": "spot", "value": "true", "effect": "NoExecute", "tolerationSeconds": 30}],
    "nodeSelector": {"pool": "gpu"},
    "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [ZONES]}}},
    "topologySpreadConstraints": [{"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "ScheduleAnyway"}],
    "priorityClassName": "serving",
    "runtimeClassName": "nvidia",
    "schedulerName": "other",
    "serviceAccountName": "models",
    "automountServiceAccountToken": True,
    "securityContext": {"readOnlyRootFilesystem": True},
    "podSecurityContext": {"fsGroup": 2000},
    "volumes": [{"name": "scratch", "emptyDir": {"sizeLimit": "1024Mi"}}],
    "volumeMounts": [{"name": "scratch", "mountPath": "/tmp"}],
    "startupProbe": {"failureThreshold": 900},
    "readinessProbe": {"grpc": {"port": 8081}},
    "livenessProbe": {"exec": {"command": ["true"]}},
    "lifecycle": {"preStop": {"sleep": {"seconds": 5}}},
    "terminationGracePeriodSeconds": 90,
    "podLabels": {"tier": "gold"},
    "podAnnotations": {"example.com/note": "a: b"},
    "strategy": {"rollingUpdate": {"maxSurge": 0}},
    "minReadySeconds": 5,
    "progressDeadlineSeconds": 7200,
    "disruptionBudget": {"maxUnavailable": "50%"},
    "remove": {"env": ["MLSERVER_PARALLEL_WORKERS"]},
}

BUILT_IN = {
    **{runtime: spec_for(runtime) for runtime in MINIMAL},
    **{f"{runtime} unmonitored": spec_for(runtime, monitoring={"enabled": False}) for runtime in MINIMAL},
    **{f"{runtime} on a GPU": spec_for(runtime, deployment={"resources": GPU}) for runtime in MINIMAL},
    **{uri: spec_for("mlserver", modelUri=uri, modelSecret="credentials") for uri in URIS},
    "every role field": spec_for("mlserver", deployment=EVERY_ROLE_FIELD),
    "hub with a token": spec_for("vllm", modelUri="hf://org/model:v2", modelSecret="credentials"),
    "hub file": spec_for("llama.cpp", modelUri="hf://org/model/small.gguf"),
    "several models": spec_for(
        "tensorflow-serving",
        runtimeConfig={"models": ["a", {"name": "b", "versions": [1, 2]}], "batching": {"max_batch_size": 8}},
    ),
    "properties": spec_for("torchserve", runtimeConfig={"load_models": ["a.mar", "b.mar"], "job_queue_size": 10}),
    "sharded": spec_for("tgi", deployment={"parallelism": {"tensor": 2}, "strategy": {"type": "Recreate"}}),
    "privileged root": spec_for("triton", deployment={"securityContext": {"privileged": True, "runAsUser": 0}}),
    "stopped": spec_for("triton", deployment={"replicas": 0}),
    "scaled on CPU": spec_for("triton", deployment={"autoscaling": {"minReplicas": 2, "maxReplicas": 5}}),
    "ingress": spec_for(
        "triton",
        routing={"ingress": {"host": "a.example.com", "ingressClassName": "nginx", "tlsSecretName": "tls"}},
    ),
    "prefill and decode": {"modelUri": "s3://bucket/llm", "prefillDeployment": {"replicas": 2}},
    "patched": spec_for(
        "tensorflow-serving",
        patches=[
            {"kind": "Service", "patch": {"spec": {"type": "NodePort"}}},
            {"kind": "Deployment", "patch": {"spec": {"strategy": {"type": "Recreate"}}}},
        ],
    ),
}

# These need custom resource definitions.
EXTENDED = {
    "scaled on its queue": spec_for("vllm", deployment={"autoscaling": QUEUE}),
    "route": spec_for(
        "triton",
        routing={
            "gateway": {"name": "edge", "namespace": "gates", "sectionName": "web", "hostnames": ["a.example.com"]}
        },
    ),
    "pool": {"modelId": "org/model", "prefillDeployment": {}, "decodeDeployment": {}, "routing": PICKED},
    "vllm on two nodes": spec_for("vllm", deployment={"parallelism": {"tensor": 8, "pipeline": 2, "nodes": 2}}),
    "sglang on two nodes": spec_for(
        "sglang",
        deployment={"parallelism": {"tensor": 16, "nodes": 2}, "autoscaling": QUEUE, "strategy": {"type": "Recreate"}},
    ),
    "decode on two nodes": {
        "modelId": "org/model",
        "decodeDeployment": {"parallelism": {"tensor": 4, "nodes": 2}, "autoscaling": {"maxReplicas": 2}},
        "routing": PICKED,
    },
}
