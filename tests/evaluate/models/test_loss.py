import pytest
import torch

from morphgold.evaluate.training import loss


def plain(states, weight, targets, smoothing):
    logits = (states @ weight.T).float()
    return torch.nn.functional.cross_entropy(
        logits, targets, reduction="sum", label_smoothing=smoothing
    )


@pytest.mark.parametrize("smoothing", [0.0, 0.1])
@pytest.mark.parametrize(("bf16", "tolerance"), [(False, 1e-5), (True, 2e-2)])
def test_the_loss_in_parts_has_the_plain_value_and_gradients(
    monkeypatch, smoothing, bf16, tolerance
):
    monkeypatch.setitem(loss._LOGITS_AT_ONCE, "cpu", 700)
    torch.manual_seed(0)
    inputs = torch.randn(50, 8, requires_grad=True), torch.randn(100, 8, requires_grad=True)
    targets = torch.randint(100, (50,))
    with torch.autocast("cpu", torch.bfloat16, bf16):
        ours = loss.summed_loss(*inputs, targets, smoothing)
    wanted = plain(*inputs, targets, smoothing)
    computed, expected = (
        (value, *torch.autograd.grad(value / 3, inputs)) for value in (ours, wanted)
    )
    for a, b in zip(computed, expected, strict=True):
        assert (a - b).norm() <= tolerance * b.norm()
