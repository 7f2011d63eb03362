#include "progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "mlpsweep/base/text.hpp"

namespace mlpsweep::cli {
namespace {

constexpr double redraw_seconds = 0.2;
constexpr double first_log_seconds = 10;
constexpr double longest_log_gap_seconds = 600;

// mpirun gives its ranks a terminal for stdout and a pipe for stderr, wherever its own go. So ask
// about the launcher's stderr.
bool goes_to_terminal() {
  if (environment("OMPI_COMM_WORLD_SIZE").empty()) return isatty(STDERR_FILENO) != 0;
  std::error_code unreadable;
  const std::string device =
      std::filesystem::read_symlink(fmt::format("/proc/{}/fd/2", getppid()), unreadable);
  return device.starts_with("/dev/pts/") || device.starts_with("/dev/tty");
}

}  // namespace

ProgressLine::ProgressLine()
    : on_terminal_(goes_to_terminal()),
      next_seconds_(on_terminal_ ? redraw_seconds : first_log_seconds) {}

void ProgressLine::show(const Progress& progress) {
  const double now = clock_.seconds();
  if (now < next_seconds_) return;
  next_seconds_ = now + (on_terminal_ ? redraw_seconds : std::min(now, longest_log_gap_seconds));
  const std::string line = fmt::format(
      "{} of {} units after {}; about {} left", with_commas(static_cast<long long>(progress.done)),
      with_commas(static_cast<long long>(progress.total)), duration_text(std::floor(now)),
      duration_text(std::ceil(progress.seconds_left)));
  // Open MPI 5 passes on only whole lines, so end this one, and go back up to redraw it. The write
  // is unchecked: a log that cannot be written must not stop a sweep.
  const std::string text =
      fmt::format("{}{}{}\n", drawn_ ? "\033[A\r" : "", line, on_terminal_ ? "\033[K" : "");
  std::fputs(text.c_str(), stderr);
  drawn_ = on_terminal_;
}

void ProgressLine::clear() {
  if (std::exchange(drawn_, false)) std::fputs("\033[A\r\033[K", stderr);
}

}  // namespace mlpsweep::cli
