#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "mlpsweep/data/read.hpp"
#include "text_rows.hpp"

namespace mlpsweep::data {

struct Request {
  std::optional<Role> role;
  std::optional<Kind> kind;
};

// The user's settings, as they bear on each column of one file.
struct Requests {
  std::vector<Request> columns;
  std::vector<std::size_t> targets;  // Never empty.
  bool is_target_guessed = false;
  bool may_guess_group = true;
  std::optional<Task> task;
};

Requests resolve_requests(const ReadOptions& options, const Heading& heading,
                          const std::string& path);

// The names that the settings use, which a header must therefore hold.
Expected expected_by(const ReadOptions& options);

}  // namespace mlpsweep::data
