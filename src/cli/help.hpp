#pragma once

#include "command.hpp"

namespace mlpsweep::cli {

std::string program_help(std::span<const Command> commands);
std::string command_help(const Command& command);

}  // namespace mlpsweep::cli
