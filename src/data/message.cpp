#include "message.hpp"

namespace mlpsweep::data {

std::string printable(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const bool starts_character = (byte & 0xc0) != 0x80;
    if (starts_character && result.size() >= longest) return result + "...";
    // U+0080 to U+009F are control characters too.
    const bool is_wide_control =
        byte == 0xc2 && i + 1 < text.size() && static_cast<unsigned char>(text[i + 1]) < 0xa0;
    if (is_wide_control) ++i;
    result += byte < 0x20 || byte == 0x7f || is_wide_control ? ' ' : text[i];
  }
  return result;
}

}  // namespace mlpsweep::data
