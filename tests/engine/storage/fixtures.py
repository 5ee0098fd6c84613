"""Test servers for each kind of storage. A conftest.py imports these."""

import uuid

import pytest

from bitextlake.engine import settings
from bitextlake.engine.storage.locate import locate
from tests.engine.storage.servers import azure_container, hdfs_cluster
from tests.services import s3_bucket


@pytest.fixture
def lead_to(monkeypatch):
    """Gives this process, and those that it starts, the environment for a test server."""

    def lead(environment):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        # Another test may have started Spark, whose settings would then count.
        monkeypatch.setattr(settings, "has_jvm", lambda: False)

    return lead


@pytest.fixture
def bucket(work, lead_to):
    with s3_bucket(work) as made:
        lead_to(made.environment)
        yield made


@pytest.fixture(scope="session")
def azure(tmp_path_factory):
    with azure_container(tmp_path_factory.mktemp("azure")) as server:
        yield server


@pytest.fixture(scope="session")
def hdfs(tmp_path_factory):
    with hdfs_cluster(tmp_path_factory.mktemp("hdfs")) as server:
        yield server


@pytest.fixture(params=["local", "s3", *(pytest.param(name, marks=pytest.mark.slow) for name in ("azure", "hdfs"))])
def folder(request, tmp_path, lead_to):
    """An empty folder on each kind of storage."""
    if request.param == "local":
        return locate(str(tmp_path / "top"))
    if request.param == "s3":
        return locate(f"{request.getfixturevalue('bucket').uri}/top")
    uri, environment = request.getfixturevalue(request.param)
    lead_to(environment)
    return locate(f"{uri}/{uuid.uuid4().hex}")
