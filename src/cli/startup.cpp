#include "startup.hpp"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <csignal>

#include "mlpsweep/kernels/cpu.hpp"

namespace mlpsweep::cli {
namespace {

cpu_set_t cores_at_start;

// As it is loaded, OpenBLAS starts a thread and maps 128 MB for each core that it sees. Under
// `ulimit -v` that hangs or kills the program before main(), so until then it is shown one core.
void hide_cores(int, char**, char**) {
  if (sched_getaffinity(0, sizeof cores_at_start, &cores_at_start) != 0) return;
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(static_cast<size_t>(sched_getcpu()), &one);
  sched_setaffinity(0, sizeof one, &one);
}

// The loader calls what is in this section before it starts any library.
[[gnu::used, gnu::section(".preinit_array")]] void (*before_libraries)(int, char**,
                                                                       char**) = hide_cores;

}  // namespace

void prepare_process() {
  sched_setaffinity(0, sizeof cores_at_start, &cores_at_start);
  // If a standard stream is closed, the next file to be opened takes its number and its messages.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit then fails the write, as a full disk does.
  prepare_blas();
}

}  // namespace mlpsweep::cli
