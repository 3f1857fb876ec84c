"""Guesses a strand's next tokens from where its newest ones stood before: in its own text, or in an earlier run."""

# Match length -> how often a guess from such a match is right, until the strand's own record says otherwise.
_PRIORS = {12: 0.9, 6: 0.7, 3: 0.45, 2: 0.3, 1: 0.12}
_LEARNING_RATE = 0.15


class Guesser:
    """Texts are held as strings, one character a token, because str.rfind is a fast search."""

    def __init__(self, tokens: list[int], earlier: list[int]) -> None:
        self._text = "".join(map(chr, tokens))
        self._earlier = "".join(map(chr, earlier))
        self._hit_rates = dict(_PRIORS)

    def guess(self, most: int, worthwhile: float) -> list[int]:
        """As many tokens as are all right with at least the `worthwhile` chance."""
        text, chance = self._text, 1.0
        while len(text) - len(self._text) < most and (found := self._follow(text)):
            chance *= self._hit_rates[found[0]]
            if chance < worthwhile:
                break
            text += found[1]
        return list(map(ord, text[len(self._text) :]))

    def accept(self, token: int) -> None:
        # Every token scores the guess that would have been made, so guessing resumes when it would pay again.
        if found := self._follow(self._text):
            length, guessed = found
            self._hit_rates[length] += _LEARNING_RATE * ((guessed == chr(token)) - self._hit_rates[length])
        self._text += chr(token)

    def _follow(self, text: str) -> tuple[int, str] | None:
        for length in _PRIORS:
            if length <= len(text):
                for source in (self._earlier, text):
                    at = source.rfind(text[-length:], 0, len(source) - 1)
                    if at >= 0:
                        return length, source[at + length]
        return None
