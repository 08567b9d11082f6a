"""Holds the package's cyclomatic complexity, as `radon cc` counts it."""

import sys
from pathlib import Path

from radon.complexity import cc_visit
from radon.visitors import Function

PLAIN, HIGHEST, MOST_ABOVE_PLAIN = 10, 15, 10

above_plain = {
    f"{path}:{block.lineno} {block.fullname}": block.complexity
    for path in sorted(Path("aicfit").rglob("*.py"))
    for block in cc_visit(path.read_text(encoding="utf-8"))
    if isinstance(block, Function) and block.complexity > PLAIN
}
for place, complexity in above_plain.items():
    print(f"{place}: complexity {complexity}")
if len(above_plain) > MOST_ABOVE_PLAIN or max(above_plain.values(), default=0) > HIGHEST:
    sys.exit(f"At most {MOST_ABOVE_PLAIN} functions may be above {PLAIN}, and none above {HIGHEST}.")
