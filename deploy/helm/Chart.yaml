apiVersion: v2
name: modelward
description: A web dashboard and REST control plane for model servers on Kubernetes, and its operator
type: application
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.27.0-0"
