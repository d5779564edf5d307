"""Keeps every test's ROS traffic on this machine, and apart from any other run's."""

import os
import tempfile
from contextlib import ExitStack

from hypothesis import settings

from ilbert_bringup.domains import private_domain

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


def pytest_configure(config):
    held = ExitStack()
    config.add_cleanup(held.close)
    os.environ.update(held.enter_context(private_domain()))
    os.environ["ROS_LOG_DIR"] = held.enter_context(tempfile.TemporaryDirectory())
