// Rows that depend on each other, and inputs that are the target in disguise. Each table is made
// with a known answer.
#include <algorithm>
#include <array>

#include "files.hpp"
#include "mlpsweep/base/random.hpp"

namespace mlpsweep::test {
namespace {

using Cause = Dependence::Cause;

double normal(Random& random) {
  return std::sqrt(-2 * std::log(1 - random.uniform())) * std::cos(6.283185307 * random.uniform());
}

// Forty subjects with six rows each, which are alike in eight inputs. A subject's target is random.
struct Replicates {
  Replicates(std::uint64_t seed, double noise, bool is_shuffled,
             const std::function<std::string(int, int)>& id) {
    Random random(Purpose::patterns, {seed});
    std::vector<std::pair<int, std::string>> rows;
    for (int subject = 0; subject < 40; ++subject) {
      std::array<double, 9> centre{};
      for (double& value : centre) value = normal(random);
      for (int visit = 0; visit < 6; ++visit) {
        std::string row = id(subject, visit);
        for (size_t i = 0; i < 8; ++i)
          row += fmt::format(",{:.3f}", centre.at(i) + noise * normal(random));
        rows.emplace_back(
            subject,
            row + (seed % 2 == 0 ? (centre[8] > 0 ? ",sick" : ",well")
                                 : fmt::format(",{:.3f}", centre[8] + 0.1 * normal(random))));
      }
    }
    if (is_shuffled) random.shuffle(std::span(rows));
    for (const auto& [subject, row] : rows) {
      subjects.push_back(subject);
      body += row + '\n';
    }
  }

  Table table(const ReadOptions& options = {}) const {
    return read("id,a,b,c,d,e,f,g,h,y\n" + body, options);
  }

  bool are_groups_of(const Table& table) const {
    const std::vector<std::uint32_t> groups = group_numbers(table);
    for (size_t i = 0; i < groups.size(); ++i) {
      for (size_t j = 0; j < i; ++j) {
        if ((groups[i] == groups[j]) != (subjects[i] == subjects[j])) return false;
      }
    }
    return true;
  }

  std::vector<int> subjects;
  std::string body;
};

std::string coded(int subject, int) { return fmt::format("S{:03}", subject); }

// Five sensors and a target, each of which wanders by itself.
std::vector<std::string> drifting_rows(std::uint64_t seed, int count) {
  Random random(Purpose::patterns, {seed});
  std::array<double, 6> state{};
  std::vector<std::string> rows(count);
  for (std::string& row : rows) {
    for (double& value : state) value += normal(random);
    row = fmt::format("{:.2f}", fmt::join(state, ","));
  }
  return rows;
}

std::string minute(int i) { return fmt::format("2024-03-01 {:02}:{:02}", i / 60, i % 60); }

std::vector<std::string> leaking(const std::function<std::string(double, double, double)>& target) {
  Random random(Purpose::patterns, {1});
  const Table table = read(lines("a,b,c,y", 200, [&](int) {
    const std::array x{random.uniform(1, 9), random.uniform(1, 9), random.uniform(1, 9)};
    return fmt::format("{:.4f},{}", fmt::join(x, ","), target(x[0], x[1], x[2]));
  }));
  CHECK(table.inputs() == 3);
  return table.leaks.empty() ? std::vector<std::string>() : table.leaks.front().columns;
}

}  // namespace

TEST_CASE("replicates are found under a number, a name, a code or a stem, in any order") {
  const std::vector<std::function<std::string(int, int)>> ids{
      coded,
      [](int subject, int) { return std::to_string(subject * 37 % 101); },
      [](int subject, int) {
        return fmt::format("{:c}{:c}x", 'a' + subject / 7, 'a' + subject % 7);
      },
      [](int subject, int visit) { return fmt::format("{}_{}", 300 + subject, visit); },
      [](int subject, int visit) { return fmt::format("phon_S{}_{}.wav", subject, visit); },
      [](int subject, int visit) { return fmt::format("M{}R{}", subject, visit); }};
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    for (const auto& id : ids) {
      CAPTURE(id(1, 2));
      const Replicates made(seed, 0.3, seed > 1, id);
      CHECK(made.are_groups_of(made.table()));
      CHECK(made.are_groups_of(made.table({.ignore = "id"})));
      CHECK_SAYS(describe(made.table()), "each of the 40 groups whole, unless --group none");
      CHECK(made.table({.group = "none"}).groups.empty());
    }
  }
  CHECK(Replicates(0, 0.3, true, ids[1]).table().columns[0].role == Role::input);
  CHECK(Replicates(0, 0.3, true, coded).table().columns[0].levels.empty());
}

TEST_CASE("a code that gives the class of a few rows is a group, even if they are not alike") {
  const auto with_letter = [](int subject, int) {
    return fmt::format("{}{}", 300 + 7 * subject, subject == 25 ? "A" : "");
  };
  for (const Replicates& made :
       {Replicates(0, 9, true, coded), Replicates(2, 9, false, with_letter)})
    CHECK(made.are_groups_of(made.table()));
}

TEST_CASE("subjects that are numbered class by class are no input") {
  const Table table = read(lines("subject,a,b,c,y", 200, [](int i) {
    const int subject = i % 40;
    return fmt::format("{},{},{},{},{}", subject, measured(subject) + measured(i + 900) / 20,
                       measured(subject + 50), measured(subject + 100),
                       subject < 20 ? "sick" : "well");
  }));
  CHECK(table.columns[0].role == Role::group);
  CHECK(table.leaks.empty());
}

TEST_CASE("a whole-number reading that other inputs repeat is no group") {
  const Table table = read(lines("level,twin,y", 600, [](int i) {
    return fmt::format("{},{},{}", i * 7 % 30, i * 7 % 30 + measured(i) / 50,
                       std::floor(i * 7 % 30 / 2.0) + measured(i + 900) / 50);
  }));
  CHECK(table.groups.empty());
}

TEST_CASE("identifiers and dates are told apart far past the limit on labels") {
  const std::string text = lines("who,at,x,y", 60'000, [](int i) {
    return fmt::format("P{},{}-03-01 {:02}:{:02},{},{}", i % 30'000, 2060 - i / 1440, i / 60 % 24,
                       i % 60, measured(i % 999), i % 2);
  });
  const Table table = read(text + "Total,,5,\n", {.group = "who", .time = "time:at"});
  CHECK(table.closing_rows == 1);
  CHECK(table.groups[59'999] == 29'999);
  CHECK(table.times[59'999] == 59'999 % 1440);
}

TEST_CASE("a group column is numbered by first appearance, and a row with none stands alone") {
  const Table table = read("g,x,y\nb,1.5,p\na,2,q\n,7,p\nb,3,q\n,1,p\n", {.group = "g"});
  CHECK(values_of(table) == "0 1.5 0|1 2 1|2 7 0|0 3 1|3 1 0");
  CHECK(table.columns[0].levels.empty());
}

TEST_CASE("drift is found in the file's order, and by its dates if the file is shuffled") {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    const std::vector<std::string> rows = drifting_rows(seed, 600);
    const Table plain = read(lines("a,b,c,d,e,y", 600, [&](int i) { return rows[i]; }));
    CHECK(plain.dependence.cause == Cause::order);
    CHECK(std::ranges::is_sorted(plain.times));
    const Table dated = read(lines("at,a,b,c,d,e,y", 600, [&](int i) {
      return minute(i * 271 % 600) + ',' + rows[i * 271 % 600];
    }));
    REQUIRE(dated.dependence.cause == Cause::order);
    CHECK(dated.times[1] == 271);
  }
}

TEST_CASE("independent rows get plain folds, however the file is sorted") {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    Random random(Purpose::patterns, {seed});
    // A dose, a shop, two measurements and the target, which has many classes or none.
    std::vector<std::array<double, 5>> rows(100 + random.below(500));
    for (auto& [dose, shop, a, b, y] : rows) {
      dose = static_cast<double>(random.below(40));
      shop = static_cast<double>(random.below(30));
      a = normal(random);
      b = normal(random);
      y = dose / 10 + std::sin(shop) + 2 * a + 0.1 * normal(random);
      if (seed % 2 == 0) y = std::clamp(std::floor(y), -2.0, 6.0);
    }
    const size_t key = seed / 2 % 5;
    std::ranges::stable_sort(rows, {}, [&](const auto& row) { return row.at(key); });
    const Table table = read(lines("at,dose,shop,a,b,y", static_cast<int>(rows.size()), [&](int i) {
      const auto [dose, shop, a, b, y] = rows[i];
      return fmt::format("{},{},s{},{:.3f},{:.3f},{:.3f}",
                         minute(static_cast<int>(random.below(1400))), dose, shop, a, b, y);
    }));
    CAPTURE(seed);
    CHECK(table.groups.empty());
    CHECK(table.columns[1].role == Role::input);
    CHECK(table.columns[2].role == Role::input);
  }
}

TEST_CASE("a full factorial grid keeps its inputs and gets plain folds") {
  for (const auto& sizes : {std::array{10, 10, 10}, {3, 5, 40}, {40, 5, 3}, {2, 12, 30}}) {
    const Table table = read(lines("a,b,c,y", sizes[0] * sizes[1] * sizes[2], [&](int i) {
      const std::array x{i / sizes[2] / sizes[1], i / sizes[2] % sizes[1], i % sizes[2]};
      return fmt::format("{},{}", fmt::join(x, ","), x[0] + std::sin(x[1] / 3.0) + std::sqrt(x[2]));
    }));
    CHECK(table.inputs() == 3);
    CHECK(table.groups.empty());
  }
}

TEST_CASE("a few products that fix the class stay an input, with plain folds") {
  for (const int step : {1, 20}) {
    const Table table = read(lines("product,price,aisle", 600, [&](int i) {
      const int product = i / step % 30;
      return fmt::format("item{:c}{:c},{},{}", 'a' + product / 6, 'a' + product % 6, measured(i),
                         "ABC"[product * product % 7 % 3]);
    }));
    CHECK(table.inputs() == 31);
    CHECK(table.groups.empty());
  }
}

TEST_CASE("exact repeats of fine rows stay together") {
  const Table table = read(lines("a,b,y", 90, [](int i) {
    return fmt::format("{},{},{}", measured(i % 70), measured(100 + i % 70), i % 2);
  }));
  CHECK(table.dependence.cause == Cause::repeats);
  CHECK(table.groups[75] == table.groups[5]);
}

TEST_CASE("renaming columns changes no input and no group") {
  const std::array names{"id",    "PatientID", "subject", "date",     "year",
                         "index", "dose",      "y_code",  "store_id", "timestamp"};
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    Random random(Purpose::patterns, {seed});
    const Replicates made(seed, seed % 3 == 0 ? 5 : 0.3, seed % 4 > 1, [&](int subject, int visit) {
      return fmt::format("{},{},{},s{}", 6 * subject + visit + 1, 101 + subject,
                         45'000 + random.below(300), random.below(9));
    });
    const auto table_under = [&](bool has_telling_names) {
      std::string header;
      for (size_t i = 0; i < 12; ++i)
        header += has_telling_names && i < 5
                      ? fmt::format("{},", names.at((seed + i) % names.size()))
                      : fmt::format("c{},", i);
      return read(header + "y\n" + made.body);
    };
    // The digest covers each column's role and values, and each row's group.
    CHECK(table_under(true).digest == table_under(false).digest);
  }
}

TEST_CASE("a stored reading wins over a fresh one, and holds no cell") {
  const Replicates made(0, 0.3, true, coded);
  const Scratch scratch;
  const std::string path = scratch.write("t.csv", "id,a,b,c,d,e,f,g,h,y\n" + made.body);
  for (const ReadOptions& then : {ReadOptions(), {.group = "none"}, {.ignore = "a, id"}}) {
    const Table table = read_table(path, then);
    const StoredReading stored{outline(table)};
    CHECK(stored.outline.find("S0") == std::string::npos);
    CHECK(read_table(path, {}, &stored).digest == table.digest);
    CHECK(describe(read_table(path, {}, &stored)) == describe(table));
  }
  const StoredReading other{outline(read("x,y\n1.5,p\n2,q\n"))};
  CHECK_SAYS(message_of([&] { read_table(path, {}, &other); }), "it has other columns");
}

TEST_CASE("an input or a pair that is the target in disguise is named, and kept") {
  using Names = std::vector<std::string>;
  const auto rounded = [](double value) { return fmt::format("{:.2f}", value); };
  CHECK(leaking([&](double, double b, double) { return rounded((b - 32) / 1.8); }) == Names{"b"});
  CHECK(leaking([&](double, double, double c) { return rounded(-std::log(c)); }) == Names{"c"});
  CHECK(leaking([](double a, double, double) { return a > 4 ? "up" : "down"; }) == Names{"a"});
  CHECK(leaking([&](double a, double, double c) { return rounded(a + c); }) == Names{"a", "c"});
  CHECK(leaking([&](double a, double b, double) { return rounded(99 * a / b / b); }) ==
        Names{"a", "b"});
  CHECK(leaking([](double, double b, double c) { return b > c ? "won" : "lost"; }) ==
        Names{"b", "c"});
  CHECK(leaking([&](double a, double b, double c) {
          return rounded(9 * a + b / 2 + c / 2);
        }).empty());
  CHECK(leaking([](double a, double b, double c) { return a + b + c > 15 ? "p" : "q"; }).empty());
  const Table with_gaps = read(lines("a,b,c,y", 100, [](int i) {
    return fmt::format("{},{},{},{}", i % 4 == 0 ? NAN : measured(i), measured(i + 100),
                       measured(i + 200), measured(i) + measured(i + 100));
  }));
  CHECK_SAYS(describe(with_gaps), "Columns \"a\" and \"b\" together give \"y\"");
  const Table recoded = read(lines("code,x,y", 60, [](int i) {
    return fmt::format("k{},{},{}", i % 3, measured(i), "pqr"[i % 3]);
  }));
  CHECK_SAYS(describe(recoded), "Column \"code\" alone gives \"y\"");
}

}  // namespace mlpsweep::test
