# One image for all of the stand's services; compose.yaml gives each its command.
ARG IMAGE_PREFIX=
FROM ${IMAGE_PREFIX}${IMAGE_PREFIX:+library/}python:3.14-slim

WORKDIR /app
# Before the source, so that a source change does not reinstall the libraries.
COPY requirements/image.txt requirements/
RUN python -m pip install --no-cache-dir --root-user-action=ignore -r requirements/image.txt \
    && mkdir /data /history /run/stand && chown 10001:10001 /data /history /run/stand
# RUN_DIR is in the container's own layer: a restart keeps it, a recreation empties it.
ENV LISTEN_ADDR=0.0.0.0 RUN_DIR=/run/stand DATA_DIR=/data HISTORY_DIR=/history PYTHONUNBUFFERED=1
CMD ["python", "-m", "shop"]

COPY . .
# A checkout made with a strict umask would be unreadable by the user below.
RUN python -m compileall -q . && chmod -R a+rX .
USER 10001:10001
