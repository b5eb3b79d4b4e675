"""Tries mlp's files against PyTorch and ONNX Runtime. The argument is the Rust program beside this file."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from safetensors.torch import load_file, save_file
from torch import nn

PROGRAM = sys.argv[1]


class Sin(nn.Module):
    def forward(self, x):
        return x.sin()


MODULES = dict(
    linear=nn.Identity, sigmoid=nn.Sigmoid, tanh=nn.Tanh, relu=nn.ReLU, leaky_relu=nn.LeakyReLU, gelu=nn.GELU,
    softmax=lambda: nn.Softmax(dim=1), silu=nn.SiLU, softplus=nn.Softplus, elu=nn.ELU, sin=Sin,
)


def module(activation):
    if isinstance(activation, str):
        return MODULES[activation]()
    [(name, setting)] = activation.items()
    return MODULES[name](setting)


def error(found, expected):
    assert np.shape(found) == np.shape(expected)
    return np.max(np.abs(found - expected) / (1 + np.abs(expected)))


def check_exports(folder):
    subprocess.run([PROGRAM, "export", folder], check=True)
    in_onnx, in_torch = [], []
    for path in sorted(folder.glob("*.json")):
        case = json.loads(path.read_text())
        inputs = np.array(case["inputs"], np.float32 if path.stem.endswith("f32") else np.float64)
        outputs = np.array(case["outputs"])
        onnx.checker.check_model(path.with_suffix(".onnx"), full_check=True)
        session = onnxruntime.InferenceSession(path.with_suffix(".onnx"))
        for rows in (1, len(inputs)):
            in_onnx.append(error(session.run(["output"], {"input": inputs[:rows]})[0], outputs[:rows]))
            assert in_onnx[-1] < 1e-5, (path.name, in_onnx[-1])
        if case["activations"]:
            pairs = zip((4, 9, 7), (9, 7, 3), case["activations"])
            model = nn.Sequential(*(m for i, o, name in pairs for m in (nn.Linear(i, o), module(name))))
            model.to(torch.from_numpy(inputs).dtype).load_state_dict(load_file(path.with_suffix(".safetensors")))
            in_torch.append(error(model(torch.from_numpy(inputs)).detach().numpy(), outputs))
            assert in_torch[-1] < 1e-5, (path.name, in_torch[-1])
    assert (len(in_onnx), len(in_torch)) == (56, 22)
    print(f"ONNX Runtime {onnxruntime.__version__}: 28 models agree within {max(in_onnx):.1e}")
    print(f"PyTorch {torch.__version__}: 22 of our networks load, and agree within {max(in_torch):.1e}")


def read_in_rust(folder, model, activations, inputs):
    save_file(model.state_dict(), folder / "state_dict")
    command = [PROGRAM, "import", folder / "state_dict", json.dumps(activations), json.dumps(inputs.tolist())]
    return subprocess.run(command, capture_output=True, text=True)


def check_imports(folder):
    torch.manual_seed(0)
    inputs = torch.randn(5, 4, dtype=torch.float64)
    for dtype in (torch.float16, torch.bfloat16, torch.float32, torch.float64):
        # A prefix, gaps left by dropout, numbers past 10, and layers without biases.
        blocks = [(nn.Linear(4, 4, bias=index % 2 == 0), nn.Tanh(), nn.Dropout(0.5)) for index in range(5)]
        model = nn.ModuleDict({"net": nn.Sequential(*sum(blocks, ()), nn.Linear(4, 2))}).to(dtype).eval()
        done = read_in_rust(folder, model, ["tanh"] * 5 + ["linear"], inputs)
        assert done.returncode == 0, done.stderr
        assert error(np.array(json.loads(done.stdout)), model.double()["net"](inputs).detach().numpy()) < 1e-14
    normed = nn.Sequential(nn.Linear(4, 3), nn.BatchNorm1d(3), nn.ReLU(), nn.Linear(3, 1))
    done = read_in_rust(folder, normed, ["relu", "linear"], inputs)
    assert done.returncode == 1 and "1.running_mean" in done.stderr, done.stderr
    print("PyTorch's state_dict is read in f16, bf16, f32 and f64, and batch norm is refused by name")


with tempfile.TemporaryDirectory() as name:
    check_exports(Path(name))
    check_imports(Path(name))
