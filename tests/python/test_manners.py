import contextlib
import io
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import cuda, python

import kiln

INTERRUPT = """
import contextlib, io, signal, threading
source = "__global__ void k(volatile int *x) { for (;;) { if (x[0]) break; %s } }" % sys.argv[1]
k = kiln.Program(source).kernel("k")[64, 1]
flag = np.ones(10000002, np.int32)
k(flag)
flag[0] = 0
def interrupt():
    while k.program.device.stat("launches") <= (4096 if sys.argv[2] == "full" else 1):
        time.sleep(0.01)
    time.sleep(0.2)
    os.kill(os.getpid(), signal.SIGINT)
threading.Thread(target=interrupt, daemon=True).start()
try:
    with contextlib.redirect_stdout(io.StringIO()):
        if sys.argv[2] == "call":
            k(flag)
        stream = kiln.Stream()
        array = kiln.from_dlpack(flag)
        while sys.argv[2] == "full":
            k(array, stream=stream)
        k(array, stream=stream)
        stream.synchronize()
except KeyboardInterrupt:
    count = flag[1]
    time.sleep(0.05)
    y = np.ones(1, np.float32)
    kiln.Program(AXPY).kernel("axpy")(y, y, 1)
    print(y[0], "stopped" if flag[1] == count else "running")
"""


@pytest.mark.parametrize(
    ("body", "wait", "rtc"),
    [
        ("x[1] += 1;", "call", "tcc"),
        ("x[1] += 1;", "call", "native"),
        ("x[1] += 1;", "stream", "auto"),
        ("x[1] += 1;", "full", "tcc"),
        ("x[1] += 1; memset((int *)x + 2, x[1], 40000000);", "call", "native"),
        ("x[1] += 1; memset((int *)x + 2, x[1], 40000000);", "stream", "tcc"),
        ('x[1] += 1; printf("%d\\n", x[1]);', "call", "tcc"),
    ],
)
def test_ctrl_c_stops_an_endless_kernel(body, wait, rtc):
    assert python(INTERRUPT, body, wait, KILN_RTC=rtc) == "2.0 stopped\n"


def test_ctrl_c_leaves_an_endless_kernel_under_check():
    assert python(INTERRUPT, "", "call", KILN_CHECK="on", KILN_RTC="tcc").startswith("2.0")


def test_other_threads_run_meanwhile():
    flag = np.zeros(1, np.int32)
    threading.Timer(0.01, flag.fill, (1,)).start()
    cuda("__global__ void k(volatile int *x) { while (!*x) {} *x = 2; }")(flag)
    assert flag[0] == 2


def test_each_thread_gets_its_own_results_and_errors():
    k = cuda("__global__ void k(int *x, int fails) { ++*x; assert(!fails); }")

    def work(fails):
        x, errors = np.zeros(1, np.int32), 0
        for _ in range(300):
            try:
                k(x, fails)
            except kiln.KernelError:
                errors += 1
        return x[0], errors

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, [0, 1, 0, 1])) == [(300, 0), (300, 300)] * 2


def test_a_forked_child_uses_what_it_inherits():
    script = """
        axpy, kept = kiln.Program(AXPY).kernel("axpy", a=2), kiln.asarray(np.ones(4, np.float32))
        axpy(kept, kept, 4)
        if os.fork() == 0:
            axpy(kept, kept, 4)
            print(kept.get()[0])
            sys.exit()
        print(os.wait()[1], kept.get()[0])
    """
    assert python(script) == "9.0\n0 3.0\n"


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_multiprocessing_takes_pickled_kernels(tmp_path, method):
    (tmp_path / "job.py").write_text("def run(k, y):\n    k(y, y, 1)\n    return int(y[0])\n")
    script = """
        import multiprocessing
        sys.path.append(sys.argv[2])
        import job
        axpy = kiln.Program(AXPY).kernel("axpy", a=2).configure(items=1)
        with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
            print(pool.starmap(job.run, [(axpy, np.full(1, i, np.float32)) for i in range(4)]))
    """
    assert python(script, method, tmp_path) == "[0, 3, 6, 9]\n"


def test_printf_reaches_sys_stdout_in_order(device):
    k = cuda(
        '__global__ void k(const int *n) { for (int i = 0; i < *n; i++) printf("é%d\\n", i); }',
        device,
    )
    with contextlib.redirect_stdout(io.StringIO()) as text:
        print("before")
        k(np.array([2000], np.int32))
        print("after")
    assert text.getvalue().split() == ["before", *(f"é{i}" for i in range(2000)), "after"]


def test_queued_work_ends_before_python_does():
    script = """
        k = kiln.Program('__global__ void k() { printf("late"); }').kernel("k")
        k[1, 1, 0, kiln.Stream()]()
    """
    assert python(script) == "late"


def test_ctrl_c_reaches_a_dropped_stream_that_is_in_the_way():
    script = """
        import signal
        spin = kiln.Program("__global__ void k(volatile int *x) { while (!*x) {} }").kernel("k")
        spin[4096, 1, 0, kiln.Stream()](kiln.zeros(1, "i4"))
        time.sleep(0.2)
        axpy, y = kiln.Program(AXPY).kernel("axpy"), np.ones(1, np.float32)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        try:
            axpy(y, y, 1)
            kiln.Device().synchronize()
        except KeyboardInterrupt:
            y[0] = 1
            axpy(y, y, 1)
            print(y[0])
    """
    assert python(script, KILN_RTC="tcc") == "2.0\n"


def test_a_handler_that_returns_leaves_the_results_right():
    script = (
        """
        import signal
        source = """
        + repr(
            "__global__ void k(double *x, volatile int *ends) { while (*ends < 3) "
            '{ x[0] += (float)atof("0.5") + strlen((char *)(x + 2)); x[1] += 1.5; } }'
        )
        + """
        k, x, ends = kiln.Program(source).kernel("k")[1, 1], np.zeros(3), np.zeros(1, np.int32)
        x[2:].view(np.uint8)[0] = 65
        def count(*_):
            ends[0] += 1
        signal.signal(signal.SIGALRM, count)
        signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
        k(x, ends)
        signal.setitimer(signal.ITIMER_REAL, 0)
        print(x[0] == x[1] > 0)
    """
    )
    assert python(script) == "True\n"


def test_a_child_sees_variables_and_work_that_was_queued():
    script = """
        program = kiln.Program('''__device__ int total;
            __global__ void add(int n) { for (int i = 0; i < n; i++) atomicAdd(&total, 1); }''')
        add, total = program.kernel("add")[1, 1], program.variable("total")
        add(3000000, stream=kiln.Stream())
        if os.fork() == 0:
            add(1)
            print(program.variable("total").get())
            try:
                total.get()
            except ValueError:
                sys.exit()
        print(os.wait()[1], total.get())
    """
    assert python(script) == "3000001\n0 3000000\n"
