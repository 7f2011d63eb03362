#pragma once

#include <functional>
#include <span>
#include <vector>

#include "mlpsweep/store/reader.hpp"

// What files already hold of a job.
namespace mlpsweep {

// Opens the files whose units count as done: the output, if it has been begun, and any to skip.
// Throws an InputError if a data file has changed since their units were run on it.
std::vector<Reader> open_done(const Job& job, const std::string& output, const std::string& skip);

// Whether the file knows any of the job's tables under another path, or in other bytes.
bool has_moved(const Job& job, const Reader& file);

// Removes from `units`, which are in order, those that the files hold as fully as the job asks.
// If `found` is given it gets each of them, with its run and test outputs.
void remove_done(const Job& job, std::span<Reader> files, std::vector<Unit>& units,
                 const std::function<void(Result)>& found = {});

// For each of the job's configs, the mean time of its units in the files; NaN if they have none.
std::vector<double> seconds_seen(const Job& job, std::span<const Reader> files);

}  // namespace mlpsweep
