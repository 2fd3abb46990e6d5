# Apache Spark, with a small Java application.
ARG MAMBA_IMAGE=mambaorg/micromamba:2-debian12-slim
ARG DEBIAN_IMAGE=debian:bookworm-slim

FROM ${MAMBA_IMAGE} AS pyspark
USER root
RUN micromamba create --yes --quiet --prefix /pyspark --override-channels --channel conda-forge --no-deps pyspark=4.1 \
    && cd "$(find /pyspark -type d -name jars -printf %h -quit)" \
    && mkdir /spark && cp -r bin jars python examples /spark && touch /spark/RELEASE

FROM ${DEBIAN_IMAGE} AS java
RUN mkdir -p /usr/share/man/man1 && apt-get update -qq \
    && apt-get install -qq -y --no-install-recommends openjdk-17-jre-headless python3 tini procps \
    && rm -rf /var/lib/apt/lists

# The package has no examples jar.
FROM java AS job
RUN apt-get update -qq && apt-get install -qq -y --no-install-recommends openjdk-17-jdk-headless
COPY --from=pyspark /spark/jars /jars
COPY --from=files Probe.java /
RUN javac -proc:none -cp '/jars/*' -d /classes /Probe.java && jar --create --file /probe.jar -C /classes .

# Laid out like Apache's own image.
FROM java AS spark
COPY --from=pyspark /spark /opt/spark
COPY --from=job /probe.jar /opt/spark/examples/jars/
COPY --from=files entrypoint.sh /opt/
RUN useradd --uid 185 --user-group --create-home --home-dir /opt/spark/work-dir spark && chmod +x /opt/spark/bin/*
ENV SPARK_HOME=/opt/spark
WORKDIR /opt/spark/work-dir
USER 185
ENTRYPOINT ["tini", "-s", "--", "bash", "/opt/entrypoint.sh"]
