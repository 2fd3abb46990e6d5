# Debian's build cannot discover pods, and conda-forge's has no promtool.
ARG MAMBA_IMAGE=mambaorg/micromamba:2-debian12-slim
FROM ${MAMBA_IMAGE} AS prometheus
USER root
RUN micromamba create --yes --quiet --prefix /prometheus --override-channels --channel conda-forge prometheus \
    && micromamba clean --all --force-pkgs-dirs --yes --quiet
RUN apt-get update -qq && apt-get download -qq prometheus \
    && dpkg-deb --fsys-tarfile prometheus_*.deb | tar -x -C / ./usr/bin/promtool && rm -r prometheus_*.deb /var/lib/apt/lists
ENV PATH=/prometheus/bin:$PATH
USER 65534
ENTRYPOINT ["prometheus"]
