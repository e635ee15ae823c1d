#!/usr/bin/env bash
# Starts a session cluster with Flink's native Kubernetes support. Each TaskManager pod gets one GPU.
# Usage: kubernetes-session.sh FLINK_HOME IMAGE [-Dkey=value ...]
#
# IMAGE is built from the Dockerfile. The pods take their options from FLINK_HOME, so run
# 'flink-gpu install --no-cudf FLINK_HOME' first. The nodes need NVIDIA's device
# plugin, and the service account must be allowed to create pods.
# This script has never been run against a Kubernetes cluster.
set -euo pipefail
(($# >= 2)) || { echo "usage: $0 FLINK_HOME IMAGE [-Dkey=value ...]" >&2; exit 2; }

# A pod sees only its own GPU, as number 0, so the resource needs no driver.
exec "$1/bin/kubernetes-session.sh" \
  -Dkubernetes.cluster-id=flink-gpu \
  -Dkubernetes.container.image.ref="$2" \
  -Dtaskmanager.numberOfTaskSlots=8 \
  -Dtaskmanager.memory.process.size=24g \
  -Dtaskmanager.memory.task.off-heap.size=8g \
  -Dtaskmanager.gpu.host-memory.size=8g \
  -Dexternal-resources=gpu \
  -Dexternal-resource.gpu.amount=1 \
  -Dexternal-resource.gpu.kubernetes.config-key=nvidia.com/gpu \
  -Dtable.gpu.engine=cudf \
  -Drestart-strategy.type=fixed-delay \
  -Drestart-strategy.fixed-delay.attempts=30 \
  "${@:3}"
