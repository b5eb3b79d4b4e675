"""Has PyTorch write mlp/tests/fixtures/derivatives.json, by differentiating its own derivatives, in float64."""

import json
import sys
from pathlib import Path

import torch
from torch import nn

torch.set_default_dtype(torch.float64)
torch.manual_seed(0)


class Residual(nn.Sequential):
    def forward(self, x):
        return x + super().forward(x)


class Sin(nn.Module):
    def forward(self, x):
        return x.sin()


class LayerNorm(nn.LayerNorm):
    """In plain operations, each of which PyTorch can differentiate three times."""

    def forward(self, x):
        centred = x - x.mean(dim=1, keepdim=True)
        normalised = centred / (centred.square().mean(dim=1, keepdim=True) + self.eps).sqrt()
        return normalised * self.weight + self.bias if self.elementwise_affine else normalised


def models():
    smooth = dict(
        sigmoid=nn.Sigmoid, tanh=nn.Tanh, gelu=nn.GELU, silu=nn.SiLU, softplus=nn.Softplus, elu=nn.ELU, sin=Sin,
        mish=nn.Mish, softmax=lambda: nn.Softmax(dim=1),
    )
    for name, activation in smooth.items():
        yield name, nn.Sequential(nn.Linear(3, 5), activation(), nn.Linear(5, 6), activation(), nn.Linear(6, 2))
    yield "one_layer", nn.Sequential(nn.Linear(3, 9), nn.SiLU(), nn.Linear(9, 2))
    yield "blocks", nn.Sequential(
        Residual(nn.Linear(3, 3), Sin()), nn.Linear(3, 6), LayerNorm(6, elementwise_affine=False), nn.Tanh(),
        Residual(LayerNorm(6), nn.Linear(6, 5), nn.GELU(), Residual(nn.Linear(5, 5), nn.Tanh()), nn.Linear(5, 6)),
        nn.SiLU(), nn.Linear(6, 2), nn.Softmax(dim=1),
    )


def case(model, x):
    for parameter in model.parameters():
        parameter.data = (64 * (parameter + 0.5 * torch.randn_like(parameter))).round() / 64

    def d(y, axis):
        return torch.autograd.grad(y.sum(), x, create_graph=True)[0][:, axis]

    u, v = model(x).unbind(dim=1)
    laplacian = sum(d(d(v, axis), axis) for axis in range(3))
    values = torch.stack([u, v, d(u, 0), d(v, 2), d(d(u, 1), 1), d(d(v, 2), 0), laplacian], dim=1)
    loss = (values - 0.5).square().sum(dim=1).mean()
    gradient = torch.autograd.grad(loss, list(model.parameters()))
    flat = nn.utils.parameters_to_vector
    results = dict(parameters=flat(model.parameters()), points=x, values=values, loss=loss, gradient=flat(gradient))
    return {key: value.tolist() for key, value in results.items()}


points = ((64 * torch.randn(11, 3)).round() / 64).requires_grad_()
lines = (f'"{name}": {json.dumps(case(model, points))}' for name, model in models())
Path(sys.argv[1]).write_text("{\n" + ",\n".join(lines) + "\n}\n")
