"""Substitutes for the upstream images, to run compose.yaml and the chart without a registry.

Python, PostgreSQL, Redis, Prometheus and Traefik are the real programs from conda-forge, on this
machine's shell and C library, with the user, paths and variables of the upstream image. cAdvisor
fails to start, as it does on some Docker installations. The rest run stub_server.py.
"""

import hashlib
import re
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from stand.runtime.compose_config import interpolate_variables, read_compose_services
from stand.runtime.programs import get_program_path, install_environment
from tests.support import ROOT

REQUIREMENTS = ROOT / "requirements/image.txt"
STUB_SERVER = Path(__file__).with_name("stub_server.py")
SOURCES = b"".join(path.read_bytes() for path in (Path(__file__), STUB_SERVER, REQUIREMENTS))
PREFIX = f"stub-{hashlib.sha256(SOURCES).hexdigest()[:8]}/"
PREFIX_VARIABLES = {"IMAGE_PREFIX": PREFIX, "GHCR_PREFIX": f"{PREFIX}ghcr/"}
BASE_IMAGE = f"{PREFIX}base"

TOOLS = (
    "sh bash env cat grep cut chmod chown mkdir ln id sleep sha256sum setpriv timeout wget getent"
)
# Programs from conda-forge need these, even if TOOLS do not link to them.
LIBRARIES = "libm libdl librt libutil libpthread libresolv"

BASE_STEPS = """FROM scratch
ADD files.tar /
ENV PATH=/usr/local/bin:/bin:/usr/bin
RUN mkdir -p /etc /usr/local/bin /usr/bin /run /var/lib && mkdir -m 1777 /tmp \\
 && ln -s /bin/env /usr/bin/env && echo 'hosts: files dns' > /etc/nsswitch.conf \\
 && printf '%s\\n' root:x:0:0::/root:/bin/sh nobody:x:65534:65534::/:/bin/sh > /etc/passwd
"""
POSTGRES_STEPS = """RUN echo postgres:x:999:999::/var/lib/postgresql:/bin/sh >> /etc/passwd \\
 && mkdir -m 1777 /var/lib/postgresql
ENV PGDATA=/var/lib/postgresql/18/docker
VOLUME /var/lib/postgresql
STOPSIGNAL SIGINT
ENTRYPOINT ["/run.sh"]
"""
POSTGRES_SCRIPT = """set -e
[ "$(id -u)" = 0 ] && exec setpriv --reuid 999 --regid 999 --clear-groups sh "$0" "$@"
if [ ! -s "$PGDATA/PG_VERSION" ]; then
  echo "${POSTGRES_PASSWORD:?}" > /tmp/password
  initdb -U "$POSTGRES_USER" --pwfile /tmp/password --no-sync -E UTF8 \\
    --locale-provider builtin --builtin-locale C.UTF-8
  echo "CREATE DATABASE $POSTGRES_DB" | postgres --single postgres
  echo "host all all all scram-sha-256" >> "$PGDATA/pg_hba.conf"
  echo "listen_addresses = '*'" >> "$PGDATA/postgresql.conf"
fi
exec "$@"
"""
REDIS_STEPS = """RUN mkdir /data && chown 999 /data
WORKDIR /data
USER 999
ENTRYPOINT ["/run.sh"]
"""
# The upstream image is built with protected mode off.
REDIS_SCRIPT = 'exec "$@" --protected-mode no\n'
PROMETHEUS_STEPS = """RUN mkdir /prometheus && chown nobody /prometheus
USER nobody
WORKDIR /prometheus
VOLUME /prometheus
ENTRYPOINT ["prometheus"]
"""
GRAFANA_STEPS = "RUN mkdir /var/lib/grafana && chown 472 /var/lib/grafana\nUSER 472\n"
# The upstream image has a health check, and it fails when cAdvisor is not running.
CADVISOR_STEPS = "HEALTHCHECK --interval=1s CMD exit 1\n"

# Service -> the endpoints of its real program.
STUB_ENDPOINTS = {
    "alertmanager": "9093:/-/ready 9093:/metrics 9093:/api/v2/alerts",
    "loki": "3100:/ready 3100:/loki/api/v1/push",
    "tempo": "3200:/ready 4318:/v1/traces",
    "node-exporter": "9100:/metrics",
    "postgres-exporter": "9187:/metrics",
    "grafana": "3000:/api/health",
}


def build_program_images():
    """Build the images of the real programs, unless the engine has them."""
    python_image = get_python_image()
    build_image(BASE_IMAGE, BASE_STEPS, list_host_files())

    python_prefix = install_environment("python 3.14.*", "pip")
    if not has_image(python_image):
        with tempfile.TemporaryDirectory() as wheel_directory:
            pip = [python_prefix / "bin/python", "-m", "pip", "download", "--quiet"]
            subprocess.run([*pip, "-r", REQUIREMENTS, "-d", wheel_directory], check=True)
            steps = f"FROM {BASE_IMAGE}\nADD files.tar /\n"
            steps += f"ENV PATH={python_prefix}/bin:$PATH PIP_NO_INDEX=1 PIP_FIND_LINKS=/wheels\n"
            Path(wheel_directory).chmod(0o755)
            files = {python_prefix: python_prefix, "/wheels": wheel_directory}
            build_image(python_image, steps, files)

    for service, program, steps, script in (
        ("postgres", "postgres", POSTGRES_STEPS, POSTGRES_SCRIPT),
        ("redis", "redis-server", REDIS_STEPS, REDIS_SCRIPT),
        ("prometheus", "prometheus", PROMETHEUS_STEPS, ""),
        ("gateway", "traefik", "", ""),
    ):
        # Copied to the same path, because conda writes that path into the installed files.
        prefix = get_program_path(program).parents[1]
        header = f"FROM {BASE_IMAGE}\nADD files.tar /\nENV PATH={prefix}/bin:$PATH\n"
        build_image(
            get_service_image(service), header + steps, {prefix: prefix}, {"/run.sh": script}
        )


def build_images():
    """Build every image of compose.yaml that the engine does not have yet."""
    build_program_images()
    for service, endpoints in STUB_ENDPOINTS.items():
        program_path = "/run.sh" if service == "grafana" else f"/usr/bin/{service}"
        steps = f"FROM {get_python_image()}\nADD files.tar /\n"
        steps += GRAFANA_STEPS if service == "grafana" else f'ENTRYPOINT ["{program_path}"]\n'
        scripts = {program_path: f'exec python /stub_server.py {endpoints} "$@"\n'}
        build_image(get_service_image(service), steps, {"/stub_server.py": STUB_SERVER}, scripts)

    steps = f"FROM {BASE_IMAGE}\nADD files.tar /\n{CADVISOR_STEPS}"
    build_image(get_service_image("cadvisor"), steps, {}, {"/usr/bin/cadvisor": "exit 255\n"})


def get_python_image():
    reference = re.search(r"^FROM (.*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)[1]
    return interpolate_variables(reference, PREFIX_VARIABLES)


def get_service_image(service):
    return interpolate_variables(read_compose_services()[service]["image"], PREFIX_VARIABLES)


def has_image(tag):
    return bool(subprocess.check_output(["docker", "images", "--quiet", tag]))


def list_host_files():
    """Return TOOLS and their shared libraries, as path in the image -> path on the host."""
    files = {}
    for name in TOOLS.split():
        assert shutil.which(name), f"the stub images need {name}: install it"
        files[f"/bin/{name}"] = shutil.which(name)
    ldd_output = subprocess.check_output(["ldd", *files.values()], text=True)
    libraries = re.findall(r"(/\S+) \(0x", ldd_output)
    libc = Path(next(path for path in libraries if "/libc.so" in path))
    libraries += [path for name in LIBRARIES.split() for path in libc.parent.glob(f"{name}.so.*")]
    return files | {str(path): path for path in libraries}


def build_image(tag, dockerfile, files, scripts=None):
    """Build with a files.tar of `files` (image path -> host path) and `scripts` (path -> text)."""
    if has_image(tag):
        return
    with tempfile.TemporaryDirectory() as directory:
        context = Path(directory)
        with tarfile.open(context / "files.tar", "w") as archive:
            for image_path, host_path in files.items():
                archive.add(Path(host_path).resolve(), image_path)
            for image_path, text in (scripts or {}).items():
                (context / "script").write_text(f"#!/bin/sh\n{text}")
                (context / "script").chmod(0o755)
                archive.add(context / "script", image_path)
        (context / "Dockerfile").write_text(dockerfile)
        subprocess.run(["docker", "build", "--quiet", "--tag", tag, context], check=True)
