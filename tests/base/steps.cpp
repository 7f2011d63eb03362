#include "mlpsweep/base/steps.hpp"

#include <doctest/doctest.h>

#include <memory>
#include <stdexcept>
#include <string>

namespace mlpsweep {
namespace {

// Writes its letter when it begins, and the capital when it ends or is abandoned.
Steps nested(std::string& log, char letter, char last) {
  log += letter;
  const auto leave = [letter](std::string* to) { *to += static_cast<char>(letter - 'a' + 'A'); };
  const std::unique_ptr<std::string, decltype(leave)> guard(&log, leave);
  if (letter < last) co_yield nested(log, static_cast<char>(letter + 1), last);
  co_yield Steps::Pause{};
  log += '.';
}

TEST_CASE("steps do nothing until they are taken, and go through inner steps first") {
  std::string log;
  Steps steps = nested(log, 'a', 'c');
  CHECK(log.empty());
  steps.finish();
  CHECK(log == "abc.C.B.A");
  CHECK_FALSE(steps.advance());
}

TEST_CASE("abandoned steps are unwound from the inside") {
  std::string log;
  for (Steps steps = nested(log, 'a', 'c'); log != "abc";) steps.advance();
  CHECK(log == "abcCBA");
}

TEST_CASE("an exception in the background comes out of a step") {
  CHECK_THROWS_WITH(in_background([] { throw std::runtime_error("full"); }).finish(), "full");
}

}  // namespace
}  // namespace mlpsweep
