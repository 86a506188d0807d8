"""Install the Debian packages that tests need."""

import os
import subprocess


def install_debian_packages(*packages):
    environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    for command in (["update"], ["install", "-y", "--no-install-recommends", *packages]):
        subprocess.run(["apt-get", "-qq", *command], env=environment, check=True)
