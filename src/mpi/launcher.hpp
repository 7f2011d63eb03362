#pragma once

#include <cstddef>

// What mpirun or srun has told this process, through its environment.
namespace mlpsweep {

int launched_tasks();  // 0 if there is no launcher.

std::size_t cores_per_task(int tasks);

// With one or two ranks, mpirun binds each to a single core, and all of its threads with it. This
// gives the calling thread, and those that it starts, all the cores that mpirun itself may use.
void undo_binding();

}  // namespace mlpsweep
