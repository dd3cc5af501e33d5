# Built from the repository's root: docker build -f docker/Dockerfile .

FROM rust:1.95-slim-bookworm AS toolchain
RUN apt-get update \
    && apt-get install -y --no-install-recommends curl libclang-dev \
    && rm -rf /var/lib/apt/lists/*
WORKDIR /src

FROM toolchain AS build
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/src/target \
    cli/build.sh --features wasm3 \
    && SNO_HOME=/out target/release/sno mcp-install

FROM toolchain AS test
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/
ENV SNO_TEST_TOOLS=/opt/sno-tools
COPY tests/tools.sh tests/
COPY tests/tools tests/tools
COPY editors/vscode/package.json editors/vscode/package-lock.json editors/vscode/
RUN bash -c '. tests/tools.sh' \
    && useradd --create-home --uid 1000 sno \
    && chown -R sno /src /opt/sno-tools
USER sno
ENV CARGO_HOME=/home/sno/.cargo
COPY --chown=sno . .
CMD ["tests/run.sh"]

FROM debian:bookworm-slim AS serve
# Any user may make a folder in the state volume, so the container can run as the project's owner.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --home-dir /var/lib/snod sno \
    && install -d -m 1777 /var/lib/snod \
    && install -d -o sno /project
COPY --from=build /out/bin/ /usr/local/bin/
COPY --chmod=755 docker/snod-entrypoint /usr/local/bin/
ENV SNO_HOME=/var/lib/snod/1000
ENV MCP_ENDPOINT=tcp
ENV MCP_HOST=0.0.0.0
ENV MCP_PORT=7000
ENV MCP_READY_FILE=/tmp/mcp.ready
USER 1000:1000
WORKDIR /project
VOLUME /var/lib/snod
EXPOSE 7000
HEALTHCHECK --interval=5s --timeout=15s --start-period=30s CMD ["sh", "-c", "test -s \"$MCP_READY_FILE\" && snod health"]
ENTRYPOINT ["snod-entrypoint"]
CMD ["snod", "serve", "--root", "/project"]
