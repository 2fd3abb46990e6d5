# Three images:
#
#   docker build --target operator -t firesteel/operator:0.1.0 .
#   docker build --target engine   -t firesteel/engine:0.1.0 .
#   docker build --target r        -t firesteel/r:0.1.0 .
#
# The arguments replace the base images. `--build-context binaries=FOLDER` replaces the compile stage
# with two static binaries that were built elsewhere.
ARG RUST_IMAGE=rust:1.95-bookworm
ARG MAMBA_IMAGE=mambaorg/micromamba:2-debian12-slim
ARG DEBIAN_IMAGE=debian:bookworm-slim

FROM ${RUST_IMAGE} AS compile
WORKDIR /source
COPY Cargo.toml Cargo.lock ./
COPY crates crates
# Static, because the engine's binary is copied into users' own images.
RUN --mount=type=cache,target=/source/target --mount=type=cache,target=/usr/local/cargo/registry \
    for name in firesteel firesteel-operator; do \
      cargo rustc --locked --release --package "$name" --bin "$name" -- -C target-feature=+crt-static -C strip=symbols \
      && cp "target/release/$name" / || exit 1; \
    done

FROM scratch AS binaries
COPY --from=compile /firesteel /firesteel-operator /

FROM scratch AS operator
COPY --from=binaries /firesteel-operator /usr/local/bin/
USER 185:185
ENTRYPOINT ["/usr/local/bin/firesteel-operator"]

FROM scratch AS engine
COPY --from=binaries /firesteel /usr/local/bin/
COPY manifests/data /opt/firesteel/data
WORKDIR /opt/firesteel
ENV PATH=/usr/local/bin
USER 185:185
ENTRYPOINT ["/usr/local/bin/firesteel"]

FROM ${MAMBA_IMAGE} AS r-packages
USER root
# R's package depends on compilers, which are two thirds of its size and which running R does not need.
RUN micromamba create --yes --quiet --prefix /opt/r --override-channels --channel conda-forge r-sparkr=4.1 \
    && cd /opt/r \
    && rm -rf ./*-conda-linux-gnu bin/*-conda-linux-gnu-* libexec/gcc lib/gcc include conda-meta \
      share/doc share/man share/info share/gir-1.0 share/locale lib/lib*san.so* \
    && find . -name '*.a' -delete

FROM ${DEBIAN_IMAGE} AS sparkr
COPY --from=r-packages /opt/r /opt/r
RUN useradd --uid 185 --user-group --create-home --home-dir /opt/firesteel spark && chmod 1777 /opt/firesteel
COPY manifests/data /opt/firesteel/data
WORKDIR /opt/firesteel
ENV PATH=/opt/r/bin:/usr/local/bin:/usr/bin:/bin LANG=C.UTF-8
USER 185:185
CMD ["R"]

# With the binary in it, a pod needs no init container to copy that, and starts a second sooner.
FROM sparkr AS r
COPY --from=binaries /firesteel /usr/local/bin/
