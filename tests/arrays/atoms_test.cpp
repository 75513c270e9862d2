#include "arrays/values.hpp"

namespace perch::app {
namespace {

TEST(Pqr, OnlyAtomsAreRowsAndTheirFieldsMayTouch) {
  Sample molecule("a.pqr",
                  "REMARK   5 Charge of it 1 2 3 4 5\n"
                  "ATOM   9998  N   ALA    11     -10.250-120.500   3.000 -0.3000 1.8240\n"
                  "TER\n"
                  "ATOM   9999 HH11NARG    12       1.0001002.125-100.000  0.4500 0.6000\n"
                  "HETATM10000  O   HOH    13       4.000   5.000   6.000 -0.8340 1.7683\n"
                  "TER   10001      HOH    13\nEND\n");
  const std::vector<double> positions{-10.25, -120.5, 3, 1, 1002.125, -100, 4, 5, 6};
  EXPECT_EQ(molecule.columns({5, 6, 7}).values(), positions);
  EXPECT_EQ(molecule.columns({"x", "y", "z"}).values(), positions);
  EXPECT_THAT(molecule.columns({1, 4}).values(), ElementsAre(9998, 11, 9999, 12, 10000, 13));
  EXPECT_THAT(molecule.columns({8}).values(), ElementsAre(-0.3, 0.45, -0.834));
  EXPECT_THAT(molecule.columns({"radius"}).skip(2).rows(1).values(), ElementsAre(0.6));
  EXPECT_THAT(molecule.columns({10}).refusal(), HasSubstr("a.pqr:4: this atom has no value in column 10"));
  EXPECT_THAT(molecule.columns({}).refusal(), HasSubstr("give columns"));
}

TEST(Pqr, UnderAnotherEndingItsFormatIsAdvised) {
  EXPECT_THAT(Sample("a.txt", "ATOM 1 N ALA 1 1.0 2.0 3.0 0.5 1.5\nTER\n").columns({5}).refusal(),
              HasSubstr("give format: pqr"));
}

TEST(Pqr, AChainOnSomeLinesMovesNoColumn) {
  const std::string with_chain = "ATOM 1 N ALA A 1 1.0 2.0 3.0 0.5 1.5 N\n";
  const std::string without = "ATOM 2 O HOH 2 4.0 5.0 6.0 -0.5 1.5 O\n";
  EXPECT_THAT(Sample("a.pqr", with_chain + without).columns({6, 9}).values(), ElementsAre(1, 0.5, 4, -0.5));
  Sample water_first("a.txt", without + with_chain);
  EXPECT_THAT(water_first.format(FileFormat::pqr).columns({5}).refusal(), HasSubstr("give columns by name"));
  EXPECT_THAT(water_first.columns({"x", "charge"}).values(), ElementsAre(4, -0.5, 1, 0.5));
}

TEST(Pqr, RefusesAShortLineAndSeveralModels) {
  const std::string atom = "ATOM 1 N ALA A 1 1.500-100 2.0 3.0 0.5 1.5\n";
  EXPECT_THAT(Sample("a.pqr", atom).columns({"x"}).values(), ElementsAre(1.5e-100));
  EXPECT_THAT(Sample("a.pqr", atom + "ATOM 2 N ALA A 1 1.0 2.0 3.0 0.5\n").columns({6}).refusal(),
              AllOf(HasSubstr("a.pqr:2: "), HasSubstr("a charge and a radius")));
  Sample models("a.pqr", "MODEL 1\n" + atom + "ENDMDL\nMODEL 2\n" + atom);
  EXPECT_THAT(models.columns({7}).refusal(), AllOf(HasSubstr("several frames"), HasSubstr("rows: 1")));
  EXPECT_THAT(models.rows(1).values(), ElementsAre(2));
}

std::string lammps_frame(const std::string& atoms) {
  return "ITEM: TIMESTEP\n50\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS pp pp pp\n0 9\n0 9\n0 9\nITEM: ATOMS x id z "
         "q\n" +
         atoms;
}

TEST(Frames, TheWordsAfterItemAtomsNameTheColumns) {
  Sample dump("a.dump", lammps_frame("1.5 1 2.5 -1\n3.5 2 4.5 1\n"));
  EXPECT_THAT(dump.columns({"z", "x"}).values(), ElementsAre(2.5, 1.5, 4.5, 3.5));
  EXPECT_THAT(dump.skip(9).columns({"q"}).values(), ElementsAre(-1, 1));
}

TEST(Frames, AreNeitherJoinedNorPickedUnasked) {
  Sample dump("a.dump", lammps_frame("1.5 1 2.5 -1\n3.5 2 4.5 1\n") + lammps_frame("5.5 1 6.5 -1\n7.5 2 8.5 1\n"));
  EXPECT_THAT(dump.columns({"x"}).refusal(),
              HasSubstr("a.dump:12: the file has several frames, and the next starts here; give rows: 2"));
  EXPECT_THAT(dump.rows(2).values(), ElementsAre(1.5, 3.5));
  EXPECT_THAT(dump.skip(20).values(), ElementsAre(5.5, 7.5));

  Sample xyz("a.xyz", "2\nt = 0\nK 1 2 3\nK 4 5 6\n1\n\nK 7 8 9\n");
  EXPECT_THAT(xyz.skip(2).columns({1, 2, 3}).refusal(), HasSubstr("a.xyz:5: the file has several frames"));
  EXPECT_THAT(xyz.rows(2).values(), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_THAT(xyz.rows(3).refusal(), HasSubstr("several frames"));
  EXPECT_THAT(xyz.skip(6).rows(1).values(), ElementsAre(7, 8, 9));
}

}  // namespace
}  // namespace perch::app
