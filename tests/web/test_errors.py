"""Invalid calls to the npm package give errors with codes, and leave the page working."""

import pytest

SETUP = """async () => {
  window.small = { width: 32, height: 32, backend: "cpu" };
  window.world = await g.Simulation.create(small);
  window.kernels = await g.Kernels.create({ backend: "cpu" });
  window.floats = (length) => new Float32Array(length);
  window.disposed = async (thing) => ((await thing).dispose(), thing);
}"""
CPU_CASES = [
    ("g.Simulation.create({ ...small, scenario: 'genisis' })", "input", 'mean "genesis"'),
    ("g.Simulation.create({ ...small, widht: 3 })", "input", "widht"),
    ("g.Simulation.create({ ...small, width: -3 })", "input", "width"),
    ("g.Simulation.create({ ...small, width: NaN })", "input", "width is NaN"),
    ("g.Simulation.create({ ...small, seed: -1n })", "input", "seed"),
    ("g.Simulation.create({ ...small, toml: 'size = ' })", "input", "toml:1"),
    ("g.Simulation.create({ ...small, set: { 'light.rat': 1 } })", "input", "rate"),
    ("g.Simulation.create({ ...small, backend: 'GPU' })", "input", "backend"),
    ("g.Simulation.create({ ...small, width: 32768, height: 32768 })", "too-large", "fits"),
    ("g.Simulation.load(new TextEncoder().encode('<b>hello</b>'))", "input", "snapshot"),
    ("g.Simulation.load((await world.save()).slice(0, -9))", "input", "the file"),
    ("g.Simulation.load('world.gplate')", "input", "Uint8Array"),
    ("world.step(1.5)", "input", "ticks"),
    ("world.command('do = \"dance\"')", "input", "dance"),
    ("world.inspect(32, 0)", "input", "32"),
    ("world.picture({ view: 'lif' })", "input", "life"),
    ("world.draw(null)", "input", "canvas"),
    ("(await disposed(g.Simulation.create(small))).hash()", "disposed", "simulation"),
    ("kernels.fft({ length: 8 }, floats(18))", "input", "multiple of 8"),
    ("kernels.fft({ length: 8 }, floats(15))", "input", "15 elements"),
    ("kernels.fft({ length: 8 }, new Float64Array(16))", "input", "Float32Array"),
    ("kernels.fft({ length: 8, norm: 'both' }, floats(16))", "input", "norm"),
    ("kernels.fft({ length: 8, shape: [8] }, floats(16))", "input", "either a length or a shape"),
    ("kernels.fft({ shape: [2, 4], axes: [-3] }, floats(16))", "input", "no axis -3"),
    ("kernels.fft({ shape: [2, 4], axes: [1, -1] }, floats(16))", "input", "at most once"),
    ("kernels.dct({ length: 8, type: 4 }, floats(8))", "input", "must be 2 or 3"),
    ("kernels.matmul({ m: 2, n: 2, k: 2 }, floats(4), floats(3))", "input", "3 elements"),
    ("kernels.matmul({ m: 3e4, n: 3e4, k: 1 }, floats(3e4), floats(3e4))", "too-large", "elements"),
    (
        "kernels.wave({ width: 2, height: 2, timeStep: 0.5, barriers: [1] }, floats(8), 1)",
        "input",
        "barriers",
    ),
    ("(await disposed(g.Kernels.create())).reduce('sum', floats(1))", "disposed", "Kernels"),
]
GPU_CASES = [
    ("device.zeros(Float32Array, 2 ** 30)", "too-large", "bytes"),
    ("four.write(floats(5))", "input", "overrun"),
    (
        "device.plan.fft({ length: 2 }, four, await device.zeros(Float32Array, 6))",
        "input",
        "output",
    ),
    ("device.plan.fft({ length: 2 }, four, four)", "input", "overlaps"),
    ("device.plan.fft({ length: 2 }, four, floats(4))", "input", "on this device"),
    (
        "device.plan.scan('inclusive', four, await disposed(device.upload(floats(4))))",
        "disposed",
        "array",
    ),
    (
        "(await disposed(device.plan.fft({ length: 2 }, four, await device.upload(floats(4)))))"
        ".run()",
        "disposed",
        "plan",
    ),
    (
        "(await device.plan.fft({ length: 2 }, four, await device.upload(floats(4)))).with({})",
        "input",
        "no options",
    ),
    (
        "(await device.plan.heatmap({ min: 0, max: 1 }, four, await device.zeros(Uint32Array, 4)))"
        ".with({ colours: 'grey' })",
        "input",
        "min, max, and not colours",
    ),
    (
        "device.compile({ wgsl: '@compute @workgroup_size(1) fn main() {}', "
        "bindings: [], groups: [1e6] })",
        "refused",
        "65535",
    ),
]


def assert_rejects(page, call, code, expected_text):
    error = page.evaluate(
        f"""async () => {{
          try {{ await {call}; }} catch (error) {{
            return [error instanceof g.GigaplateError && error.code, error.message];
          }}
        }}"""
    )
    assert error and error[0] == code and expected_text in error[1], (call, error)


def test_mistakes_with_no_webgpu(plain_page, subtests):
    plain_page.evaluate(SETUP)
    for case in [*CPU_CASES, ("g.Kernels.create({ backend: 'gpu' })", "no-gpu", "no GPU")]:
        with subtests.test(case[0]):
            assert_rejects(plain_page, *case)
    assert plain_page.evaluate("world.step(2).then(() => world.tick)") == 2


@pytest.fixture
def page_with_device(page):
    page.evaluate(SETUP)
    page.evaluate(
        """async () => {
          window.device = await g.Device.request({ allowSoftware: true });
          window.four = await device.upload(Float32Array.of(1, 2, 3, 4));
        }"""
    )
    return page


def test_mistakes_on_a_gpu(page_with_device, subtests):
    for case in GPU_CASES:
        with subtests.test(case[0]):
            assert_rejects(page_with_device, *case)
    assert page_with_device.evaluate("four.read().then(Array.from)") == [1, 2, 3, 4]


def test_a_shader_is_refused_by_line_and_column(page_with_device):
    code, diagnostics = page_with_device.evaluate(
        """device.compile({ wgsl: 'fn main() {\\n  let a = b;\\n}', bindings: [], groups: [1] })
          .catch((error) => [error.code, error.diagnostics])"""
    )
    assert code == "shader"
    assert [diagnostics[0][key] for key in ("severity", "line", "column")] == ["error", 2, 11]


def test_the_plans_and_arrays_of_a_disposed_device_say_so(page_with_device):
    page_with_device.evaluate(
        """async () => {
          window.plan = await device.plan.fft({ length: 2 }, four, await device.upload(floats(4)));
          const earlier = plan.run();
          device.dispose();
          await earlier;
        }"""
    )
    for call in ["plan.run()", "plan.submit()", "four.read()"]:
        assert_rejects(page_with_device, call, "disposed", "this device has been disposed")


def test_a_lost_device_says_so(page_with_device):
    page_with_device.evaluate("async () => { raw.destroy(); await raw.lost; }")
    assert_rejects(page_with_device, "four.read()", "device-lost", "lost")


def test_auto_skips_a_software_adapter(page_with_device):
    assert page_with_device.evaluate("device.report.kind") == "software"
    world = "g.Simulation.create({ ...small, backend: 'auto' })"
    assert page_with_device.evaluate(f"{world}.then((world) => world.backend)") == "cpu"
