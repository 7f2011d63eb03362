#include "json.hpp"

#include <nlohmann/json.hpp>

namespace mlpsweep::cli {
namespace {

using Json = nlohmann::ordered_json;

template <HasFields R>
Json json_of(const R& record) {
  Json json;
  R::fields([&]<class T, class Owner>(const Field& field, T Owner::*member) {
    if constexpr (Named<T>) {
      json[std::string(field.name)] = name_of(record.*member);
    } else {
      json[std::string(field.name)] = record.*member;
    }
  });
  return json;
}

template <HasFields R>
Json json_of(const std::vector<R>& records) {
  Json list = Json::array();
  for (const R& record : records) list.push_back(json_of(record));
  return list;
}

Json with_targets(const auto& metrics) {
  Json json = json_of(metrics);
  if (metrics.task == Task::regress) json["targets"] = json_of(metrics.targets);
  return json;
}

std::string printed(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

std::string json_text(const Answer& answer) {
  Json json = with_targets(answer.selection);
  json["importance"] = json_of(answer.importance);
  return printed(json);
}

std::string json_text(const Metrics& metrics) { return printed(with_targets(metrics)); }

}  // namespace mlpsweep::cli
