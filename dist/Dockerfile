# Flink's official image with the plugin installed. Build it in the unpacked tarball:
#   docker build -t flink-gpu .
# A JobManager or CPU worker needs no cuDF:
#   docker build -t flink-gpu-cpu --build-arg INSTALL_OPTIONS='--off-heap 4g --no-cudf' .
# For another version of Flink:
#   docker build -t flink-gpu --build-arg FLINK_IMAGE=flink:2.1.1-java17 .
# This file has never been built.
ARG FLINK_IMAGE=flink:2.3.0-java17
FROM ${FLINK_IMAGE}

ARG INSTALL_OPTIONS='--off-heap 8g'

# The tarball is mounted, not copied, so that the image holds cuDF once.
RUN --mount=type=bind,target=/mnt/flink-gpu \
    /mnt/flink-gpu/bin/flink-gpu install ${INSTALL_OPTIONS} "${FLINK_HOME}"

# cuDF needs only the driver, which NVIDIA's container runtime mounts.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
