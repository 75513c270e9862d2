#include <fmt/format.h>

#include <cmath>

#include "cli/fixture.hpp"

namespace perch::test {
namespace {

using app::DType;
using Bytes = std::vector<std::uint8_t>;
using testing::ElementsAre;
using testing::HasSubstr;

class Grading : public Program {
 protected:
  /// Red becomes red times green, which tells the methods apart. Green and blue swap.
  void SetUp() override {
    std::string rows;
    for (int node = 0; node < 8; ++node)
      rows += fmt::format("{} {} {}\n", node & node >> 1 & 1, node >> 2, node >> 1 & 1);
    dir.write("grade.cube", "TITLE \"test\"\nLUT_3D_SIZE 2\n" + rows);
    dir.write("wide.cube", "LUT_3D_SIZE 2\nDOMAIN_MIN 0 0.2 0\nDOMAIN_MAX 1 1 2\n" + rows);
    save<std::uint8_t>("photo.png", DType::uint8, {1, 2, 3}, {102, 51, 200, 255, 255, 0});
  }

  Words run(const std::string& keys) {
    dir.write("deck.yaml", std::string("workload: interpolate\n") + briefly + keys);
    return {"run", "deck.yaml"};
  }

  template <class T = std::uint8_t>
  std::vector<T> graded(const std::string& keys, const app::Shape& shape) {
    output_of(run(keys + "output: out.png\nplacement: global\n"));
    return load<T>("out.png", sizeof(T) == 1 ? DType::uint8 : DType::uint16, shape);
  }
};

TEST_F(Grading, AppliesACubeByEitherMethodWithinItsDomain) {
  EXPECT_THAT(graded("values: grade.cube\npoints: photo.png\n", {1, 2, 3}), ElementsAre(51, 200, 51, 255, 0, 255));
  EXPECT_THAT(graded("values: grade.cube\npoints: photo.png\nmethod: linear\n", {1, 2, 3}),
              ElementsAre(20, 200, 51, 255, 0, 255));
  EXPECT_THAT(graded("values: wide.cube\npoints: photo.png\n", {1, 2, 3}), ElementsAre(0, 100, 0, 255, 0, 255));
}

TEST_F(Grading, KeepsDepthAndAlphaAndColoursAGreyImage) {
  save<std::uint16_t>("deep.png", DType::uint16, {1, 1, 4}, {3, 2, 1, 77});
  EXPECT_THAT(graded<std::uint16_t>("values: grade.cube\npoints: deep.png\n", {1, 1, 4}), ElementsAre(2, 1, 2, 77));
  save<std::uint8_t>("grey.png", DType::uint8, {1, 2, 2}, {102, 9, 255, 200});
  EXPECT_THAT(graded("values: grade.cube\npoints: grey.png\nmethod: linear\n", {1, 2, 4}),
              ElementsAre(41, 102, 102, 9, 255, 255, 255, 200));
}

TEST_F(Grading, TurnsATransparentColourIntoAlpha) {
  std::filesystem::copy_file(source_path("tests/samples/images/keyed.png"), dir / "keyed.png");
  EXPECT_THAT(graded("values: grade.cube\npoints: keyed.png\n", {1, 2, 4}), ElementsAre(1, 3, 2, 0, 1, 4, 2, 255));
}

TEST_F(Grading, WritesFloatsToNpyAndKeepsNaN) {
  output_of(run("values: grade.cube\npoints: photo.png\noutput: out.npy\n"));
  EXPECT_THAT(load<float>("out.npy", DType::float32, {1, 2, 3}),
              testing::Pointwise(testing::FloatEq(), std::vector<float>{0.2F, 200 / 255.0F, 0.2F, 1, 0, 1}));
  save<float>("hdr.npy", DType::float32, {2, 3}, {7, -1, 0.5, 0, NAN, 0});
  output_of(run("values: grade.cube\npoints: hdr.npy\noutput: out.npy\n"));
  EXPECT_THAT(load<float>("out.npy", DType::float32, {2, 3}),
              ElementsAre(0, 0.5, 0, testing::IsNan(), testing::IsNan(), testing::IsNan()));
}

TEST_F(Grading, ReadsCurvesAndHaldImages) {
  dir.write("curves.cube", "LUT_1D_SIZE 3\nLUT_1D_INPUT_RANGE 0 0.8\n0 1 0\n0.2 0.6 0.5\n1 0 2\n");
  EXPECT_THAT(graded("values: curves.cube\npoints: photo.png\n", {1, 2, 3}), ElementsAre(51, 204, 255, 255, 0, 0));
  Bytes hald;
  for (int node = 0; node < 64; ++node) {
    for (const int level : {node / 16, node % 4, 3 - node / 4 % 4})
      hald.push_back(static_cast<std::uint8_t>(85 * level));
  }
  save("hald.png", DType::uint8, {8, 8, 3}, hald);
  EXPECT_THAT(graded("values: hald.png\npoints: photo.png\n", {1, 2, 3}), ElementsAre(200, 102, 204, 0, 255, 0));
}

TEST_F(Grading, NamesWhatItRefuses) {
  EXPECT_THAT(refusal_of(run("values: photo.png\n")), HasSubstr("a Hald image is a square"));
  EXPECT_THAT(refusal_of(run("values: grade.cube\ngrid: [0, 1]\n")), HasSubstr("grid: grade.cube is a colour table"));
  EXPECT_THAT(refusal_of(run("values: grade.cube\npoints: [1, 2, 3]\n")), HasSubstr("does not tell what white is"));
  EXPECT_THAT(refusal_of(run("values: grade.cube\npoints: [0.5, 0.5]\n")), HasSubstr("a last axis of RGB or RGBA"));
  EXPECT_THAT(refusal_of(run("values: grade.cube\noutput: out.png\n")), HasSubstr("points: this key is missing"));
  EXPECT_THAT(refusal_of(run("values: grade.cube\npoints: {values: [[1, 2, 3]], dtype: uint8}\noutput: out.png\n")),
              HasSubstr("no rows and columns"));
  dir.write("lut.yaml", "workload: lut\ntable: grade.cube\nindices: photo.png\n");
  EXPECT_THAT(refusal_of({"run", "lut.yaml"}), HasSubstr("use `workload: interpolate`"));
}

class Grids : public Grading {};

TEST_F(Grids, TakeEveryFormOfAxis) {
  dir.write("knots.csv", "depth,other\n0,9\n4,9\n");
  output_of(
      run("grid: [{file: knots.csv, columns: depth}, {first: 1, last: 0}, [5]]\nvalues: [[[1], [2]], [[5], [6]]]\n"
          "points: [[1, 0.5, 5]]\noutput: out.npy\n"));
  EXPECT_THAT(load<double>("out.npy", DType::float64, {1}), ElementsAre(2.5));
  output_of(run("grid: [0, 1, 3]\nvalues: [0, 10, 20]\npoints: 2\noutput: out.npy\n"));
  EXPECT_THAT(load<double>("out.npy", DType::float64, {}), ElementsAre(15));
  EXPECT_THAT(refusal_of(run("grid: [{first: 0}]\n")), HasSubstr("deck.yaml:3:8: grid[0]: an even axis needs both"));
  EXPECT_THAT(refusal_of(run("grid: [{first: 0, lats: 1}]\n")), HasSubstr("last"));
  EXPECT_THAT(refusal_of(run("grid: knots.csv\nvalues: [1, 2]\npoints: 1\noutput: knots.csv\n")), HasSubstr("grid[0]"));
}

TEST_F(Grids, GiveTheSameInChunksAndOnRanksAndWriteNothingAfterAPointOutside) {
  std::vector<double> points(20'000);
  std::vector<double> wanted;
  for (std::size_t i = 0; i < points.size(); ++i)
    wanted.insert(wanted.end(), {2 * (points[i] = static_cast<double>(i % 4097) / 1024), 1, -points[i]});
  save("points.npy", DType::float64, {100, 200}, points);
  Words once =
      run("grid: [0, 1, 2, 4]\nvalues: [[0, 1, 0], [2, 1, -1], [4, 1, -2], [8, 1, -4]]\npoints: points.npy\noutput: "
          "out.npy\n");
  once.insert(once.end(), {"--once", "--memory-limit", "64KiB"});
  output_of(once);
  EXPECT_EQ(load<double>("out.npy", DType::float64, {100, 200, 3}), wanted);
#ifdef PERCH_MPIEXEC
  std::filesystem::remove(dir / "out.npy");
  output_of(once, on_ranks(3));
  EXPECT_EQ(load<double>("out.npy", DType::float64, {100, 200, 3}), wanted);
#endif
  points.back() = 4.5;
  save("points.npy", DType::float64, {100, 200}, points);
  const Finished stopped = perch(once);
  EXPECT_EQ(stopped.code, 2);
  EXPECT_THAT(stopped.err, HasSubstr("has 4.5 at [99, 199]; axis 0 runs from 0 to 4"));
  EXPECT_EQ(load<double>("out.npy", DType::float64, {100, 200, 3}), wanted);
}

}  // namespace
}  // namespace perch::test
