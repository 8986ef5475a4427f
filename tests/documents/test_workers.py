import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

import isolated_jobs as jobs
from markfetch import TooLargeError, UnavailableError, UnreadableError
from markfetch.workers.pool import Workers
from serving import eventually

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")


@pytest.fixture
def workers():
    with closing(Workers(size=2, memory=300 * 1024**2)) as pool:
        yield pool


def pid_in(path):
    return int(eventually(lambda: path.exists() and path.read_text()))


def has_ended(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def script(folder, body):
    path = folder / "main.py"
    tests = str(Path(jobs.__file__).parent)
    path.write_text(
        f"import os, sys\nsys.path.append({tests!r})\nimport isolated_jobs as jobs\n"
        f"from markfetch.workers.pool import Workers\n{body}"
    )
    return [sys.executable, "-W", "error", str(path)]


def test_a_worker_is_another_process_and_is_used_again(workers, monkeypatch):
    monkeypatch.setattr("markfetch.workers.pool._LONG_JOB_SECONDS", 60)
    assert workers.call(os.getpid, timeout=60) == workers.call(os.getpid, timeout=60) != os.getpid()


def test_large_values_pass_both_ways(workers):
    data = os.urandom(5_000_000)
    assert workers.call(bytes, data, timeout=60) == data


def test_printing_and_reading_do_not_reach_the_pipes(workers):
    assert workers.call(jobs.chatter, timeout=60) == ""


def test_errors_come_back_whole(workers):
    with pytest.raises(UnreadableError) as raised:
        workers.call(jobs.refuse, timeout=60)
    assert (raised.value.message, raised.value.hint) == ("No.", "Try another.")
    with pytest.raises(RuntimeError, match="TwoPartError: two parts"):
        workers.call(jobs.fail_oddly, timeout=60)
    with pytest.raises(RuntimeError, match="SystemExit"):
        workers.call(sys.exit, timeout=60)


@pytest.mark.parametrize(
    ("job", "timeout", "error"),
    [
        ((jobs.crash,), 60, UnreadableError),
        ((time.sleep, 60), 0.3, TimeoutError),
        ((jobs.hoard, 400 * 1024**2), 60, TooLargeError),
    ],
    ids=["crash", "hang", "memory"],
)
def test_a_failure_costs_one_call(workers, job, timeout, error):
    with pytest.raises(error):
        workers.call(*job, timeout=timeout)
    assert workers.call(abs, -1, timeout=60) == 1


def test_a_worker_that_died_while_idle_is_replaced(workers):
    pid = workers.call(os.getpid, timeout=60)
    with suppress(psutil.NoSuchProcess):
        psutil.Process(pid).kill()
    eventually(lambda: has_ended(pid) and not any(worker.usable for worker in workers._idle))
    assert workers.call(os.getpid, timeout=60) != pid


def test_other_calls_go_on_during_a_hang_and_closing_ends_it(workers, tmp_path):
    with ThreadPoolExecutor() as pool:
        first = pool.submit(workers.call, jobs.wait, tmp_path / "first", timeout=100)
        pid = pid_in(tmp_path / "first")
        assert workers.call(abs, -1, timeout=60) == 1
        second = pool.submit(workers.call, jobs.wait, tmp_path / "second", timeout=100)
        pid_in(tmp_path / "second")
        with pytest.raises(UnavailableError, match="busy"):
            workers.call(abs, -1, timeout=0.05)
        workers.close()
        assert isinstance(first.exception(), UnreadableError)
        assert isinstance(second.exception(), UnreadableError)
    eventually(lambda: has_ended(pid))


def test_an_unguarded_main_script_runs_once_and_leaves_no_worker(tmp_path):
    command = script(
        tmp_path, "print('ran', file=open('log', 'a'), flush=True)\nprint(Workers().call(os.getpid, timeout=60))"
    )
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere" / "queue.py").write_text("raise SystemExit('imported from the working directory')")
    done = subprocess.run(command, cwd=tmp_path / "elsewhere", capture_output=True, check=True)
    assert (tmp_path / "elsewhere" / "log").read_text() == "ran\n"
    eventually(lambda: has_ended(int(done.stdout)))


@pytest.mark.parametrize(("hold_interpreter", "timeout"), [(False, 100), pytest.param(True, 8, marks=posix)])
def test_a_busy_worker_ends_when_its_parent_is_killed(tmp_path, hold_interpreter, timeout):
    command = script(tmp_path, f"Workers().call(jobs.wait, 'started', {hold_interpreter}, timeout={timeout})")
    with subprocess.Popen(command, cwd=tmp_path) as parent:
        pid = pid_in(tmp_path / "started")
        parent.kill()
    assert eventually(lambda: has_ended(pid), seconds=45)


@posix
def test_a_forked_child_gets_workers_of_its_own(tmp_path):
    body = """
import warnings; warnings.simplefilter("ignore")
pool = Workers()
pool.call(abs, 1, timeout=60)
child = os.fork()
assert pool.call(os.getppid, timeout=60) == os.getpid()
if child:
    assert os.waitpid(child, 0)[1] == 0
    assert pool.call(os.getppid, timeout=60) == os.getpid()
"""
    assert subprocess.run(script(tmp_path, body), check=False).returncode == 0


@posix
def test_the_memory_watcher_for_macos_ends_a_process_past_its_cap():
    code = "from markfetch.workers.child import _watch_memory; _watch_memory(1)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 86
