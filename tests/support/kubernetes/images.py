"""Build the images of the cluster with Docker, which caches them between runs."""

import shutil
import subprocess

from tests.support import ROOT, stub_images
from tests.support.kubernetes.kubelet import PAUSE_IMAGE

STAND_REPOSITORY, STAND_TAG = f"{stub_images.PREFIX}shop-stand", "test"
STAND_IMAGE = f"{STAND_REPOSITORY}:{STAND_TAG}"
IMAGE_VALUES = {
    "image": {"repository": STAND_REPOSITORY, "tag": STAND_TAG},
    "imagePrefix": stub_images.PREFIX,
}
UPSTREAM_SERVICES = ("postgres", "redis", "prometheus", "gateway")
PAUSE_STEPS = 'FROM scratch\nADD files.tar /\nUSER 65535\nENTRYPOINT ["/catatonit", "-P"]\n'


def build_images():
    """Build every image that the chart and the node need, and return their tags."""
    stub_images.build_image(PAUSE_IMAGE, PAUSE_STEPS, {"/catatonit": shutil.which("catatonit")})
    stub_images.build_program_images()
    command = ["docker", "build", "--quiet", "--build-arg", f"IMAGE_PREFIX={stub_images.PREFIX}"]
    subprocess.run([*command, "--tag", STAND_IMAGE, ROOT], check=True)
    return [PAUSE_IMAGE, STAND_IMAGE, *map(stub_images.get_service_image, UPSTREAM_SERVICES)]
