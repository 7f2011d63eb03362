#pragma once

#include "command.hpp"

namespace mlpsweep::cli {

// Lists the settings that a command takes as flags.
std::vector<Setting> settings_taken(SettingFlags takes);

// `words` follow the command's name. Throws an InputError that lists every fault.
Arguments parse_arguments(const Command& command, const std::vector<std::string>& words);

}  // namespace mlpsweep::cli
