"""Fails if two object files define a function of one name with different code, of which the linker keeps only one.

Both come from one source with the same compiler flags. They differ only in the macros that name the instruction set.
"""

import struct
import subprocess
import sys
from pathlib import Path

RELOCATIONS = 4  # SHT_RELA


def functions(path):
    """The code of each function that other units may define too, with the names that it refers to.

    It reads the ELF file itself, since objdump's time grows with the square of the number of sections.
    """
    data = Path(path).read_bytes()
    (start,) = struct.unpack_from("<Q", data, 0x28)
    sections = list(struct.iter_unpack("<IIQQQQIIQQ", data[start:]))
    (names_index,) = struct.unpack_from("<H", data, 0x3E)

    def content(section):
        return data[section[4] : section[4] + section[5]]

    def text(table, offset):
        first = sections[table][4] + offset
        return data[first : data.index(0, first)].decode()

    # A file with too many sections for 16 bits keeps this index in its first.
    names = [text(sections[0][6] if names_index == 0xFFFF else names_index, section[0]) for section in sections]
    found = {i: [content(section)] for i, section in enumerate(sections) if names[i].startswith(".text._Z")}
    for section in sections:
        if section[1] == RELOCATIONS and section[7] in found:
            symbols = sections[section[6]]
            for _, _, symbol, _ in struct.iter_unpack("<QIIq", content(section)):
                name = text(symbols[6], struct.unpack_from("<I", data, symbols[4] + 24 * symbol)[0])
                found[section[7]].append("" if name.startswith(".L") else name)
    return {names[i].removeprefix(".text."): code for i, code in found.items()}


def main():
    wide, narrow = map(functions, sys.argv[1:])
    shared = wide.keys() & narrow.keys()
    assert shared and wide.keys() - shared, "the objects must share some functions, and not all"
    clashes = added = {name for name in shared if wide[name] != narrow[name]}
    while added:  # Their callers are at fault too.
        added = {name for name in shared - clashes if added.intersection(wide[name])}
        clashes = clashes | added
    if clashes:
        print("These follow the instruction set, and must lie in the namespace PERCH_ISA:", flush=True)
        subprocess.run(["c++filt", "--no-params"], input="\n".join(sorted(clashes)) + "\n", text=True, check=True)
    return 1 if clashes else 0


if __name__ == "__main__":
    sys.exit(main())
