import runpy
import subprocess
import sys

from tests.support import ROOT

convert_pip_settings = runpy.run_path(ROOT / "scripts/make_venv.py")["convert_pip_settings"]


def test_uv_gets_the_mirror_that_pip_is_configured_with(tmp_path):
    config_file = tmp_path / "pip.conf"
    config_file.write_text(
        "[global]\nindex-url = https://a.example/simple\ntimeout = 5\n"
        "[install]\nextra-index-url =\n  https://b.example/?k=v\n  https://c.example\n"
    )
    environment = {"PIP_CONFIG_FILE": str(config_file), "PIP_INDEX_URL": "https://d.example"}
    command = [sys.executable, "-m", "pip", "config", "list"]
    variables = convert_pip_settings(subprocess.check_output(command, env=environment, text=True))
    assert variables["UV_DEFAULT_INDEX"] == "https://d.example"
    assert variables["UV_INDEX"] == "https://b.example/?k=v https://c.example"
