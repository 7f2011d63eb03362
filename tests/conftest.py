"""Fixtures for the tests that run the built program."""

import pytest
from support.program import Program


@pytest.fixture
def mlpsweep(tmp_path):
    """The program, to be run in a temporary folder."""
    return Program(tmp_path)
