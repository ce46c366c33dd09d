# BASE is any image with Python 3.11 or newer, its venv module, and glibc.
ARG BASE=python:3.11-slim

FROM ${BASE} AS build
WORKDIR /source
COPY . .
# Wheels in a "wheels" folder are used if there are any, so that the image can be built with no network.
RUN python3 -m venv /opt/workbench \
    && if [ -d wheels ]; then export PIP_NO_INDEX=1 PIP_FIND_LINKS=wheels; fi \
    && /opt/workbench/bin/pip install --no-cache-dir -r requirements.txt .

FROM ${BASE}
RUN useradd --system --uid 10001 workbench && install -d -o workbench -m 700 /data
COPY --from=build /opt/workbench /opt/workbench
ENV PATH=/opt/workbench/bin:/usr/local/bin:/usr/bin:/bin WORKBENCH_HOME=/data
USER workbench
VOLUME /data
EXPOSE 8000
HEALTHCHECK CMD ["python3", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/healthz', timeout=5)"]
ENTRYPOINT ["workbench"]
CMD ["serve", "--host", "0.0.0.0"]
