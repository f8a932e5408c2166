"""Times `kiln.tune` beside Kernel Tuner's brute force, and then the settings that they choose."""

import argparse
import os
import statistics
import sys
import tempfile
import time
from typing import Any

import numpy as np
from report import Report, gpu_name
from spaces import Space, make_spaces

import kiln

METHOD = (
    "One cold run of each tuner with its defaults, on the same CUDA source; both try every setting"
    " and check its output. Kiln builds on all cores, Kernel Tuner on one. Then each one's"
    " eight best, built by Kiln, take turns."
)
RTOL, ATOL = 1e-5, 1e-6  # Kernel Tuner's own
FINALISTS, TURNS, LAUNCHES = 8, 21, 10

Setting = dict[str, int]


def build(space: Space, setting: Setting, device: kiln.Device) -> kiln.Kernel:
    program = kiln.Program.from_file(space.path, defines=setting, device=device)
    return program.kernel(space.name)[space.launch(setting)]


def tune_with_kiln(space: Space, device: kiln.Device) -> tuple[float, list[Setting]]:
    """The seconds, and all settings from the best on. They include the start of its processes."""
    start = time.perf_counter()
    tuning = kiln.tune(
        space.path,
        space.name,
        space.args,
        over=space.axes,
        defines=space.default,
        where=space.restrictions,
        block=space.block,
        grid=[f"cdiv(n, {covered})" for covered in space.per_block],
        rtol=RTOL,
        atol=ATOL,
        device=device,
        fresh=True,
        progress=False,
    )
    seconds = time.perf_counter() - start
    failures = [result for result in tuning.results if result["status"] != "ok"]
    if failures or not tuning.exhaustive:
        sys.exit(f"{space.name}: Kiln has not timed every setting: {failures[:1]}")
    return seconds, [result["setting"] for result in tuning.results]


def tune_with_peer(space: Space, answer: Any) -> tuple[float, list[Setting]]:
    """Likewise, but its import, the GPU's context and the right answer are there beforehand."""
    import kernel_tuner  # type: ignore[import]

    start = time.perf_counter()
    results, _ = kernel_tuner.tune_kernel(
        space.name,
        space.path.read_text(),
        [int(space.args[-1])] * len(space.per_block),
        space.args,
        space.axes,
        restrictions=space.restrictions or None,
        answer=[answer] + [None] * (len(space.args) - 1),
        atol=ATOL,
        quiet=True,
        **{f"grid_div_{axis}": [covered] for axis, covered in zip("xy", space.per_block)},
    )
    seconds = time.perf_counter() - start
    results.sort(key=lambda result: result["time"])
    return seconds, [{name: int(result[name]) for name in space.axes} for result in results]


def run_default(space: Space, device: kiln.Device) -> Any:
    output = np.copy(space.args[0])
    build(space, space.default, device)(output, *space.args[1:])
    return output


def time_in_turns(space: Space, settings: list[Setting], device: kiln.Device) -> list[list[float]]:
    """Each setting's microseconds for a launch, in each turn. One that is there twice runs once."""
    args = [kiln.asarray(array, device=device) for array in space.args[:-1]] + space.args[-1:]
    keys = [tuple(setting.values()) for setting in settings]
    kernels = {key: build(space, dict(zip(space.axes, key)), device).wait() for key in set(keys)}
    times: dict[tuple[int, ...], list[float]] = {key: [] for key in kernels}
    for _ in range(TURNS):
        for key, kernel in kernels.items():
            kernel(*args)
            start = device.stream.record()
            for _ in range(LAUNCHES):
                kernel(*args)
            end = device.stream.record()
            end.synchronize()
            times[key].append(end.seconds_since(start) / LAUNCHES * 1e6)
    return [times[key] for key in keys]


def compare(
    space: Space, device: kiln.Device, own_seconds: float, own: list[Setting]
) -> dict[str, Any]:
    peer_seconds, peer = tune_with_peer(space, run_default(space, device))
    if sorted(map(str, own)) != sorted(map(str, peer)):
        sys.exit(f"{space.name}: the tuners have not tried the same settings")
    finalists = [own[0], peer[0], *own[:FINALISTS], *peer[:FINALISTS]]
    winners = time_in_turns(space, finalists, device)
    print(f"{space.name}: Kiln {own_seconds:.1f} s, {own[0]}", flush=True)
    print(f"{space.name}: Kernel Tuner {peer_seconds:.1f} s, {peer[0]}", flush=True)
    medians = [statistics.median(times) for times in winners]
    fastest = medians.index(min(medians))
    print(f"{space.name}: {medians[0] / medians[fastest]:.3f} of the time of {finalists[fastest]}")
    return {
        "name": f"{space.name}, {len(own)} settings",
        "seconds": {"Kiln": own_seconds, "Kernel Tuner": peer_seconds},
        "winners": {"Kiln": winners[0], "Kernel Tuner": winners[1]},
        "excess": medians[0] / min(medians),
    }


def publish(cases: list[dict[str, Any]], path: str) -> None:
    report = Report("Tuning", "make bench-tune", METHOD, gpu_name())
    report.row("tune-time", "A whole search", "s")
    medians = [report.case(case["name"], case["seconds"]) for case in cases]
    share = max(own / peer for own, peer in medians)
    report.target("Kiln's time over Kernel Tuner's, at worst", share, "at most", 1 / 3)
    report.row("tune-winner", "A launch of the chosen setting", "µs")
    for case in cases:
        report.case(case["name"].partition(",")[0], case["winners"])
    excess = max(case["excess"] for case in cases)
    report.target("Kiln's choice over the best of all, at worst", excess, "at most", 1.05)
    report.save(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", nargs="?", help="where to keep the results")
    parser.add_argument("--quick", action="store_true", help="only check that all of it works")
    parser.add_argument("--device", default="cuda", help="cpu leaves Kernel Tuner out")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as caches:
        for name in "KILN_CACHE_DIR", "CUPY_CACHE_DIR", "CUDA_CACHE_PATH":
            os.environ[name] = os.path.join(caches, name)
        device, spaces = kiln.Device(options.device), make_spaces(options.quick)
        searches = [(space, *tune_with_kiln(space, device)) for space in spaces]
        if options.device != "cpu":
            cases = [compare(space, device, seconds, own) for space, seconds, own in searches]
            publish(cases, options.json if options.json and not options.quick else os.devnull)
            return
        for space, seconds, settings in searches:
            winner = statistics.median(time_in_turns(space, settings[:1], device)[0])
            print(
                f"{space.name}: {len(settings)} in {seconds:.1f} s; {settings[0]}: {winner:.0f} µs"
            )


if __name__ == "__main__":
    main()
