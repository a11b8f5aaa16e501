from seqgpt.system.cgroup import Cgroup, Usage, usable_cores


def read(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return Cgroup(root).read()


def test_v2_takes_the_tightest_ancestor(tmp_path):
    usage = read(
        tmp_path,
        {
            "proc/self/cgroup": "0::/pod/app\n",
            "proc/self/mountinfo": "1 0 0:1 / /cg rw - cgroup2 cgroup2 rw\n",
            "cg/pod/app/cpu.max": "max 100000",
            "cg/pod/app/memory.max": "9000",
            "cg/pod/app/memory.events": "oom 3\noom_kill 2",
            "cg/pod/cpu.max": "50000 100000",
            "cg/pod/cpu.stat": "nr_periods 10\nnr_throttled 4",
            "cg/pod/memory.max": "1000",
            "cg/pod/memory.current": "800",
            "cg/pod/memory.stat": "inactive_file 300",
        },
    )
    assert usage == Usage(0.5, 10, 4, 1000, 500, 2)
    assert usable_cores(usage) == 0.5


def test_a_hybrid_host_uses_its_v1_controllers(tmp_path):
    usage = read(
        tmp_path,
        {
            "proc/self/cgroup": "3:cpu,cpuacct:/box\n2:memory:/box/inner\n0::/\n",
            "proc/self/mountinfo": "1 0 0:1 / /cg/unified rw - cgroup2 cgroup2 rw\n"
            "2 0 0:2 /box /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
            "3 0 0:3 / /cg/memory rw - cgroup cgroup rw,memory\n",
            "cg/cpu/cpu.cfs_quota_us": "150000",
            "cg/cpu/cpu.cfs_period_us": "100000",
            "cg/memory/box/inner/memory.limit_in_bytes": "9223372036854771712",
            "cg/memory/box/inner/memory.oom_control": "under_oom 0\noom_kill 1",
        },
    )
    assert usage == Usage(cpu_quota_cores=1.5, oom_kills=1)


def test_without_cgroups_nothing_reads_as_zero(tmp_path):
    assert read(tmp_path, {}) == Usage()
