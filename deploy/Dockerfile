# In the clone: docker build --file deploy/Dockerfile --tag bitextlake .
# Spark's own image has too old a Python, so only Spark and its entry point are taken from it.
FROM apache/spark:4.2.0 AS spark

FROM python:3.12-slim-bookworm AS base
RUN apt-get update \
 && apt-get install --yes --no-install-recommends openjdk-17-jre-headless libnss-wrapper procps tini \
 && rm -rf /var/lib/apt/lists/* \
 && ln -s /usr/lib/jvm/java-17-openjdk-* /opt/java
ENV JAVA_HOME=/opt/java

FROM base AS build
ARG WITH=--s3
# A sentence encoder in WITH needs EXTRAS=all.
ARG EXTRAS=fasttext,models
COPY . /source
RUN pip install --no-cache-dir "/source[$EXTRAS]" uv && python /source/deploy/bundle.py /bundle $WITH

FROM base
RUN useradd --uid 185 --create-home spark
COPY --from=spark /opt/spark /opt/spark
COPY --from=spark /opt/entrypoint.sh /opt/decom.sh /opt/
COPY --from=build /bundle/jars /opt/spark/jars
COPY --from=build /bundle/environment /opt/bitextlake/environment
COPY --from=build /bundle/models /opt/bitextlake/models
ENV SPARK_HOME=/opt/spark PYSPARK_PYTHON=/opt/bitextlake/environment/python
USER 185
WORKDIR /home/spark
ENTRYPOINT ["/opt/entrypoint.sh"]
