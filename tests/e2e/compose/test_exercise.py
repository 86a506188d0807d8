import pytest

from servicekit.student_code import STATUS_PATH
from tests.support.exercises import edit_solution, read_solution

pytestmark = pytest.mark.compose


def test_solution_runs_in_the_container_and_its_error_is_reported(compose_stand, tmp_path):
    path = tmp_path / "token_bucket.py"
    arguments = ("exercise", "check", "token-bucket", "--directory", tmp_path)
    path.write_text(read_solution("token-bucket"))
    assert "Passed" in compose_stand.run_cli(*arguments).stdout
    assert compose_stand.shop.get(STATUS_PATH).status_code == 404

    fault = "assert not client.startswith('buyer')"
    path.write_text(edit_solution("token-bucket", "return True", f"{fault}; return True"))
    run = compose_stand.run_cli(*arguments, check=False)
    assert run.returncode == 1, run.stdout + run.stderr
    assert f"{path}:18: {fault}" in run.stdout
    assert compose_stand.shop.get(STATUS_PATH).status_code == 404
    assert compose_stand.log_in_buyer().place_order().status_code == 201
