# Build from the root of the checkout:
#   docker build --file deploy/Dockerfile --tag hopline .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
ARG TARGETOS TARGETARCH
ARG VERSION=dev
ENV CGO_ENABLED=0 GOWORK=off
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /hopline ./services/hopline \
    && mkdir -p /writable/data /writable/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /hopline /usr/local/bin/hopline
COPY --from=build --chown=65532:65532 /writable/ /
USER 65532:65532
# The RPC port stays on loopback until a cluster's creator is given --rpc-listen.
ENV PATH=/usr/local/bin HOPLINE_DATA=/data HOPLINE_LISTEN=0.0.0.0:8080 HOPLINE_OPS_LISTEN=0.0.0.0:8082
VOLUME /data
EXPOSE 8080 8082
ENTRYPOINT ["hopline"]
CMD ["serve"]
