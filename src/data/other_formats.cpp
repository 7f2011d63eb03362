// Formats that hold tables but are not read. Each is called by its name, with a way to bring it in.
#include <algorithm>

#include "cell.hpp"
#include "message.hpp"
#include "text_file.hpp"

namespace mlpsweep::data {
namespace {

using namespace std::string_view_literals;

struct OtherFormat {
  std::string_view start;
  std::string_view inside;  // Bytes that must follow somewhere.
  std::string_view name;
  std::string_view advice;
};

constexpr std::string_view save_sheet = "save the sheet as CSV";
constexpr std::string_view unpack = "unpack it, and give the table that it holds";
constexpr std::string_view from_numpy =
    R"(in Python, numpy.savetxt("table.csv", array, delimiter=",") writes a table)";
constexpr std::string_view from_pickle =
    "load it in Python, and write the table with pandas' to_csv";

constexpr auto other_formats = std::to_array<OtherFormat>({
    {"PK\3\4", "opendocument.spreadsheet", "an OpenDocument spreadsheet (.ods)", save_sheet},
    {"PK\3\4", "xl/work", "an Excel workbook (.xlsx)", save_sheet},
    {"PK\3\4", ".npy", "a NumPy archive (.npz)", from_numpy},
    {"PK\3\4", "", "a zip archive", unpack},
    {"\xd0\xcf\x11\xe0", "", "an Excel workbook (.xls) or another Office file", save_sheet},
    {"PAR1\x15", "", "a Parquet file",
     R"(in Python, pandas.read_parquet(FILE).to_csv("table.csv", index=False) converts it)"},
    {"ARROW1", "\0"sv, "an Arrow or Feather file",
     R"(in Python, pandas.read_feather(FILE).to_csv("table.csv", index=False) converts it)"},
    {"MATLAB ", "MAT-file", "a MATLAB file (.mat)",
     "in MATLAB, writematrix([X y], 'table.csv') or writetable writes a table"},
    {"\x93NUMPY", "", "a NumPy array (.npy)", from_numpy},
    {"\x80\x02", "", "a Python pickle", from_pickle},
    {"\x80\x03", "", "a Python pickle", from_pickle},
    {"\x80\x04", "", "a Python pickle", from_pickle},
    {"\x80\x05", "", "a Python pickle", from_pickle},
    {"RDX", "\nX\n\0"sv, "an R data file (.RData)", "in R, write.csv writes a table"},
    {"X\n\0\0"sv, "", "an R data file (.rds)", "in R, write.csv writes a table"},
    {"$FL", "SPSS", "an SPSS file (.sav)", "export it as CSV"},
    {"<stata_dta>", "", "a Stata file (.dta)", "in Stata, `export delimited` writes a table"},
    {"\0\0\0\0\0\0\0\0\0\0\0\0\xc2\xea\x81\x60"sv, "", "a SAS file (.sas7bdat)",
     "export it as CSV"},
    {"SQLite format 3", "\0"sv, "an SQLite database",
     "`sqlite3 -header -csv FILE 'select * from TABLE'` prints a table"},
    {"\x89HDF\r\n", "", "an HDF5 file", "it must be a file of its own, neither gzipped nor piped"},
    {"%PDF-", "", "a PDF document", "save its table as CSV"},
    {"BZh", "1AY&SY", "a bzip2 archive", unpack},
    {"\xfd\x37zXZ", "", "an xz archive", unpack},
    {"\x28\xb5\x2f\xfd", "", "a Zstandard archive", unpack},
    {"7z\xbc\xaf", "", "a 7-Zip archive", unpack},
    {"", "\0ustar"sv, "a tar archive", unpack},
});

// Each of the first lines is a label, then pairs such as 3:0.5. A time of day is no such pair.
bool is_libsvm(std::string_view text) {
  size_t pairs = 0;
  const std::vector<std::string_view> lines = split(text.substr(0, 4096), '\n');
  for (const std::string_view line : std::span(lines).first(std::min<size_t>(lines.size(), 20))) {
    std::vector<std::string_view> words = split(line.substr(0, line.find('#')), ' ');
    if (line.data() + line.size() >= text.data() + 4096 && !words.empty()) words.pop_back();
    for (size_t i = 0; i < words.size(); ++i) {
      const std::vector<std::string_view> sides = split(words[i], ':');
      if (words[i].empty() || words[i].starts_with("qid:")) continue;
      if (sides.size() != (i == 0 ? 1 : 2) || !std::ranges::all_of(sides, is_number_in_any_style))
        return false;
      pairs += i > 0 ? 1 : 0;
    }
  }
  return pairs > 1;
}

}  // namespace

void require_no_other_format(const std::string& path, std::string_view start) {
  for (const auto& [first, inside, name, advice] : other_formats) {
    if (start.starts_with(first) &&
        start.substr(0, first.empty() ? 300 : start.size()).find(inside) != std::string_view::npos)
      refuse(path, 0, "this is {}; {}", name, advice);
  }
  if (is_libsvm(start)) {
    refuse(path, 0,
           "this is a LIBSVM file; in Python, sklearn.datasets.load_svmlight_file reads it, and "
           "pandas' to_csv writes a table");
  }
}

}  // namespace mlpsweep::data
