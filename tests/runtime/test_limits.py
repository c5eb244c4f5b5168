import pytest

from ocrtrain.runtime import cpus
from ocrtrain.runtime.cpus import cpu_quotas
from ocrtrain.runtime.memory import memory_limit, memory_quotas

# What /proc/self/cgroup says, and the files under /sys/fs/cgroup.
MACHINES = {
    "a container": ("0::/", {"cpu.max": "150000 100000", "memory.max": "2000"}),
    "a batch job, limited above its own group": (
        "0::/slurm/job 7/step",
        {
            "slurm/memory.max": "9000",
            "slurm/job 7/memory.max": "2000",
            "slurm/job 7/cpu.max": "150000 100000",
            "slurm/job 7/step/memory.max": "max",
            "slurm/job 7/step/cpu.max": "max 100000",
            "slurm/other/memory.max": "1",
        },
    ),
    "version 1": (
        "4:memory:/job/step\n3:cpu,cpuacct:/job\n0::/",
        {
            "memory/job/memory.limit_in_bytes": "2000",
            "memory/job/step/memory.limit_in_bytes": "9223372036854771712",
            "cpu/cpu.cfs_quota_us": "-1",
            "cpu/cpu.cfs_period_us": "100000",
            "cpu/job/cpu.cfs_quota_us": "150000",
            "cpu/job/cpu.cfs_period_us": "100000",
        },
    ),
    "version 1, showing only its own part": (
        "4:memory:/docker/1f\n3:cpu,cpuacct:/docker/1f",
        {
            "memory/memory.limit_in_bytes": "2000",
            "cpu/cpu.cfs_quota_us": "150000",
            "cpu/cpu.cfs_period_us": "100000",
        },
    ),
}


@pytest.mark.parametrize("machine", MACHINES)
def test_the_limits_of_control_groups_are_found(machine, tmp_path):
    membership, limits = MACHINES[machine]
    files = {f"sys/fs/cgroup/{name}": text for name, text in limits.items()}
    for name, text in (files | {"proc/self/cgroup": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert min(cpu_quotas(tmp_path)) == 1.5
    assert min(memory_quotas(tmp_path)) == 2000


def test_this_machines_memory_is_known():
    assert 2**28 < memory_limit() < 2**46


@pytest.mark.parametrize(("quota", "usable"), [(0.2, 1), (1.2, 1), (2.5, 3), (99, 8)])
def test_a_small_rest_of_the_quota_gets_no_thread(quota, usable, monkeypatch):
    monkeypatch.setattr(cpus, "_allowed", lambda: list(range(8)))
    monkeypatch.setattr(cpus, "cpu_quotas", lambda: [quota])
    assert cpus.usable_cpus() == usable


def capacities(*values):
    return {f"system/cpu/cpu{n}/cpu_capacity": value for n, value in enumerate(values)}


@pytest.mark.parametrize(
    ("files", "most", "threads"),
    [
        ({}, 16, 8),
        ({}, 6, 6),
        (capacities(1024, 1024, 400, 400, 400, 400, 400, 400), 4, 2),
        (capacities(400, 400, 400, 400, 1024, 1024, 1024, 1024), 16, 4),
        (capacities(900, 900, 900, 900, 1024, 1024, 1024, 1024), 16, 8),
    ],
)
def test_slow_cores_are_used_only_if_that_is_faster(files, most, threads, tmp_path, monkeypatch):
    monkeypatch.setattr(cpus, "_allowed", lambda: list(range(8)))
    for name, text in files.items():
        (path := tmp_path / "sys/devices" / name).parent.mkdir(parents=True)
        path.write_text(f"{text}\n")
    assert cpus.threads_in_step(cpus.cpu_speeds(tmp_path), most) == threads
