# Written by deploy/generate.py.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: modelserviceconfigs.modelward.dev
spec:
  group: modelward.dev
  names:
    kind: ModelServiceConfig
    plural: modelserviceconfigs
    shortNames:
    - msc
    singular: modelserviceconfig
  scope: Namespaced
  versions:
  - name: v1
    additionalPrinterColumns:
    - name: Runtime
      jsonPath: .spec.runtime
      type: string
    - name: Ready
      jsonPath: .status.conditions[?(@.type=="Ready")].status
      type: string
    - name: Reason
      jsonPath: .status.conditions[?(@.type=="Ready")].reason
      type: string
    - name: Pods
      jsonPath: .status.readyPods
      type: integer
    - name: Wanted
      jsonPath: .status.wantedPods
      type: integer
    - name: Age
      jsonPath: .metadata.creationTimestamp
      type: date
    - name: Message
      jsonPath: .status.conditions[?(@.type=="Ready")].message
      priority: 1
      type: string
    schema:
      openAPIV3Schema:
        description: A model service, which Modelward's operator turns into pods.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            properties:
              name:
                maxLength: 63
                pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                type: string
            type: object
          spec:
            description: Its settings.
            properties:
              decodeDeployment:
                description: A disaggregated LLM's decode pods, in place of `deployment`.
                properties:
                  affinity:
                    description: As in a pod.
                    properties:
                      nodeAffinity:
                        description: By the node's labels.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      podAffinity:
                        description: Near other pods.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      podAntiAffinity:
                        description: Away from other pods.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  args:
                    description: Added to the runtime's flags. A flag replaces an inherited one.
                    items:
                      x-kubernetes-int-or-string: true
                    type: array
                  automountServiceAccountToken:
                    description: 'Default: false.'
                    type: boolean
                  autoscaling:
                    description: In place of `replicas`.
                    properties:
                      maxReplicas:
                        description: Required in one of the layers.
                        maximum: 10000
                        minimum: 1
                        type: integer
                      minReplicas:
                        description: 'Default: 1.'
                        maximum: 10000
                        minimum: 1
                        type: integer
                      prometheusUrl:
                        description: Where KEDA reaches Prometheus, from inside the cluster.
                        type: string
                      targetCPUUtilizationPercentage:
                        description: 'CPU use, as a percentage of the request. Default: 80.'
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      targetQueueLength:
                        description: Waiting requests for each replica. Needs KEDA.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                    type: object
                  command:
                    description: Replaces the runtime's program. Its flags are still passed.
                    items:
                      x-kubernetes-int-or-string: true
                    type: array
                  disruptionBudget:
                    description: 'Default: one pod at a time.'
                    properties:
                      enabled:
                        description: 'Default: true.'
                        type: boolean
                      maxUnavailable:
                        description: 'Default: 1.'
                        x-kubernetes-int-or-string: true
                    type: object
                  env:
                    description: Merged by name.
                    items:
                      description: An environment variable.
                      properties:
                        name:
                          description: The variable's name.
                          type: string
                        value:
                          description: 'Kept as typed: an unquoted `1.10` stays `1.10`. Kubernetes expands `$(NAME)`.'
                          x-kubernetes-int-or-string: true
                        valueFrom:
                          description: In place of `value`.
                          properties:
                            configMapKeyRef:
                              description: A key of a ConfigMap.
                              properties:
                                name:
                                  description: The object's name.
                                  type: string
                                key:
                                  description: The key.
                                  type: string
                                optional:
                                  description: Whether the pod may start without it.
                                  type: boolean
                              required:
                              - name
                              - key
                              type: object
                            fieldRef:
                              description: A field of the pod.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            resourceFieldRef:
                              description: A request or limit of the container.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            secretKeyRef:
                              description: A key of a Secret. Modelward never reads the value.
                              properties:
                                name:
                                  description: The object's name.
                                  type: string
                                key:
                                  description: The key.
                                  type: string
                                optional:
                                  description: Whether the pod may start without it.
                                  type: boolean
                              required:
                              - name
                              - key
                              type: object
                          type: object
                      required:
                      - name
                      type: object
                    type: array
                  envFrom:
                    description: Added to inherited ones.
                    items:
                      description: Variables from every key of a Secret or ConfigMap.
                      properties:
                        configMapRef:
                          description: The ConfigMap.
                          properties:
                            name:
                              description: The object's name.
                              type: string
                            optional:
                              description: Whether the pod may start without it.
                              type: boolean
                          required:
                          - name
                          type: object
                        prefix:
                          description: Put before each name.
                          type: string
                        secretRef:
                          description: The Secret.
                          properties:
                            name:
                              description: The object's name.
                              type: string
                            optional:
                              description: Whether the pod may start without it.
                              type: boolean
                          required:
                          - name
                          type: object
                      type: object
                    type: array
                  image:
                    description: 'Default: the runtime''s pinned image.'
                    type: string
                  imagePullPolicy:
                    description: As in a pod.
                    enum:
                    - Always
                    - IfNotPresent
                    - Never
                    type: string
                  imagePullSecrets:
                    description: Secrets for registries.
                    items:
                      description: Another object in the same namespace.
                      properties:
                        name:
                          description: The object's name.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  lifecycle:
                    description: As in a container.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  livenessProbe:
                    description: 'Default: the runtime''s own check.'
                    properties:
                      exec:
                        description: One of four kinds of check.
                        properties:
                          command:
                            description: The program and its arguments.
                            items:
                              x-kubernetes-int-or-string: true
                            type: array
                        required:
                        - command
                        type: object
                      failureThreshold:
                        description: Failures in a row that count as unhealthy.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      grpc:
                        description: One of four kinds of check.
                        properties:
                          port:
                            description: The port.
                            maximum: 65535
                            minimum: 1
                            type: integer
                          service:
                            description: The service to ask about.
                            x-kubernetes-int-or-string: true
                        required:
                        - port
                        type: object
                      httpGet:
                        description: One of four kinds of check.
                        properties:
                          httpHeaders:
                            description: Sent with each check.
                            items:
                              description: A header of an HTTP check.
                              properties:
                                name:
                                  description: Its name.
                                  type: string
                                value:
                                  description: Its value.
                                  x-kubernetes-int-or-string: true
                              required:
                              - name
                              - value
                              type: object
                            type: array
                          path:
                            description: The path.
                            type: string
                          port:
                            description: 'Default: the serving port.'
                            x-kubernetes-int-or-string: true
                          scheme:
                            description: 'Default: HTTP.'
                            enum:
                            - HTTP
                            - HTTPS
                            type: string
                        type: object
                      initialDelaySeconds:
                        description: Wait before the first check.
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      periodSeconds:
                        description: Time between checks.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      successThreshold:
                        description: Passes in a row that count as healthy.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      tcpSocket:
                        description: One of four kinds of check.
                        properties:
                          port:
                            description: The port.
                            x-kubernetes-int-or-string: true
                        required:
                        - port
                        type: object
                      timeoutSeconds:
                        description: Time allowed for an answer.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                    type: object
                  minReadySeconds:
                    description: As in a Deployment.
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  nodeSelector:
                    additionalProperties:
                      x-kubernetes-int-or-string: true
                    description: Labels that a node must have.
                    type: object
                  parallelism:
                    description: For vllm, sglang, tgi.
                    properties:
                      data:
                        description: Copies of the model inside one replica.
                        maximum: 1024
                        minimum: 1
                        type: integer
                      nodes:
                        description: Pods in one replica. More than 1 renders a LeaderWorkerSet.
                        maximum: 1024
                        minimum: 1
                        type: integer
                      pipeline:
                        description: Stages that each hold some layers.
                        maximum: 1024
                        minimum: 1
                        type: integer
                      tensor:
                        description: GPUs that share each layer.
                        maximum: 1024
                        minimum: 1
                        type: integer
                    type: object
                  podAnnotations:
                    additionalProperties:
                      x-kubernetes-int-or-string: true
                    description: Extra annotations on the pods.
                    type: object
                  podLabels:
                    additionalProperties:
                      x-kubernetes-int-or-string: true
                    description: Extra labels on the pods.
                    type: object
                  podSecurityContext:
                    description: 'The pod''s. Default: not root, where the image allows it.'
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  ports:
                    description: Merged by name. Flags, probes, the Service and scraping follow.
                    items:
                      description: A port of the server.
                      properties:
                        name:
                          description: '`http`, `grpc` and `metrics` move the runtime''s own ports.'
                          type: string
                        containerPort:
                          description: The number.
                          maximum: 65535
                          minimum: 1
                          type: integer
                        protocol:
                          description: 'Default: TCP.'
                          enum:
                          - TCP
                          - UDP
                          - SCTP
                          type: string
                      required:
                      - containerPort
                      type: object
                    type: array
                  priorityClassName:
                    description: As in a pod.
                    type: string
                  progressDeadlineSeconds:
                    description: 'Default: the startup probe''s allowance plus 20 minutes.'
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                  readinessProbe:
                    description: 'Default: the runtime''s own check.'
                    properties:
                      exec:
                        description: One of four kinds of check.
                        properties:
                          command:
                            description: The program and its arguments.
                            items:
                              x-kubernetes-int-or-string: true
                            type: array
                        required:
                        - command
                        type: object
                      failureThreshold:
                        description: Failures in a row that count as unhealthy.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      grpc:
                        description: One of four kinds of check.
                        properties:
                          port:
                            description: The port.
                            maximum: 65535
                            minimum: 1
                            type: integer
                          service:
                            description: The service to ask about.
                            x-kubernetes-int-or-string: true
                        required:
                        - port
                        type: object
                      httpGet:
                        description: One of four kinds of check.
                        properties:
                          httpHeaders:
                            description: Sent with each check.
                            items:
                              description: A header of an HTTP check.
                              properties:
                                name:
                                  description: Its name.
                                  type: string
                                value:
                                  description: Its value.
                                  x-kubernetes-int-or-string: true
                              required:
                              - name
                              - value
                              type: object
                            type: array
                          path:
                            description: The path.
                            type: string
                          port:
                            description: 'Default: the serving port.'
                            x-kubernetes-int-or-string: true
                          scheme:
                            description: 'Default: HTTP.'
                            enum:
                            - HTTP
                            - HTTPS
                            type: string
                        type: object
                      initialDelaySeconds:
                        description: Wait before the first check.
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      periodSeconds:
                        description: Time between checks.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      successThreshold:
                        description: Passes in a row that count as healthy.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      tcpSocket:
                        description: One of four kinds of check.
                        properties:
                          port:
                            description: The port.
                            x-kubernetes-int-or-string: true
                        required:
                        - port
                        type: object
                      timeoutSeconds:
                        description: Time allowed for an answer.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                    type: object
                  remove:
                    description: Drops inherited entries.
                    properties:
                      args:
                        description: Flags, by name.
                        items:
                          type: string
                        type: array
                      env:
                        description: Variables, by name.
                        items:
                          type: string
                        type: array
                      tolerations:
                        description: Tolerations, by key.
                        items:
                          type: string
                        type: array
                    type: object
                  replicas:
                    description: 'Default: 1. With 0 the service is stopped.'
                    maximum: 10000
                    minimum: 0
                    type: integer
                  resources:
                    description: 'Default: none, except the GPUs that `parallelism` needs.'
                    properties:
                      limits:
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                        description: 'Such as `{nvidia.com/gpu: 1}`.'
                        type: object
                      requests:
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                        description: 'Such as `{cpu: 500m, memory: 1Gi}`.'
                        type: object
                    type: object
                  runtimeClassName:
                    description: As in a pod.
                    type: string
                  schedulerName:
                    description: As in a pod.
                    type: string
                  securityContext:
                    description: 'The server container''s. Default: no privileges.'
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  serviceAccountName:
                    description: As in a pod.
                    type: string
                  sharedMemory:
                    description: 'The size of /dev/shm. Default: unlimited, for runtimes that need it.'
                    x-kubernetes-int-or-string: true
                  startupProbe:
                    description: 'Default: allows 10 minutes for loading, and 60 for an LLM.'
                    properties:
                      exec:
                        description: One of four kinds of check.
                        properties:
                          command:
                            description: The program and its arguments.
                            items:
                              x-kubernetes-int-or-string: true
                            type: array
                        required:
                        - command
                        type: object
                      failureThreshold:
                        description: Failures in a row that count as unhealthy.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      grpc:
                        description: One of four kinds of check.
                        properties:
                          port:
                            description: The port.
                            maximum: 65535
                            minimum: 1
                            type: integer
                          service:
                            description: The service to ask about.
                            x-kubernetes-int-or-string: true
                        required:
                        - port
                        type: object
                      httpGet:
                        description: One of four kinds of check.
                        properties:
                          httpHeaders:
                            description: Sent with each check.
                            items:
                              description: A header of an HTTP check.
                              properties:
                                name:
                                  description: Its name.
                                  type: string
                                value:
                                  description: Its value.
                                  x-kubernetes-int-or-string: true
                              required:
                              - name
                              - value
                              type: object
                            type: array
                          path:
                            description: The path.
                            type: string
                          port:
                            description: 'Default: the serving port.'
                            x-kubernetes-int-or-string: true
                          scheme:
                            description: 'Default: HTTP.'
                            enum:
                            - HTTP
                            - HTTPS
                            type: string
                        type: object
                      initialDelaySeconds:
                        description: Wait before the first check.
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      periodSeconds:
                        description: Time between checks.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      successThreshold:
                        description: Passes in a row that count as healthy.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      tcpSocket:
                        description: One of four kinds of check.
                        properties:
                          port:
                            description: The port.
                            x-kubernetes-int-or-string: true
                        required:
                        - port
                        type: object
                      timeoutSeconds:
                        description: Time allowed for an answer.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                    type: object
                  strategy:
                    description: 'Default: start a new pod before stopping an old one.'
                    properties:
                      rollingUpdate:
                        description: For RollingUpdate.
                        properties:
                          maxSurge:
                            description: 'Extra pods. Default: 25%. With 0, no spare GPU is needed.'
                            x-kubernetes-int-or-string: true
                          maxUnavailable:
                            description: 'Missing pods. Default: 0, or 1 when `maxSurge` is 0.'
                            x-kubernetes-int-or-string: true
                        type: object
                      type:
                        description: 'Default: RollingUpdate. Recreate stops every pod first.'
                        enum:
                        - RollingUpdate
                        - Recreate
                        type: string
                    type: object
                  terminationGracePeriodSeconds:
                    description: As in a pod.
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  tolerations:
                    description: Added to inherited ones.
                    items:
                      description: Lets pods onto nodes with a taint.
                      properties:
                        effect:
                          description: 'Default: any.'
                          enum:
                          - NoSchedule
                          - PreferNoSchedule
                          - NoExecute
                          - ''
                          type: string
                        key:
                          description: The taint's key. None, with `Exists`, matches every taint.
                          type: string
                        operator:
                          description: 'Default: Equal.'
                          enum:
                          - Equal
                          - Exists
                          type: string
                        tolerationSeconds:
                          description: How long a pod stays after a `NoExecute` taint appears.
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        value:
                          description: The taint's value, for `Equal`.
                          x-kubernetes-int-or-string: true
                      type: object
                    type: array
                  topologySpreadConstraints:
                    description: As in a pod.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  volumeMounts:
                    description: Merged by path.
                    items:
                      description: Where the server sees a volume.
                      properties:
                        name:
                          description: The volume.
                          type: string
                        mountPath:
                          description: The path in the container.
                          type: string
                        readOnly:
                          description: 'Default: false.'
                          type: boolean
                        subPath:
                          description: A path inside the volume.
                          type: string
                      required:
                      - name
                      - mountPath
                      type: object
                    type: array
                  volumes:
                    description: As in a pod. Merged by name.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                type: object
              deployment:
                description: The pods. In a preset or an override it applies to every role.
                properties:
                  affinity:
                    description: As in a pod.
                    properties:
                      nodeAffinity:
                        description: By the node's labels.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      podAffinity:
                        description: Near other pods.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      podAntiAffinity:
                        description: Away from other pods.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  args:
                    description: Added to the runtime's flags. A flag replaces an inherited one.
                    items:
                      x-kubernetes-int-or-string: true
                    type: array
                  automountServiceAccountToken:
                    description: 'Default: false.'
                    type: boolean
                  autoscaling:
                    description: In place of `replicas`.
                    properties:
                      maxReplicas:
                        description: Required in one of the layers.
                        maximum: 10000
                        minimum: 1
                        type: integer
                      minReplicas:
                        description: 'Default: 1.'
                        maximum: 10000
                        minimum: 1
                        type: integer
                      prometheusUrl:
                        description: Where KEDA reaches Prometheus, from inside the cluster.
                        type: string
                      targetCPUUtilizationPercentage:
                        description: 'CPU use, as a percentage of the request. Default: 80.'
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      targetQueueLength:
                        description: Waiting requests for each replica. Needs KEDA.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                    type: object
                  command:
                    description: Replaces the runtime's program. Its flags are still passed.
                    items:
                      x-kubernetes-int-or-string: true
                    type: array
                  disruptionBudget:
                    description: 'Default: one pod at a time.'
                    properties:
                      enabled:
                        description: 'Default: true.'
                        type: boolean
                      maxUnavailable:
                        description: 'Default: 1.'
                        x-kubernetes-int-or-string: true
                    type: object
                  env:
                    description: Merged by name.
                    items:
                      description: An environment variable.
                      properties:
                        name:
                          description: The variable's name.
                          type: string
                        value:
                          description: 'Kept as typed: an unquoted `1.10` stays `1.10`. Kubernetes expands `$(NAME)`.'
                          x-kubernetes-int-or-string: true
                        valueFrom:
                          description: In place of `value`.
                          properties:
                            configMapKeyRef:
                              description: A key of a ConfigMap.
                              properties:
                                name:
                                  description: The object's name.
                                  type: string
                                key:
                                  description: The key.
                                  type: string
                                optional:
                                  description: Whether the pod may start without it.
                                  type: boolean
                              required:
                              - name
                              - key
                              type: object
                            fieldRef:
                              description: A field of the pod.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            resourceFieldRef:
                              description: A request or limit of the container.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            secretKeyRef:
                              description: A key of a Secret. Modelward never reads the value.
                              properties:
                                name:
                                  description: The object's name.
                                  type: string
                                key:
                                  description: The key.
                                  type: string
                                optional:
                                  description: Whether the pod may start without it.
                                  type: boolean
                              required:
                              - name
                              - key
                              type: object
                          type: object
                      required:
                      - name
                      type: object
                    type: array
                  envFrom:
                    description: Added to inherited ones.
                    items:
                      description: Variables from every key of a Secret or ConfigMap.
                      properties:
                        configMapRef:
                          description: The ConfigMap.
                          properties:
                            name:
                              description: The object's name.
                              type: string
                            optional:
                              description: Whether the pod may start without it.
                              type: boolean
                          required:
                          - name
                          type: object
                        prefix:
                          description: Put before each name.
                          type: string
                        secretRef:
                          description: The Secret.
                          properties:
                            name:
                              description: The object's name.
                              type: string
                            optional:
                              description: Whether the pod may start without it.
                              type: boolean
                          required:
                          - name
                          type: object
                      type: object
                    type: array
                  image:
                    description: 'Default: the runtime''s pinned image.'
                    type: string
                  imagePullPolicy:
                    description: As in a pod.
                    enum:
                    - Always
                    - IfNotPresent
                    - Never
                    type: string
                  imagePullSecrets:
                    description: Secrets for registries.
                    items:
                      description: Another object in the same namespace.
                      properties:
                        name:
                          description: The object's name.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  lifecycle:
                    description: As in a container.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  livenessProbe:
                    description: 'Default: the runtime''s own check.'
                    properties:
                      exec:
                        description: One of four kinds of check.
                        properties:
                          command:
                            description: The program and its arguments.
                            items:
                              x-kubernetes-int-or-string: true
                            type: array
                        required:
                        - command
                        type: object
                      failureThreshold:
                        description: Failures in a row that count as unhealthy.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      grpc:
                        description: One of four kinds of check.
                        properties:
                          port:
                            description: The port.
                            maximum: 65535
                            minimum: 1
                            type: integer
                          service:
                            description: The service to ask about.
                            x-kubernetes-int-or-string: true
                        required:
                        - port
                        type: object
                      httpGet:
                        description: One of four kinds of check.
                        properties:
                          httpHeaders:
                            description: Sent with each check.
                            items:
                              description: A header of an HTTP check.
                              properties:
                                name:
                                  description: Its name.
                                  type: string
                                value:
                                  description: Its value.
                                  x-kubernetes-int-or-string: true
                              required:
                              - name
                              - value
                              type: object
                            type: array
                          path:
                            description: The path.
                            type: string
                          port:
                            description: 'Default: the serving port.'
                            x-kubernetes-int-or-string: true
                          scheme:
                            description: 'Default: HTTP.'
                            enum:
                            - HTTP
                            - HTTPS
                            type: string
                        type: object
                      initialDelaySeconds:
                        description: Wait before the first check.
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      periodSeconds:
                        description: Time between checks.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      successThreshold:
                        description: Passes in a row that count as healthy.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      tcpSocket:
                        description: One of four kinds of check.
                        properties:
                          port:
                            description: The port.
                            x-kubernetes-int-or-string: true
                        required:
                        - port
                        type: object
                      timeoutSeconds:
                        description: Time allowed for an answer.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                    type: object
                  minReadySeconds:
                    description: As in a Deployment.
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  nodeSelector:
                    additionalProperties:
                      x-kubernetes-int-or-string: true
                    description: Labels that a node must have.
                    type: object
                  parallelism:
                    description: For vllm, sglang, tgi.
                    properties:
                      data:
                        description: Copies of the model inside one replica.
                        maximum: 1024
                        minimum: 1
                        type: integer
                      nodes:
                        description: Pods in one replica. More than 1 renders a LeaderWorkerSet.
                        maximum: 1024
                        minimum: 1
                        type: integer
                      pipeline:
                        description: Stages that each hold some layers.
                        maximum: 1024
                        minimum: 1
                        type: integer
                      tensor:
                        description: GPUs that share each layer.
                        maximum: 1024
                        minimum: 1
                        type: integer
                    type: object
                  podAnnotations:
                    additionalProperties:
                      x-kubernetes-int-or-string: true
                    description: Extra annotations on the pods.
                    type: object
                  podLabels:
                    additionalProperties:
                      x-kubernetes-int-or-string: true
                    description: Extra labels on the pods.
                    type: object
                  podSecurityContext:
                    description: 'The pod''s. Default: not root, where the image allows it.'
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  ports:
                    description: Merged by name. Flags, probes, the Service and scraping follow.
                    items:
                      description: A port of the server.
                      properties:
                        name:
                          description: '`http`, `grpc` and `metrics` move the runtime''s own ports.'
                          type: string
                        containerPort:
                          description: The number.
                          maximum: 65535
                          minimum: 1
                          type: integer
                        protocol:
                          description: 'Default: TCP.'
                          enum:
                          - TCP
                          - UDP
                          - SCTP
                          type: string
                      required:
                      - containerPort
                      type: object
                    type: array
                  priorityClassName:
                    description: As in a pod.
                    type: string
                  progressDeadlineSeconds:
                    description: 'Default: the startup probe''s allowance plus 20 minutes.'
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                  readinessProbe:
                    description: 'Default: the runtime''s own check.'
                    properties:
                      exec:
                        description: One of four kinds of check.
                        properties:
                          command:
                            description: The program and its arguments.
                            items:
                              x-kubernetes-int-or-string: true
                            type: array
                        required:
                        - command
                        type: object
                      failureThreshold:
                        description: Failures in a row that count as unhealthy.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      grpc:
                        description: One of four kinds of check.
                        properties:
                          port:
                            description: The port.
                            maximum: 65535
                            minimum: 1
                            type: integer
                          service:
                            description: The service to ask about.
                            x-kubernetes-int-or-string: true
                        required:
                        - port
                        type: object
                      httpGet:
                        description: One of four kinds of check.
                        properties:
                          httpHeaders:
                            description: Sent with each check.
                            items:
                              description: A header of an HTTP check.
                              properties:
                                name:
                                  description: Its name.
                                  type: string
                                value:
                                  description: Its value.
                                  x-kubernetes-int-or-string: true
                              required:
                              - name
                              - value
                              type: object
                            type: array
                          path:
                            description: The path.
                            type: string
                          port:
                            description: 'Default: the serving port.'
                            x-kubernetes-int-or-string: true
                          scheme:
                            description: 'Default: HTTP.'
                            enum:
                            - HTTP
                            - HTTPS
                            type: string
                        type: object
                      initialDelaySeconds:
                        description: Wait before the first check.
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      periodSeconds:
                        description: Time between checks.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      successThreshold:
                        description: Passes in a row that count as healthy.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      tcpSocket:
                        description: One of four kinds of check.
                        properties:
                          port:
                            description: The port.
                            x-kubernetes-int-or-string: true
                        required:
                        - port
                        type: object
                      timeoutSeconds:
                        description: Time allowed for an answer.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                    type: object
                  remove:
                    description: Drops inherited entries.
                    properties:
                      args:
                        description: Flags, by name.
                        items:
                          type: string
                        type: array
                      env:
                        description: Variables, by name.
                        items:
                          type: string
                        type: array
                      tolerations:
                        description: Tolerations, by key.
                        items:
                          type: string
                        type: array
                    type: object
                  replicas:
                    description: 'Default: 1. With 0 the service is stopped.'
                    maximum: 10000
                    minimum: 0
                    type: integer
                  resources:
                    description: 'Default: none, except the GPUs that `parallelism` needs.'
                    properties:
                      limits:
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                        description: 'Such as `{nvidia.com/gpu: 1}`.'
                        type: object
                      requests:
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                        description: 'Such as `{cpu: 500m, memory: 1Gi}`.'
                        type: object
                    type: object
                  runtimeClassName:
                    description: As in a pod.
                    type: string
                  schedulerName:
                    description: As in a pod.
                    type: string
                  securityContext:
                    description: 'The server container''s. Default: no privileges.'
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  serviceAccountName:
                    description: As in a pod.
                    type: string
                  sharedMemory:
                    description: 'The size of /dev/shm. Default: unlimited, for runtimes that need it.'
                    x-kubernetes-int-or-string: true
                  startupProbe:
                    description: 'Default: allows 10 minutes for loading, and 60 for an LLM.'
                    properties:
                      exec:
                        description: One of four kinds of check.
                        properties:
                          command:
                            description: The program and its arguments.
                            items:
                              x-kubernetes-int-or-string: true
                            type: array
                        required:
                        - command
                        type: object
                      failureThreshold:
                        description: Failures in a row that count as unhealthy.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      grpc:
                        description: One of four kinds of check.
                        properties:
                          port:
                            description: The port.
                            maximum: 65535
                            minimum: 1
                            type: integer
                          service:
                            description: The service to ask about.
                            x-kubernetes-int-or-string: true
                        required:
                        - port
                        type: object
                      httpGet:
                        description: One of four kinds of check.
                        properties:
                          httpHeaders:
                            description: Sent with each check.
                            items:
                              description: A header of an HTTP check.
                              properties:
                                name:
                                  description: Its name.
                                  type: string
                                value:
                                  description: Its value.
                                  x-kubernetes-int-or-string: true
                              required:
                              - name
                              - value
                              type: object
                            type: array
                          path:
                            description: The path.
                            type: string
                          port:
                            description: 'Default: the serving port.'
                            x-kubernetes-int-or-string: true
                          scheme:
                            description: 'Default: HTTP.'
                            enum:
                            - HTTP
                            - HTTPS
                            type: string
                        type: object
                      initialDelaySeconds:
                        description: Wait before the first check.
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      periodSeconds:
                        description: Time between checks.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      successThreshold:
                        description: Passes in a row that count as healthy.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      tcpSocket:
                        description: One of four kinds of check.
                        properties:
                          port:
                            description: The port.
                            x-kubernetes-int-or-string: true
                        required:
                        - port
                        type: object
                      timeoutSeconds:
                        description: Time allowed for an answer.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                    type: object
                  strategy:
                    description: 'Default: start a new pod before stopping an old one.'
                    properties:
                      rollingUpdate:
                        description: For RollingUpdate.
                        properties:
                          maxSurge:
                            description: 'Extra pods. Default: 25%. With 0, no spare GPU is needed.'
                            x-kubernetes-int-or-string: true
                          maxUnavailable:
                            description: 'Missing pods. Default: 0, or 1 when `maxSurge` is 0.'
                            x-kubernetes-int-or-string: true
                        type: object
                      type:
                        description: 'Default: RollingUpdate. Recreate stops every pod first.'
                        enum:
                        - RollingUpdate
                        - Recreate
                        type: string
                    type: object
                  terminationGracePeriodSeconds:
                    description: As in a pod.
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  tolerations:
                    description: Added to inherited ones.
                    items:
                      description: Lets pods onto nodes with a taint.
                      properties:
                        effect:
                          description: 'Default: any.'
                          enum:
                          - NoSchedule
                          - PreferNoSchedule
                          - NoExecute
                          - ''
                          type: string
                        key:
                          description: The taint's key. None, with `Exists`, matches every taint.
                          type: string
                        operator:
                          description: 'Default: Equal.'
                          enum:
                          - Equal
                          - Exists
                          type: string
                        tolerationSeconds:
                          description: How long a pod stays after a `NoExecute` taint appears.
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        value:
                          description: The taint's value, for `Equal`.
                          x-kubernetes-int-or-string: true
                      type: object
                    type: array
                  topologySpreadConstraints:
                    description: As in a pod.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  volumeMounts:
                    description: Merged by path.
                    items:
                      description: Where the server sees a volume.
                      properties:
                        name:
                          description: The volume.
                          type: string
                        mountPath:
                          description: The path in the container.
                          type: string
                        readOnly:
                          description: 'Default: false.'
                          type: boolean
                        subPath:
                          description: A path inside the volume.
                          type: string
                      required:
                      - name
                      - mountPath
                      type: object
                    type: array
                  volumes:
                    description: As in a pod. Merged by name.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                type: object
              drift:
                description: 'Default: report every difference.'
                properties:
                  ignore:
                    description: Added to inherited rules.
                    items:
                      description: A part of the live objects that others may change.
                      properties:
                        kind:
                          description: 'Default: every kind.'
                          enum:
                          - ConfigMap
                          - Service
                          - Deployment
                          - LeaderWorkerSet
                          - HorizontalPodAutoscaler
                          - ScaledObject
                          - PodDisruptionBudget
                          - PodMonitor
                          - Ingress
                          - InferencePool
                          - HTTPRoute
                          - InferenceService
                          - LLMInferenceService
                          type: string
                        name:
                          description: 'Default: every object.'
                          type: string
                        path:
                          description: Such as `spec.template.spec.containers[server].env[DEBUG]`.
                          type: string
                      required:
                      - path
                      type: object
                    type: array
                  policy:
                    description: 'Default: report. heal reverts by itself.'
                    enum:
                    - report
                    - heal
                    type: string
                type: object
              imported:
                description: For a workload that ran before Modelward. Not in a preset.
                properties:
                  kind:
                    description: 'Default: the target''s usual one.'
                    enum:
                    - Deployment
                    - LeaderWorkerSet
                    - InferenceService
                    - LLMInferenceService
                    type: string
                  name:
                    description: 'The workload''s name. Default: `metadata.name`.'
                    type: string
                  autoscaler:
                    description: 'The autoscaler''s name. Default: the workload''s.'
                    type: string
                  configMaps:
                    description: Those that no other workload uses.
                    items:
                      description: A ConfigMap of an imported workload. A patch holds its data.
                      properties:
                        name:
                          description: Its name.
                          type: string
                        digest:
                          description: Of the data that the pods were imported with. Other data rolls them.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  container:
                    description: 'The server''s container. Default: server.'
                    type: string
                  decode:
                    description: For a disaggregated LLM, in place of the other fields.
                    properties:
                      kind:
                        description: 'Default: the target''s usual one.'
                        enum:
                        - Deployment
                        - LeaderWorkerSet
                        - InferenceService
                        - LLMInferenceService
                        type: string
                      name:
                        description: 'The workload''s name. Default: `metadata.name`.'
                        type: string
                      autoscaler:
                        description: 'The autoscaler''s name. Default: the workload''s.'
                        type: string
                      configMaps:
                        description: Those that no other workload uses.
                        items:
                          description: A ConfigMap of an imported workload. A patch holds its data.
                          properties:
                            name:
                              description: Its name.
                              type: string
                            digest:
                              description: Of the data that the pods were imported with. Other data rolls them.
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                      container:
                        description: 'The server''s container. Default: server.'
                        type: string
                      exportsMetrics:
                        description: The server's own settings have its metrics on, so monitoring only scrapes.
                        type: boolean
                      selector:
                        additionalProperties:
                          x-kubernetes-int-or-string: true
                        description: A Deployment's `matchLabels`. It can never change.
                        type: object
                      selectorExpressions:
                        description: A Deployment's `matchExpressions`, likewise.
                        items:
                          description: One of a selector's `matchExpressions`.
                          properties:
                            key:
                              description: The label.
                              type: string
                            operator:
                              description: As in a selector.
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                              type: string
                            values:
                              description: For In and NotIn.
                              items:
                                x-kubernetes-int-or-string: true
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                      service:
                        description: 'Default: no Service is rendered.'
                        properties:
                          name:
                            description: Its name.
                            type: string
                          selector:
                            additionalProperties:
                              x-kubernetes-int-or-string: true
                            description: 'Default: the workload''s. The workload''s pods must carry these labels.'
                            type: object
                        required:
                        - name
                        type: object
                      workerContainer:
                        description: The workers' container, in a LeaderWorkerSet with a leader template.
                        type: string
                    type: object
                  exportsMetrics:
                    description: The server's own settings have its metrics on, so monitoring only scrapes.
                    type: boolean
                  prefill:
                    description: For a disaggregated LLM, in place of the other fields.
                    properties:
                      kind:
                        description: 'Default: the target''s usual one.'
                        enum:
                        - Deployment
                        - LeaderWorkerSet
                        - InferenceService
                        - LLMInferenceService
                        type: string
                      name:
                        description: 'The workload''s name. Default: `metadata.name`.'
                        type: string
                      autoscaler:
                        description: 'The autoscaler''s name. Default: the workload''s.'
                        type: string
                      configMaps:
                        description: Those that no other workload uses.
                        items:
                          description: A ConfigMap of an imported workload. A patch holds its data.
                          properties:
                            name:
                              description: Its name.
                              type: string
                            digest:
                              description: Of the data that the pods were imported with. Other data rolls them.
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                      container:
                        description: 'The server''s container. Default: server.'
                        type: string
                      exportsMetrics:
                        description: The server's own settings have its metrics on, so monitoring only scrapes.
                        type: boolean
                      selector:
                        additionalProperties:
                          x-kubernetes-int-or-string: true
                        description: A Deployment's `matchLabels`. It can never change.
                        type: object
                      selectorExpressions:
                        description: A Deployment's `matchExpressions`, likewise.
                        items:
                          description: One of a selector's `matchExpressions`.
                          properties:
                            key:
                              description: The label.
                              type: string
                            operator:
                              description: As in a selector.
                              enum:
                              - In
                              - NotIn
                              - Exists
                              - DoesNotExist
                              type: string
                            values:
                              description: For In and NotIn.
                              items:
                                x-kubernetes-int-or-string: true
                              type: array
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                      service:
                        description: 'Default: no Service is rendered.'
                        properties:
                          name:
                            description: Its name.
                            type: string
                          selector:
                            additionalProperties:
                              x-kubernetes-int-or-string: true
                            description: 'Default: the workload''s. The workload''s pods must carry these labels.'
                            type: object
                        required:
                        - name
                        type: object
                      workerContainer:
                        description: The workers' container, in a LeaderWorkerSet with a leader template.
                        type: string
                    type: object
                  selector:
                    additionalProperties:
                      x-kubernetes-int-or-string: true
                    description: A Deployment's `matchLabels`. It can never change.
                    type: object
                  selectorExpressions:
                    description: A Deployment's `matchExpressions`, likewise.
                    items:
                      description: One of a selector's `matchExpressions`.
                      properties:
                        key:
                          description: The label.
                          type: string
                        operator:
                          description: As in a selector.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          description: For In and NotIn.
                          items:
                            x-kubernetes-int-or-string: true
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                  service:
                    description: 'Default: no Service is rendered.'
                    properties:
                      name:
                        description: Its name.
                        type: string
                      selector:
                        additionalProperties:
                          x-kubernetes-int-or-string: true
                        description: 'Default: the workload''s. The workload''s pods must carry these labels.'
                        type: object
                    required:
                    - name
                    type: object
                  workerContainer:
                    description: The workers' container, in a LeaderWorkerSet with a leader template.
                    type: string
                type: object
              kserve:
                description: For that target.
                properties:
                  mode:
                    description: 'Default: Standard.'
                    enum:
                    - Standard
                    - Knative
                    type: string
                  modelFormat:
                    description: 'Such as sklearn. Default: the runtime''s. Alone, it lets KServe choose one.'
                    type: string
                  servingRuntime:
                    description: An existing ServingRuntime or ClusterServingRuntime.
                    type: string
                type: object
              modelId:
                description: 'The name that clients ask for. Default: `metadata.name`.'
                type: string
              modelSecret:
                description: A Secret with the credentials for `modelUri`.
                type: string
              modelUri:
                description: pvc://, hf://, s3://, gs://, http(s)://, oci:// or file://. An LLM's default is `modelId` on Hugging Face.
                type: string
              monitoring:
                description: On by default.
                properties:
                  enabled:
                    description: 'Default: true.'
                    type: boolean
                  metrics:
                    description: For the custom runtime.
                    properties:
                      errors:
                        description: A counter of failed requests.
                        type: string
                      latency:
                        description: A histogram of request durations, without `_bucket`.
                        type: string
                      latencyUnit:
                        description: 'Default: seconds.'
                        enum:
                        - seconds
                        - milliseconds
                        - microseconds
                        type: string
                      queue:
                        description: A gauge of waiting requests.
                        type: string
                      requests:
                        description: A counter of requests, failures included.
                        type: string
                    type: object
                  path:
                    description: 'Default: the runtime''s own. It can be moved for tensorflow-serving, mlserver, custom.'
                    type: string
                  port:
                    description: 'Default: the runtime''s own. For custom: the port `metrics`, or the first.'
                    x-kubernetes-int-or-string: true
                type: object
              overrides:
                description: Applied in order, where they match.
                items:
                  description: Settings for some places only. With both an environment and a cluster, both must match.
                  properties:
                    cluster:
                      description: The cluster's name.
                      type: string
                    environment:
                      description: The environment's name.
                      type: string
                    spec:
                      description: Merged over the rest.
                      properties:
                        decodeDeployment:
                          description: A disaggregated LLM's decode pods, in place of `deployment`.
                          properties:
                            affinity:
                              description: As in a pod.
                              properties:
                                nodeAffinity:
                                  description: By the node's labels.
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                podAffinity:
                                  description: Near other pods.
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                podAntiAffinity:
                                  description: Away from other pods.
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                              type: object
                            args:
                              description: Added to the runtime's flags. A flag replaces an inherited one.
                              items:
                                x-kubernetes-int-or-string: true
                              type: array
                            automountServiceAccountToken:
                              description: 'Default: false.'
                              type: boolean
                            autoscaling:
                              description: In place of `replicas`.
                              properties:
                                maxReplicas:
                                  description: Required in one of the layers.
                                  maximum: 10000
                                  minimum: 1
                                  type: integer
                                minReplicas:
                                  description: 'Default: 1.'
                                  maximum: 10000
                                  minimum: 1
                                  type: integer
                                prometheusUrl:
                                  description: Where KEDA reaches Prometheus, from inside the cluster.
                                  type: string
                                targetCPUUtilizationPercentage:
                                  description: 'CPU use, as a percentage of the request. Default: 80.'
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                targetQueueLength:
                                  description: Waiting requests for each replica. Needs KEDA.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                              type: object
                            command:
                              description: Replaces the runtime's program. Its flags are still passed.
                              items:
                                x-kubernetes-int-or-string: true
                              type: array
                            disruptionBudget:
                              description: 'Default: one pod at a time.'
                              properties:
                                enabled:
                                  description: 'Default: true.'
                                  type: boolean
                                maxUnavailable:
                                  description: 'Default: 1.'
                                  x-kubernetes-int-or-string: true
                              type: object
                            env:
                              description: Merged by name.
                              items:
                                description: An environment variable.
                                properties:
                                  name:
                                    description: The variable's name.
                                    type: string
                                  value:
                                    description: 'Kept as typed: an unquoted `1.10` stays `1.10`. Kubernetes expands `$(NAME)`.'
                                    x-kubernetes-int-or-string: true
                                  valueFrom:
                                    description: In place of `value`.
                                    properties:
                                      configMapKeyRef:
                                        description: A key of a ConfigMap.
                                        properties:
                                          name:
                                            description: The object's name.
                                            type: string
                                          key:
                                            description: The key.
                                            type: string
                                          optional:
                                            description: Whether the pod may start without it.
                                            type: boolean
                                        required:
                                        - name
                                        - key
                                        type: object
                                      fieldRef:
                                        description: A field of the pod.
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      resourceFieldRef:
                                        description: A request or limit of the container.
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      secretKeyRef:
                                        description: A key of a Secret. Modelward never reads the value.
                                        properties:
                                          name:
                                            description: The object's name.
                                            type: string
                                          key:
                                            description: The key.
                                            type: string
                                          optional:
                                            description: Whether the pod may start without it.
                                            type: boolean
                                        required:
                                        - name
                                        - key
                                        type: object
                                    type: object
                                required:
                                - name
                                type: object
                              type: array
                            envFrom:
                              description: Added to inherited ones.
                              items:
                                description: Variables from every key of a Secret or ConfigMap.
                                properties:
                                  configMapRef:
                                    description: The ConfigMap.
                                    properties:
                                      name:
                                        description: The object's name.
                                        type: string
                                      optional:
                                        description: Whether the pod may start without it.
                                        type: boolean
                                    required:
                                    - name
                                    type: object
                                  prefix:
                                    description: Put before each name.
                                    type: string
                                  secretRef:
                                    description: The Secret.
                                    properties:
                                      name:
                                        description: The object's name.
                                        type: string
                                      optional:
                                        description: Whether the pod may start without it.
                                        type: boolean
                                    required:
                                    - name
                                    type: object
                                type: object
                              type: array
                            image:
                              description: 'Default: the runtime''s pinned image.'
                              type: string
                            imagePullPolicy:
                              description: As in a pod.
                              enum:
                              - Always
                              - IfNotPresent
                              - Never
                              type: string
                            imagePullSecrets:
                              description: Secrets for registries.
                              items:
                                description: Another object in the same namespace.
                                properties:
                                  name:
                                    description: The object's name.
                                    type: string
                                required:
                                - name
                                type: object
                              type: array
                            lifecycle:
                              description: As in a container.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            livenessProbe:
                              description: 'Default: the runtime''s own check.'
                              properties:
                                exec:
                                  description: One of four kinds of check.
                                  properties:
                                    command:
                                      description: The program and its arguments.
                                      items:
                                        x-kubernetes-int-or-string: true
                                      type: array
                                  required:
                                  - command
                                  type: object
                                failureThreshold:
                                  description: Failures in a row that count as unhealthy.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                grpc:
                                  description: One of four kinds of check.
                                  properties:
                                    port:
                                      description: The port.
                                      maximum: 65535
                                      minimum: 1
                                      type: integer
                                    service:
                                      description: The service to ask about.
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  description: One of four kinds of check.
                                  properties:
                                    httpHeaders:
                                      description: Sent with each check.
                                      items:
                                        description: A header of an HTTP check.
                                        properties:
                                          name:
                                            description: Its name.
                                            type: string
                                          value:
                                            description: Its value.
                                            x-kubernetes-int-or-string: true
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                    path:
                                      description: The path.
                                      type: string
                                    port:
                                      description: 'Default: the serving port.'
                                      x-kubernetes-int-or-string: true
                                    scheme:
                                      description: 'Default: HTTP.'
                                      enum:
                                      - HTTP
                                      - HTTPS
                                      type: string
                                  type: object
                                initialDelaySeconds:
                                  description: Wait before the first check.
                                  maximum: 2147483647
                                  minimum: 0
                                  type: integer
                                periodSeconds:
                                  description: Time between checks.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                successThreshold:
                                  description: Passes in a row that count as healthy.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                tcpSocket:
                                  description: One of four kinds of check.
                                  properties:
                                    port:
                                      description: The port.
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                timeoutSeconds:
                                  description: Time allowed for an answer.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                              type: object
                            minReadySeconds:
                              description: As in a Deployment.
                              maximum: 2147483647
                              minimum: 0
                              type: integer
                            nodeSelector:
                              additionalProperties:
                                x-kubernetes-int-or-string: true
                              description: Labels that a node must have.
                              type: object
                            parallelism:
                              description: For vllm, sglang, tgi.
                              properties:
                                data:
                                  description: Copies of the model inside one replica.
                                  maximum: 1024
                                  minimum: 1
                                  type: integer
                                nodes:
                                  description: Pods in one replica. More than 1 renders a LeaderWorkerSet.
                                  maximum: 1024
                                  minimum: 1
                                  type: integer
                                pipeline:
                                  description: Stages that each hold some layers.
                                  maximum: 1024
                                  minimum: 1
                                  type: integer
                                tensor:
                                  description: GPUs that share each layer.
                                  maximum: 1024
                                  minimum: 1
                                  type: integer
                              type: object
                            podAnnotations:
                              additionalProperties:
                                x-kubernetes-int-or-string: true
                              description: Extra annotations on the pods.
                              type: object
                            podLabels:
                              additionalProperties:
                                x-kubernetes-int-or-string: true
                              description: Extra labels on the pods.
                              type: object
                            podSecurityContext:
                              description: 'The pod''s. Default: not root, where the image allows it.'
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            ports:
                              description: Merged by name. Flags, probes, the Service and scraping follow.
                              items:
                                description: A port of the server.
                                properties:
                                  name:
                                    description: '`http`, `grpc` and `metrics` move the runtime''s own ports.'
                                    type: string
                                  containerPort:
                                    description: The number.
                                    maximum: 65535
                                    minimum: 1
                                    type: integer
                                  protocol:
                                    description: 'Default: TCP.'
                                    enum:
                                    - TCP
                                    - UDP
                                    - SCTP
                                    type: string
                                required:
                                - containerPort
                                type: object
                              type: array
                            priorityClassName:
                              description: As in a pod.
                              type: string
                            progressDeadlineSeconds:
                              description: 'Default: the startup probe''s allowance plus 20 minutes.'
                              maximum: 2147483647
                              minimum: 1
                              type: integer
                            readinessProbe:
                              description: 'Default: the runtime''s own check.'
                              properties:
                                exec:
                                  description: One of four kinds of check.
                                  properties:
                                    command:
                                      description: The program and its arguments.
                                      items:
                                        x-kubernetes-int-or-string: true
                                      type: array
                                  required:
                                  - command
                                  type: object
                                failureThreshold:
                                  description: Failures in a row that count as unhealthy.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                grpc:
                                  description: One of four kinds of check.
                                  properties:
                                    port:
                                      description: The port.
                                      maximum: 65535
                                      minimum: 1
                                      type: integer
                                    service:
                                      description: The service to ask about.
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  description: One of four kinds of check.
                                  properties:
                                    httpHeaders:
                                      description: Sent with each check.
                                      items:
                                        description: A header of an HTTP check.
                                        properties:
                                          name:
                                            description: Its name.
                                            type: string
                                          value:
                                            description: Its value.
                                            x-kubernetes-int-or-string: true
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                    path:
                                      description: The path.
                                      type: string
                                    port:
                                      description: 'Default: the serving port.'
                                      x-kubernetes-int-or-string: true
                                    scheme:
                                      description: 'Default: HTTP.'
                                      enum:
                                      - HTTP
                                      - HTTPS
                                      type: string
                                  type: object
                                initialDelaySeconds:
                                  description: Wait before the first check.
                                  maximum: 2147483647
                                  minimum: 0
                                  type: integer
                                periodSeconds:
                                  description: Time between checks.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                successThreshold:
                                  description: Passes in a row that count as healthy.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                tcpSocket:
                                  description: One of four kinds of check.
                                  properties:
                                    port:
                                      description: The port.
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                timeoutSeconds:
                                  description: Time allowed for an answer.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                              type: object
                            remove:
                              description: Drops inherited entries.
                              properties:
                                args:
                                  description: Flags, by name.
                                  items:
                                    type: string
                                  type: array
                                env:
                                  description: Variables, by name.
                                  items:
                                    type: string
                                  type: array
                                tolerations:
                                  description: Tolerations, by key.
                                  items:
                                    type: string
                                  type: array
                              type: object
                            replicas:
                              description: 'Default: 1. With 0 the service is stopped.'
                              maximum: 10000
                              minimum: 0
                              type: integer
                            resources:
                              description: 'Default: none, except the GPUs that `parallelism` needs.'
                              properties:
                                limits:
                                  additionalProperties:
                                    x-kubernetes-preserve-unknown-fields: true
                                  description: 'Such as `{nvidia.com/gpu: 1}`.'
                                  type: object
                                requests:
                                  additionalProperties:
                                    x-kubernetes-preserve-unknown-fields: true
                                  description: 'Such as `{cpu: 500m, memory: 1Gi}`.'
                                  type: object
                              type: object
                            runtimeClassName:
                              description: As in a pod.
                              type: string
                            schedulerName:
                              description: As in a pod.
                              type: string
                            securityContext:
                              description: 'The server container''s. Default: no privileges.'
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            serviceAccountName:
                              description: As in a pod.
                              type: string
                            sharedMemory:
                              description: 'The size of /dev/shm. Default: unlimited, for runtimes that need it.'
                              x-kubernetes-int-or-string: true
                            startupProbe:
                              description: 'Default: allows 10 minutes for loading, and 60 for an LLM.'
                              properties:
                                exec:
                                  description: One of four kinds of check.
                                  properties:
                                    command:
                                      description: The program and its arguments.
                                      items:
                                        x-kubernetes-int-or-string: true
                                      type: array
                                  required:
                                  - command
                                  type: object
                                failureThreshold:
                                  description: Failures in a row that count as unhealthy.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                grpc:
                                  description: One of four kinds of check.
                                  properties:
                                    port:
                                      description: The port.
                                      maximum: 65535
                                      minimum: 1
                                      type: integer
                                    service:
                                      description: The service to ask about.
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  description: One of four kinds of check.
                                  properties:
                                    httpHeaders:
                                      description: Sent with each check.
                                      items:
                                        description: A header of an HTTP check.
                                        properties:
                                          name:
                                            description: Its name.
                                            type: string
                                          value:
                                            description: Its value.
                                            x-kubernetes-int-or-string: true
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                    path:
                                      description: The path.
                                      type: string
                                    port:
                                      description: 'Default: the serving port.'
                                      x-kubernetes-int-or-string: true
                                    scheme:
                                      description: 'Default: HTTP.'
                                      enum:
                                      - HTTP
                                      - HTTPS
                                      type: string
                                  type: object
                                initialDelaySeconds:
                                  description: Wait before the first check.
                                  maximum: 2147483647
                                  minimum: 0
                                  type: integer
                                periodSeconds:
                                  description: Time between checks.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                successThreshold:
                                  description: Passes in a row that count as healthy.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                tcpSocket:
                                  description: One of four kinds of check.
                                  properties:
                                    port:
                                      description: The port.
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                timeoutSeconds:
                                  description: Time allowed for an answer.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                              type: object
                            strategy:
                              description: 'Default: start a new pod before stopping an old one.'
                              properties:
                                rollingUpdate:
                                  description: For RollingUpdate.
                                  properties:
                                    maxSurge:
                                      description: 'Extra pods. Default: 25%. With 0, no spare GPU is needed.'
                                      x-kubernetes-int-or-string: true
                                    maxUnavailable:
                                      description: 'Missing pods. Default: 0, or 1 when `maxSurge` is 0.'
                                      x-kubernetes-int-or-string: true
                                  type: object
                                type:
                                  description: 'Default: RollingUpdate. Recreate stops every pod first.'
                                  enum:
                                  - RollingUpdate
                                  - Recreate
                                  type: string
                              type: object
                            terminationGracePeriodSeconds:
                              description: As in a pod.
                              maximum: 2147483647
                              minimum: 0
                              type: integer
                            tolerations:
                              description: Added to inherited ones.
                              items:
                                description: Lets pods onto nodes with a taint.
                                properties:
                                  effect:
                                    description: 'Default: any.'
                                    enum:
                                    - NoSchedule
                                    - PreferNoSchedule
                                    - NoExecute
                                    - ''
                                    type: string
                                  key:
                                    description: The taint's key. None, with `Exists`, matches every taint.
                                    type: string
                                  operator:
                                    description: 'Default: Equal.'
                                    enum:
                                    - Equal
                                    - Exists
                                    type: string
                                  tolerationSeconds:
                                    description: How long a pod stays after a `NoExecute` taint appears.
                                    maximum: 2147483647
                                    minimum: 0
                                    type: integer
                                  value:
                                    description: The taint's value, for `Equal`.
                                    x-kubernetes-int-or-string: true
                                type: object
                              type: array
                            topologySpreadConstraints:
                              description: As in a pod.
                              items:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              type: array
                            volumeMounts:
                              description: Merged by path.
                              items:
                                description: Where the server sees a volume.
                                properties:
                                  name:
                                    description: The volume.
                                    type: string
                                  mountPath:
                                    description: The path in the container.
                                    type: string
                                  readOnly:
                                    description: 'Default: false.'
                                    type: boolean
                                  subPath:
                                    description: A path inside the volume.
                                    type: string
                                required:
                                - name
                                - mountPath
                                type: object
                              type: array
                            volumes:
                              description: As in a pod. Merged by name.
                              items:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              type: array
                          type: object
                        deployment:
                          description: The pods. In a preset or an override it applies to every role.
                          properties:
                            affinity:
                              description: As in a pod.
                              properties:
                                nodeAffinity:
                                  description: By the node's labels.
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                podAffinity:
                                  description: Near other pods.
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                podAntiAffinity:
                                  description: Away from other pods.
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                              type: object
                            args:
                              description: Added to the runtime's flags. A flag replaces an inherited one.
                              items:
                                x-kubernetes-int-or-string: true
                              type: array
                            automountServiceAccountToken:
                              description: 'Default: false.'
                              type: boolean
                            autoscaling:
                              description: In place of `replicas`.
                              properties:
                                maxReplicas:
                                  description: Required in one of the layers.
                                  maximum: 10000
                                  minimum: 1
                                  type: integer
                                minReplicas:
                                  description: 'Default: 1.'
                                  maximum: 10000
                                  minimum: 1
                                  type: integer
                                prometheusUrl:
                                  description: Where KEDA reaches Prometheus, from inside the cluster.
                                  type: string
                                targetCPUUtilizationPercentage:
                                  description: 'CPU use, as a percentage of the request. Default: 80.'
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                targetQueueLength:
                                  description: Waiting requests for each replica. Needs KEDA.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                              type: object
                            command:
                              description: Replaces the runtime's program. Its flags are still passed.
                              items:
                                x-kubernetes-int-or-string: true
                              type: array
                            disruptionBudget:
                              description: 'Default: one pod at a time.'
                              properties:
                                enabled:
                                  description: 'Default: true.'
                                  type: boolean
                                maxUnavailable:
                                  description: 'Default: 1.'
                                  x-kubernetes-int-or-string: true
                              type: object
                            env:
                              description: Merged by name.
                              items:
                                description: An environment variable.
                                properties:
                                  name:
                                    description: The variable's name.
                                    type: string
                                  value:
                                    description: 'Kept as typed: an unquoted `1.10` stays `1.10`. Kubernetes expands `$(NAME)`.'
                                    x-kubernetes-int-or-string: true
                                  valueFrom:
                                    description: In place of `value`.
                                    properties:
                                      configMapKeyRef:
                                        description: A key of a ConfigMap.
                                        properties:
                                          name:
                                            description: The object's name.
                                            type: string
                                          key:
                                            description: The key.
                                            type: string
                                          optional:
                                            description: Whether the pod may start without it.
                                            type: boolean
                                        required:
                                        - name
                                        - key
                                        type: object
                                      fieldRef:
                                        description: A field of the pod.
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      resourceFieldRef:
                                        description: A request or limit of the container.
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      secretKeyRef:
                                        description: A key of a Secret. Modelward never reads the value.
                                        properties:
                                          name:
                                            description: The object's name.
                                            type: string
                                          key:
                                            description: The key.
                                            type: string
                                          optional:
                                            description: Whether the pod may start without it.
                                            type: boolean
                                        required:
                                        - name
                                        - key
                                        type: object
                                    type: object
                                required:
                                - name
                                type: object
                              type: array
                            envFrom:
                              description: Added to inherited ones.
                              items:
                                description: Variables from every key of a Secret or ConfigMap.
                                properties:
                                  configMapRef:
                                    description: The ConfigMap.
                                    properties:
                                      name:
                                        description: The object's name.
                                        type: string
                                      optional:
                                        description: Whether the pod may start without it.
                                        type: boolean
                                    required:
                                    - name
                                    type: object
                                  prefix:
                                    description: Put before each name.
                                    type: string
                                  secretRef:
                                    description: The Secret.
                                    properties:
                                      name:
                                        description: The object's name.
                                        type: string
                                      optional:
                                        description: Whether the pod may start without it.
                                        type: boolean
                                    required:
                                    - name
                                    type: object
                                type: object
                              type: array
                            image:
                              description: 'Default: the runtime''s pinned image.'
                              type: string
                            imagePullPolicy:
                              description: As in a pod.
                              enum:
                              - Always
                              - IfNotPresent
                              - Never
                              type: string
                            imagePullSecrets:
                              description: Secrets for registries.
                              items:
                                description: Another object in the same namespace.
                                properties:
                                  name:
                                    description: The object's name.
                                    type: string
                                required:
                                - name
                                type: object
                              type: array
                            lifecycle:
                              description: As in a container.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            livenessProbe:
                              description: 'Default: the runtime''s own check.'
                              properties:
                                exec:
                                  description: One of four kinds of check.
                                  properties:
                                    command:
                                      description: The program and its arguments.
                                      items:
                                        x-kubernetes-int-or-string: true
                                      type: array
                                  required:
                                  - command
                                  type: object
                                failureThreshold:
                                  description: Failures in a row that count as unhealthy.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                grpc:
                                  description: One of four kinds of check.
                                  properties:
                                    port:
                                      description: The port.
                                      maximum: 65535
                                      minimum: 1
                                      type: integer
                                    service:
                                      description: The service to ask about.
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  description: One of four kinds of check.
                                  properties:
                                    httpHeaders:
                                      description: Sent with each check.
                                      items:
                                        description: A header of an HTTP check.
                                        properties:
                                          name:
                                            description: Its name.
                                            type: string
                                          value:
                                            description: Its value.
                                            x-kubernetes-int-or-string: true
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                    path:
                                      description: The path.
                                      type: string
                                    port:
                                      description: 'Default: the serving port.'
                                      x-kubernetes-int-or-string: true
                                    scheme:
                                      description: 'Default: HTTP.'
                                      enum:
                                      - HTTP
                                      - HTTPS
                                      type: string
                                  type: object
                                initialDelaySeconds:
                                  description: Wait before the first check.
                                  maximum: 2147483647
                                  minimum: 0
                                  type: integer
                                periodSeconds:
                                  description: Time between checks.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                successThreshold:
                                  description: Passes in a row that count as healthy.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                tcpSocket:
                                  description: One of four kinds of check.
                                  properties:
                                    port:
                                      description: The port.
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                timeoutSeconds:
                                  description: Time allowed for an answer.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                              type: object
                            minReadySeconds:
                              description: As in a Deployment.
                              maximum: 2147483647
                              minimum: 0
                              type: integer
                            nodeSelector:
                              additionalProperties:
                                x-kubernetes-int-or-string: true
                              description: Labels that a node must have.
                              type: object
                            parallelism:
                              description: For vllm, sglang, tgi.
                              properties:
                                data:
                                  description: Copies of the model inside one replica.
                                  maximum: 1024
                                  minimum: 1
                                  type: integer
                                nodes:
                                  description: Pods in one replica. More than 1 renders a LeaderWorkerSet.
                                  maximum: 1024
                                  minimum: 1
                                  type: integer
                                pipeline:
                                  description: Stages that each hold some layers.
                                  maximum: 1024
                                  minimum: 1
                                  type: integer
                                tensor:
                                  description: GPUs that share each layer.
                                  maximum: 1024
                                  minimum: 1
                                  type: integer
                              type: object
                            podAnnotations:
                              additionalProperties:
                                x-kubernetes-int-or-string: true
                              description: Extra annotations on the pods.
                              type: object
                            podLabels:
                              additionalProperties:
                                x-kubernetes-int-or-string: true
                              description: Extra labels on the pods.
                              type: object
                            podSecurityContext:
                              description: 'The pod''s. Default: not root, where the image allows it.'
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            ports:
                              description: Merged by name. Flags, probes, the Service and scraping follow.
                              items:
                                description: A port of the server.
                                properties:
                                  name:
                                    description: '`http`, `grpc` and `metrics` move the runtime''s own ports.'
                                    type: string
                                  containerPort:
                                    description: The number.
                                    maximum: 65535
                                    minimum: 1
                                    type: integer
                                  protocol:
                                    description: 'Default: TCP.'
                                    enum:
                                    - TCP
                                    - UDP
                                    - SCTP
                                    type: string
                                required:
                                - containerPort
                                type: object
                              type: array
                            priorityClassName:
                              description: As in a pod.
                              type: string
                            progressDeadlineSeconds:
                              description: 'Default: the startup probe''s allowance plus 20 minutes.'
                              maximum: 2147483647
                              minimum: 1
                              type: integer
                            readinessProbe:
                              description: 'Default: the runtime''s own check.'
                              properties:
                                exec:
                                  description: One of four kinds of check.
                                  properties:
                                    command:
                                      description: The program and its arguments.
                                      items:
                                        x-kubernetes-int-or-string: true
                                      type: array
                                  required:
                                  - command
                                  type: object
                                failureThreshold:
                                  description: Failures in a row that count as unhealthy.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                grpc:
                                  description: One of four kinds of check.
                                  properties:
                                    port:
                                      description: The port.
                                      maximum: 65535
                                      minimum: 1
                                      type: integer
                                    service:
                                      description: The service to ask about.
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  description: One of four kinds of check.
                                  properties:
                                    httpHeaders:
                                      description: Sent with each check.
                                      items:
                                        description: A header of an HTTP check.
                                        properties:
                                          name:
                                            description: Its name.
                                            type: string
                                          value:
                                            description: Its value.
                                            x-kubernetes-int-or-string: true
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                    path:
                                      description: The path.
                                      type: string
                                    port:
                                      description: 'Default: the serving port.'
                                      x-kubernetes-int-or-string: true
                                    scheme:
                                      description: 'Default: HTTP.'
                                      enum:
                                      - HTTP
                                      - HTTPS
                                      type: string
                                  type: object
                                initialDelaySeconds:
                                  description: Wait before the first check.
                                  maximum: 2147483647
                                  minimum: 0
                                  type: integer
                                periodSeconds:
                                  description: Time between checks.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                successThreshold:
                                  description: Passes in a row that count as healthy.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                tcpSocket:
                                  description: One of four kinds of check.
                                  properties:
                                    port:
                                      description: The port.
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                timeoutSeconds:
                                  description: Time allowed for an answer.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                              type: object
                            remove:
                              description: Drops inherited entries.
                              properties:
                                args:
                                  description: Flags, by name.
                                  items:
                                    type: string
                                  type: array
                                env:
                                  description: Variables, by name.
                                  items:
                                    type: string
                                  type: array
                                tolerations:
                                  description: Tolerations, by key.
                                  items:
                                    type: string
                                  type: array
                              type: object
                            replicas:
                              description: 'Default: 1. With 0 the service is stopped.'
                              maximum: 10000
                              minimum: 0
                              type: integer
                            resources:
                              description: 'Default: none, except the GPUs that `parallelism` needs.'
                              properties:
                                limits:
                                  additionalProperties:
                                    x-kubernetes-preserve-unknown-fields: true
                                  description: 'Such as `{nvidia.com/gpu: 1}`.'
                                  type: object
                                requests:
                                  additionalProperties:
                                    x-kubernetes-preserve-unknown-fields: true
                                  description: 'Such as `{cpu: 500m, memory: 1Gi}`.'
                                  type: object
                              type: object
                            runtimeClassName:
                              description: As in a pod.
                              type: string
                            schedulerName:
                              description: As in a pod.
                              type: string
                            securityContext:
                              description: 'The server container''s. Default: no privileges.'
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            serviceAccountName:
                              description: As in a pod.
                              type: string
                            sharedMemory:
                              description: 'The size of /dev/shm. Default: unlimited, for runtimes that need it.'
                              x-kubernetes-int-or-string: true
                            startupProbe:
                              description: 'Default: allows 10 minutes for loading, and 60 for an LLM.'
                              properties:
                                exec:
                                  description: One of four kinds of check.
                                  properties:
                                    command:
                                      description: The program and its arguments.
                                      items:
                                        x-kubernetes-int-or-string: true
                                      type: array
                                  required:
                                  - command
                                  type: object
                                failureThreshold:
                                  description: Failures in a row that count as unhealthy.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                grpc:
                                  description: One of four kinds of check.
                                  properties:
                                    port:
                                      description: The port.
                                      maximum: 65535
                                      minimum: 1
                                      type: integer
                                    service:
                                      description: The service to ask about.
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  description: One of four kinds of check.
                                  properties:
                                    httpHeaders:
                                      description: Sent with each check.
                                      items:
                                        description: A header of an HTTP check.
                                        properties:
                                          name:
                                            description: Its name.
                                            type: string
                                          value:
                                            description: Its value.
                                            x-kubernetes-int-or-string: true
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                    path:
                                      description: The path.
                                      type: string
                                    port:
                                      description: 'Default: the serving port.'
                                      x-kubernetes-int-or-string: true
                                    scheme:
                                      description: 'Default: HTTP.'
                                      enum:
                                      - HTTP
                                      - HTTPS
                                      type: string
                                  type: object
                                initialDelaySeconds:
                                  description: Wait before the first check.
                                  maximum: 2147483647
                                  minimum: 0
                                  type: integer
                                periodSeconds:
                                  description: Time between checks.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                successThreshold:
                                  description: Passes in a row that count as healthy.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                tcpSocket:
                                  description: One of four kinds of check.
                                  properties:
                                    port:
                                      description: The port.
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                timeoutSeconds:
                                  description: Time allowed for an answer.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                              type: object
                            strategy:
                              description: 'Default: start a new pod before stopping an old one.'
                              properties:
                                rollingUpdate:
                                  description: For RollingUpdate.
                                  properties:
                                    maxSurge:
                                      description: 'Extra pods. Default: 25%. With 0, no spare GPU is needed.'
                                      x-kubernetes-int-or-string: true
                                    maxUnavailable:
                                      description: 'Missing pods. Default: 0, or 1 when `maxSurge` is 0.'
                                      x-kubernetes-int-or-string: true
                                  type: object
                                type:
                                  description: 'Default: RollingUpdate. Recreate stops every pod first.'
                                  enum:
                                  - RollingUpdate
                                  - Recreate
                                  type: string
                              type: object
                            terminationGracePeriodSeconds:
                              description: As in a pod.
                              maximum: 2147483647
                              minimum: 0
                              type: integer
                            tolerations:
                              description: Added to inherited ones.
                              items:
                                description: Lets pods onto nodes with a taint.
                                properties:
                                  effect:
                                    description: 'Default: any.'
                                    enum:
                                    - NoSchedule
                                    - PreferNoSchedule
                                    - NoExecute
                                    - ''
                                    type: string
                                  key:
                                    description: The taint's key. None, with `Exists`, matches every taint.
                                    type: string
                                  operator:
                                    description: 'Default: Equal.'
                                    enum:
                                    - Equal
                                    - Exists
                                    type: string
                                  tolerationSeconds:
                                    description: How long a pod stays after a `NoExecute` taint appears.
                                    maximum: 2147483647
                                    minimum: 0
                                    type: integer
                                  value:
                                    description: The taint's value, for `Equal`.
                                    x-kubernetes-int-or-string: true
                                type: object
                              type: array
                            topologySpreadConstraints:
                              description: As in a pod.
                              items:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              type: array
                            volumeMounts:
                              description: Merged by path.
                              items:
                                description: Where the server sees a volume.
                                properties:
                                  name:
                                    description: The volume.
                                    type: string
                                  mountPath:
                                    description: The path in the container.
                                    type: string
                                  readOnly:
                                    description: 'Default: false.'
                                    type: boolean
                                  subPath:
                                    description: A path inside the volume.
                                    type: string
                                required:
                                - name
                                - mountPath
                                type: object
                              type: array
                            volumes:
                              description: As in a pod. Merged by name.
                              items:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              type: array
                          type: object
                        drift:
                          description: 'Default: report every difference.'
                          properties:
                            ignore:
                              description: Added to inherited rules.
                              items:
                                description: A part of the live objects that others may change.
                                properties:
                                  kind:
                                    description: 'Default: every kind.'
                                    enum:
                                    - ConfigMap
                                    - Service
                                    - Deployment
                                    - LeaderWorkerSet
                                    - HorizontalPodAutoscaler
                                    - ScaledObject
                                    - PodDisruptionBudget
                                    - PodMonitor
                                    - Ingress
                                    - InferencePool
                                    - HTTPRoute
                                    - InferenceService
                                    - LLMInferenceService
                                    type: string
                                  name:
                                    description: 'Default: every object.'
                                    type: string
                                  path:
                                    description: Such as `spec.template.spec.containers[server].env[DEBUG]`.
                                    type: string
                                required:
                                - path
                                type: object
                              type: array
                            policy:
                              description: 'Default: report. heal reverts by itself.'
                              enum:
                              - report
                              - heal
                              type: string
                          type: object
                        kserve:
                          description: For that target.
                          properties:
                            mode:
                              description: 'Default: Standard.'
                              enum:
                              - Standard
                              - Knative
                              type: string
                            modelFormat:
                              description: 'Such as sklearn. Default: the runtime''s. Alone, it lets KServe choose one.'
                              type: string
                            servingRuntime:
                              description: An existing ServingRuntime or ClusterServingRuntime.
                              type: string
                          type: object
                        modelId:
                          description: 'The name that clients ask for. Default: `metadata.name`.'
                          type: string
                        modelSecret:
                          description: A Secret with the credentials for `modelUri`.
                          type: string
                        modelUri:
                          description: pvc://, hf://, s3://, gs://, http(s)://, oci:// or file://. An LLM's default is `modelId` on Hugging Face.
                          type: string
                        monitoring:
                          description: On by default.
                          properties:
                            enabled:
                              description: 'Default: true.'
                              type: boolean
                            metrics:
                              description: For the custom runtime.
                              properties:
                                errors:
                                  description: A counter of failed requests.
                                  type: string
                                latency:
                                  description: A histogram of request durations, without `_bucket`.
                                  type: string
                                latencyUnit:
                                  description: 'Default: seconds.'
                                  enum:
                                  - seconds
                                  - milliseconds
                                  - microseconds
                                  type: string
                                queue:
                                  description: A gauge of waiting requests.
                                  type: string
                                requests:
                                  description: A counter of requests, failures included.
                                  type: string
                              type: object
                            path:
                              description: 'Default: the runtime''s own. It can be moved for tensorflow-serving, mlserver, custom.'
                              type: string
                            port:
                              description: 'Default: the runtime''s own. For custom: the port `metrics`, or the first.'
                              x-kubernetes-int-or-string: true
                          type: object
                        patches:
                          description: Applied last, in order, after inherited ones.
                          items:
                            description: Changes any part of a rendered object, except its identity and selector.
                            properties:
                              kind:
                                description: The kind of object.
                                enum:
                                - ConfigMap
                                - Service
                                - Deployment
                                - LeaderWorkerSet
                                - HorizontalPodAutoscaler
                                - ScaledObject
                                - PodDisruptionBudget
                                - PodMonitor
                                - Ingress
                                - InferencePool
                                - HTTPRoute
                                - InferenceService
                                - LLMInferenceService
                                type: string
                              name:
                                description: 'Default: every object of that kind.'
                                type: string
                              patch:
                                description: Merged in. Named lists merge by name, and null removes.
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                            required:
                            - kind
                            - patch
                            type: object
                          maxItems: 50
                          type: array
                        prefillDeployment:
                          description: A disaggregated LLM's prefill pods, in place of `deployment`.
                          properties:
                            affinity:
                              description: As in a pod.
                              properties:
                                nodeAffinity:
                                  description: By the node's labels.
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                podAffinity:
                                  description: Near other pods.
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                podAntiAffinity:
                                  description: Away from other pods.
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                              type: object
                            args:
                              description: Added to the runtime's flags. A flag replaces an inherited one.
                              items:
                                x-kubernetes-int-or-string: true
                              type: array
                            automountServiceAccountToken:
                              description: 'Default: false.'
                              type: boolean
                            autoscaling:
                              description: In place of `replicas`.
                              properties:
                                maxReplicas:
                                  description: Required in one of the layers.
                                  maximum: 10000
                                  minimum: 1
                                  type: integer
                                minReplicas:
                                  description: 'Default: 1.'
                                  maximum: 10000
                                  minimum: 1
                                  type: integer
                                prometheusUrl:
                                  description: Where KEDA reaches Prometheus, from inside the cluster.
                                  type: string
                                targetCPUUtilizationPercentage:
                                  description: 'CPU use, as a percentage of the request. Default: 80.'
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                targetQueueLength:
                                  description: Waiting requests for each replica. Needs KEDA.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                              type: object
                            command:
                              description: Replaces the runtime's program. Its flags are still passed.
                              items:
                                x-kubernetes-int-or-string: true
                              type: array
                            disruptionBudget:
                              description: 'Default: one pod at a time.'
                              properties:
                                enabled:
                                  description: 'Default: true.'
                                  type: boolean
                                maxUnavailable:
                                  description: 'Default: 1.'
                                  x-kubernetes-int-or-string: true
                              type: object
                            env:
                              description: Merged by name.
                              items:
                                description: An environment variable.
                                properties:
                                  name:
                                    description: The variable's name.
                                    type: string
                                  value:
                                    description: 'Kept as typed: an unquoted `1.10` stays `1.10`. Kubernetes expands `$(NAME)`.'
                                    x-kubernetes-int-or-string: true
                                  valueFrom:
                                    description: In place of `value`.
                                    properties:
                                      configMapKeyRef:
                                        description: A key of a ConfigMap.
                                        properties:
                                          name:
                                            description: The object's name.
                                            type: string
                                          key:
                                            description: The key.
                                            type: string
                                          optional:
                                            description: Whether the pod may start without it.
                                            type: boolean
                                        required:
                                        - name
                                        - key
                                        type: object
                                      fieldRef:
                                        description: A field of the pod.
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      resourceFieldRef:
                                        description: A request or limit of the container.
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      secretKeyRef:
                                        description: A key of a Secret. Modelward never reads the value.
                                        properties:
                                          name:
                                            description: The object's name.
                                            type: string
                                          key:
                                            description: The key.
                                            type: string
                                          optional:
                                            description: Whether the pod may start without it.
                                            type: boolean
                                        required:
                                        - name
                                        - key
                                        type: object
                                    type: object
                                required:
                                - name
                                type: object
                              type: array
                            envFrom:
                              description: Added to inherited ones.
                              items:
                                description: Variables from every key of a Secret or ConfigMap.
                                properties:
                                  configMapRef:
                                    description: The ConfigMap.
                                    properties:
                                      name:
                                        description: The object's name.
                                        type: string
                                      optional:
                                        description: Whether the pod may start without it.
                                        type: boolean
                                    required:
                                    - name
                                    type: object
                                  prefix:
                                    description: Put before each name.
                                    type: string
                                  secretRef:
                                    description: The Secret.
                                    properties:
                                      name:
                                        description: The object's name.
                                        type: string
                                      optional:
                                        description: Whether the pod may start without it.
                                        type: boolean
                                    required:
                                    - name
                                    type: object
                                type: object
                              type: array
                            image:
                              description: 'Default: the runtime''s pinned image.'
                              type: string
                            imagePullPolicy:
                              description: As in a pod.
                              enum:
                              - Always
                              - IfNotPresent
                              - Never
                              type: string
                            imagePullSecrets:
                              description: Secrets for registries.
                              items:
                                description: Another object in the same namespace.
                                properties:
                                  name:
                                    description: The object's name.
                                    type: string
                                required:
                                - name
                                type: object
                              type: array
                            lifecycle:
                              description: As in a container.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            livenessProbe:
                              description: 'Default: the runtime''s own check.'
                              properties:
                                exec:
                                  description: One of four kinds of check.
                                  properties:
                                    command:
                                      description: The program and its arguments.
                                      items:
                                        x-kubernetes-int-or-string: true
                                      type: array
                                  required:
                                  - command
                                  type: object
                                failureThreshold:
                                  description: Failures in a row that count as unhealthy.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                grpc:
                                  description: One of four kinds of check.
                                  properties:
                                    port:
                                      description: The port.
                                      maximum: 65535
                                      minimum: 1
                                      type: integer
                                    service:
                                      description: The service to ask about.
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  description: One of four kinds of check.
                                  properties:
                                    httpHeaders:
                                      description: Sent with each check.
                                      items:
                                        description: A header of an HTTP check.
                                        properties:
                                          name:
                                            description: Its name.
                                            type: string
                                          value:
                                            description: Its value.
                                            x-kubernetes-int-or-string: true
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                    path:
                                      description: The path.
                                      type: string
                                    port:
                                      description: 'Default: the serving port.'
                                      x-kubernetes-int-or-string: true
                                    scheme:
                                      description: 'Default: HTTP.'
                                      enum:
                                      - HTTP
                                      - HTTPS
                                      type: string
                                  type: object
                                initialDelaySeconds:
                                  description: Wait before the first check.
                                  maximum: 2147483647
                                  minimum: 0
                                  type: integer
                                periodSeconds:
                                  description: Time between checks.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                successThreshold:
                                  description: Passes in a row that count as healthy.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                tcpSocket:
                                  description: One of four kinds of check.
                                  properties:
                                    port:
                                      description: The port.
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                timeoutSeconds:
                                  description: Time allowed for an answer.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                              type: object
                            minReadySeconds:
                              description: As in a Deployment.
                              maximum: 2147483647
                              minimum: 0
                              type: integer
                            nodeSelector:
                              additionalProperties:
                                x-kubernetes-int-or-string: true
                              description: Labels that a node must have.
                              type: object
                            parallelism:
                              description: For vllm, sglang, tgi.
                              properties:
                                data:
                                  description: Copies of the model inside one replica.
                                  maximum: 1024
                                  minimum: 1
                                  type: integer
                                nodes:
                                  description: Pods in one replica. More than 1 renders a LeaderWorkerSet.
                                  maximum: 1024
                                  minimum: 1
                                  type: integer
                                pipeline:
                                  description: Stages that each hold some layers.
                                  maximum: 1024
                                  minimum: 1
                                  type: integer
                                tensor:
                                  description: GPUs that share each layer.
                                  maximum: 1024
                                  minimum: 1
                                  type: integer
                              type: object
                            podAnnotations:
                              additionalProperties:
                                x-kubernetes-int-or-string: true
                              description: Extra annotations on the pods.
                              type: object
                            podLabels:
                              additionalProperties:
                                x-kubernetes-int-or-string: true
                              description: Extra labels on the pods.
                              type: object
                            podSecurityContext:
                              description: 'The pod''s. Default: not root, where the image allows it.'
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            ports:
                              description: Merged by name. Flags, probes, the Service and scraping follow.
                              items:
                                description: A port of the server.
                                properties:
                                  name:
                                    description: '`http`, `grpc` and `metrics` move the runtime''s own ports.'
                                    type: string
                                  containerPort:
                                    description: The number.
                                    maximum: 65535
                                    minimum: 1
                                    type: integer
                                  protocol:
                                    description: 'Default: TCP.'
                                    enum:
                                    - TCP
                                    - UDP
                                    - SCTP
                                    type: string
                                required:
                                - containerPort
                                type: object
                              type: array
                            priorityClassName:
                              description: As in a pod.
                              type: string
                            progressDeadlineSeconds:
                              description: 'Default: the startup probe''s allowance plus 20 minutes.'
                              maximum: 2147483647
                              minimum: 1
                              type: integer
                            readinessProbe:
                              description: 'Default: the runtime''s own check.'
                              properties:
                                exec:
                                  description: One of four kinds of check.
                                  properties:
                                    command:
                                      description: The program and its arguments.
                                      items:
                                        x-kubernetes-int-or-string: true
                                      type: array
                                  required:
                                  - command
                                  type: object
                                failureThreshold:
                                  description: Failures in a row that count as unhealthy.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                grpc:
                                  description: One of four kinds of check.
                                  properties:
                                    port:
                                      description: The port.
                                      maximum: 65535
                                      minimum: 1
                                      type: integer
                                    service:
                                      description: The service to ask about.
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  description: One of four kinds of check.
                                  properties:
                                    httpHeaders:
                                      description: Sent with each check.
                                      items:
                                        description: A header of an HTTP check.
                                        properties:
                                          name:
                                            description: Its name.
                                            type: string
                                          value:
                                            description: Its value.
                                            x-kubernetes-int-or-string: true
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                    path:
                                      description: The path.
                                      type: string
                                    port:
                                      description: 'Default: the serving port.'
                                      x-kubernetes-int-or-string: true
                                    scheme:
                                      description: 'Default: HTTP.'
                                      enum:
                                      - HTTP
                                      - HTTPS
                                      type: string
                                  type: object
                                initialDelaySeconds:
                                  description: Wait before the first check.
                                  maximum: 2147483647
                                  minimum: 0
                                  type: integer
                                periodSeconds:
                                  description: Time between checks.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                successThreshold:
                                  description: Passes in a row that count as healthy.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                tcpSocket:
                                  description: One of four kinds of check.
                                  properties:
                                    port:
                                      description: The port.
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                timeoutSeconds:
                                  description: Time allowed for an answer.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                              type: object
                            remove:
                              description: Drops inherited entries.
                              properties:
                                args:
                                  description: Flags, by name.
                                  items:
                                    type: string
                                  type: array
                                env:
                                  description: Variables, by name.
                                  items:
                                    type: string
                                  type: array
                                tolerations:
                                  description: Tolerations, by key.
                                  items:
                                    type: string
                                  type: array
                              type: object
                            replicas:
                              description: 'Default: 1. With 0 the service is stopped.'
                              maximum: 10000
                              minimum: 0
                              type: integer
                            resources:
                              description: 'Default: none, except the GPUs that `parallelism` needs.'
                              properties:
                                limits:
                                  additionalProperties:
                                    x-kubernetes-preserve-unknown-fields: true
                                  description: 'Such as `{nvidia.com/gpu: 1}`.'
                                  type: object
                                requests:
                                  additionalProperties:
                                    x-kubernetes-preserve-unknown-fields: true
                                  description: 'Such as `{cpu: 500m, memory: 1Gi}`.'
                                  type: object
                              type: object
                            runtimeClassName:
                              description: As in a pod.
                              type: string
                            schedulerName:
                              description: As in a pod.
                              type: string
                            securityContext:
                              description: 'The server container''s. Default: no privileges.'
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            serviceAccountName:
                              description: As in a pod.
                              type: string
                            sharedMemory:
                              description: 'The size of /dev/shm. Default: unlimited, for runtimes that need it.'
                              x-kubernetes-int-or-string: true
                            startupProbe:
                              description: 'Default: allows 10 minutes for loading, and 60 for an LLM.'
                              properties:
                                exec:
                                  description: One of four kinds of check.
                                  properties:
                                    command:
                                      description: The program and its arguments.
                                      items:
                                        x-kubernetes-int-or-string: true
                                      type: array
                                  required:
                                  - command
                                  type: object
                                failureThreshold:
                                  description: Failures in a row that count as unhealthy.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                grpc:
                                  description: One of four kinds of check.
                                  properties:
                                    port:
                                      description: The port.
                                      maximum: 65535
                                      minimum: 1
                                      type: integer
                                    service:
                                      description: The service to ask about.
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                httpGet:
                                  description: One of four kinds of check.
                                  properties:
                                    httpHeaders:
                                      description: Sent with each check.
                                      items:
                                        description: A header of an HTTP check.
                                        properties:
                                          name:
                                            description: Its name.
                                            type: string
                                          value:
                                            description: Its value.
                                            x-kubernetes-int-or-string: true
                                        required:
                                        - name
                                        - value
                                        type: object
                                      type: array
                                    path:
                                      description: The path.
                                      type: string
                                    port:
                                      description: 'Default: the serving port.'
                                      x-kubernetes-int-or-string: true
                                    scheme:
                                      description: 'Default: HTTP.'
                                      enum:
                                      - HTTP
                                      - HTTPS
                                      type: string
                                  type: object
                                initialDelaySeconds:
                                  description: Wait before the first check.
                                  maximum: 2147483647
                                  minimum: 0
                                  type: integer
                                periodSeconds:
                                  description: Time between checks.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                successThreshold:
                                  description: Passes in a row that count as healthy.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                                tcpSocket:
                                  description: One of four kinds of check.
                                  properties:
                                    port:
                                      description: The port.
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                timeoutSeconds:
                                  description: Time allowed for an answer.
                                  maximum: 2147483647
                                  minimum: 1
                                  type: integer
                              type: object
                            strategy:
                              description: 'Default: start a new pod before stopping an old one.'
                              properties:
                                rollingUpdate:
                                  description: For RollingUpdate.
                                  properties:
                                    maxSurge:
                                      description: 'Extra pods. Default: 25%. With 0, no spare GPU is needed.'
                                      x-kubernetes-int-or-string: true
                                    maxUnavailable:
                                      description: 'Missing pods. Default: 0, or 1 when `maxSurge` is 0.'
                                      x-kubernetes-int-or-string: true
                                  type: object
                                type:
                                  description: 'Default: RollingUpdate. Recreate stops every pod first.'
                                  enum:
                                  - RollingUpdate
                                  - Recreate
                                  type: string
                              type: object
                            terminationGracePeriodSeconds:
                              description: As in a pod.
                              maximum: 2147483647
                              minimum: 0
                              type: integer
                            tolerations:
                              description: Added to inherited ones.
                              items:
                                description: Lets pods onto nodes with a taint.
                                properties:
                                  effect:
                                    description: 'Default: any.'
                                    enum:
                                    - NoSchedule
                                    - PreferNoSchedule
                                    - NoExecute
                                    - ''
                                    type: string
                                  key:
                                    description: The taint's key. None, with `Exists`, matches every taint.
                                    type: string
                                  operator:
                                    description: 'Default: Equal.'
                                    enum:
                                    - Equal
                                    - Exists
                                    type: string
                                  tolerationSeconds:
                                    description: How long a pod stays after a `NoExecute` taint appears.
                                    maximum: 2147483647
                                    minimum: 0
                                    type: integer
                                  value:
                                    description: The taint's value, for `Equal`.
                                    x-kubernetes-int-or-string: true
                                type: object
                              type: array
                            topologySpreadConstraints:
                              description: As in a pod.
                              items:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              type: array
                            volumeMounts:
                              description: Merged by path.
                              items:
                                description: Where the server sees a volume.
                                properties:
                                  name:
                                    description: The volume.
                                    type: string
                                  mountPath:
                                    description: The path in the container.
                                    type: string
                                  readOnly:
                                    description: 'Default: false.'
                                    type: boolean
                                  subPath:
                                    description: A path inside the volume.
                                    type: string
                                required:
                                - name
                                - mountPath
                                type: object
                              type: array
                            volumes:
                              description: As in a pod. Merged by name.
                              items:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              type: array
                          type: object
                        routing:
                          description: 'Default: a Service inside the cluster only.'
                          properties:
                            endpointPicker:
                              description: Renders an InferencePool. Needs `gateway`.
                              properties:
                                name:
                                  description: The picker's Service. Required in one of the layers.
                                  type: string
                                failureMode:
                                  description: 'Default: FailClose.'
                                  enum:
                                  - FailClose
                                  - FailOpen
                                  type: string
                                port:
                                  description: 'Its gRPC port. Default: 9002.'
                                  maximum: 65535
                                  minimum: 1
                                  type: integer
                              type: object
                            gateway:
                              description: Renders an HTTPRoute.
                              properties:
                                name:
                                  description: The Gateway. Required in one of the layers.
                                  type: string
                                namespace:
                                  description: 'The Gateway''s. Default: the service''s.'
                                  type: string
                                hostnames:
                                  description: 'Default: the listener''s.'
                                  items:
                                    type: string
                                  type: array
                                path:
                                  description: 'A prefix, passed on unchanged. Default: /.'
                                  type: string
                                sectionName:
                                  description: 'One listener. Default: all.'
                                  type: string
                              type: object
                            ingress:
                              description: Renders an Ingress.
                              properties:
                                annotations:
                                  additionalProperties:
                                    x-kubernetes-int-or-string: true
                                  description: For the ingress controller.
                                  type: object
                                host:
                                  description: Required in one of the layers.
                                  type: string
                                ingressClassName:
                                  description: 'Default: the cluster''s.'
                                  type: string
                                path:
                                  description: 'A prefix, passed on unchanged. Default: /.'
                                  type: string
                                tlsSecretName:
                                  description: A Secret with the host's certificate.
                                  type: string
                              type: object
                          type: object
                        runtimeConfig:
                          description: The runtime's own settings.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        target:
                          description: 'Who makes the pods: plain objects, Modelward''s operator or KServe. Default: deployment.'
                          enum:
                          - deployment
                          - operator
                          - kserve
                          type: string
                        verification:
                          description: 'Default: none, unless the environment demands it.'
                          properties:
                            enabled:
                              description: 'Default: true. false drops a preset''s verification, but never an environment''s.'
                              type: boolean
                            errorRate:
                              description: Failed requests, as a share of all.
                              properties:
                                max:
                                  description: Such as 1%.
                                  type: string
                                maxIncrease:
                                  description: 'Added to the previous revision''s: 1% lets 2% become 3%.'
                                  type: string
                              type: object
                            firstToken:
                              description: The time to the first token, where the runtime measures it.
                              properties:
                                max:
                                  description: Such as 250ms or 2s.
                                  type: string
                                maxIncrease:
                                  description: 'A share of the previous revision''s: 20% lets 100ms become 120ms.'
                                  type: string
                              type: object
                            latency:
                              description: The time that a request takes.
                              properties:
                                max:
                                  description: Such as 250ms or 2s.
                                  type: string
                                maxIncrease:
                                  description: 'A share of the previous revision''s: 20% lets 100ms become 120ms.'
                                  type: string
                              type: object
                            minRequests:
                              description: 'With fewer in the soak, the verdict is inconclusive. Default: 20.'
                              maximum: 2147483647
                              minimum: 1
                              type: integer
                            readyWithin:
                              description: Fail unless the pods are ready by then. Ten degraded minutes always fail.
                              type: string
                            rollback:
                              description: 'Roll back by itself on a failed verdict. Default: false.'
                              type: boolean
                            soak:
                              description: 'How long to watch once the pods are ready. Default: 5m.'
                              type: string
                          type: object
                      type: object
                  required:
                  - spec
                  type: object
                maxItems: 100
                type: array
              patches:
                description: Applied last, in order, after inherited ones.
                items:
                  description: Changes any part of a rendered object, except its identity and selector.
                  properties:
                    kind:
                      description: The kind of object.
                      enum:
                      - ConfigMap
                      - Service
                      - Deployment
                      - LeaderWorkerSet
                      - HorizontalPodAutoscaler
                      - ScaledObject
                      - PodDisruptionBudget
                      - PodMonitor
                      - Ingress
                      - InferencePool
                      - HTTPRoute
                      - InferenceService
                      - LLMInferenceService
                      type: string
                    name:
                      description: 'Default: every object of that kind.'
                      type: string
                    patch:
                      description: Merged in. Named lists merge by name, and null removes.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - kind
                  - patch
                  type: object
                maxItems: 50
                type: array
              pinned:
                description: Inputs of the rendering that the operator would otherwise choose.
                properties:
                  defaultsVersion:
                    description: 'Default: the one in the status, or the newest for a new resource.'
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                  monitorLabels:
                    additionalProperties:
                      x-kubernetes-int-or-string: true
                    description: For the PodMonitor. Read only beside `scrape`.
                    type: object
                  scrape:
                    description: 'Default: the operator''s --scrape.'
                    enum:
                    - annotations
                    - podmonitor
                    type: string
                type: object
              prefillDeployment:
                description: A disaggregated LLM's prefill pods, in place of `deployment`.
                properties:
                  affinity:
                    description: As in a pod.
                    properties:
                      nodeAffinity:
                        description: By the node's labels.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      podAffinity:
                        description: Near other pods.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      podAntiAffinity:
                        description: Away from other pods.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  args:
                    description: Added to the runtime's flags. A flag replaces an inherited one.
                    items:
                      x-kubernetes-int-or-string: true
                    type: array
                  automountServiceAccountToken:
                    description: 'Default: false.'
                    type: boolean
                  autoscaling:
                    description: In place of `replicas`.
                    properties:
                      maxReplicas:
                        description: Required in one of the layers.
                        maximum: 10000
                        minimum: 1
                        type: integer
                      minReplicas:
                        description: 'Default: 1.'
                        maximum: 10000
                        minimum: 1
                        type: integer
                      prometheusUrl:
                        description: Where KEDA reaches Prometheus, from inside the cluster.
                        type: string
                      targetCPUUtilizationPercentage:
                        description: 'CPU use, as a percentage of the request. Default: 80.'
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      targetQueueLength:
                        description: Waiting requests for each replica. Needs KEDA.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                    type: object
                  command:
                    description: Replaces the runtime's program. Its flags are still passed.
                    items:
                      x-kubernetes-int-or-string: true
                    type: array
                  disruptionBudget:
                    description: 'Default: one pod at a time.'
                    properties:
                      enabled:
                        description: 'Default: true.'
                        type: boolean
                      maxUnavailable:
                        description: 'Default: 1.'
                        x-kubernetes-int-or-string: true
                    type: object
                  env:
                    description: Merged by name.
                    items:
                      description: An environment variable.
                      properties:
                        name:
                          description: The variable's name.
                          type: string
                        value:
                          description: 'Kept as typed: an unquoted `1.10` stays `1.10`. Kubernetes expands `$(NAME)`.'
                          x-kubernetes-int-or-string: true
                        valueFrom:
                          description: In place of `value`.
                          properties:
                            configMapKeyRef:
                              description: A key of a ConfigMap.
                              properties:
                                name:
                                  description: The object's name.
                                  type: string
                                key:
                                  description: The key.
                                  type: string
                                optional:
                                  description: Whether the pod may start without it.
                                  type: boolean
                              required:
                              - name
                              - key
                              type: object
                            fieldRef:
                              description: A field of the pod.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            resourceFieldRef:
                              description: A request or limit of the container.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            secretKeyRef:
                              description: A key of a Secret. Modelward never reads the value.
                              properties:
                                name:
                                  description: The object's name.
                                  type: string
                                key:
                                  description: The key.
                                  type: string
                                optional:
                                  description: Whether the pod may start without it.
                                  type: boolean
                              required:
                              - name
                              - key
                              type: object
                          type: object
                      required:
                      - name
                      type: object
                    type: array
                  envFrom:
                    description: Added to inherited ones.
                    items:
                      description: Variables from every key of a Secret or ConfigMap.
                      properties:
                        configMapRef:
                          description: The ConfigMap.
                          properties:
                            name:
                              description: The object's name.
                              type: string
                            optional:
                              description: Whether the pod may start without it.
                              type: boolean
                          required:
                          - name
                          type: object
                        prefix:
                          description: Put before each name.
                          type: string
                        secretRef:
                          description: The Secret.
                          properties:
                            name:
                              description: The object's name.
                              type: string
                            optional:
                              description: Whether the pod may start without it.
                              type: boolean
                          required:
                          - name
                          type: object
                      type: object
                    type: array
                  image:
                    description: 'Default: the runtime''s pinned image.'
                    type: string
                  imagePullPolicy:
                    description: As in a pod.
                    enum:
                    - Always
                    - IfNotPresent
                    - Never
                    type: string
                  imagePullSecrets:
                    description: Secrets for registries.
                    items:
                      description: Another object in the same namespace.
                      properties:
                        name:
                          description: The object's name.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  lifecycle:
                    description: As in a container.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  livenessProbe:
                    description: 'Default: the runtime''s own check.'
                    properties:
                      exec:
                        description: One of four kinds of check.
                        properties:
                          command:
                            description: The program and its arguments.
                            items:
                              x-kubernetes-int-or-string: true
                            type: array
                        required:
                        - command
                        type: object
                      failureThreshold:
                        description: Failures in a row that count as unhealthy.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      grpc:
                        description: One of four kinds of check.
                        properties:
                          port:
                            description: The port.
                            maximum: 65535
                            minimum: 1
                            type: integer
                          service:
                            description: The service to ask about.
                            x-kubernetes-int-or-string: true
                        required:
                        - port
                        type: object
                      httpGet:
                        description: One of four kinds of check.
                        properties:
                          httpHeaders:
                            description: Sent with each check.
                            items:
                              description: A header of an HTTP check.
                              properties:
                                name:
                                  description: Its name.
                                  type: string
                                value:
                                  description: Its value.
                                  x-kubernetes-int-or-string: true
                              required:
                              - name
                              - value
                              type: object
                            type: array
                          path:
                            description: The path.
                            type: string
                          port:
                            description: 'Default: the serving port.'
                            x-kubernetes-int-or-string: true
                          scheme:
                            description: 'Default: HTTP.'
                            enum:
                            - HTTP
                            - HTTPS
                            type: string
                        type: object
                      initialDelaySeconds:
                        description: Wait before the first check.
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      periodSeconds:
                        description: Time between checks.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      successThreshold:
                        description: Passes in a row that count as healthy.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      tcpSocket:
                        description: One of four kinds of check.
                        properties:
                          port:
                            description: The port.
                            x-kubernetes-int-or-string: true
                        required:
                        - port
                        type: object
                      timeoutSeconds:
                        description: Time allowed for an answer.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                    type: object
                  minReadySeconds:
                    description: As in a Deployment.
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  nodeSelector:
                    additionalProperties:
                      x-kubernetes-int-or-string: true
                    description: Labels that a node must have.
                    type: object
                  parallelism:
                    description: For vllm, sglang, tgi.
                    properties:
                      data:
                        description: Copies of the model inside one replica.
                        maximum: 1024
                        minimum: 1
                        type: integer
                      nodes:
                        description: Pods in one replica. More than 1 renders a LeaderWorkerSet.
                        maximum: 1024
                        minimum: 1
                        type: integer
                      pipeline:
                        description: Stages that each hold some layers.
                        maximum: 1024
                        minimum: 1
                        type: integer
                      tensor:
                        description: GPUs that share each layer.
                        maximum: 1024
                        minimum: 1
                        type: integer
                    type: object
                  podAnnotations:
                    additionalProperties:
                      x-kubernetes-int-or-string: true
                    description: Extra annotations on the pods.
                    type: object
                  podLabels:
                    additionalProperties:
                      x-kubernetes-int-or-string: true
                    description: Extra labels on the pods.
                    type: object
                  podSecurityContext:
                    description: 'The pod''s. Default: not root, where the image allows it.'
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  ports:
                    description: Merged by name. Flags, probes, the Service and scraping follow.
                    items:
                      description: A port of the server.
                      properties:
                        name:
                          description: '`http`, `grpc` and `metrics` move the runtime''s own ports.'
                          type: string
                        containerPort:
                          description: The number.
                          maximum: 65535
                          minimum: 1
                          type: integer
                        protocol:
                          description: 'Default: TCP.'
                          enum:
                          - TCP
                          - UDP
                          - SCTP
                          type: string
                      required:
                      - containerPort
                      type: object
                    type: array
                  priorityClassName:
                    description: As in a pod.
                    type: string
                  progressDeadlineSeconds:
                    description: 'Default: the startup probe''s allowance plus 20 minutes.'
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                  readinessProbe:
                    description: 'Default: the runtime''s own check.'
                    properties:
                      exec:
                        description: One of four kinds of check.
                        properties:
                          command:
                            description: The program and its arguments.
                            items:
                              x-kubernetes-int-or-string: true
                            type: array
                        required:
                        - command
                        type: object
                      failureThreshold:
                        description: Failures in a row that count as unhealthy.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      grpc:
                        description: One of four kinds of check.
                        properties:
                          port:
                            description: The port.
                            maximum: 65535
                            minimum: 1
                            type: integer
                          service:
                            description: The service to ask about.
                            x-kubernetes-int-or-string: true
                        required:
                        - port
                        type: object
                      httpGet:
                        description: One of four kinds of check.
                        properties:
                          httpHeaders:
                            description: Sent with each check.
                            items:
                              description: A header of an HTTP check.
                              properties:
                                name:
                                  description: Its name.
                                  type: string
                                value:
                                  description: Its value.
                                  x-kubernetes-int-or-string: true
                              required:
                              - name
                              - value
                              type: object
                            type: array
                          path:
                            description: The path.
                            type: string
                          port:
                            description: 'Default: the serving port.'
                            x-kubernetes-int-or-string: true
                          scheme:
                            description: 'Default: HTTP.'
                            enum:
                            - HTTP
                            - HTTPS
                            type: string
                        type: object
                      initialDelaySeconds:
                        description: Wait before the first check.
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      periodSeconds:
                        description: Time between checks.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      successThreshold:
                        description: Passes in a row that count as healthy.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      tcpSocket:
                        description: One of four kinds of check.
                        properties:
                          port:
                            description: The port.
                            x-kubernetes-int-or-string: true
                        required:
                        - port
                        type: object
                      timeoutSeconds:
                        description: Time allowed for an answer.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                    type: object
                  remove:
                    description: Drops inherited entries.
                    properties:
                      args:
                        description: Flags, by name.
                        items:
                          type: string
                        type: array
                      env:
                        description: Variables, by name.
                        items:
                          type: string
                        type: array
                      tolerations:
                        description: Tolerations, by key.
                        items:
                          type: string
                        type: array
                    type: object
                  replicas:
                    description: 'Default: 1. With 0 the service is stopped.'
                    maximum: 10000
                    minimum: 0
                    type: integer
                  resources:
                    description: 'Default: none, except the GPUs that `parallelism` needs.'
                    properties:
                      limits:
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                        description: 'Such as `{nvidia.com/gpu: 1}`.'
                        type: object
                      requests:
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                        description: 'Such as `{cpu: 500m, memory: 1Gi}`.'
                        type: object
                    type: object
                  runtimeClassName:
                    description: As in a pod.
                    type: string
                  schedulerName:
                    description: As in a pod.
                    type: string
                  securityContext:
                    description: 'The server container''s. Default: no privileges.'
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  serviceAccountName:
                    description: As in a pod.
                    type: string
                  sharedMemory:
                    description: 'The size of /dev/shm. Default: unlimited, for runtimes that need it.'
                    x-kubernetes-int-or-string: true
                  startupProbe:
                    description: 'Default: allows 10 minutes for loading, and 60 for an LLM.'
                    properties:
                      exec:
                        description: One of four kinds of check.
                        properties:
                          command:
                            description: The program and its arguments.
                            items:
                              x-kubernetes-int-or-string: true
                            type: array
                        required:
                        - command
                        type: object
                      failureThreshold:
                        description: Failures in a row that count as unhealthy.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      grpc:
                        description: One of four kinds of check.
                        properties:
                          port:
                            description: The port.
                            maximum: 65535
                            minimum: 1
                            type: integer
                          service:
                            description: The service to ask about.
                            x-kubernetes-int-or-string: true
                        required:
                        - port
                        type: object
                      httpGet:
                        description: One of four kinds of check.
                        properties:
                          httpHeaders:
                            description: Sent with each check.
                            items:
                              description: A header of an HTTP check.
                              properties:
                                name:
                                  description: Its name.
                                  type: string
                                value:
                                  description: Its value.
                                  x-kubernetes-int-or-string: true
                              required:
                              - name
                              - value
                              type: object
                            type: array
                          path:
                            description: The path.
                            type: string
                          port:
                            description: 'Default: the serving port.'
                            x-kubernetes-int-or-string: true
                          scheme:
                            description: 'Default: HTTP.'
                            enum:
                            - HTTP
                            - HTTPS
                            type: string
                        type: object
                      initialDelaySeconds:
                        description: Wait before the first check.
                        maximum: 2147483647
                        minimum: 0
                        type: integer
                      periodSeconds:
                        description: Time between checks.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      successThreshold:
                        description: Passes in a row that count as healthy.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      tcpSocket:
                        description: One of four kinds of check.
                        properties:
                          port:
                            description: The port.
                            x-kubernetes-int-or-string: true
                        required:
                        - port
                        type: object
                      timeoutSeconds:
                        description: Time allowed for an answer.
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                    type: object
                  strategy:
                    description: 'Default: start a new pod before stopping an old one.'
                    properties:
                      rollingUpdate:
                        description: For RollingUpdate.
                        properties:
                          maxSurge:
                            description: 'Extra pods. Default: 25%. With 0, no spare GPU is needed.'
                            x-kubernetes-int-or-string: true
                          maxUnavailable:
                            description: 'Missing pods. Default: 0, or 1 when `maxSurge` is 0.'
                            x-kubernetes-int-or-string: true
                        type: object
                      type:
                        description: 'Default: RollingUpdate. Recreate stops every pod first.'
                        enum:
                        - RollingUpdate
                        - Recreate
                        type: string
                    type: object
                  terminationGracePeriodSeconds:
                    description: As in a pod.
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  tolerations:
                    description: Added to inherited ones.
                    items:
                      description: Lets pods onto nodes with a taint.
                      properties:
                        effect:
                          description: 'Default: any.'
                          enum:
                          - NoSchedule
                          - PreferNoSchedule
                          - NoExecute
                          - ''
                          type: string
                        key:
                          description: The taint's key. None, with `Exists`, matches every taint.
                          type: string
                        operator:
                          description: 'Default: Equal.'
                          enum:
                          - Equal
                          - Exists
                          type: string
                        tolerationSeconds:
                          description: How long a pod stays after a `NoExecute` taint appears.
                          maximum: 2147483647
                          minimum: 0
                          type: integer
                        value:
                          description: The taint's value, for `Equal`.
                          x-kubernetes-int-or-string: true
                      type: object
                    type: array
                  topologySpreadConstraints:
                    description: As in a pod.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                  volumeMounts:
                    description: Merged by path.
                    items:
                      description: Where the server sees a volume.
                      properties:
                        name:
                          description: The volume.
                          type: string
                        mountPath:
                          description: The path in the container.
                          type: string
                        readOnly:
                          description: 'Default: false.'
                          type: boolean
                        subPath:
                          description: A path inside the volume.
                          type: string
                      required:
                      - name
                      - mountPath
                      type: object
                    type: array
                  volumes:
                    description: As in a pod. Merged by name.
                    items:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type: array
                type: object
              preset:
                description: A preset to take defaults from.
                type: string
              routing:
                description: 'Default: a Service inside the cluster only.'
                properties:
                  endpointPicker:
                    description: Renders an InferencePool. Needs `gateway`.
                    properties:
                      name:
                        description: The picker's Service. Required in one of the layers.
                        type: string
                      failureMode:
                        description: 'Default: FailClose.'
                        enum:
                        - FailClose
                        - FailOpen
                        type: string
                      port:
                        description: 'Its gRPC port. Default: 9002.'
                        maximum: 65535
                        minimum: 1
                        type: integer
                    type: object
                  gateway:
                    description: Renders an HTTPRoute.
                    properties:
                      name:
                        description: The Gateway. Required in one of the layers.
                        type: string
                      namespace:
                        description: 'The Gateway''s. Default: the service''s.'
                        type: string
                      hostnames:
                        description: 'Default: the listener''s.'
                        items:
                          type: string
                        type: array
                      path:
                        description: 'A prefix, passed on unchanged. Default: /.'
                        type: string
                      sectionName:
                        description: 'One listener. Default: all.'
                        type: string
                    type: object
                  ingress:
                    description: Renders an Ingress.
                    properties:
                      annotations:
                        additionalProperties:
                          x-kubernetes-int-or-string: true
                        description: For the ingress controller.
                        type: object
                      host:
                        description: Required in one of the layers.
                        type: string
                      ingressClassName:
                        description: 'Default: the cluster''s.'
                        type: string
                      path:
                        description: 'A prefix, passed on unchanged. Default: /.'
                        type: string
                      tlsSecretName:
                        description: A Secret with the host's certificate.
                        type: string
                    type: object
                type: object
              runtime:
                description: The model server. Only a disaggregated LLM may leave it out of every layer; it is then vllm.
                enum:
                - tensorflow-serving
                - torchserve
                - vllm
                - triton
                - mlserver
                - sglang
                - tgi
                - llama.cpp
                - custom
                type: string
              runtimeConfig:
                description: The runtime's own settings.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              target:
                description: 'Who makes the pods: plain objects, Modelward''s operator or KServe. Default: deployment.'
                enum:
                - deployment
                - operator
                - kserve
                type: string
              verification:
                description: 'Default: none, unless the environment demands it.'
                properties:
                  enabled:
                    description: 'Default: true. false drops a preset''s verification, but never an environment''s.'
                    type: boolean
                  errorRate:
                    description: Failed requests, as a share of all.
                    properties:
                      max:
                        description: Such as 1%.
                        type: string
                      maxIncrease:
                        description: 'Added to the previous revision''s: 1% lets 2% become 3%.'
                        type: string
                    type: object
                  firstToken:
                    description: The time to the first token, where the runtime measures it.
                    properties:
                      max:
                        description: Such as 250ms or 2s.
                        type: string
                      maxIncrease:
                        description: 'A share of the previous revision''s: 20% lets 100ms become 120ms.'
                        type: string
                    type: object
                  latency:
                    description: The time that a request takes.
                    properties:
                      max:
                        description: Such as 250ms or 2s.
                        type: string
                      maxIncrease:
                        description: 'A share of the previous revision''s: 20% lets 100ms become 120ms.'
                        type: string
                    type: object
                  minRequests:
                    description: 'With fewer in the soak, the verdict is inconclusive. Default: 20.'
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                  readyWithin:
                    description: Fail unless the pods are ready by then. Ten degraded minutes always fail.
                    type: string
                  rollback:
                    description: 'Roll back by itself on a failed verdict. Default: false.'
                    type: boolean
                  soak:
                    description: 'How long to watch once the pods are ready. Default: 5m.'
                    type: string
                type: object
            type: object
          status:
            description: What the operator last found.
            properties:
              conditions:
                description: Synced and Ready.
                items:
                  description: One aspect of the state.
                  properties:
                    lastTransitionTime:
                      description: When `status` last changed.
                      type: string
                    message:
                      description: The cause and the next step, for people.
                      type: string
                    observedGeneration:
                      description: The generation that this is about.
                      type: integer
                    reason:
                      description: One word, for programs.
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - 'True'
                      - 'False'
                      - Unknown
                      type: string
                    type:
                      description: 'Synced: the objects match the spec. Ready: the pods serve it.'
                      type: string
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - observedGeneration
                  - lastTransitionTime
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              defaultsVersion:
                description: The runtime defaults in use. A newer operator keeps them.
                maximum: 2147483647
                minimum: 1
                type: integer
              gpus:
                description: The most that the pods can ask for, outside a rollout.
                maximum: 2147483647
                minimum: 0
                type: integer
              observedGeneration:
                description: The generation that the operator last looked at.
                type: integer
              readyPods:
                description: Of all roles.
                maximum: 2147483647
                minimum: 0
                type: integer
              wantedPods:
                description: Of all roles.
                maximum: 2147483647
                minimum: 0
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
