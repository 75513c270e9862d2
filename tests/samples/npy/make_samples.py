"""Has NumPy write the .npy samples beside this file. Run it with no arguments."""

from pathlib import Path

import numpy as np
from numpy.lib.format import write_array

FOLDER = Path(__file__).parent
TYPES = "int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64 complex64 complex128".split()


def main() -> None:
    counting = np.arange(24).reshape(2, 3, 4)
    for name in TYPES:
        np.save(FOLDER / name, counting.astype(name))
    for version in (2, 3):
        with (FOLDER / f"version{version}.npy").open("wb") as file:
            write_array(file, counting.astype("int32"), version=(version, 0))  # type: ignore[no-untyped-call]
    np.save(FOLDER / "fortran", np.asfortranarray(counting.astype("int16")))
    np.save(FOLDER / "big_endian", counting.astype(">f8"))
    np.save(FOLDER / "big_endian_fortran_complex", np.asfortranarray(counting.astype(">c8")))
    np.save(FOLDER / "bool", np.array([True, False, True]))
    np.save(FOLDER / "scalar", np.float32(2.5))
    np.save(FOLDER / "empty", np.zeros((0, 3), "uint8"))
    np.save(FOLDER / "half_limits", np.array([2.0**-24, -0.1, 65504, np.inf], "float16"))
    np.save(FOLDER / "objects", np.array([1, None], object))
    np.save(FOLDER / "structured", np.zeros(2, [("x", "f4"), ("y", "i4")]))
    np.save(FOLDER / "strings", np.array(["ab"]))
    np.savez(FOLDER / "archive", a=np.arange(3))


if __name__ == "__main__":
    main()
