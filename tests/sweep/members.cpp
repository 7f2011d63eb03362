// What a unit hands back for a model, and the rows that it is given.
#include <doctest/doctest.h>

#include <numeric>

#include "mlpsweep/model/block_encoder.hpp"
#include "mlpsweep/sweep/workbench.hpp"
#include "support/gap.hpp"
#include "support/matrices.hpp"
#include "typed.hpp"

namespace mlpsweep::test {
namespace {

Values outputs_of(const Member& member, const Table& table, const RowNumbers& rows) {
  const Net<double> net = make_net<double>(member.net);
  Matrix<double> x(rows.size(), member.encoding.inputs.size());
  encode(table, rows, member.encoding.inputs, x.view());
  const Matrix<double> no_targets(rows.size(), net.architecture.outputs);
  Pass<double> pass(net, rows.size());
  pass.forward(net.parameters.data(), {x.view(), no_targets.view()});
  return tabulate(rows.size(), net.architecture.outputs,
                  [&](size_t row, size_t k) { return pass.outputs()[k][row]; });
}

Result first_result(Sweep& sweep, const Unit& unit) {
  sweep.workload.keep = {.test_outputs = true, .nets = KeepNets::always};
  Result result = Workbench().run(sweep.workload, unit, {}).value_or(Result{});
  REQUIRE_MESSAGE(result.run.stop != Stop::failed, result.failure);
  return result;
}

TEST_CASE("a member gives the test outputs from the table's own rows, however it was trained") {
  const std::string wide = "data=" MLPSWEEP_SOURCE_DIR "/jobs/data/digits.csv; train-rows=12;";
  for (const std::string& settings :
       {iris + "embedding=periodic; gate=0.02; dropout=0.2; scale=robust; hidden=9-5",
        wide + "trainer=sgd; hidden=5",
        wide + "project=true; gate=0.1; embedding=periodic; hidden=5"}) {
    CAPTURE(settings);
    Sweep sweep = sweep_of(settings + "; epochs=4; patience=0; split=90/5/5");
    const Result result = first_result(sweep, list_units(sweep).front());
    const Table& table = sweep.workload.sources.front().table;
    REQUIRE(result.members.size() == 1);
    CHECK(result.members[0].weight == 1);
    const RowNumbers test = split_rows(table, SplitPlan::parse("90/5/5"), {}).test;
    CHECK(gap(outputs_of(result.members[0], table, test), result.test_outputs) < 1e-12);
  }
}

TEST_CASE("under halves each half's outputs come from the net that the other half chose") {
  Sweep sweep =
      sweep_of(iris + "split=cv5; stop-on=halves; hidden=30; rate=0.3; epochs=15; seeds=1");
  const Table& table = sweep.workload.sources.front().table;
  int pairs = 0;
  for (const Unit& unit : list_units(sweep)) {
    const Result result = first_result(sweep, unit);
    if (result.members.size() == 1) continue;
    ++pairs;
    const SplitChoice choice{.shuffle = unit.split, .fold = unit.fold};
    const RowNumbers fold = split_rows(table, SplitPlan::parse("cv5"), choice).test;
    const std::array<RowNumbers, 2> halves = halve_rows(table, fold, choice);
    const auto loss = [&](size_t member, size_t half) {
      const Values chances = outputs_of(result.members[member], table, halves[half]);
      return -sum(halves[half].size(), [&](size_t i) {
        const double label = table.row(halves[half][i])[table.find(Role::target)->slot];
        return std::log(chances[3 * i + static_cast<size_t>(label)]);
      });
    };
    for (size_t half = 0; half < 2; ++half) {
      const Values stored = tabulate(halves[half].size(), 3, [&](size_t i, size_t k) {
        return result
            .test_outputs[3 * (std::ranges::find(fold, halves[half][i]) - fold.begin()) + k];
      });
      CHECK(gap(outputs_of(result.members[half], table, halves[half]), stored) < 1e-12);
      CHECK(result.members[half].weight == 0.5);
      CHECK(loss(half, 1 - half) < loss(1 - half, 1 - half));
    }
    CHECK(result.run.test_loss == doctest::Approx((loss(0, 0) + loss(1, 1)) / 30));
  }
  CHECK(pairs > 0);
}

TEST_CASE_TEMPLATE("a block encoder gives the bits that encode() does", T, float, double) {
  constexpr size_t rows = 150;
  constexpr size_t width = 21;
  Matrix<double> cells = random_matrix<double>(1, rows * width, 1);
  for (size_t row = 0; row < rows; ++row) {
    cells[0][row * width + 11] = static_cast<double>(row % 8) - 1;  // -1 is a label never seen.
    cells[0][row * width + row % width] = NAN;
  }
  Table table;
  table.rows = rows;
  table.width = width;
  table.values = {cells[0], [](const double*) {}};
  std::vector<Feature> features;
  for (std::int32_t slot = 0; slot < std::int32_t{width}; ++slot) {
    const Feature number{
        .slot = slot, .fill = 0.1, .low = -0.7, .centre = 0.01 * slot, .spread = 0.3};
    if (slot != 11) features.push_back(number);
    for (const std::int32_t level : {0, 1, 4, 5}) {
      if (slot == 11)
        features.push_back(
            {.slot = slot, .level = level, .fill = 0.2, .centre = 0.1 * level, .spread = 3});
    }
    if (slot == 9 || slot == 11) features.push_back({.slot = slot, .marks_gap = true});
    if (slot == 10) features.back().knots = {{-1, 0}, {0, 3}, {1, 4}};
  }
  RowNumbers order(rows);
  std::iota(order.rbegin(), order.rend(), 0);
  Matrix<T> found(rows, features.size());
  Matrix<T> expected = found;
  BlockEncoder<T>(features).write(table, order, found.view());
  encode(table, order, features, expected.view());
  CHECK(gap(flat(found), flat(expected)) == 0);
}

}  // namespace
}  // namespace mlpsweep::test
