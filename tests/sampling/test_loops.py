import pytest

from playground import Settings, apply_chain
from tests.support import CODE

GATED = Settings(presence_penalty=1, only_when_looping=True)
TABLE = "| a | b | c | d | e | f |\n|---|---|---|---|---|---|\n" + "".join(
    f"| {n} | 0 | 0 | 0 | - | - |\n" for n in range(30)
)


def loops_in(model, text):
    ids = model.vocabulary.spell(text.encode())
    small = [sorted(set(ids)).index(token) for token in ids]
    return [apply_chain([0] * len(set(ids)), [], small[:end], GATED).history.loop for end in range(len(ids) + 1)]


@pytest.mark.parametrize("text", [TABLE, CODE, "grid = [0, 0, 0, 0, 0, 0, 0, 0]"], ids=len)
def test_normal_repetition_is_no_loop(model, text):
    assert not any(loops_in(model, text))


@pytest.mark.parametrize(("unit", "period"), [(" |", 1), (" | -", 2), (" The cat sat on the mat.", 7)])
def test_a_runaway_is_a_loop_until_it_ends(model, unit, period):
    found = loops_in(model, "So" + unit * 20 + " yes")
    assert found[-2] == (1, period)
    assert found[-1] is None


def test_the_gate_counts_a_loop_that_starts_in_the_prompt():
    def charged(prompt, output):
        return apply_chain([0] * 4, prompt, output, GATED).final.logits.tolist()

    assert charged([1, 2] * 12, [1, 2]) == [0, -1, -1, 0]
    assert charged([1, 2] * 12, [1, 2, 3]) == [0, 0, 0, 0]
    assert charged([], [1, 2] * 3) == [0, 0, 0, 0]
