# BASE is any image with Python 3.11 or newer and its venv module.
ARG BASE=python:3.11-slim

FROM ${BASE} AS build
# For a site with its own package index. The certificate comes by `--secret id=certificate,src=FILE`.
ARG PIP_INDEX_URL
ARG PIP_TRUSTED_HOST
ARG PIP_DEFAULT_TIMEOUT
ENV NUMBA_CACHE_DIR=/opt/explorer/compiled NUMBA_CPU_FEATURES=""
COPY . /source
RUN --mount=type=secret,id=certificate \
    if [ -s /run/secrets/certificate ]; then export PIP_CERT=/run/secrets/certificate; fi \
    && python3 -m venv /opt/explorer \
    && /opt/explorer/bin/pip install --no-cache-dir --constraint /source/constraints.txt "/source[server]" \
    && for processor in generic $([ "$(uname -m)" != x86_64 ] || echo x86-64-v3); do \
        NUMBA_CPU_NAME=$processor /opt/explorer/bin/python -c 'import abf_core; abf_core.prepare()' || exit; done \
    && chmod -R a+rX "$NUMBA_CACHE_DIR" \
    && /opt/explorer/bin/pip uninstall --yes pip \
    && cd /opt/explorer/lib/python3*/site-packages \
    && find numba numpy scipy -type d -name tests -prune -exec rm -r {} + \
    && find dash -name '*.js.map' -delete

FROM ${BASE}
COPY --from=build /opt/explorer /opt/explorer
ENV PATH=/opt/explorer/bin:/usr/local/bin:/usr/bin:/bin ABF_HOST=0.0.0.0
# The search was compiled for any processor of this architecture. The server takes a faster build if it can.
ENV NUMBA_CACHE_DIR=/opt/explorer/compiled NUMBA_CPU_NAME=generic
USER 10001:10001
EXPOSE 8050
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s CMD ["python", "-c", \
    "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.getenv('ABF_PORT') or 8050)); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
CMD ["gunicorn", "--config", "python:abf_dashboard.gunicorn_config"]
