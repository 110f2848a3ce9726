"""Two worker processes on loopback."""

import asyncio
import os
import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tamperlab.commands.build import build_items
from tamperlab.commands.evaluate import evaluate
from tamperlab.errors import InputError
from tamperlab.models.options import CallOptions
from tests.building.studio import write_paper
from tests.support.checkpoints import save_checkpoint
from tests.support.server import MODELS, serving
from tests.support.varied import varied_judge, write_items

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster(monkeypatch):
    """Only the workers have a key."""
    with ExitStack() as stack:
        server = stack.enter_context(serving(varied_judge))
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
        scheduler = stack.enter_context(distributed.LocalCluster(n_workers=0, protocol="tcp", **loopback))
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += ["--no-nanny", "--no-dashboard", "--nthreads", "1", "--host", "127.0.0.1"]
        workers = []
        for number in range(2):
            environment = os.environ | {"OPENAI_API_KEY": f"key-of-worker-{number}"}
            workers.append(
                stack.enter_context(subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL))
            )
            stack.callback(workers[-1].kill)
        client = stack.enter_context(distributed.Client(scheduler, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        yield SimpleNamespace(
            address=scheduler.scheduler_address,
            scheduler=scheduler.scheduler,
            server=server,
            workers=workers,
            client=client,
        )


def test_a_killed_worker_costs_only_its_calls_in_flight(cluster, tmp_path, monkeypatch):
    items, server = write_items(tmp_path / "items.jsonl"), cluster.server

    async def killing(call):
        if sum(seen.headers["authorization"].endswith("worker-0") for seen in server.calls) == 6:
            cluster.workers[0].kill()
        await asyncio.sleep(0.05)
        return varied_judge(call)

    server.script = killing
    spread = evaluate(
        items, models=MODELS["responses"], options=CallOptions(scheduler=cluster.address, concurrency=4)
    )
    assert cluster.workers[0].wait(10) != 0
    assert {call.headers["authorization"] for call in server.calls} == {
        f"Bearer key-of-worker-{n}" for n in (0, 1)
    }
    assert 48 < len(server.calls) <= 48 + spread.spending.failed_attempts <= 48 + 4
    assert len({step.key for step in cluster.scheduler.transition_log if "call" in step.key}) >= 48

    server.script = varied_judge
    for name, value in server.env.items():
        monkeypatch.setenv(name, value)
    assert evaluate(items, models=MODELS["responses"]).spending.bought == 0
    monkeypatch.setenv("TAMPERLAB_HOME", str(tmp_path / "fresh"))
    alone = evaluate(items, models=MODELS["responses"])
    assert alone.spending.bought == 48
    assert spread.judges == alone.judges
    assert 0 < alone.judges[0].both_orders.value < 1


def test_checkpoints_and_papers_give_the_one_machine_result(cluster, tmp_path, monkeypatch):
    pytest.importorskip("transformers")
    items, paper = write_items(tmp_path / "items.jsonl", 8), write_paper(tmp_path)
    models = [f"local:{save_checkpoint(tmp_path / f'step-{seed}', seed)}" for seed in (0, 1)]
    options = CallOptions(scheduler=cluster.address)
    spread = evaluate(items, models=models, forced_choice=True, options=options)
    loaded = cluster.client.run(
        eval, "'tamperlab.models.transports.local_model' in __import__('sys').modules", {}
    )
    assert list(loaded.values()) == [True, True]
    monkeypatch.setenv("TAMPERLAB_HOME", str(tmp_path / "fresh"))
    assert evaluate(items, models=models, forced_choice=True).judges == spread.judges

    build_items(paper, out="there", model="files:writer", options=options)
    assert any(
        cluster.client.run(eval, "'tamperlab.papers.reading' in __import__('sys').modules", {}).values()
    )
    build_items(paper, out="here", model="files:writer")
    here, there = ((tmp_path / out / "files/writer/requests.jsonl").read_bytes() for out in ("here", "there"))
    assert here == there

    with pytest.raises(InputError, match=r"On the worker.*no config\.json"):
        evaluate(items, models=f"local:{tmp_path}", options=options)


def test_an_adaptive_cluster_starts_a_worker_for_the_calls(tmp_path, monkeypatch):
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with serving(varied_judge) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        with distributed.LocalCluster(n_workers=0, threads_per_worker=1, **loopback) as empty:
            empty.adapt(minimum=0, maximum=1)
            options = CallOptions(scheduler=empty.scheduler_address)
            result = evaluate(
                write_items(tmp_path / "items.jsonl", 4), models=MODELS["responses"], options=options
            )
    assert (result.spending.bought, result.spending.failed_attempts) == (8, 0)
