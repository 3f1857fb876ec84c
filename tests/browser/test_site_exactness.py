"""The site's model and tokenizer, against transformers and the server."""

import json
import random

import numpy as np
import pytest
import torch
from transformers import AutoTokenizer

from playground import Settings, generate
from playground.engine.download import REVISIONS
from tests.browser.driving import Driver, SiteDriver
from tests.static_host import StaticHost
from tests.support import CAT, CODE, HOSTILE, greedy

# Asks the page's own worker, as the page does.
ASK = """([action, body]) => new Promise((resolve) => {
  const [number, told] = [1e6 + Math.random(), []];
  python.addEventListener("message", ({ data }) => {
    if (data.number !== number) return;
    told.push(...JSON.parse(data.events));
    if (["done", "failed"].includes(told.at(-1).type)) resolve(told);
  });
  python.postMessage({ kind: "ask", number, action, body });
})"""
AWKWARD = [
    *(
        " ",
        "  ",
        "\n",
        "\r\n",
        "\t",
        "\x85",
        "\xa0",
        "\ufeff",
        "\u2028",
        "\u3000",
        "\x00",
        "\x04",
        "\x1c",
        "\x1f",
        "\x7f",
    ),
    *(
        "'s",
        "'LL",
        "’t",
        "!",
        "!!",
        "--",
        "1",
        "2024",
        "²",
        "½",
        "٣",
        "Ⅷ",
        "é",
        "e\u0301",
        "ß",
        "中文",
        "مرحبا",
        "हिन्दी",
    ),
    *(
        "😊",
        "👩‍👩‍👧",
        "🇩🇪",
        "\U00050000",
        "\U0010ffff",
        "<|im_end|>",
        "<|endoftext|>",
        "<|im_",
        "<reponame>",
        "the",
        "Word",
        "__proto__",
        "constructor",
    ),
]


@pytest.fixture(scope="module")
def ask(browser, site_folder):
    with StaticHost(site_folder) as host, SiteDriver(browser, host.url) as tab:

        def ask(action, **request):
            told = tab.page.evaluate(ASK, [action, json.dumps(request)])
            assert told[-1]["type"] == "done", told[-1]
            return told

        yield ask


def steps(told, lane=0):
    return sorted(
        (event for event in told if event["type"] == "step" and event["lane"] == lane), key=lambda step: step["index"]
    )


@pytest.mark.parametrize(
    ("prompt", "text"),
    [("A story:", "The ferry left at dawn, and no one waved. " * 3), ("# todo.py\n", CODE[:1500])],
    ids=["prose", "code"],
)
def test_logits_are_those_of_transformers(ask, model, reference, prompt, text):
    prompt_ids, tokens = model.prompt_ids(prompt, False, ""), model.vocabulary.spell(text.encode())
    document = {"prompt": prompt, "chat": False, "lanes": [{"tokens": tokens}]}
    ours = steps(ask("run", document=document, lanes=[{"read": list(range(len(tokens)))}]))
    with torch.no_grad():
        theirs = reference(torch.tensor([prompt_ids + tokens])).logits[0, len(prompt_ids) - 1 : -1]
    assert len(ours) == len(tokens)
    for step, logits in zip(ours, theirs, strict=True):
        # A step gives its logits to three decimals, which alone is up to 0.0005. The entropy covers all the others.
        for row in step["rows"]:
            assert row["bars"]["raw"]["logit"] == pytest.approx(float(logits[row["token"]]), abs=1e-3)
        bits = torch.distributions.Categorical(logits=logits).entropy() / np.log(2)
        assert step["entropy"]["raw"] == pytest.approx(float(bits), abs=1.5e-3)


@pytest.mark.parametrize(
    ("prompt", "chat", "seed"), [(CAT + " sat", False, 0), ("Describe a harbour.", True, 2**32 - 1)]
)
def test_the_same_seed_gives_the_servers_tokens(ask, model, prompt, chat, seed):
    settings = [
        greedy(),
        Settings(),
        Settings(temperature=0.8, top_p=0.9, frequency_penalty=0.4),
        Settings(dry_multiplier=0.8, xtc_probability=0.5, min_p=0.05),
    ]
    document = {
        "prompt": prompt,
        "chat": chat,
        "seed": seed,
        "lanes": [{"settings": own.changes()} for own in settings],
    }
    told = ask("run", document=document, lanes=[{"until": 60}] * 4)
    runs = generate(model, prompt, settings, [seed], 60, chat)
    assert [[step["token"] for step in steps(told, lane)] for lane in range(4)] == [run.tokens for run in runs]


@pytest.mark.parametrize("name", REVISIONS)
def test_awkward_text_gets_the_same_token_ids(ask, name):
    tokenizer, dice = AutoTokenizer.from_pretrained(name, revision=REVISIONS[name]), random.Random(0)
    for text in (HOSTILE, CODE[:1500], *("x" + "".join(dice.choices(AWKWARD, k=40)) for _ in range(100))):
        for chat in (False, True) if tokenizer.chat_template else (False,):
            messages = [{"role": "system", "content": text[::-1]}, {"role": "user", "content": text}]
            whole = (
                tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False) if chat else text
            )
            start, *_ = ask(
                "run", document={"prompt": text, "system": text[::-1], "chat": chat, "model": name}, lanes=[{}]
            )[-2:]
            assert start["lanes"][0]["prompt_ids"] == tokenizer(whole)["input_ids"], repr(text)


def test_a_replayed_text_spells_out_the_names_of_special_tokens(ask, model):
    text = "a <|im_end|> b\r\n\t😊"
    assert ask("replay", document={"prompt": "x"}, text=text)[0]["tokens"] == model.vocabulary.spell(text.encode())


@pytest.mark.editions("site")
def test_a_link_made_on_either_opens_on_the_other(visit, home, server):
    made_here = visit("?compare=dry,marketing&prompt=Name+a+bird.&seed=5&max_tokens=20")
    opened_there = visit(server.url + "#" + made_here.link().partition("#")[2], Driver)
    assert (opened_there.outputs, opened_there.step) == (made_here.outputs, made_here.step)
    assert opened_there.page.locator(".passage .given").count() == 0
    fragment = opened_there.press("#continue").link().partition("#")[2]
    assert made_here.open(f"{home}#{fragment}").outputs == opened_there.outputs
    assert made_here.page.locator(".passage .given").count() == 0
