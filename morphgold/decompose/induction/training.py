"""Trains the shipped network anew, which any change to the cues calls for.

    python -m morphgold.decompose.induction.training

It reads no data: every word that it learns from is invented. It takes about six minutes.
"""

from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from morphgold.decompose.induction.cues import GapCues
from morphgold.decompose.induction.gaps import Gaps
from morphgold.decompose.induction.invented.corpus import invent
from morphgold.decompose.induction.network import REACHES, WEIGHTS, Weights
from morphgold.morphology.analysis import Role

_SIZES = (100, 300, 1500, 3000, 5000, 8000, 8000, 15_000, 25_000)
_WIDTH = 32
_WORDS_PER_STEP = 96
# Both keep it from leaning on what only invented languages have.
_NOISE, _DECAY = 0.4, 0.6


class LabelledGaps(NamedTuple):
    cues: Tensor
    before: Tensor
    after: Tensor
    truth: Tensor
    """Whether the gap is a cut, and whether the letter after it is in a root."""


def labelled_gaps(seed: int) -> LabelledGaps:
    """Of the commonest words of one invented language, of others, and of some not in its corpus."""
    rng = Random(seed)
    counts, splits = invent(seed, rng.choice(_SIZES))
    counted, rare = list(counts), [word for word in splits if word not in counts]
    drawn = rng.sample(counted, min(len(counted) // 3, 450))
    words = list(dict.fromkeys([*counted[:60], *drawn, *rare[:300]]))
    if rng.random() < 0.3:  # A bare word list, with holes.
        missing = set(words[::2])
        counts = {word: 1 for word in counted if word not in missing}
    truth = [
        (place == 0, role is Role.ROOT)
        for word in words
        for role, form in [*splits[word], (Role.UNKNOWN, " ")]
        for place in range(len(form))
    ]
    gaps = Gaps(words)
    cues = GapCues.of(counts).at(gaps).astype(np.float16, order="C")
    return LabelledGaps(*map(torch.tensor, (cues, gaps.before, gaps.after, truth)))


class Trainee(nn.Module):
    """`network.weigh`, with gradients."""

    def __init__(self, cues: int) -> None:
        super().__init__()
        self.first = nn.Linear(cues, _WIDTH)
        self.middle = nn.ModuleList(nn.Linear(3 * _WIDTH, _WIDTH) for _ in REACHES)
        self.last = nn.Linear(_WIDTH, 2)

    def forward(self, cues: Tensor, before: Tensor, after: Tensor) -> Tensor:
        state = self.first(cues).relu()
        for reach, layer in zip(REACHES, self.middle, strict=True):
            left = state.roll(reach, 0) * (before >= reach)[:, None]
            right = state.roll(-reach, 0) * (after >= reach)[:, None]
            state = state + layer(torch.hstack([left, state, right])).relu()
        odds: Tensor = self.last(state)
        return odds


def train(gaps: LabelledGaps, steps: int) -> Weights:
    torch.manual_seed(0)
    sample = gaps.cues[::7].float()
    mean, spread = sample.mean(0), sample.std(0) + 1e-3
    firsts, trainee = torch.nonzero(gaps.before == 0)[:, 0], Trainee(len(mean))
    optimizer = torch.optim.AdamW(trainee.parameters(), weight_decay=_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 5e-3, steps, pct_start=0.1)
    loss = nn.BCEWithLogitsLoss()
    for _ in range(steps):
        first = firsts[torch.randint(len(firsts), (_WORDS_PER_STEP,))]
        sizes = gaps.after[first] + 1
        word = torch.repeat_interleave(sizes)
        rows = torch.arange(len(word)) + (first + sizes - sizes.cumsum(0))[word]
        cues, before, after, truth = (column[rows] for column in gaps)
        noise = _NOISE * torch.randn(_WORDS_PER_STEP, len(mean))[word]
        cut, root = trainee((cues - mean) / spread + noise, before, after).T
        is_cut, is_root = truth.float().T
        inner = (before > 0) & (after > 0)
        optimizer.zero_grad()
        (loss(cut[inner], is_cut[inner]) + 0.2 * loss(root, is_root)).backward()
        optimizer.step()
        schedule.step()
    weights = trainee.state_dict()
    weights["first.weight"] /= spread
    weights["first.bias"] -= weights["first.weight"] @ mean
    return {name: tensor.numpy() for name, tensor in weights.items()}


def main() -> None:
    torch.set_num_threads(1)
    languages = map(labelled_gaps, range(300))
    weights = train(LabelledGaps(*map(torch.cat, zip(*languages, strict=True))), steps=4000)
    np.savez_compressed(WEIGHTS, allow_pickle=False, **weights)


if __name__ == "__main__":
    main()
