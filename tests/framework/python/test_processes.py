"""Threads, forks and memory. Each test has a Python of its own, as these belong to a whole process."""
import os
import subprocess
import sys
from pathlib import Path

import pytest

from runner import BUILD

pytestmark = pytest.mark.skipif(not list(BUILD.glob("python/ermine/_core*.so")),
                                reason="this build has no Python package")
START = """
import os, threading
import numpy as np
import ermine
X = np.random.default_rng(0).standard_normal((1500, 200))
def job(_=None):
    return float(ermine.leave_one_out(X, X[:, 0] > 0, loss="logistic", penalty="ridge").samples["dfbeta"][0])
"""


def python(script, start=START, **variables):
    environment = {**os.environ, "PYTHONPATH": str(BUILD / "python"), "PYTHONDONTWRITEBYTECODE": "1",
                   "OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive", **variables}
    process = subprocess.run([sys.executable, "-c", start + script], env=environment, capture_output=True, text=True,
                             timeout=300)
    assert process.returncode == 0, process.stderr
    return [float(word) for word in process.stdout.split()]


def test_a_forked_pool_works_after_a_call_on_two_threads():
    values = python("""
import multiprocessing
first = job()
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(first, *pool.map_async(job, range(2)).get(timeout=60), job())
""")
    assert values == pytest.approx([values[0]] * 4, rel=1e-9)


@pytest.mark.parametrize("threads", [1, 2])
def test_set_threads_holds_for_calls_from_any_thread(threads):
    assert python(f"""
ermine.set_threads({threads})
def count_new_threads():
    before = len(os.listdir("/proc/self/task"))
    job()
    print(len(os.listdir("/proc/self/task")) - before)
threading.Thread(target=count_new_threads).start()
""") == [threads - 1]


def test_set_threads_holds_when_the_pthread_openblas_was_loaded_first():
    folder = os.environ.get("ERMINE_PTHREAD_OPENBLAS") or next(Path("/usr/lib").glob("*/openblas-pthread"), None)
    if folder is None:
        pytest.skip("OpenBLAS's pthread build is neither installed nor in the folder ERMINE_PTHREAD_OPENBLAS")
    others_share, threads_before, threads_after = python("""
import time
ermine.set_threads(1)
threads_before = blas.openblas_get_num_threads()
time.sleep(0.5)  # its idle threads spin for a moment after they start
everyone, own = time.process_time(), time.thread_time()
job()
own_share = (time.thread_time() - own) / (time.process_time() - everyone)
print(1 - own_share, threads_before, blas.openblas_get_num_threads())
""", start=f"import ctypes\nblas = ctypes.CDLL('{folder}/libopenblas.so.0')" + START)
    assert others_share < 0.02 and threads_after == threads_before


@pytest.mark.parametrize("standardize, copies", [(False, 0), (True, 1)])
def test_arrays_are_copied_only_to_standardise_them(standardize, copies):
    """The peak of resident memory sees a copy wherever it is made, as the second case shows."""
    [growth] = python(f"""
def peak_bytes():
    return 1024 * int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
large = np.random.default_rng(0).standard_normal((20000, 500))
before = peak_bytes()
ermine.fit(large, large[:, 0], penalty="ridge", intercept=False, standardize={standardize})
print((peak_bytes() - before) / large.nbytes)
""")
    assert copies - 0.1 < growth < copies + 0.4
