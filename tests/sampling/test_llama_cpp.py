"""The chain against cases recorded from llama.cpp."""

import numpy as np
import pytest

from playground import Settings, apply_chain
from tests.support import recorded_cases


@pytest.mark.parametrize("case", recorded_cases("llamacpp-chain.jsonl"))
def test_llama_cpp_recorded_chain(case):
    trace = apply_chain(case["logits"], case["prompt_ids"], case["output_ids"], Settings(**case["settings"]))
    np.testing.assert_allclose(trace.probs, case["probs"], atol=1e-4)
