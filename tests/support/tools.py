"""Install the programs that tests run, before the workers start and race for them."""

from stand.runtime.programs import PACKAGES, get_program_path
from tests.support.browser import install_chromium

if __name__ == "__main__":
    for name in PACKAGES:
        get_program_path(name)
    install_chromium()
