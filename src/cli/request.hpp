#pragma once

#include "command.hpp"

namespace mlpsweep::cli {

inline constexpr Option from_option{
    "from", "FILE", "In place of a job file, take the sweep that this results file was made by."};

// The design of a job file, if `job_file` is not empty, and of the flags. The caller keeps the
// file's text.
Design requested_design(const std::string& job_file, const Settings& flags, Caller& caller);

// Reads tables as the results files that the arguments name have read them.
Loader requested_loader(const Arguments& arguments, const Design& design);

// The sweep that the arguments of `run` or `plan` ask for.
Sweep requested_sweep(const Arguments& arguments, Caller& caller);

}  // namespace mlpsweep::cli
