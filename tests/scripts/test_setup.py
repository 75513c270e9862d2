"""Tests of scripts/run, scripts/test and scripts/build. From the root: python3 -m unittest discover -s tests/scripts

The scripts run in a copy, where stand-ins for CMake and the system's tools record how they are called.
"""

import hashlib
import io
import shutil
import subprocess
import tarfile
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
REAL_TOOLS = "awk bash cat dirname env flock grep gzip mkdir nproc realpath rm sed sh sort tail tar touch".split()
CMAKE = """
[ "$1" = --preset ] || exit 0
mkdir -p "build/$2/bin" && touch "build/$2/build.ninja"
echo "Kokkos_ROOT=$Kokkos_ROOT CXX=$CXX" >>"$HOME/calls"
/bin/cp "$HOME/bin/perch" "build/$2/bin"
"""


class Sandbox(unittest.TestCase):
    """A machine with every package, and a user who is not root."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.home = Path(folder.name).resolve()
        shutil.copytree(ROOT / "scripts", self.home / "perch/scripts")
        shutil.copy(ROOT / "CMakePresets.json", self.home / "perch")
        (self.home / "bin").mkdir()
        for tool in REAL_TOOLS:
            (self.home / "bin" / tool).symlink_to(shutil.which(tool))
        self.stand_in("id", '[ "$1" = -u ] && echo 1000 || /usr/bin/id -un')
        self.stand_in("dpkg-query", "echo installed")
        self.stand_in("cmake", CMAKE)
        self.stand_in("perch", 'echo "ran $0 $*"')
        for tool in ("apt-get", "ctest", "nvcc"):
            self.stand_in(tool)

    def write(self, name: str, text: str) -> Path:
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def stand_in(self, tool: str, body: str = "") -> None:
        self.write(f"bin/{tool}", f'#!/bin/sh\necho "{tool} $*" >>"$HOME/calls"\n{body}\n').chmod(0o755)

    def kokkos(self, devices: str, compiler: str = "GNU", name: str = "kokkos") -> str:
        self.write(f"{name}/lib64/cmake/Kokkos/KokkosConfig.cmake", "")
        self.write(
            f"{name}/lib64/cmake/Kokkos/KokkosConfigCommon.cmake",
            f'set(Kokkos_DEVICES {devices})\nset(Kokkos_CXX_COMPILER "/bin/true")\n'
            f'SET(Kokkos_CXX_COMPILER_ID "{compiler}")\n',
        )
        return str(self.home / name)

    def script(self, command: str, status: int = 0, **environment: str) -> None:
        """Runs one, and leaves what it printed in `terminal` and what it called in `calls`."""
        calls = self.write("calls", "")
        result = subprocess.run(
            f"perch/scripts/{command}".split(),
            cwd=self.home,
            env={"HOME": str(self.home), "PATH": str(self.home / "bin"), **environment},
            capture_output=True,
            text=True,
            check=False,
        )
        self.terminal, self.calls = result.stdout + result.stderr, calls.read_text()
        self.assertEqual(result.returncode, status, self.terminal)


class Backend(Sandbox):
    def test_follows_the_kokkos(self) -> None:
        presets = {"CUDA;SERIAL": "cuda", "OPENMP;CUDA": "cuda", "OPENMP;SERIAL": "openmp", "HIP;OPENMP": "other"}
        for devices, preset in presets.items():
            with self.subTest(devices):
                self.script("run deck.yaml", Kokkos_ROOT=self.kokkos(devices))
                self.assertIn(f"build/{preset}/bin/perch deck.yaml", self.terminal)
                self.script("test -R x", Kokkos_ROOT=self.kokkos(devices))
                self.assertIn(f"ctest --preset {preset} -R x", self.calls)

    def test_each_variable_names_a_kokkos_even_by_a_relative_path(self) -> None:
        self.kokkos("CUDA")
        folder = "kokkos/lib64/cmake/Kokkos"
        for variable, value in {"Kokkos_ROOT": "kokkos", "Kokkos_DIR": folder, "CMAKE_PREFIX_PATH": "x:kokkos"}.items():
            with self.subTest(variable):
                shutil.rmtree(self.home / "perch/build", ignore_errors=True)
                self.script("test", **{variable: value})
                self.assertIn("cmake --preset cuda", self.calls)
                self.assertIn(f"Kokkos_ROOT={self.home / folder} ", self.calls)

    def test_a_named_preset_wins(self) -> None:
        self.script("test sanitize", Kokkos_ROOT=self.kokkos("OPENMP"))
        self.assertIn("ctest --preset sanitize", self.calls)
        self.script("build openmp perch_app", Kokkos_ROOT=self.kokkos("OPENMP;CUDA"))
        self.assertRegex(self.calls, "--build --preset openmp .* --target perch_app")

    def test_hip_gets_the_compiler_of_its_kokkos(self) -> None:
        self.script("build", Kokkos_ROOT=self.kokkos("HIP;SERIAL", "HIPCC"))
        self.assertIn("CXX=/bin/true", self.calls)

    def test_configures_again_only_for_another_kokkos(self) -> None:
        for name, configures in (("first", True), ("first", False), ("second", True)):
            self.script("build", Kokkos_ROOT=self.kokkos("OPENMP", name=name))
            self.assertEqual("cmake --preset" in self.calls, configures)

    def test_mistakes_are_explained(self) -> None:
        self.script("run deck.yaml", 3, Kokkos_ROOT="/no/such")
        self.assertIn("no KokkosConfig.cmake under /no/such", self.terminal)
        self.script("test cuda", 3)
        self.assertIn("needs your own Kokkos", self.terminal)
        self.script("test fast", 3)
        self.assertIn("no preset fast", self.terminal)
        (self.home / "bin/nvcc").unlink()
        self.script("run deck.yaml", 3, Kokkos_ROOT=self.kokkos("CUDA", "NVIDIA"))
        self.assertIn("needs nvcc", self.terminal)


class MissingPackages(Sandbox):
    def setUp(self) -> None:
        super().setUp()
        self.stand_in("dpkg-query", "exit 1")

    def test_without_root_they_are_named_and_the_tests_run(self) -> None:
        self.script("test", Kokkos_ROOT=self.kokkos("CUDA"))
        self.assertRegex(self.terminal, "as root.*apt-get install .*libfmt-dev")
        self.assertNotIn("gfortran", self.terminal)
        self.assertNotIn("apt-get", self.calls)
        self.assertIn("ctest", self.calls)

    def test_sudo_installs_them(self) -> None:
        self.stand_in("sudo", '"$@"')
        self.script("build", Kokkos_ROOT=self.kokkos("OPENMP"))
        self.assertRegex(self.calls, "(?m)^apt-get install .*libfmt-dev")
        self.assertNotIn("could not", self.terminal)

    def test_offline_root_goes_on_and_asks_apt_only_once(self) -> None:
        self.stand_in("id", "echo 0")
        self.stand_in("apt-get", "exit 100")
        for asks in (True, False):
            self.script("run deck.yaml", Kokkos_ROOT=self.kokkos("CUDA"))
            self.assertEqual("apt-get install" in self.calls, asks)
            self.assertIn("bin/perch deck.yaml", self.terminal)

    def test_cmake_has_the_last_word(self) -> None:
        self.stand_in("cmake", "echo 'no fmt' >&2; exit 1")
        self.script("run deck.yaml", 3, Kokkos_ROOT=self.kokkos("CUDA"))
        self.assertRegex(self.terminal, "(?s)apt-get install .*no fmt.*could not configure")


@unittest.skipUnless(shutil.which("apt-get"), "apt is not installed")
class KokkosFromSource(Sandbox):
    """The real apt, with a configuration of its own, on a repository in the sandbox. It has not fetched its lists."""

    def repository(self, origin: str, component: str) -> str:
        def listing(folder: Path, pattern: str) -> str:
            files = {path.relative_to(folder): path.read_bytes() for path in folder.glob(pattern)}
            return "".join(f" {hashlib.sha256(data).hexdigest()} {len(data)} {name}\n" for name, data in files.items())

        pool = self.write("mirror/pool/trilinos_1-1.dsc", "Source: trilinos\n").parent
        with tarfile.open(pool / "trilinos_1.orig.tar.gz", "w:gz") as archive:
            for library in ("kokkos", "kokkos-kernels"):
                archive.addfile(tarfile.TarInfo(f"trilinos/packages/{library}/CMakeLists.txt"), io.BytesIO())
        source = f"Package: trilinos\nVersion: 1-1\nDirectory: pool\nChecksums-Sha256:\n{listing(pool, '*')}"
        self.write(f"mirror/dists/suite/{component}/source/Sources", source)
        self.write("mirror/dists/suite/main/binary-amd64/Packages", "Package: any\nVersion: 1\nArchitecture: amd64\n")
        indexes = listing(self.home / "mirror/dists/suite", "*/*/*")
        self.write("mirror/dists/suite/Release", f"Origin: {origin}\nSuite: suite\nSHA256:\n{indexes}")

        self.write("apt/etc/apt/sources.list", f"deb copy:{self.home}/mirror suite main\n")
        self.stand_in("apt-get", f'PATH=/usr/bin:/bin exec {shutil.which("apt-get")} "$@"')
        settings = (
            f'Dir "{self.home}/apt"; APT::Architecture "amd64"; APT::Architectures {{ "amd64"; }};\n'
            'Acquire::AllowInsecureRepositories "true"; APT::Get::AllowUnauthenticated "true";\n'
        )
        return str(self.write("apt/config", settings))

    def test_debian(self) -> None:
        self.script("run deck.yaml", APT_CONFIG=self.repository("Debian", "main"))
        self.assertIn(f"Kokkos_ROOT={self.home}/.cache/perch/kokkos-openmp ", self.calls)

    def test_ubuntu_has_it_in_universe(self) -> None:
        self.script("run deck.yaml", APT_CONFIG=self.repository("Ubuntu", "universe"))
        self.assertIn("kokkos-kernels-build --target install", self.calls)

    def test_another_distribution(self) -> None:
        self.script("run deck.yaml", 3, APT_CONFIG=self.repository("Another", "main"))
        self.assertRegex(self.terminal, "no Debian or Ubuntu repository.*Kokkos_ROOT")

    def test_no_source_package(self) -> None:
        self.script("run deck.yaml", 3, APT_CONFIG=self.repository("Ubuntu", "main"))
        self.assertRegex(self.terminal, "could not fetch the source package.*Kokkos_ROOT")

    def test_a_failed_build_shows_its_error(self) -> None:
        self.stand_in("cmake", "echo 'CMake Error: no Fortran compiler'; exit 1")
        self.script("run deck.yaml", 3, APT_CONFIG=self.repository("Debian", "main"))
        self.assertRegex(self.terminal, "(?s)no Fortran compiler.*could not build kokkos.*Kokkos_ROOT")
