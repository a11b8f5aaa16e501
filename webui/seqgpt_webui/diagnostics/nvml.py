"""The only module that calls NVML. It runs as a process of its own, since a call can hang or crash.

For each line on standard input it prints one report as a line of JSON.
"""

import json
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import pynvml

from seqgpt.system.parent import die_with_parent
from seqgpt_webui.diagnostics.gpu import Gpu, GpuProcess, GpuReport, GpuState

# The second is no subclass of the first. The third comes with a GPU's name under WSL.
_ERRORS = (pynvml.NVMLError, pynvml.NVMLLibraryMismatchError, UnicodeDecodeError)
_NVIDIA_VENDOR = "0x10de"
_INIT_STATES: dict[int, GpuState] = {
    pynvml.NVML_ERROR_DRIVER_NOT_LOADED: "no_driver",
    pynvml.NVML_ERROR_NO_PERMISSION: "no_permission",
    pynvml.NVML_ERROR_LIB_RM_VERSION_MISMATCH: "mismatch",
}
_THROTTLES = {
    "heat": pynvml.nvmlClocksEventReasonSwThermalSlowdown
    | pynvml.nvmlClocksEventReasonHwThermalSlowdown,
    "power": pynvml.nvmlClocksEventReasonSwPowerCap
    | pynvml.nvmlClocksEventReasonHwPowerBrakeSlowdown,
}


def start() -> GpuState:
    try:
        pynvml.nvmlInit()
    except pynvml.NVMLError as error:
        if error.value == pynvml.NVML_ERROR_LIBRARY_NOT_FOUND:
            vendors = Path("/sys/bus/pci/devices").glob("*/vendor")
            has_card = any(path.read_text().strip() == _NVIDIA_VENDOR for path in vendors)
            return "no_driver" if has_card else "no_gpu"
        return _INIT_STATES.get(error.value, "failed")
    return "ok"


def read() -> GpuReport:
    count = _or_none(pynvml.nvmlDeviceGetCount)
    if not count:
        return GpuReport("failed" if count is None else "no_gpu")
    return GpuReport("ok", [gpu for index in range(count) for gpu in _read_card(index)])


def _read_card(index: int) -> list[Gpu]:
    """Under MIG, the card's memory and processes need privileges, and its instances' do not."""
    try:
        handle = pynvml.nvmlDeviceGetHandleByIndex(index)
    except pynvml.NVMLError as error:
        return [Gpu(index, is_lost=error.value != pynvml.NVML_ERROR_NO_PERMISSION)]
    card = _with_health(Gpu(index), handle)
    return [
        _with_use(replace(card, mig_instance=number), instance)
        for number, instance in _mig_instances(handle).items()
    ] or [_with_use(card, handle)]


def _mig_instances(handle: object) -> dict[int, object]:
    """Those that we may see. Their numbers have gaps."""
    mode = _ask(handle, "MigMode")
    if not mode or mode[0] != pynvml.NVML_DEVICE_MIG_ENABLE:
        return {}
    numbers = range(_ask(handle, "MaxMigDeviceCount") or 0)
    found = {n: _ask(handle, "MigDeviceHandleByIndex", extra=(n,)) for n in numbers}
    return {number: instance for number, instance in found.items() if instance is not None}


def _with_health(gpu: Gpu, handle: object) -> Gpu:
    rates = _ask(handle, "UtilizationRates")
    celsius = _ask(handle, "TemperatureV", "Temperature", extra=(pynvml.NVML_TEMPERATURE_GPU,))
    power_mw, limit_mw = _ask(handle, "PowerUsage"), _ask(handle, "EnforcedPowerLimit")
    reasons = _ask(handle, "CurrentClocksEventReasons", "CurrentClocksThrottleReasons")
    return replace(
        gpu,
        busy_share=rates.gpu / 100 if rates else None,
        temperature_c=celsius,
        power_w=None if power_mw is None else power_mw / 1000,
        power_limit_w=None if limit_mw is None else limit_mw / 1000,
        throttled_by=None if reasons is None else [n for n, b in _THROTTLES.items() if reasons & b],
    )


def _with_use(gpu: Gpu, handle: object) -> Gpu:
    # Version 2 leaves out the memory that the driver reserves, which would look unaccounted for.
    memory = _ask(handle, "MemoryInfo", extra=(pynvml.nvmlMemory_v2,)) or _ask(handle, "MemoryInfo")
    lists = [
        _ask(handle, f"{kind}RunningProcesses_v3", f"{kind}RunningProcesses_v2")
        for kind in ("Compute", "Graphics", "MPSCompute")
    ]
    by_pid = {p.pid: GpuProcess(p.pid, p.usedGpuMemory) for found in lists for p in found or ()}
    return replace(
        gpu,
        name=_ask(handle, "Name"),
        uuid=_ask(handle, "UUID"),
        memory_used_bytes=memory.used if memory else None,
        memory_total_bytes=memory.total if memory else None,
        processes=None if lists[0] is None else list(by_pid.values()),
    )


def _ask(handle: object, *names: str, extra: tuple[int, ...] = ()) -> Any:
    """The first of these calls that the driver supports."""
    answers = (_or_none(getattr(pynvml, f"nvmlDeviceGet{n}"), handle, *extra) for n in names)
    return next((answer for answer in answers if answer is not None), None)


def _or_none(call: Callable[..., Any], *args: object) -> Any:
    try:
        return call(*args)
    except _ERRORS:
        return None


def main() -> None:
    die_with_parent()
    state = start()
    for _ in sys.stdin:
        started_s = time.monotonic()
        report = read() if state == "ok" else GpuReport(state)
        print(json.dumps(asdict(replace(report, call_s=time.monotonic() - started_s))), flush=True)


if __name__ == "__main__":
    main()
