"""Taking figures, and printing them as Markdown tables."""

import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median


def table(title, header, rows):
    lines = [header, ["---"] * len(header), *rows]
    print(
        f"\n{title}\n",
        *(f"| {' | '.join(map(str, line))} |" for line in lines),
        sep="\n",
        flush=True,
    )


def spread(values):
    return f"{median(values):,.0f} ({min(values):,.0f} to {max(values):,.0f})"


def cpu_name():
    """A virtual machine often hides the model, so LLVM's name for the design is added."""
    from llvmlite.binding import get_host_cpu_name

    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{model[1] if model else 'A CPU'} ({get_host_cpu_name()})"


def new_process():
    """Its memory and its threads are those of one measurement alone."""
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def peak_memory_gb(pid="self"):
    """The most that a process has had resident. Linux only."""
    return (
        int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 1e9
    )
