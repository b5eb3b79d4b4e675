"""Tries files to and from PyTorch."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_model
from torch import nn

from exports import PROGRAM, error, exported


class Sin(nn.Module):
    def forward(self, x):
        return x.sin()


MODULES = dict(
    linear=nn.Identity, sigmoid=nn.Sigmoid, tanh=nn.Tanh, relu=nn.ReLU, leaky_relu=nn.LeakyReLU, gelu=nn.GELU,
    softmax=lambda: nn.Softmax(dim=1), silu=nn.SiLU, softplus=nn.Softplus, elu=nn.ELU, sin=Sin,
    mish=nn.Mish, selu=nn.SELU,
)


def module(activation):
    if isinstance(activation, str):
        return MODULES[activation]()
    [(name, setting)] = activation.items()
    return MODULES[name](setting)


def check_exports(folder):
    errors = []
    for path, inputs, outputs, activations in exported(folder):
        if activations:
            pairs = zip((4, 9, 7), (9, 7, 3), activations)
            model = nn.Sequential(*(m for i, o, name in pairs for m in (nn.Linear(i, o), module(name))))
            model.to(torch.from_numpy(inputs).dtype).load_state_dict(load_file(path.with_suffix(".safetensors")))
            errors.append(error(model(torch.from_numpy(inputs)).detach().numpy(), outputs))
            assert errors[-1] < 1e-5, (path.name, errors[-1])
    assert len(errors) == 26
    print(f"PyTorch {torch.__version__}: 26 of our networks load, and agree within {max(errors):.1e}")


def read_in_rust(folder, model, activations, inputs):
    save_model(model, str(folder / "state_dict"))
    command = [PROGRAM, "import", folder / "state_dict", json.dumps(activations), json.dumps(inputs.tolist())]
    return subprocess.run(command, capture_output=True, text=True)


def check_imports(folder):
    torch.manual_seed(0)
    inputs = torch.randn(5, 4, dtype=torch.float64)
    for dtype in (torch.float16, torch.bfloat16, torch.float32, torch.float64):
        # A prefix, gaps left by dropout, numbers past 10, layers without biases, and a shared bias.
        blocks = [(nn.Linear(4, 4, bias=index % 2 == 0), nn.Tanh(), nn.Dropout(0.5)) for index in range(5)]
        model = nn.ModuleDict({"net": nn.Sequential(*sum(blocks, ()), nn.Linear(4, 2))}).to(dtype).eval()
        model["net"][6].bias = model["net"][0].bias
        done = read_in_rust(folder, model, ["tanh"] * 5 + ["linear"], inputs)
        assert done.returncode == 0, done.stderr
        assert error(np.array(json.loads(done.stdout)), model.double()["net"](inputs).detach().numpy()) < 1e-14
    normed = nn.Sequential(nn.Linear(4, 3), nn.BatchNorm1d(3), nn.ReLU(), nn.Linear(3, 1))
    done = read_in_rust(folder, normed, ["relu", "linear"], inputs)
    assert done.returncode == 1 and "1.running_mean" in done.stderr, done.stderr
    print("PyTorch's state_dict is read in f16, bf16, f32 and f64, and an undescribed batch norm is refused by name")


def check_tuning(folder):
    """A pickle is converted by the line in its error, tuned in Rust, and loaded again under its own names."""
    torch.manual_seed(0)
    model = nn.Sequential(
        nn.Linear(4, 6, bias=False), nn.BatchNorm1d(6), nn.ReLU(), nn.Linear(6, 5), nn.Tanh(),
        nn.LayerNorm(5), nn.BatchNorm1d(5), nn.Linear(5, 2),
    ).double()
    inputs = 3 * torch.randn(9, 4, dtype=torch.float64)
    model(inputs)
    before = model.eval()(inputs).detach().numpy()
    torch.save(model.state_dict(), folder / "model.pt")

    def tune(name):
        return subprocess.run([PROGRAM, "tune", folder / name, json.dumps(inputs.tolist())], capture_output=True, text=True)

    _, line = tune("model.pt").stderr.split("in Python: ")
    subprocess.run([sys.executable, "-c", line], cwd=folder, check=True)
    outputs = np.array(json.loads(tune("model.safetensors").stdout))
    model.load_state_dict(load_file(folder / "model.safetensors"))
    assert error(model(inputs).detach().numpy(), outputs) < 1e-13 and error(before, outputs) > 0.01
    print("A .pt file converts by the line in its error, and PyTorch loads it again after fine-tuning")


with tempfile.TemporaryDirectory() as name:
    check_exports(Path(name))
    check_imports(Path(name))
    check_tuning(Path(name))
