"""The names in report.json, gathered from the reports of small generated jobs.

A finding or table appears only where its rule fires. So the jobs have planted faults, and
thresholds are lowered until rules fire on a healthy job.
"""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from programs import analyse, ask


class Job(NamedTuple):
    plugins: str
    samples: list[str]  # options of msprof-sample; all write into one folder
    settings: str = ""
    baseline: str = ""  # options of msprof-sample


def on_one_rank_each(faults: str) -> list[str]:
    """The advisor judges each rank by itself, so one report serves many faults."""
    names = faults.split()
    return [
        f"--ranks {len(names)} --steps 1 --fault {name} --fault-rank {rank} --withhold "
        + ",".join(str(other) for other in range(len(names)) if other != rank)
        for rank, name in enumerate(names)
    ]


JOBS = [
    Job(
        """advisor cann_api_sum cluster cluster_time_compare_summary cluster_time_summary
        communication_bottleneck communication_group_map communication_matrix_sum
        communication_time_sum compare compare-files computational_op_masking compute_op_sum
        export_summary free_analysis freq_analysis hccl_sum kernel_bench memory module_statistic
        mstx_sum operator_mfu p2p_pairing pp_chart slow_rank""",
        ["--format db --ranks 4 --pp 2 --mstx --with-baseline --fault low-frequency"],
        "kernel_bench.filter=SwiGlu kernel_bench.warmup=1 kernel_bench.active=2",
    ),
    Job(
        "advisor",
        on_one_rank_each(
            """slow-dataloader gc memory-ops op-dispatch env-vars synchronize-stream aicpu
            affinity-api byte-alignment slow-compute"""
        ),
    ),
    Job(
        "advisor memory",
        ["--ranks 4 --steps 6 --fault memory-leak --fault-rank 1"],
        """advisor.aicore-cube.min_elements=0 advisor.aicore-cube.bound_at.aic_mac=1
        advisor.aicore-fa.bound_at.aic_mte2=1 advisor.aicore-vector.min_type_us=0
        advisor.aicore-vector.bound_at.vec_mte2_mte3=2 advisor.aicore-vector.bound_at.aiv_mte2=1
        advisor.no-bound.bound_ratio=1
        advisor.exposed-copies.min_share=0 advisor.sync-batchnorm.min_calls=0
        advisor.saturated-resource.min_share=0 advisor.saturated-resource.limits.cpu.resources=HBM
        advisor.saturated-resource.limits.cpu.measures=Read(MB/s)
        memory.capacity_gib=64 memory.capacity.tight_share=0
        memory.fragmentation.min_share=0 memory.fragmentation.min_bytes=0
        memory.imbalance.min_share=0 memory.imbalance.min_bytes=0
        memory.temporaries.max_step_share=1 memory.temporaries.min_saving_share=0
        memory.temporaries.min_saving_bytes=0""",
    ),
    Job(
        "advisor",
        ["--ranks 1 --fault op-dispatch"],
        """advisor.op-dispatch.enabled=false advisor.warm-up.min_share=0 advisor.ledger.stall_us=10
        advisor.ledger.set_up_call_us=5 advisor.host-stall.min_share=0""",
    ),
    Job(
        "advisor",
        ["--ranks 1 --format kineto --fault slow-dataloader --fault-size 300"],
        "advisor.slow-dataloader.events=none",
    ),
    Job(
        "advisor",
        ["--ranks 4 --ranks-per-host 2 --fault slow-link --fault-peer 1"],
        "advisor.retransmission.timeout_us=1",
    ),
    Job("slow_link", ["--ranks 4 --steps 12 --fault slow-link --fault-first-step 12"]),
    Job("cluster", ["--pp 2 --microbatches 2 --fault stage-imbalance"]),
    Job("calibrate_npu_gpu compare", ["--ranks 1"], baseline="--ranks 1 --format kineto"),
]


def list_names(report: dict) -> Iterator[str]:
    for key, value in report.items():
        yield f"key {key}"
        for item in value if isinstance(value, list) else []:
            yield from (f"key {key}.{member}" for member in item)
    for finding in report["findings"]:
        yield from (f"evidence {finding['id']} {name}" for name in finding["evidence"])
    for table in report["tables"]:
        for column in table["columns"]:
            kind = f"{column['type']} {column['unit'] or ''}".rstrip()
            yield f"column {table['plugin']} {table['name']} {column['name']}: {kind}"


def run_job(job: Job, host: str, sample: str, scratch: Path) -> dict:
    arguments = ["--plugins=" + ",".join(job.plugins.split())]
    arguments += [f"--set={setting}" for setting in job.settings.split()]
    for options in job.samples:
        ask(sample, "--layers=1", *options.split(), scratch / "job")
    if job.baseline:
        ask(sample, "--layers=1", *job.baseline.split(), scratch / "base")
        arguments.append(f"--baseline={scratch / 'base'}")
    return analyse(host, *arguments, scratch / "job")


def list_reported(host: str, sample: str) -> set[str]:
    names = set()
    for job in JOBS:
        with tempfile.TemporaryDirectory() as scratch:
            names.update(list_names(run_job(job, host, sample, Path(scratch))))
    return names
