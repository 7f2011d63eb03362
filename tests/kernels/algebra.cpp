// Products, factorisations and moves, each against a slow, obvious twin.
#include <set>

#include "mlpsweep/base/error.hpp"
#include "mlpsweep/kernels/blas.hpp"
#include "twins.hpp"

namespace mlpsweep::test {
namespace {

TEST_CASE("each SIMD target has kernels of its own, and an unknown one is refused") {
  std::set<const void*> tables;
  on_every_target([&] { tables.insert(&kernels<double>()); });
  CHECK(tables.size() == simd_targets().size());
  CHECK_THROWS_AS(use_simd_target("mmx"), InputError);
}

template <class T>
void check_products(size_t rows, size_t depth, size_t columns) {
  const Matrix<T> left = random_matrix<T>(rows, depth, 1);
  const Matrix<T> turned = random_matrix<T>(depth, rows, 2);
  const Matrix<T> right = random_matrix<T>(depth, columns, 3);
  const Matrix<T> start = random_matrix<T>(rows, columns, 4);
  const double tolerance = rounding<T> * static_cast<double>(depth);
  const Values product = tabulate(rows, columns, [&](size_t i, size_t j) {
    return sum(depth, [&](size_t k) { return 1.0 * left[i][k] * right[k][j]; });
  });

  Matrix<T> result = start;
  kernels<T>().multiply({result.view(), Strided<T>::plain(left.view()), right.view()});
  CHECK(matches(result, product, tolerance));

  kernels<T>().multiply(
      {result.view(), Strided<T>::plain(left.view()), right.view(), 2, {start[0], 1, columns, 0}});
  const auto with_one_row = [&](size_t i, size_t j) {
    return start[0][j] + 2 * product[i * columns + j];
  };
  CHECK(matches(result, tabulate(rows, columns, with_one_row), tolerance));

  result = start;
  kernels<T>().multiply(
      {result.view(), Strided<T>::transposed(turned.view()), right.view(), -1, result.view()});
  const auto in_place = [&](size_t i, size_t j) {
    return start[i][j] - sum(depth, [&](size_t k) { return 1.0 * turned[k][i] * right[k][j]; });
  };
  CHECK(matches(result, tabulate(rows, columns, in_place), tolerance));
}

TEST_CASE_TEMPLATE("multiply is start + scale * left * right", T, float, double) {
  for_each_shape([](size_t rows, size_t columns) {
    for (const size_t depth : {1, 7, 131}) check_products<T>(rows, depth, columns);
  });
  on_every_target([] { check_products<T>(1, 20, 300); });
  check_products<T>(130, 2100, 129);  // Large enough for BLAS.
}

TEST_CASE_TEMPLATE("dots, sums of rows and columns, and the largest magnitude", T, float, double) {
  for_each_shape([](size_t rows, size_t columns) {
    const Matrix<T> matrix = random_matrix<T>(rows, columns, 1);
    const Matrix<T> vector = random_matrix<T>(1, columns, 2);
    const double tolerance = rounding<T> * static_cast<double>(columns);
    Matrix<T> dots(rows, 1);
    kernels<T>().dots(matrix.view(), vector[0], dots[0], dots.stride());
    const auto dot = [&](size_t i, size_t) {
      return sum(columns, [&](size_t j) { return 1.0 * matrix[i][j] * vector[0][j]; });
    };
    CHECK(matches(dots, tabulate(rows, 1, dot), tolerance));
    Matrix<T> adjacent(1, rows);
    kernels<T>().dots(matrix.view(), vector[0], adjacent[0], 1);
    CHECK(matches(adjacent, flat(dots), 0));

    Matrix<T> sums = random_matrix<T>(1, rows, 3);
    const Values expected = tabulate(1, rows, [&](size_t, size_t i) {
      return sums[0][i] - 0.5 * sum(columns, [&](size_t j) { return matrix[i][j]; });
    });
    kernels<T>().add_row_sums(matrix.view(), -0.5, sums[0]);
    CHECK(matches(sums, expected, tolerance));

    Matrix<T> totals = random_matrix<T>(1, columns, 4);
    const Values by_column = tabulate(1, columns, [&](size_t, size_t j) {
      return totals[0][j] - 0.5 * sum(rows, [&](size_t i) { return matrix[i][j]; });
    });
    kernels<T>().add_column_sums(matrix.view(), -0.5, totals[0]);
    CHECK(matches(totals, by_column, rounding<T> * static_cast<double>(rows)));

    CHECK(kernels<T>().largest(matrix.view()) == gap(flat(matrix), Values(rows * columns)));
  });
}

TEST_CASE_TEMPLATE("transpose, gather and outer_rows put each value in its place", T, float,
                   double) {
  for_each_shape([](size_t rows, size_t columns) {
    const Matrix<T> source = random_matrix<T>(rows, columns, 1);
    Matrix<T> turned(columns, rows);
    kernels<T>().transpose(source.view(), turned.view());
    CHECK(matches(turned, tabulate(columns, rows, [&](size_t j, size_t i) { return source[i][j]; }),
                  0));

    std::vector<std::uint32_t> chosen;
    for (size_t i = 0; i < 6; ++i) chosen.push_back(static_cast<std::uint32_t>(7 * i % rows));
    Matrix<T> gathered(4, columns);
    kernels<T>().gather(source.view(), chosen, gathered.view());
    CHECK(matches(gathered,
                  tabulate(4, columns, [&](size_t i, size_t j) { return source[chosen[i]][j]; }),
                  0));

    const Matrix<T> left = random_matrix<T>(rows, 3, 2);
    Matrix<T> outer(rows, 5 + 3 * columns + padded<T>(1));
    kernels<T>().outer_rows(left.view(), source.view(), outer.view(), 5);
    const auto product = [&](size_t row, size_t at) -> T {
      if (at < 5 || at >= 5 + 3 * columns) return 0;
      return left[row][(at - 5) / columns] * source[row][(at - 5) % columns];
    };
    CHECK(matches(outer, tabulate(rows, outer.columns(), product), 0));
  });
}

template <class T>
void check_normal_equations(size_t size) {
  const Matrix<T> rows = random_matrix<T>(12, size, 1);
  Matrix<T> gram(size, size + 1);
  kernels<T>().add_gram(rows.view().top(5), gram.view().left(size));
  kernels<T>().add_gram(rows.view().slice(5, 7), gram.view().left(size));
  const Values a = tabulate(size, size, [&](size_t i, size_t j) {
    return sum(12, [&](size_t r) { return 1.0 * rows[r][i] * rows[r][j]; });
  });
  const auto upper = [&](size_t i, size_t j) { return gram[std::min(i, j)][std::max(i, j)]; };
  CHECK(gap(tabulate(size, size, upper), a) < 12 * rounding<T>);

  const Matrix<T> b = random_matrix<T>(1, size, 2);
  for (size_t i = 0; i < size; ++i) gram[i][size] = b[0][i];
  std::vector<T> damping(size);
  for (size_t i = 0; i < size; ++i) damping[i] = static_cast<T>(1 + i % 3);
  Matrix<T> work(size, size + 1);
  Matrix<T> x(1, size);
  const auto solve = [&] {
    return kernels<T>().solve(gram.view(), damping.data(), work.view(), x[0]);
  };
  const T last = std::exchange(damping.back(), -100);
  CHECK_FALSE(solve());
  damping.back() = NAN;
  CHECK((!solve() || std::isnan(x[0][size - 1])));
  damping.back() = last;
  REQUIRE(solve());  // In the work space that those failures left.
  const auto times_x = [&](size_t, size_t i) {
    return damping[i] * x[0][i] + sum(size, [&](size_t j) { return a[i * size + j] * x[0][j]; });
  };
  CHECK(gap(tabulate(1, size, times_x), flat(b)) < rounding<T> * static_cast<double>(size));
}

TEST_CASE_TEMPLATE("a damped Gram matrix is solved, unless it is not positive definite", T, float,
                   double) {
  on_every_target([] {
    for (const size_t size : {1, 2, 7, 8, 9, 15, 16, 17, 32, 33, 127, 128, 256, 257}) {
      CAPTURE(size);
      check_normal_equations<T>(size);
    }
  });
}

TEST_CASE("orthonormalize gives a basis and the rows' coordinates, even if rows repeat") {
  Matrix<double> rows = random_matrix<double>(6, 41, 1);
  std::copy_n(rows[1], 41, rows[4]);
  Matrix<double> basis = rows;
  const Matrix<double> coordinates = blas::orthonormalize(basis.view());
  const Matrix<double> overlaps = blas::multiply_by_transpose(basis.view(), basis.view());
  CHECK(matches(overlaps, tabulate(6, 6, [](size_t i, size_t j) { return i == j; }), 1e-14));
  const auto rebuilt = [&](size_t i, size_t j) {
    return sum(6, [&](size_t k) { return coordinates[i][k] * basis[k][j]; });
  };
  CHECK(matches(rows, tabulate(6, 41, rebuilt), 1e-14));
}

TEST_CASE("diagonalize gives ascending eigenvalues, and eigenvectors in rows") {
  Matrix<double> matrix(2, 2);
  matrix[0][0] = 5;
  matrix[0][1] = matrix[1][0] = matrix[1][1] = 2;
  CHECK(gap(blas::diagonalize(matrix.view()), Values{1, 6}) < 1e-14);
  CHECK(matrix[0][1] / matrix[0][0] == doctest::Approx(-2));
  CHECK(matrix[1][1] / matrix[1][0] == doctest::Approx(0.5));
}

}  // namespace
}  // namespace mlpsweep::test
