# From the repository's root: docker build -f deploy/docker/Dockerfile -t moot .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
ARG TARGETOS TARGETARCH
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags=-s -o /out/moot ./cmd/moot
RUN mkdir -p /out/data /out/top/tmp && chmod 1777 /out/top/tmp

FROM scratch
# Webhooks and model calls need the public CAs.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/top/ /
COPY --from=build /out/moot /usr/bin/moot
# A new named volume takes this folder's owner.
COPY --from=build --chown=65532:65532 /out/data /var/lib/moot
USER 65532:65532
ENV MOOT_DATA=/var/lib/moot MOOT_HTTP=:7400 MOOT_CLUSTER=:7401 MOOT_LOG_FORMAT=json
VOLUME ["/var/lib/moot"]
EXPOSE 7400/tcp 7401/tcp 7401/udp
HEALTHCHECK --interval=10s --timeout=5s --start-period=1m CMD ["/usr/bin/moot", "ready"]
ENTRYPOINT ["/usr/bin/moot"]
CMD ["node"]
