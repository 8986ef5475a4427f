FROM python:3.13-slim AS build
COPY pyproject.toml README.md LICENSE /src/
COPY core /src/core
COPY plugins /src/plugins
RUN python -m venv /opt/markfetch \
    && /opt/markfetch/bin/pip install --no-cache-dir "/src[playwright,patchright,youtube,redis]"

FROM python:3.13-slim
# tini reaps the processes that Chromium leaves behind, and passes SIGTERM on.
RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home markfetch \
    && install -d -o markfetch /data /etc/markfetch \
    && touch /etc/markfetch/config.yaml
COPY --from=build /opt/markfetch /opt/markfetch
# Chromium's sandbox needs user namespaces, which Docker's default profile forbids.
ENV PATH=/opt/markfetch/bin:$PATH \
    MARKFETCH_CONFIG=/etc/markfetch \
    MARKFETCH_HOST=0.0.0.0 \
    MARKFETCH_BROWSER__SANDBOX=false \
    PORT=3030 \
    SNAPSHOT_DIR=/data
USER 10001
VOLUME /data
EXPOSE 3030
HEALTHCHECK --interval=30s --timeout=5s --start-period=20s \
    CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['PORT'])); c.request('GET', '/health'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["tini", "--", "markfetch"]
