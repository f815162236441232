"""Deep knowledge tracing (Piech et al. 2015): an LSTM, read out by the next item and its skills."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from askwise.numerics.arrays import Floats, Ints
from askwise.tracing.contract import Attempts, Easiness, Outlook

_ITEM_WIDTH, _COMMON = 8, 10  # of an item's vectors, and the answers that it needs to have any
_LANES, _STRETCH = 32, 50  # people in a batch, and attempts between two steps; the state carries on
_RATE, _DECAY, _DROPOUT, _FORGETTING = 0.008, 0.7, 0.2, 0.1  # the last is how often an item is taken as new
_PATIENCE = 2  # epochs
_EPOCH = 50  # steps that an epoch has at least; with little data that is several passes
_HELD_OUT = 0.1


class _Inputs(NamedTuple):
    """Of any shape, with one more axis for the skills."""

    item: Tensor  # its vector's row; 0 for none
    skills: Tensor  # from 1; 0 for none
    easiness: Tensor
    response: Tensor

    def take(self, rows: Tensor) -> _Inputs:
        return _Inputs(*(values[rows] for values in self))


class _Layers(nn.Module):
    def __init__(self, items: int, skills: int, units: int) -> None:
        super().__init__()
        # A skill has a vector for a wrong answer, one for a right one, one to read out, and a bias.
        self.skills = nn.Embedding(skills + 2, 3 * units + 1, padding_idx=0)
        self.items = nn.Embedding(items + 1, 2 * _ITEM_WIDTH, padding_idx=0)
        self.mix, self.lstm = nn.Linear(2 * _ITEM_WIDTH + 3, units), nn.LSTM(units, units)
        self.usual, self.narrow = nn.Linear(units, 2), nn.Linear(units, _ITEM_WIDTH, bias=False)
        self.dropout = nn.Dropout(_DROPOUT)
        for table in self.skills, self.items:
            table.weight.data *= 0.05

    def embed(self, inputs: _Inputs) -> tuple[Tensor, Tensor]:
        count = (inputs.skills > 0).sum(-1, keepdim=True)
        return self.skills(inputs.skills).sum(-2) / count, self.items(inputs.item)

    def remember(
        self, inputs: _Inputs, vectors: tuple[Tensor, Tensor], state: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The hidden values after each of some (steps, people), and the last state (2, people, units)."""
        (wrong, right, *_), item = torch.split(vectors[0], state.shape[2], -1), vectors[1][..., :_ITEM_WIDTH]
        y, easiness = inputs.response[..., None], inputs.easiness[..., None]
        facts = torch.cat([y * item, (1 - y) * item, 2 * y - 1, easiness, 4 * (y - easiness.sigmoid())], -1)
        hidden, last = self.lstm(self.mix(facts) + 4 * torch.lerp(wrong, right, y), (state[:1], state[1:]))
        return hidden, torch.cat(last)

    def read(self, hidden: Tensor, inputs: _Inputs, vectors: tuple[Tensor, Tensor]) -> Tensor:
        (skill, item), hidden = vectors, self.dropout(hidden)
        shift, stretch = self.usual(hidden).unbind(-1)
        own = (hidden * skill[..., -hidden.shape[-1] - 1 : -1]).sum(-1) + skill[..., -1]
        own = own + (self.narrow(hidden) * item[..., _ITEM_WIDTH:]).sum(-1)
        return own + shift + inputs.easiness * (1 + 0.3 * stretch)


@dataclass(frozen=True)
class Network:
    easiness: Easiness
    rows: Ints  # of each item's vector, and a last 0 for a new item
    layers: _Layers

    uncertain: ClassVar[bool] = False
    mastered_at: ClassVar[float] = 0.8

    @classmethod
    def blank(cls, easiness: Easiness, counts: Floats | Ints, units: int) -> Network:
        rows = np.r_[np.cumsum(counts >= _COMMON) * (counts >= _COMMON), 0]
        return cls(easiness, rows, _Layers(int(rows.max()), len(easiness.skills) - 1, units).eval())

    def start(self, people: int) -> Floats:
        return np.zeros((people, 2 * self.layers.lstm.hidden_size))

    def inputs(self, attempts: Attempts, easiness: Floats) -> _Inputs:
        codes = (torch.as_tensor(values) for values in (self.rows[attempts.item], attempts.skills + 1))
        return _Inputs(
            *codes, *(torch.tensor(values, dtype=torch.float32) for values in (easiness, attempts.response))
        )

    @torch.inference_mode()
    def run(self, attempts: Attempts, states: Floats) -> Outlook:
        inputs, given = self.inputs(attempts, self.easiness.of(attempts)), ~np.isnan(attempts.response)
        state = (
            torch.tensor(states, dtype=torch.float32).view(len(states), 2, -1).transpose(0, 1).contiguous()
        )
        # The hidden values at each person's start, and then after each attempt that has a response.
        hidden = torch.cat([state[0], state.new_zeros(int(given.sum()), state.shape[2])])
        before, answered = np.r_[0, np.cumsum(given)], inputs.take(torch.as_tensor(given))
        starts = before[attempts.starts]
        for people, rows in _stretches(starts, np.argsort(-np.diff(starts), kind="stable"), exact=True):
            some = answered.take(rows)
            hidden[len(states) + rows], state[:, people] = self.layers.remember(
                some, self.layers.embed(some), state[:, people]
            )
        states[:] = state.transpose(0, 1).flatten(1).numpy()
        person = attempts.person
        latest = np.where(before[:-1] > starts[person], len(states) + before[:-1] - 1, person)
        chance = (
            self.layers.read(hidden[latest], inputs, self.layers.embed(inputs)).double().sigmoid().numpy()
        )
        return Outlook(chance, *np.full((3, len(chance)), np.nan))

    def knowledge(self, states: Floats) -> None:
        return None

    def arrays(self) -> dict[str, Floats]:
        weights = {name: values.numpy() for name, values in self.layers.state_dict().items()}
        return weights | self.easiness.arrays()

    def take(self, array: Callable[[str, tuple[int, ...]], Floats]) -> None:
        """Weights, by their names and shapes."""
        weights = self.layers.state_dict()
        self.layers.load_state_dict(
            {name: torch.tensor(array(name, tuple(own.shape))) for name, own in weights.items()}
        )


def _stretches(starts: Ints, people: Ints, exact: bool) -> Iterator[tuple[Tensor, Tensor]]:
    """Those of the people who are not done, and their next rows (steps, people).

    Unless it is `exact`, a stretch may outlast someone, whose rows are then −1.
    """
    done, lengths = 0, np.diff(starts)
    while len(people := people[lengths[people] > done]):
        left = lengths[people] - done
        steps = done + np.arange(min(_STRETCH, left.min() if exact else left.max()))[:, None]
        yield (
            torch.as_tensor(people),
            torch.as_tensor(np.where(steps < lengths[people], starts[people] + steps, -1)),
        )
        done += len(steps)


@contextmanager
def torch_threads(threads: int | None) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads or before)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def fit_network(
    attempts: Attempts,
    items: int,
    skills: int,
    units: int,
    sweeps: int | None,
    seed: int,
    progress: Callable[[float], None],
) -> tuple[Network, dict[str, float | str]]:
    """It keeps the pass that best predicts a tenth of the people, who are left out of the steps."""
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    rng, (easiness, own) = np.random.default_rng(seed), Easiness.learn(attempts, items, skills)
    people = rng.permutation(len(attempts.starts) - 1)
    held, kept = np.split(people, [max(int(_HELD_OUT * len(people)), 1)])
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        network = Network.blank(easiness, np.bincount(attempts.item, minlength=items), units)
        layers, inputs = (
            network.layers.to(device),
            _Inputs(*(own.to(device) for own in network.inputs(attempts, own))),
        )
        optimiser = torch.optim.AdamW(layers.parameters(), _RATE, weight_decay=0.05, fused=True)
        best, best_pass, best_at, weights, passes, epochs = np.inf, 0, 0.0, layers.state_dict(), 0, 0.0
        while passes != sweeps and epochs - best_at < _PATIENCE and _DECAY**epochs > 1 / 30:
            optimiser.param_groups[0]["lr"], steps = _RATE * _DECAY**epochs, 0
            for loss, _ in _losses(layers.train(), inputs, attempts.starts, kept, rng):
                optimiser.zero_grad()
                torch.autograd.backward(loss / (_LANES * _STRETCH))
                optimiser.step()
                steps += 1
            passes, epochs = passes + 1, epochs + min(steps / _EPOCH, 1)
            with torch.no_grad():
                total, count = map(
                    sum, zip(*_losses(layers.eval(), inputs, attempts.starts, held, rng), strict=True)
                )
            if (mean := float(total / count)) < best:
                best, best_pass, best_at, weights = mean, passes, epochs, copy.deepcopy(layers.state_dict())
            progress(passes / sweeps if sweeps else 1 - _DECAY**epochs)
    layers.load_state_dict(weights)
    layers.eval().cpu()
    return network, {"steps": best_pass, "held_out_log_loss": best, "device": device.type}


def _losses(
    layers: _Layers, inputs: _Inputs, starts: Ints, people: Ints, rng: np.random.Generator
) -> Iterator[tuple[Tensor, Tensor]]:
    """The total loss of each stretch, and its number of attempts. A batch has people of about one length."""
    device, lengths = inputs.item.device, np.diff(starts)[people]
    people = people[np.argsort(lengths * rng.uniform(0.7, 1.3, len(people)))]
    states = torch.zeros(2, len(starts) - 1, layers.lstm.hidden_size, device=device)
    batches = [
        list(_stretches(starts, some, exact=False))
        for some in np.array_split(people, -(-len(people) // _LANES))
    ]
    # The batches take turns, or the longest would have the last word.
    turns, queues = (
        rng.permutation(np.repeat(np.arange(len(batches)), [*map(len, batches)])),
        [*map(iter, batches)],
    )
    for turn in turns:
        who, rows = (values.to(device) for values in next(queues[turn]))
        some, state = inputs.take(rows), states[:, who]
        if layers.training:
            some = some._replace(item=some.item * (torch.rand(rows.shape, device=device) > _FORGETTING))
        vectors = layers.embed(some)
        hidden, last = layers.remember(some, vectors, state)
        states[:, who] = last.detach()
        logits = layers.read(torch.cat([state[:1], hidden[:-1]]), some, vectors)
        real = (rows >= 0).float()
        yield (
            nn.functional.binary_cross_entropy_with_logits(logits, some.response, real, reduction="sum"),
            real.sum(),
        )
