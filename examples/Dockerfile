# From the repository's root: docker build --file examples/Dockerfile --tag toolgate .

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /usr/local

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home toolgate \
    && install --directory --owner toolgate --mode 700 /data
COPY --from=build /usr/local/bin/toolgate /usr/local/bin/

USER toolgate
ENV TOOLGATE_CONFIG=/etc/toolgate/toolgate.toml TOOLGATE_DATA_DIR=/data
VOLUME /data
EXPOSE 8080
# tini collects the processes that stdio MCP servers leave behind.
ENTRYPOINT ["tini", "--", "toolgate"]
CMD ["serve", "--listen", "0.0.0.0:8080"]
