# A session cluster for the Flink Kubernetes Operator. Each TaskManager pod gets one GPU.
#   kubectl apply -f operator-session.yaml
#
# The image is built from the Dockerfile, and flinkVersion has to name its Flink. The nodes need
# NVIDIA's device plugin. This file has never been applied to a Kubernetes cluster.
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: flink-gpu
spec:
  image: flink-gpu
  flinkVersion: v2_3
  serviceAccount: flink
  flinkConfiguration:
    # The operator hides the image's config.yaml, so these repeat what 'flink-gpu install' has set.
    shuffle-service-factory.class: io.flinkgpu.shuffle.GpuShuffleServiceFactory
    classloader.parent-first-patterns.additional: io.flinkgpu.;ai.rapids.cudf.
    env.java.opts.all: --add-opens=java.base/java.nio=ALL-UNNAMED
    slot.request.max-interval: 1 ms
    slotmanager.requirement-check.delay: 0 ms
    taskmanager.gpu.host-memory.size: 8g
    # The off-heap size makes room for the plugin's host memory within the pod's limit.
    taskmanager.memory.task.off-heap.size: 8g
    taskmanager.numberOfTaskSlots: "8"
    # A pod sees only its own GPU, as number 0, so the resource needs no driver.
    external-resources: gpu
    external-resource.gpu.amount: "1"
    external-resource.gpu.kubernetes.config-key: nvidia.com/gpu
    table.gpu.engine: cudf
    restart-strategy.type: fixed-delay
    restart-strategy.fixed-delay.attempts: "30"
  jobManager:
    resource:
      cpu: 1
      memory: 2g
  taskManager:
    resource:
      cpu: 8
      memory: 24g
