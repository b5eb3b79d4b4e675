"""Has PyTorch write the files in mlp/tests/fixtures/pytorch, and the model of the example `fine_tune`.

Each model is saved as a user would save it. A JSON file beside it has inputs and PyTorch's results in float64.
"""

import json
import math
import sys
from pathlib import Path

import gymnasium
import numpy as np
import stable_baselines3 as sb3
import torch
import torch.nn.functional as F
from safetensors.torch import save_file
from torch import nn

FIXTURES, EXAMPLE_DATA = map(Path, sys.argv[1:])
ROWS = 19


class Residual(nn.Module):
    def __init__(self, *modules):
        super().__init__()
        self.block = nn.Sequential(*modules)

    def forward(self, x):
        return x + self.block(x)


class Periodic(nn.Module):
    def __init__(self, frequencies):
        super().__init__()
        self.weight = nn.Parameter(0.5 * torch.randn(frequencies))

    def forward(self, x):
        angles = 2 * math.pi * self.weight * x
        return torch.cat([angles.cos(), angles.sin()], dim=1)


class Tabular(nn.Module):
    """Columns: a category, a number, a periodic number, a category."""

    def __init__(self):
        super().__init__()
        self.city, self.hour, self.kind = nn.Embedding(7, 3), Periodic(4), nn.Embedding(2, 2)
        self.hidden, self.head = nn.Linear(14, 9), nn.Linear(9, 2)

    def forward(self, x):
        parts = self.city(x[:, 0].long()), x[:, 1:2], self.hour(x[:, 2:3]), self.kind(x[:, 3].long())
        return self.head(F.mish(self.hidden(torch.cat(parts, dim=1))))


def inputs(columns=4):
    """Multiples of 1/64, which float32 holds exactly."""
    return (64 * torch.randn(ROWS, columns)).round().double() / 64


def unsettle(model):
    """Norms start as the identity, which would hide faults."""
    for module in model.modules():
        if isinstance(module, (nn.LayerNorm, nn.BatchNorm1d)):
            for name, values in [*module.named_parameters(), *module.named_buffers()]:
                if name != "num_batches_tracked":
                    values.data += torch.empty_like(values).uniform_(-0.5, 0.5)
    return model.eval()


def write(name, state_dict, results):
    save_file({key: value.contiguous() for key, value in state_dict.items()}, FIXTURES / f"{name}.safetensors")
    lines = (f'"{key}": {json.dumps(value.tolist())}' for key, value in results.items())
    (FIXTURES / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def flat(tensors):
    return torch.cat([tensor.flatten() for tensor in tensors])


def with_gradients(name, model, loss, targets, x=None):
    """Outputs, the loss and its gradients, and ten steps of AdamW in groups."""
    state_dict = {key: value.clone() for key, value in unsettle(model).state_dict().items()}
    model, x = model.double(), (inputs() if x is None else x).requires_grad_()
    outputs = model(x)
    value = loss(outputs, targets)
    *gradient, input_gradient = torch.autograd.grad(value, [*model.parameters(), x])
    results = dict(inputs=x, targets=targets, logits=outputs, loss=value, gradient=flat(gradient))
    results["input_gradient"] = input_gradient

    # The first layer's weights are frozen, the last's learn faster and decay more, and only weights decay.
    first, *middle, last = [module.weight for module in model.modules() if isinstance(module, nn.Linear)]
    others = [p for p in model.parameters() if not any(p is weights for weights in (first, *middle, last))]
    groups = [dict(params=middle), dict(params=[last], lr=0.03, weight_decay=0.2), dict(params=others, weight_decay=0)]
    optimizer = torch.optim.AdamW(groups, lr=0.01, weight_decay=0.05, eps=1e-3)
    for _ in range(10):
        optimizer.zero_grad()
        loss(model(x), targets).backward()
        optimizer.step()
    write(name, state_dict, {**results, "trained": flat(model.parameters())})


def with_outputs(name, model, function=None, columns=4):
    state_dict = {key: value.clone() for key, value in unsettle(model).state_dict().items()}
    model.double()
    x = inputs(columns)
    write(name, state_dict, dict(inputs=x, outputs=(function or model)(x)))


def layers():
    classes = F.one_hot(torch.arange(ROWS) % 3).double()
    with_gradients(
        "layer_norm",
        nn.Sequential(
            nn.LayerNorm(4, elementwise_affine=False), nn.Linear(4, 17), nn.LayerNorm(17), nn.ReLU(),
            nn.Linear(17, 6), nn.SELU(), nn.LayerNorm(6, eps=1e-3, bias=False), nn.Linear(6, 3),
        ),
        lambda z, t: F.cross_entropy(z, t, label_smoothing=0.1), classes,
    )
    with_gradients(
        "pre_norm",
        nn.Sequential(
            nn.Linear(4, 8), *(Residual(nn.LayerNorm(8), nn.Linear(8, 11), nn.GELU(), nn.Linear(11, 8)) for _ in range(2)),
            nn.LayerNorm(8), nn.Linear(8, 4),
        ),
        lambda y, t: F.gaussian_nll_loss(y[:, :2], t, y[:, 2:].exp()), inputs(2),
    )
    with_gradients(
        "post_norm",
        nn.Sequential(
            Residual(nn.Linear(4, 4), nn.Mish()), nn.LayerNorm(4), nn.Linear(4, 5), nn.ReLU(),
            Residual(nn.Linear(5, 7), nn.Tanh(), nn.Linear(7, 5)), nn.ReLU(), nn.Linear(5, 2),
        ),
        F.poisson_nll_loss, (2 * inputs(2)).abs().round(),
    )
    x = inputs()
    x[:, 0], x[:, 3] = torch.arange(ROWS) % 6, torch.arange(ROWS) % 2
    with_gradients("embeddings", Tabular(), lambda y, t: torch.maximum(0.8 * (t - y), 0.2 * (y - t)).mean(), inputs(2), x)
    with_gradients(
        "binary",
        nn.Sequential(nn.Linear(4, 5), nn.SELU(), nn.Linear(5, 5), nn.Mish(), nn.Linear(5, 3)),
        lambda z, t: F.binary_cross_entropy_with_logits(z, 0.8 * t + 0.1), classes,
    )


def batch_norms():
    with_outputs("batch_norm", nn.Sequential(
        nn.BatchNorm1d(4), nn.Linear(4, 6), nn.ReLU(),
        nn.Linear(6, 7, bias=False), nn.BatchNorm1d(7, eps=1e-3), nn.ReLU(), nn.Dropout(0.5),
        nn.Linear(7, 5), nn.Tanh(), nn.BatchNorm1d(5, affine=False), nn.Linear(5, 2),
    ))
    # The first and the last batch norm have no layer that they could be folded into.
    with_outputs("batch_norm_blocks", nn.Sequential(
        nn.Linear(4, 6), nn.ReLU(), nn.BatchNorm1d(6),
        Residual(nn.BatchNorm1d(6), nn.Linear(6, 9), nn.ReLU(), nn.Linear(9, 6), nn.BatchNorm1d(6)),
        nn.BatchNorm1d(6), nn.ReLU(), nn.Linear(6, 2),
    ))


def policies():
    settings = dict(env=gymnasium.make("Pendulum-v1"), policy_kwargs=dict(net_arch=[8, 8]), seed=0, device="cpu")
    ppo = sb3.PPO("MlpPolicy", n_steps=64, **settings).learn(128).policy
    with_outputs("ppo", ppo, lambda x: ppo.action_net(ppo.mlp_extractor.forward_actor(x)), columns=3)
    sac = sb3.SAC("MlpPolicy", buffer_size=200, **settings).learn(110).policy
    with_outputs("sac", sac, lambda x: sac.actor.mu(sac.actor.latent_pi(x)).tanh(), columns=3)


def pickles():
    state_dict = nn.Linear(2, 1).state_dict()
    torch.save(state_dict, FIXTURES / "zipped.pt")
    torch.save(state_dict, FIXTURES / "legacy.pt", _use_new_zipfile_serialization=False)


def digit_autoencoder():
    """It learns to redraw the digits of the example's training rows, and sees no label."""
    table = np.loadtxt(EXAMPLE_DATA / "digits.csv", delimiter=",", skiprows=1, dtype=np.float32)
    pixels = torch.tensor(table[np.arange(len(table)) % 5 != 4, :64] / 16)
    model = nn.ModuleDict(dict(
        encoder=nn.Sequential(nn.Linear(64, 64), nn.BatchNorm1d(64), nn.ReLU(), nn.Linear(64, 32), nn.LayerNorm(32), nn.GELU()),
        decoder=nn.Linear(32, 64),
    ))
    optimizer = torch.optim.AdamW(model.parameters(), lr=3e-3)
    for _ in range(100):
        for batch in pixels[torch.randperm(len(pixels))].split(128):
            optimizer.zero_grad()
            noisy = batch + 0.2 * torch.randn_like(batch)
            F.mse_loss(model["decoder"](model["encoder"](noisy)), batch).backward()
            optimizer.step()
    save_file(model.state_dict(), EXAMPLE_DATA / "digit_autoencoder.safetensors")


FIXTURES.mkdir(exist_ok=True)
torch.set_num_threads(1)
for part in (layers, batch_norms, policies, pickles, digit_autoencoder):
    torch.manual_seed(0)
    part()
print(f"written by PyTorch {torch.__version__} and stable-baselines3 {sb3.__version__}")
