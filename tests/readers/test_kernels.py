"""Compares the kernels with NumPy and SciPy, through the `npy` example."""

import subprocess

import numpy as np
import pytest
from built import BINARY
from scipy import fft, signal

EXAMPLES = BINARY.parent / "examples"
WINDOWS = ["boxcar", "hann", "hamming", "blackman", "flattop"]


def real(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


def complex_(*shape):
    return real(*shape, 2).view(np.complex64)[..., 0]


def assert_close(found, expected, bound=2e-6):
    assert found.shape == expected.shape
    assert np.linalg.norm(found - expected) <= bound * np.linalg.norm(expected)


def npy(folder, operation, arrays, *flags):
    names = [f"{index}.npy" for index in range(len(arrays))]
    for name, array in zip(names, arrays, strict=True):
        np.save(folder / name, array)
    command = [EXAMPLES / "npy", operation, *names, "out.npy", *flags]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.fixture(params=["cpu", "gpu"])
def ours(request, tmp_path):
    def run(operation, *arrays, **settings):
        flags = [f"--{k}" if v is True else f"--{k}={v}" for k, v in settings.items() if v]
        done = npy(tmp_path, operation, arrays, "--overwrite", "--backend", request.param, *flags)
        assert done.returncode == 0 and request.param.upper() in done.stderr, done.stderr
        return np.load(tmp_path / "out.npy")

    return run


# A software driver takes a second to start and compile, and Rust's tests cover the same shaders.
gpu_if_full = pytest.mark.parametrize(
    "ours", ["cpu", pytest.param("gpu", marks=pytest.mark.full)], indirect=True
)


@pytest.mark.parametrize("operation", ["fft", "ifft", "rfft", "irfft"])
@pytest.mark.parametrize(("n", "norm"), [(None, None), (17, "ortho"), (64, "forward")])
def test_transforms_of_the_last_axis(ours, operation, n, norm):
    x = real(2, 3, 30) if operation == "rfft" else complex_(2, 3, 30)
    expected = getattr(np.fft, operation)(x.astype(np.result_type(x, float)), n, norm=norm)
    assert_close(ours(operation, x, n=n, norm=norm), expected)


@pytest.mark.parametrize("operation", ["fft2", "ifft2", "rfft2", "irfft2"])
def test_transforms_of_grids(ours, operation):
    x = real(2, 17, 30) if operation == "rfft2" else complex_(2, 17, 30)
    assert_close(ours(operation, x), getattr(np.fft, operation)(x.astype(np.result_type(x, float))))


@gpu_if_full
@pytest.mark.parametrize("operation", ["fftn", "ifftn", "rfftn", "irfftn"])
@pytest.mark.parametrize(("axes", "norm"), [(None, None), ((2, -3), "ortho")])
def test_transforms_of_any_axes(ours, operation, axes, norm):
    x = real(5, 3, 4) if operation == "rfftn" else complex_(5, 3, 4)
    expected = getattr(fft, operation)(x.astype(np.result_type(x, float)), axes=axes, norm=norm)
    assert_close(ours(operation, x, axes=axes and ",".join(map(str, axes)), norm=norm), expected)


@gpu_if_full
@pytest.mark.parametrize("operation", ["dctn", "idctn", "dstn", "idstn"])
@pytest.mark.parametrize("kind", [2, 3])
@pytest.mark.parametrize("norm", ["backward", "ortho", "forward"])
def test_cosine_and_sine_transforms(ours, operation, kind, norm):
    x = real(2, 5, 1, 4)
    expected = getattr(fft, operation)(x.astype(float), kind, axes=(1, 2, 3), norm=norm)
    assert_close(ours(operation, x, type=kind, axes="1,2,3", norm=norm), expected)


def test_matmul(ours):
    for a, b in [(real(3, 33, 7), real(3, 7, 70)), (real(3, 33, 7), real(70, 7).T)]:
        assert_close(ours("matmul", a, b), a.astype(float) @ b)


def test_histogram(ours):
    x = np.concatenate([real(9999), np.linspace(-1.1, 2.3, 35, dtype=np.float32), [np.nan]])
    x = x.astype(np.float32)
    expected, _ = np.histogram(x, 34, (-1.1, 2.3))
    assert ours("histogram", x, bins=34, min=-1.1, max=2.3).tolist() == expected.tolist()
    assert ours("histogram", real(99)).tolist() == np.histogram(real(99))[0].tolist()


@pytest.mark.parametrize("window", WINDOWS)
def test_windows(ours, window):
    for symmetric, n in [(True, 32), (False, 31)]:
        found = ours("window", np.ones(n), window=window, symmetric=symmetric)
        assert_close(found, signal.get_window(window, n, fftbins=not symmetric))


@pytest.mark.parametrize("window", WINDOWS)
def test_spectrum(ours, window):
    x = real(1000)
    settings = {"nperseg": 64, "noverlap": 40, "detrend": False, "scaling": "spectrum"}
    *_, power = signal.spectrogram(x.astype(float), window=window, **settings)
    # SciPy gives the mean square, which for a sine is half its squared amplitude.
    power[1:-1] *= 2
    levels = ours("spectrum", x, n=64, hop=24, window=window)
    assert_close(10 ** (levels.astype(float) / 20), np.sqrt(power.T))


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
def test_convolve(ours, mode):
    a, b = real(8), real(51)
    assert_close(ours("convolve", a, b, mode=mode), np.convolve(a.astype(float), b, mode))


@pytest.mark.parametrize("kind", [">f8", "<i8", "u1", ">c8", "<c16", "?"])
def test_any_usual_type_and_order(tmp_path, kind):
    x = np.asfortranarray(np.arange(24).reshape(2, 3, 4).astype(kind))
    assert npy(tmp_path, "fft", [x], "--backend=cpu").returncode == 0
    assert_close(np.load(tmp_path / "out.npy"), np.fft.fft(x))


@pytest.mark.parametrize(
    ("operation", "arrays", "cause"),
    [
        ("rfft", [complex_(4)], "0.npy: this operation takes real numbers"),
        ("fft2", [real(4)], "needs 2 axes"),
        ("fft", [real(0)], "empty"),
        ("fft", [np.array(["a"])], "its type is"),
        ("matmul", [real(2, 3), real(2, 3)], "shapes [2, 3] and [2, 3]"),
        ("matmul", [real(2, 3)], "2 input files"),
    ],
)
def test_bad_input_leaves_no_file(tmp_path, operation, arrays, cause):
    done = npy(tmp_path, operation, arrays, "--backend=cpu")
    assert done.returncode == 2 and cause in done.stderr, done.stderr
    assert len(list(tmp_path.iterdir())) == len(arrays)


def test_an_earlier_result_is_kept(tmp_path):
    (tmp_path / "out.npy").write_text("mine")
    assert "--overwrite" in npy(tmp_path, "fft", [real(4)]).stderr
    assert (tmp_path / "out.npy").read_text() == "mine"


def test_the_own_device_example_runs():
    assert subprocess.check_output([EXAMPLES / "own_device"]) == b"grey levels 204 and 102\n"
