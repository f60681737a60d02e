"""What tools read and print, made once, since making it anew for each call would take minutes."""

import functools
import random
from dataclasses import dataclass

from .project import prose, source, test_output
from .records import dump


@dataclass
class Sample:
    """What one tool call reads and prints, as JSON strings."""

    lines: int
    code: str
    numbered: str
    hunk: str
    output: str
    words: str


@functools.cache
def samples(short: bool) -> list[Sample]:
    rng = random.Random(2)

    def sample() -> Sample:
        lines = rng.randint(1, 3) if short else min(2000, int(rng.lognormvariate(4.5, 0.9)) + 5)
        code = source(rng, lines).split("\n")
        return Sample(
            lines,
            code=dump("\n".join(code)),
            numbered=dump("\n".join(f"{n}\t{line}" for n, line in enumerate(code, 1))),
            hunk=dump("\n".join(code[-8:])),
            output=dump(test_output(rng, lines // 5 + 1)),
            words=dump(prose(rng, 1 if short else rng.randint(1, 8))),
        )

    return [sample() for _ in range(200)]
