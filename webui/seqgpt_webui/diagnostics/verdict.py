"""The runbook as pure functions of the facts. The order of the rules is the ranking."""

from collections.abc import Callable

from seqgpt_webui.diagnostics import (
    gpu_rules,
    host_rules,
    outcome_rules,
    request_rules,
    service_rules,
)
from seqgpt_webui.diagnostics.facts import Facts, Finding

_Rule = Callable[[Facts], Finding | None]
# A path that fails for no known cause ranks between these two, and one that is slow after both.
_OUTAGES: list[_Rule] = [
    service_rules.service_down,
    service_rules.loading,
    service_rules.worker_hung,
    host_rules.disk_full,
    service_rules.encoder_down,
]
_OTHERS: list[_Rule] = [
    service_rules.replicas_missing,
    gpu_rules.gpu_driver,
    service_rules.self_test,
    gpu_rules.gpu_memory,
    gpu_rules.gpu_unused,
    gpu_rules.gpu_saturated,
    host_rules.open_files,
    host_rules.cpu_taken,
    host_rules.memory_pressure,
    request_rules.file_job,
    request_rules.queue_backlog,
    request_rules.long_inputs,
    request_rules.too_little_power,
    request_rules.web_layer,
    request_rules.network,
    host_rules.disk_low,
    host_rules.damaged_data,
    service_rules.watchdog_down,
]


def diagnose(facts: Facts) -> list[Finding]:
    """One finding for each cause that holds, the weakest link first. Never empty."""
    outages = [finding for rule in _OUTAGES if (finding := rule(facts))]
    others = [finding for rule in _OTHERS if (finding := rule(facts))]
    known = {finding.cause for finding in (*outages, *others)}
    found: dict[str, Finding] = {}
    for finding in (
        *outages,
        *outcome_rules.failures(facts, known),
        *others,
        *outcome_rules.delays(facts, known),
    ):
        found.setdefault(finding.cause, finding)
    return list(found.values()) or [outcome_rules.all_clear(facts)]
