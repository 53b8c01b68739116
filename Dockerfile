# olsgrade for Docker and Podman, on x86-64 and aarch64. docs/isolation.md says how to use it.
FROM debian:trixie-slim

RUN apt-get update \
    && apt-get install -y --no-install-recommends libseccomp2 python3-venv \
    && rm -rf /var/lib/apt/lists/*

# Without Landlock, student code runs as a separate user. Two closed folders keep that user out: the package, which
# holds the course, and the grader's home, in which the instructor's folder is mounted. The mounted folder's own
# permissions would not do, because Docker Desktop opens it to every user. Nor may that user write in a shared place.
COPY . /home/grader/source
RUN python3 -m venv /opt/python \
    && /opt/python/bin/pip install --no-cache-dir '/home/grader/source[students]' \
    && install -m 644 /home/grader/source/container/entrypoint.py /opt/entrypoint.py \
    && rm -r /home/grader/source \
    && chmod 700 /home/grader /opt/python/lib/python3*/site-packages/olsgrade \
    && chmod 711 /tmp /var/tmp /run/lock

ENV HOME=/home/grader LANG=C.UTF-8 OLSGRADE_CONTAINER=1 OLSGRADE_HOST=0.0.0.0 PATH=/opt/python/bin:$PATH
WORKDIR /home/grader/work
ENTRYPOINT ["python", "-P", "/opt/entrypoint.py"]
EXPOSE 8888
CMD ["open", "--no-browser"]
