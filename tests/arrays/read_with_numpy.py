"""Checks that NumPy reads each .npy file in a folder as the sample of the same name. Arguments: folder, samples."""

import sys
from pathlib import Path

import numpy as np


def main(folder: Path, samples: Path) -> None:
    paths = sorted(folder.glob("*.npy"))
    assert paths, f"nothing in {folder}"
    for path in paths:
        ours, theirs = np.load(path), np.load(samples / path.name)
        assert ours.dtype == theirs.dtype.newbyteorder("="), path
        assert np.array_equal(ours, theirs), path


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
