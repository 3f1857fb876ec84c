"""The chain against transformers' own processors."""

import numpy as np
import pytest
import torch
import transformers as hf

from playground import Settings, apply_chain

PROCESSORS = {
    "repetition": ("repetition_penalty", hf.RepetitionPenaltyLogitsProcessor, (0.7, 1.03, 1.8)),
    "no_repeat_ngram": ("no_repeat_ngram_size", hf.NoRepeatNGramLogitsProcessor, (1, 2, 3)),
    "temperature": ("temperature", hf.TemperatureLogitsWarper, (0.4, 1.7)),
    "top_k": ("top_k", hf.TopKLogitsWarper, (20, 300, 2000)),
    "top_p": ("top_p", hf.TopPLogitsWarper, (0.8, 0.95)),
    "min_p": ("min_p", hf.MinPLogitsWarper, (0.001, 0.05)),
    "typical": ("typical_p", hf.TypicalLogitsWarper, (0.7, 0.95)),
}


@pytest.mark.parametrize("seed", range(120))
def test_transformers_processors_in_any_order(seed):
    random = np.random.default_rng(seed)
    size = random.choice([60, 1500, 49152])
    logits = random.normal(random.choice([-20, 0, 9]), random.choice([1.5, 3]), size).astype(np.float32)
    ids = random.choice(np.argsort(-logits)[:40:5], 30).tolist()
    order = random.permutation(list(PROCESSORS))[: random.integers(1, 6)].tolist()
    values, scores = {}, torch.tensor(logits[None], dtype=torch.float64)
    for stage in order:
        key, processor, choices = PROCESSORS[stage]
        values[key] = random.choice(choices).item()
        after = processor(values[key])(torch.tensor([ids]), scores)
        scores = after if after.isfinite().any() else scores
    probs = apply_chain(logits, ids[:10], ids[10:], Settings(**values, order=order)).probs
    np.testing.assert_allclose(probs, scores.softmax(-1)[0], atol=2e-4)
