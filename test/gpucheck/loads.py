# Copyright The nvidiagpureceiver Authors
# SPDX-License-Identifier: Apache-2.0

"""Runs the loads that gpucheck orders: one JSON line in, one out."""
import json
import os
import sys
import time

import torch

GIB = 1 << 30


def matmul(size=8192):
    a = torch.randn(size, size, device="cuda", dtype=torch.bfloat16)
    out = torch.empty_like(a)
    return (lambda: torch.matmul(a, a, out=out)), 0


def arithmetic(dtype):
    # A matrix product would go to the tensor cores, and separate operations would wait for memory.
    from torch.cuda import jiterator

    spin = jiterator._create_jit_fn(
        "template <typename T> T spin(T x) { for (int i = 0; i < 2048; i++) x = x * x - T(0.5); return x; }"
    )
    x = torch.rand(1 << 23, device="cuda", dtype=dtype)
    return (lambda: spin(x)), 0


def copy():
    source = torch.zeros(GIB, device="cuda", dtype=torch.uint8)
    target = torch.empty_like(source)
    return (lambda: target.copy_(source)), 0


def upload():
    source = torch.zeros(GIB // 4, dtype=torch.uint8).pin_memory()
    target = torch.empty_like(source, device="cuda")
    return (lambda: target.copy_(source, non_blocking=True)), source.numel()


KINDS = {
    "matmul": matmul,
    "fp32": lambda: arithmetic(torch.float32),
    "fp64": lambda: arithmetic(torch.float64),
    "copy": copy,
    "upload": upload,
}
STEPS = 4  # Queued before each wait, so that the GPU does not idle between them.


def run(order):
    held = torch.empty(order["Hold"], device="cuda", dtype=torch.uint8)
    step, sent = KINDS[order["Kind"]]()
    step()
    torch.cuda.synchronize()
    print("{}", flush=True)  # It has warmed up.
    began, rounds = time.time(), 0
    while (now := time.time()) < began + order["Seconds"]:
        if order["Period"] and not order["From"] <= now % order["Period"] < order["Until"]:
            time.sleep(0.001)
            continue
        for _ in range(STEPS):
            step()
        torch.cuda.synchronize()
        rounds += STEPS
    result = {"Began": began, "Ended": now, "Rounds": rounds, "Bytes": (rounds + 1) * sent, "Reserved": torch.cuda.memory_reserved()}
    del held
    return result


torch.zeros(1, device="cuda")
print("{}", flush=True)
for line in sys.stdin:
    torch.cuda.empty_cache()
    try:
        reply = run(json.loads(line))
    except Exception as error:  # One load that cannot run must not cost the others.
        reply = {"Error": repr(error)}
    print(json.dumps({"PID": os.getpid(), **reply}), flush=True)
