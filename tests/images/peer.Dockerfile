# Apache Spark with Python and R. `spark` and `sparkr` are build contexts.
FROM spark AS peer
COPY --from=sparkr /opt/r /opt/r
USER root
RUN mkdir -p "$SPARK_HOME/R/lib" && ln -s /opt/r/lib/R/library/SparkR "$SPARK_HOME/R/lib/"
ENV PATH=/usr/local/bin:/usr/bin:/bin:/opt/r/bin
USER 185
