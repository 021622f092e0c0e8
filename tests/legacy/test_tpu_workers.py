"""A TPU cannot be installed, so a stand-in session answers for its workers."""

import importlib
from types import SimpleNamespace

import pytest

from tests.support import RELEASE

pytestmark = pytest.mark.skipif(RELEASE < (2, 0), reason="1.15 has its own")


@pytest.fixture
def support(tf1):
    return importlib.import_module("tf1compat.v1.contrib.tpu.python.tpu.session_support")


def test_without_tpus_the_hook_leaves_training_alone(tf1, support, tmp_path):
    step = tf1.assign_add(tf1.train.get_or_create_global_step(), 1)
    hook = support.GracefulShutdownHook(str(tmp_path / "model"), on_shutdown_hooks=[support.ShutdownLameWorkers()])
    with tf1.train.MonitoredSession(hooks=[hook]) as session:
        assert [session.run(step), session.run(step)] == [1, 2]
    assert not list(tmp_path.iterdir())


def test_a_lame_worker_causes_a_checkpoint_and_is_told_to_shut_down(tf1, support, tmp_path, monkeypatch):
    ours = importlib.import_module("tf1compat._legacy.contrib.tpu_workers")
    events, sent = ours.events, []

    def run(beats, feed, options):
        (request,) = map(events.WorkerHeartbeatRequest.FromString, feed.values())
        sent.append(([beat.device for beat in beats], request.shutdown_mode))
        health = [events.RECEIVED_SHUTDOWN_SIGNAL if "task:1" in beat.device else events.OK for beat in beats]
        return [events.WorkerHeartbeatResponse(health_status=one).SerializeToString() for one in health]

    devices = [SimpleNamespace(name=f"/job:w/task:{task}/device:TPU:{core}") for task in (0, 1) for core in (0, 1)]
    monkeypatch.setattr(ours, "twin_session", lambda _: SimpleNamespace(run=run, list_devices=lambda: devices))
    monkeypatch.setattr(ours, "time", SimpleNamespace(sleep=lambda seconds: None))
    step = tf1.assign_add(tf1.train.get_or_create_global_step(), 1)
    hook = support.GracefulShutdownHook(str(tmp_path / "model"), on_shutdown_hooks=[support.ShutdownLameWorkers()])
    with tf1.train.MonitoredSession(hooks=[hook]) as session:
        session.run(step)
    hosts = ["/job:w/task:0/device:CPU:0", "/job:w/task:1/device:CPU:0"]
    assert tf1.train.latest_checkpoint(str(tmp_path)).endswith("model-1")
    assert sent[0] == (hosts, events.WAIT_FOR_COORDINATOR)
    assert sent[-1] == (hosts[1:], events.SHUTDOWN_AFTER_TIMEOUT)
