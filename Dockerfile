FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY . .
RUN make build

# NVIDIA's library, which the container runtime mounts, needs glibc.
FROM debian:bookworm-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/_build/otelcol-gpu /src/_build/gpu-doctor /usr/local/bin/
COPY deploy/collector/ /etc/otelcol-gpu/
ENV NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=utility GOMAXPROCS=1
USER 65534
ENTRYPOINT ["otelcol-gpu"]
CMD ["--config=/etc/otelcol-gpu/host.yaml"]
