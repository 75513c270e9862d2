#include <cmath>

#include <perch/engine/report/files.hpp>
#include "cli/fixture.hpp"

namespace perch::test {
namespace {

/// A unit charge on a sphere of radius 2, spread evenly. Outside, its field is that of a point.
class ChargedSphere : public Program {
 protected:
  static constexpr int sources = 25'000;  ///< Too many for any device to sum directly.
  static constexpr int targets = 301;

  ChargedSphere() {
    std::vector<double> positions;
    for (int i = 0; i < sources; ++i) {
      const double z = 2 - 4 * (i + 0.5) / sources;
      const double phi = i * M_PI * (3 - std::sqrt(5));
      positions.insert(positions.end(),
                       {std::sqrt(4 - z * z) * std::cos(phi), std::sqrt(4 - z * z) * std::sin(phi), z});
    }
    save("atoms.npy", app::DType::float64, {sources, 3}, positions);
    std::string line = "x,y,z\r\n";
    for (int i = 0; i < targets; ++i) line += "0," + std::to_string(3 + i) + ",0\r\n";
    dir.write("line.csv", line);
    dir.write("deck.yaml", std::string(briefly) +
                               "workload: potential\npositions: atoms.npy\ncharges: 0.00004\ntargets: line.csv\n"
                               "tolerance: 1e-8\ngradient: true\noutput: field.npy\n");
  }

  void expect_field_of_a_point() const {
    const std::vector<double> field = load<double>("field.npy", app::DType::float64, {targets, 4});
    for (std::size_t i = 0; i < targets; ++i) {
      const double distance = 3.0 + static_cast<double>(i);
      EXPECT_NEAR(field[4 * i] * distance, 1, 1e-4);
      EXPECT_NEAR(field[4 * i + 2] * distance * distance, -1, 1e-4);
    }
    std::filesystem::remove(dir / "field.npy");
  }
};

TEST_F(ChargedSphere, HasTheFieldOfAPointWhetherTimedOrNot) {
  EXPECT_THAT(output_of({"deck.yaml", "--json", "r.json"}), testing::HasSubstr("Set-up"));
  expect_field_of_a_point();
  EXPECT_GT(engine::read_results(dir / "r.json").cases.at(0).variants.at(0).setup_seconds, 0);
  EXPECT_THAT(output_of({"deck.yaml", "--once"}), testing::HasSubstr("in the gradients"));
  expect_field_of_a_point();
  output_of({"deck.yaml", "--set", "rebuild=true"});
  expect_field_of_a_point();
}

TEST_F(ChargedSphere, SaysThatRoundingLimitsTheForcesAtItsCentre) {
  dir.write("line.csv", "x,y,z\n0,0,0\n");
  EXPECT_THAT(output_of({"deck.yaml", "--once", "--set", "tolerance=1e-12"}),
              testing::HasSubstr("The result is limited by rounding"));
  EXPECT_THAT(perch({"deck.yaml", "--quiet", "--set", "tolerance=1e-12"}).err,
              testing::HasSubstr("limited by rounding"));
}

TEST_F(ChargedSphere, ResultsOfADeckWithAMarginStillOpen) {
  output_of({"deck.yaml", "--once", "--json", "r.json"});
  std::string stored = read_file(dir / "r.json");
  dir.write("r.json", stored.insert(stored.find("\"tolerance\""), "\"margin\": 20.0, "));
  EXPECT_THAT(engine::read_results(dir / "r.json").cases.at(0).parameters, testing::Contains(testing::Key("margin")));
  EXPECT_THAT(output_of({"report", "r.json"}), testing::HasSubstr("The solver chose order"));
}

TEST_F(ChargedSphere, EndsWithThreeAndTheBytesIfMemoryIsShort) {
  const Finished finished = perch({"deck.yaml", "--once", "--memory-limit", "1KiB"});
  EXPECT_EQ(finished.code, 3);
  EXPECT_THAT(finished.err, testing::HasSubstr("bytes needed"));
  EXPECT_EQ(files().count("field.npy"), 0U);
}

/// 512 ions of rock salt, one apart, softened within less than that.
class SaltInABox : public Program {
 protected:
  SaltInABox() {
    std::string ions = "x,y,z,q\n";
    for (int i = 0; i < 512; ++i) {
      const int x = i % 8, y = i / 8 % 4, z = i / 32;
      for (const int at : {x, y, z}) ions += std::to_string(at) + ",";
      ions += (x + y + z) % 2 == 0 ? "1\n" : "-1\n";
    }
    dir.write("ions.csv", ions);
    dir.write("deck.yaml", std::string(briefly) +
                               "workload: potential\npositions: {file: ions.csv, columns: [x, y, z]}\n"
                               "charges: {file: ions.csv, columns: [q]}\nbox: [8, 4, 16]\nsoftening: 0.3\n"
                               "tolerance: 1e-10\n");
  }

  void expect_madelung_energy() const {
    EXPECT_NEAR(engine::read_results(dir / "r.json").cases.at(0).energy.value_or(0), -256 * 1.747564594633, 256e-10);
  }
};

TEST_F(SaltInABox, HasMadelungsEnergyWhetherTimedOrNot) {
  EXPECT_THAT(output_of({"deck.yaml", "--json", "r.json"}), testing::HasSubstr("The energy is -447.376536"));
  expect_madelung_energy();
  output_of({"deck.yaml", "--once", "--json", "r.json"});
  expect_madelung_energy();
  EXPECT_THAT(output_of({"deck.yaml", "--once", "--set", "targets=[0.5, 0.2, 0.1]"}),
              testing::Not(testing::HasSubstr("energy")));
}

TEST_F(SaltInABox, HasTheEnergyOfACubicLatticeWithEqualMassesInFloat) {
  const std::string floats =
      "positions={file: " + (dir / "ions.csv").string() + ", columns: [x, y, z], dtype: float32}";
  EXPECT_THAT(output_of({"deck.yaml", "--once", "--json", "r.json", "--set", floats, "--set", "charges=1", "--set",
                         "tolerance=1e-6"}),
              testing::Not(testing::HasSubstr("rounding")));
  EXPECT_NEAR(engine::read_results(dir / "r.json").cases.at(0).energy.value_or(0), -256 * 2.837297479481, 256 * 3e-6);
}

#ifdef PERCH_MPIEXEC
TEST_F(SaltInABox, RanksAddTheirEnergiesAndLeaveEachIonsOwnTermOut) {
  output_of({"deck.yaml", "--once", "--json", "r.json"}, on_ranks(3));
  expect_madelung_energy();
}

TEST_F(ChargedSphere, RanksShareOutTheTargets) {
  output_of({"deck.yaml", "--once"}, on_ranks(3));
  expect_field_of_a_point();
}
#endif

}  // namespace
}  // namespace perch::test
