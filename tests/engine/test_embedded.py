import os
import socket
import subprocess
import sys
import threading
import time

import psutil
import pytest

from bitextlake.engine import embedded
from bitextlake.engine.batches import map_batches
from bitextlake.engine.private_server import close_port
from bitextlake.engine.session import broadcast, core_count
from bitextlake.engine.task import current_task

RUNS_AND_WAITS = """
from bitextlake.engine.session import session
print(session().client._builder.endpoint, session().range(5).count(), flush=True)
input()
print(session().range(7).count())
"""
CONNECTS = "import socket, sys; held = socket.create_connection(('127.0.0.1', int(sys.argv[1]))); print(); input()"


def test_a_second_client_cannot_use_a_running_engine():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment = os.environ | {"BITEXTLAKE_ENGINE": "embedded"}
    with subprocess.Popen([sys.executable, "-c", RUNS_AND_WAITS], env=environment, **pipes) as driver:
        address, count = driver.stdout.readline().split()
        host, port = address.split(":")
        assert (host, count) == ("127.0.0.1", "5")
        assert [found for found in psutil.Process(driver.pid).net_connections("all") if found.status == "LISTEN"] == []
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection((host, int(port)))
        assert driver.communicate("\n")[0] == "7\n"
    assert driver.returncode == 0


@pytest.mark.parametrize("has_intruder", [False, True])
def test_a_client_that_came_before_the_port_closed_is_noticed(has_intruder):
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()):
        port, accepted = server.getsockname()[1], [server.accept()[0]]
        if has_intruder:
            other = subprocess.Popen([sys.executable, "-c", CONNECTS, str(port)], stdin=subprocess.PIPE)
            accepted.append(server.accept()[0])
        assert close_port(port) is not has_intruder
        if has_intruder:
            other.communicate(b"\n")
        for connection in accepted:
            connection.close()


def test_no_more_kernels_compute_at_once_than_there_are_cores(spark):
    running, seen = broadcast(set()), broadcast([])

    def kernel(batch):
        running.value.add(threading.get_ident())
        time.sleep(0.01)
        seen.value.append(len(running.value))
        running.value.remove(threading.get_ident())
        return batch

    rows = map_batches(map_batches(spark.range(40, numPartitions=20), kernel, "id BIGINT"), kernel, "id BIGINT")
    assert sorted(row.id for row in rows.collect()) == list(range(40))
    assert len(seen.value) == 40
    assert max(seen.value) <= core_count()


def test_a_failed_task_frees_its_core_and_a_cancelled_one_ends():
    engine = embedded.Embedded()
    for _ in range(engine.cores + 1):
        with pytest.raises(ZeroDivisionError):
            engine.run_tasks(lambda number: 1 / number, [1, 0, 1])
    shared = embedded._Shared(engine)
    assert engine.run_tasks(lambda _: time.sleep(0.1) or shared.value.progress(), [0]) == ["0/1 tasks"]
    threading.Timer(0.2, engine.cancel).start()
    assert engine.run_tasks(lambda _: current_task().cancelled.wait(60), [0]) == [True]
