import subprocess
import sys

import psutil
import pytest

from stand.runtime.processes import has_exited
from tests.support import wait_until

END_MAIN_THREAD = """
import ctypes, os, threading
threading.Thread(target=lambda: (os.read(0, 1), os._exit(0))).start()
ctypes.CDLL(None).pthread_exit(None)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux reports such a process as a zombie")
def test_a_process_has_not_exited_while_one_of_its_threads_runs():
    with psutil.Popen([sys.executable, "-c", END_MAIN_THREAD], stdin=subprocess.PIPE) as process:
        wait_until(lambda: process.status() == psutil.STATUS_ZOMBIE)
        assert not has_exited(process)
        process.stdin.close()
        wait_until(lambda: has_exited(process))
