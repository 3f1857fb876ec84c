"""Tokens a second through `generate`, against transformers and llama.cpp in the same run."""

import json
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import numpy as np
import torch
from transformers import AutoModelForCausalLM

from playground import Settings, apply_chain, generate, load_model
from playground.formats.presets.files import load_preset
from playground.formats.presets.writing import request_values
from playground.runs.generation import recorded_runs
from playground.runs.plans import Plan, Task
from playground.runs.records import record
from playground.waiting import wait_for
from tests.benchmarks.common import Prompts, table, timed
from tests.support import CODE

ROUNDS = 5


def transformers_rate(plain, ids, lanes, seeds, length):
    """transformers takes one configuration for a batch, so every row gets the first."""
    first, rows = lanes[0], len(lanes) * len(seeds)
    sampling = (
        {"do_sample": True, "temperature": first.temperature, "top_p": first.top_p, "top_k": 0}
        if first.temperature
        else {}
    )
    inputs = torch.tensor([ids] * rows)
    lengths = {"max_new_tokens": length, "min_new_tokens": length}
    return (
        rows
        * length
        / timed(lambda: plain.generate(inputs, attention_mask=torch.ones_like(inputs), **lengths, **sampling))[0]
    )


def llama_cpp_rate(address, ids, lanes, seeds, length):
    def complete(job):
        body = {
            "prompt": ids,
            "n_predict": length,
            "n_probs": 20,
            "seed": job[1],
            **request_values("llama.cpp", job[0]),
        }
        request = urllib.request.Request(
            f"{address.rstrip('/')}/completion", json.dumps(body).encode(), {"Content-Type": "application/json"}
        )
        with urllib.request.urlopen(request) as response:
            return json.load(response)["tokens_predicted"]

    jobs = [(lane, seed) for lane in lanes for seed in seeds]
    with ThreadPoolExecutor(len(jobs)) as pool:
        seconds, tokens = timed(lambda: sum(pool.map(complete, jobs)))
    return tokens / seconds


def main(options):
    prompts, model = Prompts(options.seed), load_model()
    plain = AutoModelForCausalLM.from_pretrained(model.name, dtype="float32")
    presets = [load_preset(slug).settings for slug in ("long-report", "customer-support", "roleplay", "dry")]
    generate(model, "Warm up.", presets, max_tokens=8, chat=False)
    transformers_rate(plain, [5, 6], presets, [0], 4)
    rows = []
    for name, target, prompt, lanes, seeds, length in (
        ("One run of new prose, 128 tokens", 4, prompts.story, presets[:1], [0], 128),
        ("One looping run", 8, prompts.loop, [Settings(temperature=0)], [0], 128),
        ("Four presets, one seed", 5, prompts.story, presets, [0], 128),
        ("30 lanes with different seeds, 48 tokens", 3, prompts.story, presets[:1], range(30), 48),
    ):
        rates = []
        for text in (prompt() for _ in range(ROUNDS)):
            seconds, runs = timed(lambda: generate(model, text, lanes, seeds, length, chat=False))  # noqa: B023
            work = runs[0].prompt_ids, lanes, seeds, length
            rival = llama_cpp_rate(options.llama_cpp, *work) if options.llama_cpp else np.nan
            rates.append((sum(len(run.tokens) for run in runs) / seconds, transformers_rate(plain, *work), rival))
        ours, theirs, rival = np.array(rates).T
        against = [
            f"{median(other):.0f} ({median(ours / other):.1f}×)" if np.isfinite(other).all() else "not run"
            for other in (theirs, rival)
        ]
        rows.append([name, f"{median(ours):.0f}", against[0], f"{target}×", against[1]])
    table(["Work", "Tokens a second", "transformers", "Target", "llama.cpp"], rows)
    long_texts(model, plain, prompts)


def long_texts(model, plain, prompts):
    code, settings, ratios = (
        model.vocabulary.spell(CODE.encode())[:2000],
        Settings(frequency_penalty=0.1, top_p=0.95),
        [],
    )
    for _ in range(3):
        ids = model.prompt_ids(prompts.story(), False, "")
        with torch.inference_mode():
            forward, output = timed(lambda: plain(torch.tensor([ids + code])))  # noqa: B023
        ratios.append(
            timed(lambda ids=ids: wait_for(recorded_runs(model, [Plan(ids, settings, 0, code)], Task())))[0] / forward
        )
    everything = settings.replace(
        repetition_penalty=1.1, presence_penalty=0.2, dry_multiplier=0.8, lz_strength=0.15, min_p=0.02
    )
    logits, history = output.logits[0, len(ids) - 1 :].numpy(), np.array(code)

    def step_cost(near):
        def one(at):
            trace = apply_chain(logits[at], ids, history[:at], everything, 0, model.vocabulary)
            return record(trace, trace.token)

        return median(timed(lambda at=at: one(at))[0] for at in range(near - 100, near))

    early, late = step_cost(250), step_cost(2000)
    rows = [
        ["Replaying 2,000 tokens, against one plain forward pass", f"{median(ratios):.2f}×", "1.5×"],
        [
            "Chain and record at 2,000 tokens against 200, five penalties on",
            f"{late / early:.2f}× ({1000 * late:.2f} ms)",
            "2×",
        ],
    ]
    table(["Work", "Measured", "At most"], rows)
