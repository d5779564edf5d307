import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

UNSHARE = ["unshare", "--map-root-user", "--net", "--mount", "--pid", "--kill-child", "--mount-proc"]


@pytest.mark.realtime
def test_three_hosts_finish_the_task_and_a_cut_link_stops_the_arm(tmp_path):
    allowed = subprocess.run([*UNSHARE, "true"], capture_output=True, text=True)
    if allowed.returncode:
        pytest.skip(f"this user may not make network namespaces: {allowed.stderr.strip()}")
    command = [*UNSHARE, sys.executable, Path(__file__).with_name("three_hosts.py"), tmp_path / "skills"]
    environment = os.environ | {"PATH": os.environ["PATH"] + ":/usr/sbin"}
    seen = json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)
    assert "not answering" in seen["halted"]
    assert seen["holding"] and seen["crept"] < 0.001
    assert (seen["phase"], seen["done"]) == ("done", True)
