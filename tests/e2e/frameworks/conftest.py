import importlib
import multiprocessing
import os
import traceback

import pytest
from e2e.frameworks.driver import Till

# `drivers/NAME.py` has a class `Agent`, which is a `Driver`.
DRIVERS = ["langchain", "mcp", "openai_agents", "pydantic_ai"]
NO_TELEMETRY = {"LANGSMITH_TRACING": "false", "OPENAI_AGENTS_DISABLE_TRACING": "1"}


@pytest.fixture(params=DRIVERS)
def driver(request):
    return importlib.import_module(f"e2e.frameworks.drivers.{request.param}").Agent


@pytest.fixture
def till(tmp_path):
    return Till(tmp_path)


class Worker:
    """A process in the throw-away home. It is forked, since importing a framework takes seconds."""

    def __init__(self, home, function, *arguments):
        context = multiprocessing.get_context("fork")
        self._pipe, theirs = context.Pipe(duplex=False)
        self._process = context.Process(target=self._work, args=(home, theirs, function, arguments))
        self._process.start()
        theirs.close()

    @staticmethod
    def _work(home, pipe, function, arguments):
        os.setsid()  # no controlling terminal
        os.environ.clear()
        os.environ.update(home.environment | NO_TELEMETRY)
        os.chdir(home.project)
        try:
            pipe.send((function(*arguments), None))
        except Exception:
            pipe.send((None, traceback.format_exc()))

    def result(self):
        """None if it crashed."""
        try:
            assert self._pipe.poll(60), "the worker hangs"
            value, error = self._pipe.recv()
        except EOFError:
            return None
        finally:
            self._process.kill()
            self._process.join()
        assert not error, error
        return value


@pytest.fixture
def spawn(home):
    return lambda function, *arguments: Worker(home, function, *arguments)


@pytest.fixture
def run(spawn):
    return lambda function, *arguments: spawn(function, *arguments).result()
