"""Tests of scripts/bench. From the root: PYTHONPATH=scripts python3 -m unittest discover -s tests/bench

PERCH names the binary for the tests that run one; the default is the OpenMP build.
"""

import contextlib
import copy
import io
import os
import subprocess
import tempfile
import unittest
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from benchmarks import cli, document, interpolation, kernels, markdown, peers, periodic, potential, store, tables, trust
from benchmarks.peers.host import numpy_peers
from benchmarks.peers.interpolators import Interpolator
from benchmarks.peers.particle_mesh import PeriodicSolver
from benchmarks.peers.solvers import Solver
from benchmarks.peers.work import Peer, work_of
from benchmarks.perch import BenchError, Json, Perch

PERCH = Path(os.environ.get("PERCH", cli.ROOT / "build/openmp/bin/perch"))
SAMPLE = store.load(cli.ROOT / "tests/samples/results-v1.json")


def stored_sample() -> Json:
    stored = store.empty(SAMPLE["machine"])
    store.merge_cases(stored, "demo", SAMPLE, whole=True)
    return stored


def renamed(name: str, **parameters: object) -> Json:
    return {**copy.deepcopy(SAMPLE["cases"][0]), "name": name, "parameters": parameters, "swept": list(parameters)}


class WithFolder(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)


class Store(WithFolder):
    def test_a_partial_rerun_merges_and_a_whole_one_replaces(self) -> None:
        stored = stored_sample()
        store.merge_peers(stored, [{"case": "demo/gamma entries=256", "name": "NumPy"}])
        rerun = {**SAMPLE, "cases": [renamed("other")]}
        store.merge_cases(stored, "demo", rerun, whole=False)
        self.assertEqual([case["name"] for case in stored["cases"]], ["demo/gamma entries=256", "demo/other"])
        self.assertEqual(len(stored["peers"]), 1)
        store.merge_cases(stored, "demo", rerun, whole=True)
        self.assertEqual([case["name"] for case in stored["cases"]], ["demo/other"])
        self.assertEqual(stored["peers"], [])

    def test_saving_keeps_the_tables(self) -> None:
        store.save(self.folder / "m.json", stored_sample())
        self.assertEqual(document.render(store.load(self.folder / "m.json")), document.render(stored_sample()))

    def test_other_files_are_refused(self) -> None:
        for text in ("{", "[]", '{"format": 2, "machine": {}, "cases": []}'):
            (self.folder / "m.json").write_text(text)
            self.assertRaises(BenchError, store.load, self.folder / "m.json")


class Tables(WithFolder):
    def test_a_case_is_a_row(self) -> None:
        row = "| gamma entries=256 | random_access | 0.712 ps / lookup | 2,809 | 94% | 0.700 ps | memory |"
        self.assertIn(row, document.render(stored_sample()))

    def test_a_question_shows_every_variant_and_marks_the_best(self) -> None:
        text = tables.question_tables(SAMPLE["cases"][:1])
        self.assertIn("\n| global | 1.00 ps |\n| random_access | **0.712 ps** |", text)

    def test_a_sweep_is_pivoted_on_its_longest_key(self) -> None:
        cases = [renamed("x", precision=kind, order=order) for kind in ("float", "double") for order in range(4)]
        cases[-1]["best"] = "global"
        text = tables.deck_tables(cases)
        self.assertIn("The bottleneck is always `memory`.\n\n| order | float | double |", text)
        self.assertIn("| 3 | 0.712 ps, 94%, random_access | 1.00 ps, 67%, global |", text)

    def test_a_name_stays_in_its_cell(self) -> None:
        self.assertTrue(markdown.table(["a|<b>\nc"], []).startswith(r"| a\|\<b> c |"))

    def test_update_rewrites_only_this_machine(self) -> None:
        page = self.folder / "page.md"
        other = "<!-- bench:other -->kept<!-- /bench -->\n"
        page.write_text(f"{other}<!-- bench:m -->old<!-- /bench -->\n<!-- bench:m:demo -->old<!-- /bench -->")
        document.update(page, "m", stored_sample())
        text = page.read_text(encoding="utf-8")
        self.assertEqual((text.count(other), text.count("old"), text.count("###"), text.count("2,809")), (1, 0, 1, 2))
        self.assertRaises(BenchError, document.update, page, "absent", stored_sample())

    def test_loss_is_against_the_fastest(self) -> None:
        case = SAMPLE["cases"][0]
        self.assertAlmostEqual(trust.loss(case, case["variants"][0]), 1 / 0.71 - 1)


@unittest.skipIf(find_spec("numpy") is None, "NumPy is not installed")
class Peers(unittest.TestCase):
    def test_numpy_passes_the_check_and_a_wrong_peer_does_not(self) -> None:
        lut = {"entries": 8, "value_type": "uint32", "index_type": "uint16", "count": 600_000, "rounds": 1}
        stream = {"bytes": 600_000, "min_weight": 0}
        for workload, parameters in [
            *(("lut", {**lut, "tables": rows}) for rows in (1, 100)),
            *(("accumulate", {"precision": "float", "count": 600_000, "addend": kind}) for kind in ("[4]", "full")),
            *(
                ("byte_stream", {**stream, "fragment": size, "max_weight": w})
                for size in (100, 600_000)
                for w in (1, 9)
            ),
        ]:
            with self.subTest(parameters):
                work = work_of({"workload": workload, "parameters": parameters})
                assert work is not None
                peer = numpy_peers(2)[0]
                self.assertEqual((peers.run_peer(peer, work, work.expected()) or {})["status"], "ok")
                off_by_one = {position: value + 1 for position, value in work.expected().items()}
                with contextlib.redirect_stderr(io.StringIO()):
                    self.assertEqual((peers.run_peer(peer, work, off_by_one) or {})["reason"], "wrong result")
                self.assertIsNone(peers.run_peer(Peer("idle", "", lambda _: None), work, {}))


class Kernels(unittest.TestCase):
    def test_each_side_is_taken_at_its_best(self) -> None:
        lines = ["a,plain,global,Kokkos,8", "a,hand,scratch,128,4", "a,hand,scratch,256,3", "a,perch,global,default,4"]
        lines += ["a,perch,scratch,default,6", "a,perch,scratch,128x2,2", "a,tuned,scratch,128x2,2"]
        lines += ["b,plain,global,Kokkos,1", "b,perch,global,default,1", "b,tuned,global,default,1"]
        text = kernels.kernel_tables(kernels.summarise("\n".join(lines)))
        self.assertIn("| a | 8.00 s | 3.00 s, scratch | 2.00 s, scratch | 4.00× | 1.50× |", text)
        self.assertIn("| 2.00× | 1.22× |", text)
        self.assertIn("| a | 2.00× | 1.50× |", text)

    def test_members_are_set_against_their_view(self) -> None:
        lines = ["a,plain,global,Kokkos,8", "a,member,global,Kokkos,10", "a,tuned_member,scratch,default,4"]
        lines += ["a,parameter,global,default,5", "b,plain,global,Kokkos,1", "b,tuned,global,default,1"]
        summary = kernels.summarise("\n".join(lines))
        self.assertIn("| a | 8.00 s | 0.800× | 2.00×, scratch | 1.60× |", kernels.member_table(summary))
        self.assertNotIn("| b |", kernels.member_table(summary))

    def test_functions_are_set_against_plain_and_the_best_by_hand(self) -> None:
        lines = ["a,plain,global,Kokkos,8", "a,hand,guided,Kokkos,10", "a,function,global,Kokkos,5"]
        lines += ["a,candidate,scratch,,1", "a,tuned_function,global/packed,256x1,4", "big,build,88 MiB,,2"]
        summary = kernels.summarise("\n".join(lines))
        row = "| a | 8.00 s | 1.00× | 1.60× | 2.00× | 2.00× | global/packed, 256x1 |"
        self.assertIn(row, kernels.function_table(summary))
        self.assertIn("| big | 2.00 s | 88 MiB |", kernels.building_table(summary))


@unittest.skipUnless(PERCH.is_file(), f"{PERCH} is not built")
class EndToEnd(WithFolder):
    def test_the_parts_leave_a_file_that_perch_opens(self) -> None:
        deck = self.folder / "tiny.yaml"
        deck.write_text("workload: lut\nindices: {generate: random, dtype: uint8, shape: [4096]}\n")
        options = ["--perch", str(PERCH), "--results", str(self.folder), "--machine", "m", "--runs", "2", "--size", "2"]
        options += ["--parts", "speed,peers,auto,repeat,once", "--peers", "numpy", "--set", "measure.budget=0.05"]
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            self.assertEqual(cli.main([*options, str(deck)]), 0)
        for title in ("`tiny`", *(document.STUDIES[name][0] for name in ("auto", "repeat", "once"))):
            self.assertIn(f"### {title}", printed.getvalue())
        report = subprocess.run([PERCH, "report", self.folder / "m.json"], capture_output=True, text=True, check=True)
        self.assertIn("== tiny/", report.stdout)

    @unittest.skipUnless(find_spec("numpy"), "NumPy is not installed")
    def test_an_interpolator_that_disagrees_stops_the_run(self) -> None:
        wrong = Interpolator("identity", lambda task: (1, task.points))
        with self.assertRaisesRegex(BenchError, "2,048 uneven knots, float: identity and Perch differ"):
            interpolation.measure(Perch(PERCH, ["placement=global"]), [wrong], on_gpu=False, points=2**16)

    @unittest.skipUnless(PERCH.with_name("bench_steps").exists(), "the benchmarks are not built")
    def test_a_simulations_steps_are_timed_with_and_without_refitting(self) -> None:
        steps = potential.measure_steps(PERCH.with_name("bench_steps"), 1500)
        self.assertEqual(list(steps)[2:], ["150 in cube", "1,500 in cube", "150 in plummer", "1,500 in plummer"])
        self.assertTrue(all(step["error"] < 1e-3 and step["refitted"] > 0 for step in steps.values()))
        self.assertIn(
            "| 3.00 s | 2.00 s | 1.50× |", potential.step_table({"": {"error": 0, "rebuilt": 3, "refitted": 2}})
        )

    @unittest.skipUnless(find_spec("numpy"), "NumPy is not installed")
    def test_perch_races_a_solver_at_no_more_than_its_error(self) -> None:
        def off_by(positions, charges):
            apart = (((positions[:, None] - positions) ** 2).sum(axis=2)) ** 0.5
            apart[apart == 0] = float("inf")
            return lambda: (1 + 1e-4) * (1 / apart) @ charges

        races = dict(potential.measure_peers(Perch(PERCH), [Solver("dense", "1e-4", off_by, builds_tree=True)], 1500))
        self.assertEqual([race["cloud"] for race in races.values()], ["1,500 in cube", "1,500 in plummer"])
        for race in races.values():
            self.assertAlmostEqual(race["peer"]["error"], 1e-4)
            self.assertLessEqual(race["perch"]["error"], race["peer"]["error"])
            race["peer"]["seconds"], race["perch"]["setup_seconds"], race["perch"]["seconds"] = 6, 1, 2
        self.assertIn("| 2.00 s | 3.00 s | 2.00× |", potential.peer_table(races))

    @unittest.skipUnless(find_spec("numpy"), "NumPy is not installed")
    def test_perch_races_a_periodic_solver_at_no_more_than_its_error_of_the_forces(self) -> None:
        def peers_of(positions, charges, side):
            np = import_module("numpy")
            # Ewald's sum with so small a Gaussian that it has only waves.
            k = (np.indices((81,) * 3).reshape(3, -1).T - 40) * 2 * np.pi / side
            square = np.maximum((k**2).sum(axis=1), 1e-9)
            phases = np.exp(1j * positions @ k.T)
            amplitudes = 4 * np.pi / side**3 * np.exp(-square * 0.014**2 / 4) / square * (charges @ phases.conj())
            forces = charges[:, None] * ((phases * amplitudes).imag @ k)
            return [PeriodicSolver("waves", lambda: (1.001 * forces, 6))]

        (race,) = periodic.measure(Perch(PERCH), peers_of, 8)
        self.assertAlmostEqual(race["peer"]["error"], 1e-3, delta=2e-4)
        self.assertLessEqual(race["perch"]["error"], race["peer"]["error"])
        race["perch"]["setup_seconds"], race["perch"]["seconds"] = 1, 2
        self.assertIn("| 2.00 s, 3.00× | 3.00 s, 2.00× |", periodic.race_table([race]))
