import inspect
import pickle
import pydoc
import re
import subprocess
import sys
import zlib

import numpy as np
import pytest
from conftest import AXPY, ROOT, cuda, python

import kiln


def test_a_kernel_has_a_signature():
    program = kiln.Program(AXPY)
    axpy = program.kernel("axpy")
    assert program.kernels == ["axpy"]
    assert list(inspect.signature(axpy).parameters) == ["x", "y", "n"]
    assert "axpy(const float *x, float *y, int64_t n)" in pydoc.render_doc(axpy)


def test_a_compile_error_has_its_line():
    with pytest.raises(kiln.CompileError, match="nope") as caught:
        kiln.Program(AXPY.replace("* x[i]", "* nope"), "mine.c").kernel("axpy")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.file, error.line) == ("mine.c", 8)


def test_parameters_and_tables(device):
    program = kiln.Program(
        """#include <kiln/kernel.h>
        KILN_PARAMS(KILN_SCALAR(int8_t, name, 1), KILN_TABLE(float, taps, 4))
        KILN_KERNEL(k, KILN_OUT(float, in)) {
            KILN_FOR(i, 4) { in[i] = SCALE * KILN_PARAM(name) * KILN_PARAM(taps)[i]; }
        }""",
        defines={"SCALE": 2},
        device=device,
    )
    out = np.zeros(4, np.float32)
    program.kernel("k", name=3, taps=np.arange(1.0, 4))(in_=out)
    assert out.tolist() == [6, 12, 18, 0]
    for params, error in (
        ({"name": 128}, ValueError),
        ({"taps": [0] * 5}, ValueError),
        ({"nmae": 1}, TypeError),
    ):
        with pytest.raises(error, match=next(iter(params))):
            program.kernel("k", **params)
    with pytest.raises(ValueError, match="other"):
        program.kernel("other")


def test_instances_constants_grids_and_variables(device):
    program = kiln.Program(
        """__constant__ int gain[2];
        template <class T, int N> __global__ void k(T *x, int add) {
            x[blockIdx.y * blockDim.x + threadIdx.x] = N * gain[1] + add;
        }""",
        device=device,
    )
    program.variable("gain").set([0, 10])
    x = np.zeros(7)
    program.kernel("k<double, 3>", add=1)(x, grid=(1, 2), block=3)
    assert x.tolist() == [31] * 6 + [0]
    with pytest.raises(ValueError, match="grid"):
        program.kernel("k<double, 3>")(x, 1)


@pytest.mark.parametrize(
    "save", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")]
)
def test_a_file_finds_its_headers(tmp_path, save):
    folder = tmp_path / "my kernels é"
    folder.mkdir()
    (folder / "one.h").write_bytes(save("#define ONE 1\n"))
    (folder / "k.cu").write_bytes(
        save('#include "one.h"\n__global__ void k(int *x) { *x = ONE; }\n')
    )
    x = np.zeros(1, np.int32)
    kiln.Program.from_file(folder / "k.cu").kernel("k")[1, 1](x)
    assert x[0] == 1


def test_utf16_is_refused_by_name(tmp_path):
    (tmp_path / "k.c").write_text(AXPY, "utf-16")
    with pytest.raises(kiln.CompileError, match="UTF-16"):
        kiln.Program.from_file(tmp_path / "k.c")


def test_the_library_is_there(device):
    out = kiln.zeros(1, np.float32, device)
    kiln.Program.from_library("reduce", device=device).kernel("sum")(
        np.ones(9, np.float32), None, out, 9
    )
    assert out.get()[0] == 9


def test_the_native_build_takes_over():
    assert kiln.Program(AXPY).kernel("axpy").wait().tier == "native"


def test_a_kernels_error_has_its_values_and_passes(device):
    k = kiln.Program(
        """#include <kiln/kernel.h>
        KILN_KERNEL(k, KILN_IN(int, x)) { KILN_FOR(i, 1) if (*x) kiln_raise(7, *x, 2, 3); }""",
        device=device,
    ).kernel("k")
    with pytest.raises(kiln.KernelError) as caught:
        k(np.ones(1, np.int32))
    assert caught.value.values == (7, 1, 2, 3)
    k(np.zeros(1, np.int32))


def test_check_raises_with_the_kernels_line():
    k = cuda("__global__ void k(int *x, int i) {\n    x[i] = 1;\n}", check=True)
    x = np.zeros(8, np.int32)
    with pytest.raises(kiln.CheckError, match=r"(?s)out of bounds.*:2: x\[i\] = 1;") as caught:
        k(x[:4], 4)
    assert caught.value.findings[0]["accesses"][0]["line"] == 2
    k(x[:4], 3)
    assert x.tolist() == [0, 0, 0, 1, 0, 0, 0, 0]


def test_it_runs_with_no_compiler():
    script = """
        y = np.ones(2, np.float32)
        kiln.Program(AXPY).kernel("axpy", a=17)(y, y, 2)
        print(y[1])
    """
    assert python(script, PATH="") == "18.0\n"


def test_the_command_is_there():
    done = subprocess.run(
        [sys.executable, "-m", "kiln", "--version"], capture_output=True, text=True
    )
    assert kiln.__version__ in done.stdout


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/library.md"])
def test_the_manuals_code_prints_what_its_comments_say(page):
    code = "\n".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))
    shown = re.findall(r"^print\(.*\)  # (.*)", code, re.MULTILINE)
    assert shown
    assert python(f"os.chdir(sys.argv[1])\n{code}", ROOT).splitlines() == shown


def test_the_example_draws_a_picture(tmp_path):
    subprocess.run([sys.executable, ROOT / "examples/julia.py"], cwd=tmp_path, check=True)
    png = (tmp_path / "julia.png").read_bytes()
    rows = np.frombuffer(zlib.decompress(png[png.index(b"IDAT") + 4 :]), np.uint8)
    pixels = rows.reshape(800, -1)[:, 1:].reshape(800, 1200, 3)
    assert np.array_equal(pixels, pixels[::-1, ::-1])
    assert len(np.unique(pixels[..., 0])) > 100
