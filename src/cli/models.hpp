#pragma once

#include "command.hpp"
#include "mlpsweep/data/read.hpp"
#include "mlpsweep/search/lineup.hpp"
#include "mlpsweep/select/answer.hpp"

// What the commands that make a model share, and those that use one.
namespace mlpsweep::cli {

inline constexpr Option json_option{"json", "", "Print the answer as JSON."};

// Runs the search into the output file, and prints the answer.
Exit make_model(Tuning tuning, const Arguments& arguments, Caller& caller,
                std::span<const std::string> derived_from = {});

Model load_model(const std::string& path);  // Throws InputError.

// How the flags say that a file of new rows is spelt. Throws InputError.
ReadOptions spelling_of(const Arguments& arguments);

}  // namespace mlpsweep::cli
