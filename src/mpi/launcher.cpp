#include "launcher.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "mlpsweep/base/machine.hpp"
#include "mlpsweep/base/text.hpp"

namespace mlpsweep {
namespace {

int count_in(const char* variable) { return parse_whole<int>(environment(variable)).value_or(0); }

// A shell from `srun --pty` has a task's variables, though what is typed there is no MPI launch.
// Tasks that a second srun starts from that shell inherit its port, but read from no terminal.
bool is_in_interactive_shell() {
  if (environment("SLURM_PTY_PORT").empty()) return false;
  std::error_code unreadable;
  const std::string input =
      std::filesystem::read_symlink("/proc/" + environment("SLURM_TASK_PID") + "/fd/0", unreadable);
  return unreadable || input.starts_with("/dev/pts/");
}

}  // namespace

// mpirun comes first, since under SLURM it starts its own helpers with srun.
int launched_tasks() {
  if (const int tasks = count_in("OMPI_COMM_WORLD_SIZE"); tasks > 0) return tasks;
  if (is_in_interactive_shell()) return 0;
  const int tasks = count_in("PMI_SIZE");
  return tasks > 0 ? tasks : count_in("SLURM_STEP_NUM_TASKS");
}

// If there are more ranks than SLURM was asked for tasks, they already fill the cores, so each gets
// one.
std::size_t cores_per_task(int tasks) {
  const bool has_own_cores = tasks <= std::max(1, count_in("SLURM_NTASKS"));
  return static_cast<std::size_t>(has_own_cores ? std::max(1, count_in("SLURM_CPUS_PER_TASK")) : 1);
}

void undo_binding() {
  cpu_set_t cores;
  if (count_in("OMPI_COMM_WORLD_SIZE") > 0 &&
      sched_getaffinity(getppid(), sizeof cores, &cores) == 0)
    sched_setaffinity(0, sizeof cores, &cores);
}

}  // namespace mlpsweep
