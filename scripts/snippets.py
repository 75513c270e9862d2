"""Keeps the manual's code equal to the examples that the build compiles.

A block that follows `<!-- snippet: FILE NAME -->` holds the lines of FILE between `// [NAME]` and `// [end]`. With
--update the blocks are rewritten; without, a stale one is an error.
"""

import re
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"(<!-- snippet: (\S+) (\S+) -->\n```cpp\n).*?(```)", re.DOTALL)


def current(block: re.Match[str]) -> str:
    marked = re.search(rf"// \[{block[3]}\]\n(.*?) *// \[end\]", (ROOT / block[2]).read_text(), re.DOTALL)
    if marked is None:
        sys.exit(f"{block[2]} has no snippet named {block[3]}")
    return block[1] + textwrap.dedent(marked[1]) + block[4]


def main() -> None:
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
        text = page.read_text()
        fresh = BLOCK.sub(current, text)
        if fresh != text and "--update" not in sys.argv:
            sys.exit(f"{page.name} has a stale snippet; run: python3 scripts/snippets.py --update")
        if fresh != text:
            page.write_text(fresh)


if __name__ == "__main__":
    main()
