import logging

import pytest


@pytest.fixture(autouse=True)
def _forget_the_command_lines_logging():
    yield
    log = logging.getLogger("ensemblr")
    log.handlers.clear()
    log.setLevel(logging.NOTSET)
