#!/usr/bin/env bash
# Starts a session cluster on YARN. Each TaskManager container gets one GPU.
# Usage: yarn-session.sh FLINK_HOME [-Dkey=value ...]
#
# Export HADOOP_CLASSPATH and run 'flink-gpu install FLINK_HOME' first: Flink ships
# lib/ to the containers. YARN must schedule the resource yarn.io/gpu, and isolate it with cgroups.
# This script has never been run against a YARN cluster.
set -euo pipefail
(($# >= 1)) || { echo "usage: $0 FLINK_HOME [-Dkey=value ...]" >&2; exit 2; }
: "${HADOOP_CLASSPATH:?set it to the output of hadoop classpath}"

# An isolated container sees only its own GPU, as number 0, so the resource needs no driver.
exec "$1/bin/yarn-session.sh" --detached \
  -Dyarn.application.name=flink-gpu \
  -Dtaskmanager.numberOfTaskSlots=8 \
  -Dtaskmanager.memory.process.size=24g \
  -Dtaskmanager.memory.task.off-heap.size=8g \
  -Dtaskmanager.gpu.host-memory.size=8g \
  -Dexternal-resources=gpu \
  -Dexternal-resource.gpu.amount=1 \
  -Dexternal-resource.gpu.yarn.config-key=yarn.io/gpu \
  -Dtable.gpu.engine=cudf \
  -Drestart-strategy.type=fixed-delay \
  -Drestart-strategy.fixed-delay.attempts=30 \
  "${@:2}"
