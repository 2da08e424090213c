"""One rank of a small data-parallel job on CPUs, which writes traces on a schedule."""

import argparse
import os
import time
from collections.abc import Iterator

import torch
import torch.distributed as dist
from torch import nn, profiler
from torch.utils.data import DataLoader, IterableDataset

WIDTH = 256
BATCH = 64
WAIT, WARMUP, ACTIVE = 2, 1, 6
CAUSES = ("none", "data-loading", "host", "compute")


class Batches(IterableDataset):
    """Endless random batches, each of which takes the given time to come."""

    def __init__(self, delay_s: float) -> None:
        self.delay_s = delay_s

    def __iter__(self) -> Iterator[torch.Tensor]:
        while True:
            time.sleep(self.delay_s)
            yield torch.randn(BATCH, WIDTH)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rank", type=int, required=True)
    parser.add_argument("--meet", required=True, help="a new file, the same for both ranks")
    parser.add_argument("--traces", required=True, help="the folder to write to")
    parser.add_argument("--captures", type=int, default=3)
    parser.add_argument("--slow", choices=CAUSES, default="none")
    parser.add_argument("--gzip", action="store_true")
    return parser.parse_args()


def train(arguments: argparse.Namespace) -> None:
    layers = [layer for _ in range(4) for layer in (nn.Linear(WIDTH, WIDTH), nn.ReLU())]
    model = nn.parallel.DistributedDataParallel(nn.Sequential(*layers))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    delay_s = 0.06 if arguments.slow == "data-loading" else 0.02
    batches = iter(DataLoader(Batches(delay_s), batch_size=None))
    ballast = torch.randn(1024, 1024)
    schedule = profiler.schedule(wait=WAIT, warmup=WARMUP, active=ACTIVE, repeat=arguments.captures)
    handler = profiler.tensorboard_trace_handler(arguments.traces, use_gzip=arguments.gzip)

    with profiler.profile(
        activities=[profiler.ProfilerActivity.CPU],
        schedule=schedule,
        on_trace_ready=handler,
        record_shapes=True,
    ) as session:
        for _ in range(arguments.captures * (WAIT + WARMUP + ACTIVE)):
            batch = next(batches)
            if arguments.slow == "host":
                time.sleep(0.04)
            elif arguments.slow == "compute":
                torch.mm(ballast, torch.mm(ballast, ballast))
            optimizer.zero_grad()
            model(batch).square().mean().backward()
            optimizer.step()
            session.step()


def main() -> None:
    arguments = parse_arguments()
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    torch.set_num_threads(1)
    dist.init_process_group("gloo", f"file://{arguments.meet}", rank=arguments.rank, world_size=2)
    train(arguments)
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
