"""The runbook's rules about the machine: its CPU, memory, open files and disk."""

from seqgpt_webui import units
from seqgpt_webui.diagnostics import messages as say
from seqgpt_webui.diagnostics.facts import Facts, Finding, steady_mean

# Above this a CPU has no time to spare.
BUSY_SHARE = 0.9
_OTHERS_SHARE = 0.4
_THROTTLED_SHARE = 0.25
_SWAPPING_BYTES_PER_S = 2 * 2**20
_FILES_SHARE = 0.8
_DISK_FULL_BYTES, _DISK_FULL_FILES = 2**20, 10
# Low is under both, so that neither a small disk nor a huge one raises an alarm for its size.
_DISK_LOW_SHARE, _DISK_LOW_BYTES = 0.1, 2 * 2**30
_FOLDERS_NAMED = 10


def cpu_taken(facts: Facts) -> Finding | None:
    """The model fills the CPU whenever it works. That alone is no fault."""
    cpus = [sample.host.cpu for sample in facts.moment]
    if (throttled := steady_mean(cpu.throttled_share for cpu in cpus)) > _THROTTLED_SHARE:
        evidence = say.CPU_THROTTLED(
            cores=f"{cpus[-1].usable_cores:g}", share=units.percent(throttled)
        )
        return Finding("cpu_bound", evidence, say.RAISE_QUOTA())
    busy = steady_mean(cpu.busy_share for cpu in cpus)
    others = steady_mean(cpu.others_share for cpu in cpus)
    if busy <= BUSY_SHARE or others < _OTHERS_SHARE:
        return None
    evidence = say.CPU_TAKEN(
        busy=units.percent(busy),
        others=units.percent(others),
        ours=units.percent(steady_mean(cpu.our_share for cpu in cpus)),
    )
    top = facts.now.host.top_cpu
    detail = say.BUSIEST(name=top.name, pid=top.pid, cores=f"{top.cpu_cores:.1f}") if top else ""
    return Finding("cpu_bound", evidence, say.STOP_OTHERS(), detail)


def memory_pressure(facts: Facts) -> Finding | None:
    memory, top = facts.now.host.memory, facts.now.host.top_memory
    swapping = steady_mean(sample.host.memory.swapped_bytes_per_s for sample in facts.moment)
    kills = (memory.oom_kills or 0) - (facts.window(600)[0].host.memory.oom_kills or 0)
    if memory.share > facts.thresholds.memory_share:
        evidence = say.MEMORY_FULL(
            share=units.percent(memory.share),
            used=units.size(memory.used_bytes),
            limit=units.size(memory.limit_bytes),
            ours=units.size(memory.our_bytes),
        )
    elif swapping > _SWAPPING_BYTES_PER_S:
        evidence = say.SWAPPING(size=units.size(swapping))
    elif kills > 0:
        evidence = say.OOM_KILLED(count=kills)
    elif facts.out_of_memory and facts.model and not facts.model.gpu_uuid:
        evidence = say.RAN_OUT(count=facts.out_of_memory)
    else:
        return None
    detail = (
        say.LARGEST(name=top.name, pid=top.pid, size=units.size(top.memory_bytes)) if top else ""
    )
    return Finding("memory_pressure", evidence, say.FREE_MEMORY(), detail)


def open_files(facts: Facts) -> Finding | None:
    if any(sample.is_out_of_files for sample in facts.moment):
        return Finding("open_files", say.OUT_OF_FILES(), say.RAISE_FILES())
    for use in facts.now.host.ours:
        if use.open_files_limit and (use.open_files or 0) > _FILES_SHARE * use.open_files_limit > 0:
            evidence = say.FILES_FULL(
                name=use.name, count=use.open_files, limit=use.open_files_limit
            )
            return Finding("open_files", evidence, say.RAISE_FILES())
    return None


def disk_full(facts: Facts) -> Finding | None:
    if not (disk := facts.now.disk):
        return None
    if disk.free_bytes < _DISK_FULL_BYTES:
        evidence = say.DISK_FULL(free=units.size(disk.free_bytes))
    elif disk.free_files is not None and disk.free_files < _DISK_FULL_FILES:
        evidence = say.NO_MORE_FILES()
    else:
        return None
    return Finding("disk_full", evidence, say.FREE_DISK())


def disk_low(facts: Facts) -> Finding | None:
    disk = facts.now.disk
    if not disk or disk.free_bytes > min(_DISK_LOW_SHARE * disk.total_bytes, _DISK_LOW_BYTES):
        return None
    evidence = say.DISK_LOW(free=units.size(disk.free_bytes), total=units.size(disk.total_bytes))
    return None if disk_full(facts) else Finding("disk_low", evidence, say.FREE_DISK())


def damaged_data(facts: Facts) -> Finding | None:
    if not facts.damaged:
        return None
    evidence = say.UNOPENED(count=len(facts.damaged))
    detail = say.UNOPENED_ARE(folders=", ".join(facts.damaged[:_FOLDERS_NAMED]))
    return Finding("damaged_data", evidence, say.RESTORE_FOLDERS(), detail)
