#include <zlib.h>

#include <algorithm>
#include <array>

#include "files.hpp"
#include "mlpsweep/base/random.hpp"
#include "mlpsweep/h5/file.hpp"

namespace mlpsweep::test {
namespace {

const std::string clean = "a,b,kind\n1.5,20,cat\n-2.25,1300,dog\n0.5,7,cat\n4,9,dog\n";
const std::string clean_values = "1.5 20 0|-2.25 1300 1|0.5 7 0|4 9 1";

std::string gzipped(std::string_view text) {
  const Scratch scratch;
  gzFile file = gzopen(scratch.path("t.gz").c_str(), "wb");
  gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
  gzclose(file);
  std::ifstream in(scratch.path("t.gz"), std::ios::binary);
  return {std::istreambuf_iterator<char>(in), {}};
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

template <class T>
T one_of(Random& random, std::initializer_list<T> choices) {
  return choices.begin()[random.below(choices.size())];
}

// Measurements, of which some are missing, and last a class.
struct RandomTable {
  static constexpr std::array labels{"a, b", "c \"d\"", "e;f", "g\nh", "\u00e9t\u00e9"};

  explicit RandomTable(Random& random)
      : width(3 + random.below(6)), values(width * (12 + random.below(40))) {
    for (size_t i = 0; i < values.size(); ++i) {
      const double number = random.uniform(-1, 1) * one_of(random, {0.01, 10.0, 1e6, 1e20});
      const bool is_missing = i >= 2 * width && random.below(12) == 0;
      values[i] = is_missing ? NAN : random.below(2) == 0 ? number : std::floor(number) + 0.25;
      if (i % width == width - 1) values[i] = static_cast<double>(i / width % labels.size());
    }
  }

  std::string in_random_dialect(Random& random) const {
    const std::string separator = one_of(random, {",", ", ", ";", "\t", " ", "   ", "|"});
    const bool is_blank = separator.front() == ' ';
    const std::string end = one_of(random, {"\n", "\r\n", "\r"});
    const std::string trailer = random.below(5) == 0 ? separator + end : end;
    const std::string mark = one_of(random, {".", ","});
    const std::string gap = one_of(random, {"?", "NA", is_blank ? "nan" : ""});
    const bool quotes_all = random.below(4) == 0 || separator.starts_with(mark);
    const auto quoted = [](const std::string& cell) {
      return '"' + replaced(cell, "\"", "\"\"") + '"';
    };
    std::string text = one_of(random, {"", "\xef\xbb\xbf"});
    if (random.below(3) == 0) text += "Measurements" + end + end;
    for (size_t i = 0, names = random.below(2) * width; i < names; ++i) {
      text += quoted(fmt::format("size {}", i)) + (i + 1 < width ? separator : trailer);
    }
    for (size_t i = 0; i < values.size(); ++i) {
      if (i % width == width - 1) {
        text += quoted(labels.at(static_cast<size_t>(values[i]))) + trailer;
        if (random.below(20) == 0) text += end;
        continue;
      }
      const std::string cell =
          std::isnan(values[i]) ? gap : replaced(fmt::format("{}", values[i]), ".", mark);
      text += (quotes_all ? quoted(cell) : cell) + separator;
    }
    return text;
  }

  size_t width;
  std::vector<double> values;
};

void store(const h5::Group& file, const std::string& name, const std::vector<size_t>& shape,
           const std::vector<double>& values) {
  file.create<double>(name, shape).write(0, std::span(values));
}

}  // namespace

TEST_CASE("a random table in a random dialect reads back bit for bit, with one digest") {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Random random(Purpose::patterns, {seed});
    const RandomTable written(random);
    const std::string text = written.in_random_dialect(random);
    CAPTURE(text);
    const Table table = read(text);
    REQUIRE(table.rows * table.width == written.values.size());
    CHECK(std::ranges::equal(std::span(table.values.get(), written.values.size()), written.values,
                             [](double a, double b) { return std::isnan(b) ? a != a : a == b; }));
    CHECK(std::ranges::equal(table.columns.back().levels, RandomTable::labels));
    CHECK(read(gzipped(written.in_random_dialect(random))).digest == table.digest);
  }
}

TEST_CASE("short decimals are rounded as strtod rounds them") {
  Random random(Purpose::patterns, {1});
  std::vector<std::string> cells;
  const Table table = read(lines("x,y", 5000, [&](int i) {
    cells.push_back(fmt::format("{:.{}f}", random.uniform(-1e4, 1e4), 1 + random.below(13)));
    return fmt::format("{},{}", cells.back(), i % 2);
  }));
  for (size_t row = 0; row < cells.size(); ++row) CHECK(table.row(row)[0] == std::stod(cells[row]));
}

TEST_CASE("files as people save them give the clean file's values and digest") {
  const std::string body = clean.substr(clean.find('\n') + 1);
  const std::string semicolons = replaced(replaced(clean, ",", ";"), ".", ",");
  const std::string attributes =
      "@relation r\n@attribute a real\n@attribute b real\n@attribute kind {cat,dog}\n@data\n";
  const std::vector<std::string> files{
      "sep=;\n" + semicolons,
      replaced(semicolons, "1300", "1.300"),
      replaced(semicolons, "1300", "1\u00a0300"),
      replaced(clean, "1300", "\"1,300\""),
      replaced(clean, "-2.25", "\u2212225e-2"),
      replaced(clean, "7,cat", "+7.0, CAT. "),
      "Survey,,\nRows:,4,\n,,\n" + clean + ",,\n,,\n",
      "size,size,\n" + clean,
      "# made by a script, today\n# " + clean,
      "```csv\n" + clean + "```\n",
      clean + "3.75,1336,Total\n",
      clean + "3.75,1336,\nSource: a survey\n",
      replaced(clean, "0.5", "a,b,kind\n0.5"),
      "a,b,kind\n" + replaced(body, "\n", ",\n"),
      "a,b,kind,\n" + body,
      "\"\",a,b,kind\n\"1\",1.5,20,cat\n\"2\",-2.25,1300,dog\n\"3\",0.5,7,cat\n\"4\",4,9,dog\n",
      "a b kind\nw 1.5 20 cat\nx -2.25 1300 dog\ny .5 7 cat\nz 4. 9 dog\n",
      "1.5\t20\tcat\n-2.25\t\t1300\tdog\n0.5\t7\tcat\n4\t9\tdog",
      "1.5   20\tcat\n-2.25 1300\tdog\n0.5   7\tcat\n4     9\tdog",
      gzipped(clean) + std::string(700, '\0'),
      "a,b,kind\n\nw,1.5,20,cat\nx,-2.25,1300,dog\ny,.5,7,cat\nz,4.,9,dog\n",
      attributes + "1.5,20,cat%note\n-2.25,1300,dog,{1}\n{0 .5,1 7}, {1}\n4,9,dog% a, b\n",
      gzipped("a,b,kind\n1.5,2") + gzipped(body.substr(5)),
      "% note\n@RELATION r\n@attribute 'a a' real\n@attribute b NUMERIC\n@attribute kind {dog, "
      "'cat', unused}\n@data\n" +
          body,
      attributes + "{0 1.5, 1 20}\n-2.25 1300 'dog' % note\n{0 .5,1 7}\n{0 4,1 9,2 dog}\n"};
  const Table expected = read(clean);
  for (const std::string& file : files) {
    CAPTURE(file);
    const Table table = read(file);
    CHECK(values_of(table) == clean_values);
    CHECK(table.digest == expected.digest);
    CHECK(table.file_digest != expected.file_digest);
  }
  CHECK(read(replaced(clean, "1300", "1301")).digest != expected.digest);
  CHECK(read(replaced(clean, "dog", "eel")).digest != expected.digest);
}

TEST_CASE("a table's file digest is that of the file's bytes, gzipped or not") {
  const Scratch scratch;
  const std::string text =
      lines("x,y", 60'000, [](int i) { return fmt::format("{}.5,{}", i, i % 2); });
  for (const std::string& path :
       {scratch.write("t.csv", text), scratch.write("t.gz", gzipped(text))})
    CHECK(read_table(path, {}).file_digest == digest_of_file(path));
}

TEST_CASE("rows and characters that straddle the reader's blocks are whole") {
  const Table table = read(lines("x,y", 60'000, [](int i) {
    return fmt::format("{}.5,{}\r", i, i % 3 == 0 ? "\"\u6771\r\n\u4eac\"" : "\u00e9");
  }));
  REQUIRE(table.rows == 60'000);
  CHECK(table.columns[1].levels == std::vector<std::string>{"\u00e9", "\u6771\r\n\u4eac"});
  CHECK(table.row(59'999)[0] == 59'999.5);
}

TEST_CASE("text is UTF-8 unless the encoding is named") {
  const std::string latin = replaced(clean, "dog", "b\xe4r");
  CHECK_SAYS(refusal(latin), "t.csv:3: this is not UTF-8 text");
  CHECK_SAYS(refusal(latin), "--encoding");
  CHECK(read(latin, {.encoding = "latin1"}).columns[2].levels[0] == "b\u00e4r");
  CHECK(read("x,y\n1,cat\n2,dog\n3,cat", {.encoding = "cp1258"}).outputs() == 2);
  std::string wide = "\xff\xfe";
  for (const char c : clean) wide += {c, '\0'};
  CHECK_SAYS(refusal(wide), "--encoding");
  CHECK(values_of(read(wide, {.encoding = "utf-16"})) == clean_values);
  CHECK_SAYS(refusal(clean, {.encoding = "klingon"}), "--encoding \"klingon\" is unknown");
}

TEST_CASE("damage is refused with its line") {
  CHECK_SAYS(refusal(replaced(clean, "0.5", "0.5cm")),
             "t.csv:4: column \"a\" is numeric, but this cell holds \"0.5cm\"");
  CHECK_SAYS(refusal(replaced(clean, "0.5", "inf")), "t.csv:4: column \"a\" is numeric");
  CHECK_SAYS(refusal(replaced(clean, "0.5,", "")), "t.csv:4: this row has 2 cells");
  CHECK_SAYS(refusal(replaced(clean, "20,", "20,3,")), "t.csv:2: this row has 4 cells");
  CHECK_SAYS(refusal("1,2\n1,2,3\n4,5,6\n7,8,9\n"), "t.csv:1: this row has 2 cells");
  CHECK_SAYS(refusal(replaced(clean, "0.5", "Part two\n0.5")), "t.csv:4: this row has 1 cell");
  CHECK_SAYS(refusal(replaced(clean, "7,cat", "7,\"cat")), "t.csv:4: a quote opens");
  CHECK_SAYS(refusal(replaced(clean, "kind\n", "kind\ncm,kg,text\n")), "t.csv:2: column \"a\"");
  CHECK_SAYS(refusal(gzipped(clean).substr(0, 40)), "cut short");
  CHECK_SAYS(refusal(""), "holds no table");
  CHECK_SAYS(refusal("a,b\n"), "holds no rows");
  CHECK_SAYS(refusal("[{\"a\": 1}]"), "JSON");
  CHECK_SAYS(message_of([] { read_table("/no/such.csv", {}); }), "No such file");
  const std::string arff = "@relation r\n@attribute a real\n@attribute b {x,y}\n@data\n1,x\n";
  CHECK_SAYS(refusal(arff + "2,z\n"), "t.csv:6: \"z\" is not among");
  CHECK_SAYS(refusal(arff + "2\n"), "t.csv:6: this row has 1 value for 2 attributes");
  CHECK_SAYS(refusal(arff + "{2 1}\n"), "t.csv:6: a sparse row");
}

TEST_CASE(
    "ARFF keeps a declared '?' and a label with a percent sign, and says that it has no weights") {
  const Table table = read(
      "@relation r\n@attribute a {'?',x}\n@attribute b real%note\n@attribute c {5%,9%}\n@data%\n"
      "'?',1.5,5%\n?,2,9%\nx,7,9%,{2.5}\n");
  CHECK(values_of(table) == "0 1.5 0|nan 2 1|1 7 1");
  CHECK_SAYS(describe(table), "passed over the weights of 1 row");
}

TEST_CASE("other formats are called by their names") {
  using namespace std::string_literals;
  CHECK_SAYS(refusal("PK\3\4\0\0xl/workbook.xml"s),
             "an Excel workbook (.xlsx); save the sheet as CSV");
  CHECK_SAYS(refusal("PK\3\4\0mimetypeapplication/vnd.oasis.opendocument.spreadsheet"s), ".ods");
  CHECK_SAYS(refusal("PK\3\4\0x.npy"s), ".npz");
  CHECK_SAYS(refusal("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"), ".xls");
  CHECK_SAYS(refusal("PAR1\x15\4"), "Parquet");
  CHECK_SAYS(refusal("MATLAB 5.0 MAT-file, Platform"), "MATLAB file");
  CHECK_SAYS(refusal(gzipped("\x93NUMPY\1")), "NumPy");
  CHECK_SAYS(refusal("\x80\4\x95"), "pickle");
  CHECK_SAYS(refusal("-1 2:1.046 3:0.742\n+1 1:1.6\n"), "LIBSVM");
  CHECK(read("PAR1,y\n1.5,p\n2,q\n").rows == 2);
}

TEST_CASE("a coin toss asks for the flag, and the flag settles it") {
  const std::string spectra = lines("400,402,404,406,kind", 12, [](int i) {
    return fmt::format("{},{},{},{},{}", measured(i), measured(i + 20), measured(i + 40),
                       measured(i + 60), i % 2 == 0 ? "oak" : "ash");
  });
  CHECK_SAYS(refusal(spectra), "--header true");
  CHECK(read(spectra, {.header = "true"}).rows == 12);
  CHECK(read(spectra, {.target = "kind"}).rows == 12);
  CHECK(read(spectra, {.header = "false"}).rows == 13);

  // As pandas writes an array with its index, and a first row that is nearly empty.
  const auto indexed = [](int i) {
    return fmt::format("{},{},{},{},{}", i, measured(i), measured(i + 20), measured(i + 40),
                       i % 2 == 0 ? "oak" : "ash");
  };
  CHECK_SAYS(refusal(lines(",0,1,2,kind", 12, indexed)), "--header true");
  CHECK(read(lines(",,,,oak", 12, indexed)).rows == 13);

  const std::string tabs = "a\ty\n1,234\tp\n5,678\tq\n";
  CHECK_SAYS(refusal(tabs), "t.csv:2: the mark in \"1,234\"");
  CHECK(values_of(read(tabs, {.decimal = ","})) == "1.234 0|5.678 1");
  CHECK(values_of(read(tabs, {.decimal = "."})) == "1234 0|5678 1");
  CHECK(values_of(read(replaced(clean, ",", ":"), {.separator = ":"})) == clean_values);
  const std::string late = lines("a;y", 3000, [](int i) { return fmt::format("{};0", i % 7); });
  CHECK_SAYS(refusal(late + "1,234;1\n"), "--decimal");
}

TEST_CASE("files past the limits are refused") {
  CHECK_SAYS(refusal(lines("", 2, [](int) { return "1" + std::string(1'000'001, ','); })),
             "more than the limit of 1,000,000 columns");
  const std::string member = gzipped(std::string(4'000'000, '\n'));
  std::string bomb = gzipped(clean);
  for (int i = 0; i < 1000; ++i) bomb += member;
  CHECK_SAYS(refusal(bomb), "inflates more than 500 times");
  const Scratch scratch;
  store(h5::File::create(scratch.path("huge.h5")), "x", {size_t{1} << 36, 1000}, {});
  CHECK_SAYS(message_of([&] { read_table(scratch.path("huge.h5"), {}); }), "of memory");
}

TEST_CASE("HDF5 arrays stand side by side, with the targets last") {
  const Scratch scratch;
  const auto read_arrays = [&](const std::string& name, const std::vector<double>& labels) {
    {
      const h5::File file = h5::File::create(scratch.path(name));
      store(file, "x", {4, 2}, {1.5, 20, -2.25, NAN, 0.5, 7, 4, 9});
      store(file, "labels", {labels.size()}, labels);
      store(file, "wavelengths", {2}, {400, 500});
    }
    return read_table(scratch.path(name), {});
  };
  const Table table = read_arrays("good.h5", {3, 5, 3, 5});
  CHECK(values_of(table) == "1.5 20 0|-2.25 nan 1|0.5 7 0|4 9 1");
  CHECK(table.digest == read("a,b,y\n1.5,20,3\n-2.25,,5\n0.5,7,3\n4,9,5.0\n").digest);
  CHECK(read_table(scratch.path("good.h5"), {.target = "x"}).outputs() == 2);
  CHECK_SAYS(message_of([&] { read_arrays("turned.h5", {3, 5}); }), "transpose");
  CHECK_SAYS(message_of([&] { read_arrays("inf.h5", {3, 5, INFINITY, 5}); }), "row 3");
}

}  // namespace mlpsweep::test
