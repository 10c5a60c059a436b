"""Times the SHD network as traced from JAX and from PyTorch, beside `models/shd.mlir`.

PYTHONPATH=python python bench/traced.py
"""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import snncc
import torch

ROOT = Path(__file__).resolve().parents[1]
ROUNDS = 9
STORED = dict(np.load(ROOT / "models/shd.npz"))


def step(module: Any, params: Any, state: list[Any], frame: Any) -> list[Any]:
    """Spyx's neurons fire on the voltage of the step before. `module` is jax.numpy or torch."""
    voltages = []
    for layer, v in enumerate(state, 1):
        u = module.clip(params[f"beta{layer}"], 0, 1) * v + frame @ params[f"w{layer}"]
        frame = module.where(v > 1, 1.0, 0.0)
        voltages.append(u - frame if layer < len(state) else u)
    return voltages


def at_rest(module: Any, batch: int) -> list[Any]:
    return [module.zeros((batch, len(STORED[f"beta{layer}"]))) for layer in (1, 2, 3)]


def in_jax(x: Any) -> Any:
    def body(state: list[Any], frame: Any) -> tuple[list[Any], Any]:
        state = step(jnp, STORED, state, frame)
        return state, state[-1]

    return jax.lax.scan(body, at_rest(jnp, len(x)), x.swapaxes(0, 1))[1].swapaxes(0, 1)


def in_pytorch(x: Any) -> Any:
    params = {name: torch.from_numpy(array) for name, array in STORED.items()}
    state, outputs = at_rest(torch, len(x)), []
    for frame in x.unbind(1):
        state = step(torch, params, state, frame)
        outputs.append(state[-1])
    return torch.stack(outputs, 1)


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def main() -> None:
    example = (np.random.default_rng(0).random((2, 16, 128)) < 0.1).astype(np.float32)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        models = {"written": ROOT / "models/shd.mlir"}
        for source, model, x in (
            ("jax", in_jax, jnp.asarray(example)),
            ("pytorch", in_pytorch, torch.from_numpy(example)),
        ):
            models[source] = folder / f"{source}.mlir"
            snncc.export(model, x, models[source])

        best = dict.fromkeys(models, np.inf)
        fused = {}
        for source, text in models.items():
            compiler = ROOT / "build/bin/snncc"
            plan = output_of(compiler, text, "--gpu=sm_87", "--explain", "-o", folder / source)
            fused[source] = "fused into one kernel" in plan
        for _ in range(ROUNDS):
            for source in models:
                timing = output_of(
                    folder / source, "bench", "--device=cpu", "--threads=1", "--json"
                )
                best[source] = min(best[source], json.loads(timing)["seconds_per_sample"])

    for source, seconds in best.items():
        schedule = "fused" if fused[source] else "general"
        print(f"{source:8} {seconds * 1e6:6.1f} µs  {seconds / best['written']:.2f}×  {schedule}")


if __name__ == "__main__":
    main()
