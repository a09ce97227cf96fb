"""MorphPiece in `transformers`."""

import pytest
import torch
from transformers import AutoTokenizer, GPT2Config, GPT2LMHeadModel


@pytest.fixture
def tokenizer(folders):
    return AutoTokenizer.from_pretrained(folders("morphpiece"), trust_remote_code=True)


def covered(text, offsets):
    return [text[start:end] for start, end in offsets]


def test_offsets_lie_on_the_surface(tokenizer):
    text = 'Batting, "unused" yearbats'
    found = tokenizer(text, return_offsets_mapping=True)
    assert covered(text, found["offset_mapping"]) == [
        *("", "Batt", "ing", ",", ' "', "", "un", "us", "ed", '"', " year", "", "bat", "s")
    ]


@pytest.mark.parametrize("side", ["left", "right"])
def test_offsets_are_padded_and_truncated_as_the_ids_are(tokenizer, side):
    tokenizer.padding_side = tokenizer.truncation_side = side
    texts = [" unused years", " bats", ""]
    found = tokenizer(
        texts,
        padding=True,
        truncation=True,
        max_length=4,
        return_offsets_mapping=True,
        return_tensors="pt",
    )
    assert found["offset_mapping"].shape == (*found["input_ids"].shape, 2) == (3, 4, 2)
    pieces = [covered(t, o.tolist()) for t, o in zip(texts, found["offset_mapping"], strict=True)]
    if side == "right":
        assert pieces[:2] == [[" un", "us", "ed", " year"], [" bat", "s", "", ""]]
    else:
        assert pieces[:2] == [["us", "ed", " year", "s"], ["", "", " bat", "s"]]
    assert found["attention_mask"].sum(1).tolist() == [4, 2, 0]
    assert (found["input_ids"][2] == tokenizer.pad_token_id).all()


def test_pairs_and_added_tokens(tokenizer):
    found = tokenizer(" bats", " years", return_offsets_mapping=True, return_tensors="pt")
    assert found["offset_mapping"].tolist() == [[[0, 4], [4, 5], [0, 5], [5, 6]]]
    tokenizer.add_special_tokens({"sep_token": "<sep>"})
    text = " bats<sep> years<|endoftext|>"
    found = tokenizer(text, split_special_tokens=False, return_offsets_mapping=True)
    assert covered(text, found["offset_mapping"]) == [
        " bat",
        "s",
        "<sep>",
        " year",
        "s",
        "<|endoftext|>",
    ]
    assert tokenizer.decode(found["input_ids"]) == text
    assert tokenizer.decode(found["input_ids"], skip_special_tokens=True) == " bats years"


def test_generate(tokenizer):
    torch.manual_seed(0)
    sizes = {"n_embd": 16, "n_layer": 1, "n_head": 1, "bos_token_id": 0, "eos_token_id": 0}
    model = GPT2LMHeadModel(GPT2Config(vocab_size=len(tokenizer), **sizes)).eval()
    prompts = ["His batting", "The years went"]
    inputs = tokenizer(prompts, padding=True, padding_side="left", return_tensors="pt")
    output = model.generate(
        **inputs, max_new_tokens=20, do_sample=True, pad_token_id=tokenizer.pad_token_id
    )
    for prompt, text in zip(
        prompts, tokenizer.batch_decode(output, skip_special_tokens=True), strict=True
    ):
        assert text.startswith(prompt[:-4])
        assert len(text) > len(prompt)
