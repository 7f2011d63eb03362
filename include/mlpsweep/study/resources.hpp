#pragma once

#include "mlpsweep/study/study.hpp"

// Checks, before any training, that the machine has room for a sweep.
namespace mlpsweep {

// Workers in each rank. Throws an InputError if they would not fit in memory.
size_t choose_threads(const Cluster& cluster, const Sweep& sweep);

// Throws an InputError if the results cannot fit on the disk, and says so if they might not.
void check_space(const Job& job, std::span<const Unit> units, const Output& output,
                 const std::function<void(const std::string&)>& say);

}  // namespace mlpsweep
