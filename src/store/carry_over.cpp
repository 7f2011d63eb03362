#include "carry_over.hpp"

#include <algorithm>

#include "mlpsweep/h5/graft.hpp"
#include "mlpsweep/h5/records.hpp"

namespace mlpsweep {
namespace {

// Only a file that another program has edited can hold foreign objects, and looking for them
// doubles the time to rewrite a file with many details. An edit shows as a missing seal. The
// rewrite has a seal again, so this attribute records that later rewrites must look too.
constexpr const char* edited_attribute = "edited";

constexpr std::array answer_paths{"/selection", "/targets", "/importance", "/predictions",
                                  "/model"};
constexpr auto format_1_model_attributes = std::to_array<std::string_view>(
    {"task", "activation", "output_activation", "has_header", "missing", "marks"});

bool is_in_answer(const std::string& path) {
  return std::ranges::any_of(
      answer_paths, [&](const std::string& group) { return path.starts_with(group + '/'); });
}

h5::Graft::Obsolete replaced_answer(bool is_replaced) {
  return {[=](const std::string& path, const h5::Dataset& dataset) {
            return is_replaced && is_in_answer(path) && h5::is_described(dataset);
          },
          [=](const std::string& path, const std::string& name) {
            return is_replaced && path == "/model" &&
                   std::ranges::count(format_1_model_attributes, name) > 0;
          }};
}

void copy_answer(const h5::File& old, const h5::File& rewrite, h5::Graft& graft) {
  for (const char* path : answer_paths) {
    if (old.has(path)) graft.copy(path);
  }
  rewrite.set_attribute("format_version",
                        std::max(old.attribute<std::int32_t>("format_version"),
                                 rewrite.attribute<std::int32_t>("format_version")));
}

}  // namespace

Steps carry_over(const Reader& old, const h5::File& rewrite) {
  const bool had_answer = old.file().has("selection");
  const bool has_answer = rewrite.has("selection");
  h5::Graft graft(old.file(), rewrite, replaced_answer(had_answer && has_answer));
  if (had_answer && !has_answer) copy_answer(old.file(), rewrite, graft);
  if (!old.is_sealed() || old.file().has_attribute(edited_attribute)) {
    rewrite.set_attribute<std::int8_t>(edited_attribute, 1);
    co_yield graft.copy_missing();
  }
  graft.finish();
}

}  // namespace mlpsweep
