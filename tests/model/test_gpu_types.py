"""Which type a GPU computes in. The card is only pretended."""

import pytest
import torch

from seqgpt.backends.linear import choose_packer


@pytest.mark.parametrize(
    ("stored", "capability", "dtype", "name"),
    [
        (torch.bfloat16, (8, 0), torch.bfloat16, "bf16"),
        (torch.bfloat16, (7, 5), torch.float, "fp32"),
        (torch.half, (7, 0), torch.half, "fp16"),
        (torch.float, (12, 0), torch.half, "fp16"),
    ],
)
def test_bf16_weights_run_in_fp32_on_a_card_without_bf16(
    monkeypatch, stored, capability, dtype, name
):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: capability)
    assert choose_packer(stored, torch.device("cuda", 0))[:2] == (dtype, name)
