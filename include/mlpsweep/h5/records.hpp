#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "mlpsweep/base/error.hpp"
#include "mlpsweep/base/names.hpp"
#include "mlpsweep/base/record.hpp"
#include "mlpsweep/h5/file.hpp"

// Stores a list of structs as a group: one plain dataset for each field, along a dimension scale
// called `row`.
namespace mlpsweep::h5 {

// Rows move this many at a time: enough to hide a call's cost, and few enough for the cache.
inline constexpr size_t window_rows = 4096;

std::string column_name(std::string_view field);  // `-` becomes `_`.

// A dimension scale that counts from 0.
Dataset create_axis(const Group& group, const std::string& name, size_t length);

// Whether it has a description and a dimension scale, as all that mlpsweep writes does.
bool is_described(const Dataset& dataset);

namespace detail {

// Calls use(a value of the type that a file holds T as).
template <class T>
void with_stored_type(const Field& field, auto&& use) {
  if constexpr (Named<T>) {
    field.coded ? use(std::int8_t{}) : use(std::string{});
  } else if constexpr (std::is_same_v<T, bool>) {
    use(std::int8_t{});
  } else {
    use(T{});
  }
}

template <class Stored, class T>
Stored to_stored(const T& value) {
  if constexpr (Named<T> && std::is_same_v<Stored, std::string>) {
    return std::string(name_of(value));
  } else {
    return static_cast<Stored>(value);
  }
}

template <class T, class Stored>
T from_stored(Stored& value) {
  if constexpr (!Named<T>) {
    return static_cast<T>(std::move(value));
  } else if constexpr (std::is_same_v<Stored, std::string>) {
    return parse_name<T>(value);
  } else {
    if (static_cast<size_t>(value) >= names(T{}).size()) throw Error("a code is out of range");
    return static_cast<T>(value);
  }
}

}  // namespace detail

// Writes a table. Datasets cannot grow, so exactly `rows` records must be added.
template <HasFields R>
class TableWriter {
 public:
  TableWriter(const Group& parent, const std::string& name, size_t rows) : rows_(rows) {
    const Group group = parent.create_group(name);
    const Dataset axis = create_axis(group, "row", rows);
    R::fields([&]<class T, class Owner>(const Field& field, T Owner::*) {
      const Dataset& column = columns_.emplace_back(create<T>(group, field));
      column.set_attribute("description", std::string(field.description));
    });
    std::vector<Attachment> attachments;
    attachments.reserve(columns_.size());
    for (const Dataset& column : columns_) attachments.push_back({&column, {&axis}});
    attach_scales(attachments);
  }

  size_t size() const { return written_ + window_.size(); }

  void add(const R& record) {
    window_.push_back(record);
    if (window_.size() == window_rows || size() == rows_) flush();
  }

 private:
  template <class T>
  Dataset create(const Group& group, const Field& field) const {
    if constexpr (Named<T>) {
      if (field.coded) return group.create_enum(column_name(field.name), rows_, names(T{}));
    }
    std::optional<Dataset> column;
    detail::with_stored_type<T>(field, [&]<class Stored>(const Stored&) {
      column = group.create<Stored>(column_name(field.name), {rows_});
    });
    return *std::move(column);
  }

  void flush() {
    auto column = columns_.begin();
    R::fields([&]<class T, class Owner>(const Field& field, T Owner::*member) {
      detail::with_stored_type<T>(field, [&]<class Stored>(const Stored&) {
        std::vector<Stored> values(window_.size());
        for (size_t i = 0; i < values.size(); ++i) {
          values[i] = detail::to_stored<Stored>(window_[i].*member);
        }
        column++->write(written_, std::span<const Stored>(values));
      });
    });
    written_ += window_.size();
    window_.clear();
  }

  size_t rows_;
  size_t written_ = 0;
  std::vector<Dataset> columns_;
  std::vector<R> window_;
};

// Reads a table a window of rows at a time, so it is fastest in ascending order. An absent group
// has no rows, and an absent column leaves its member at the initial value.
template <HasFields R>
class TableReader {
 public:
  TableReader(const Group& parent, const std::string& name) {
    if (!parent.has(name)) return;
    const Group group = parent.group(name);
    rows_ = group.dataset("row").stored_rows();
    R::fields([&](const Field& field, auto) {
      const std::string column = column_name(field.name);
      columns_.push_back(group.has(column) ? std::optional(group.dataset(column)) : std::nullopt);
    });
  }

  size_t size() const { return rows_; }

  const R& at(size_t row) {
    if (row - first_ >= window_.size()) move_window(row);
    return window_[row - first_];
  }

 private:
  void move_window(size_t first) {
    if (first >= rows_) throw Error("a row that does not exist is referred to");
    first_ = first;
    window_.resize(std::min(window_rows, rows_ - first));
    auto next = columns_.begin();
    R::fields([&]<class T, class Owner>(const Field& field, T Owner::*member) {
      const std::optional<Dataset>& column = *next++;
      if (!column) return;
      detail::with_stored_type<T>(field, [&]<class Stored>(const Stored&) {
        std::vector<Stored> values(window_.size());
        column->read(first, std::span(values));
        for (size_t i = 0; i < values.size(); ++i) {
          window_[i].*member = detail::from_stored<T>(values[i]);
        }
      });
    });
  }

  size_t rows_ = 0;
  size_t first_ = 0;
  std::vector<std::optional<Dataset>> columns_;
  std::vector<R> window_;
};

// A TableReader that opens its columns only when it is first used.
template <HasFields R>
class LazyTable {
 public:
  LazyTable(const Group& parent, const char* name) : parent_(parent), name_(name) {}

  TableReader<R>* operator->() { return table_ ? &*table_ : &table_.emplace(parent_, name_); }

 private:
  const Group& parent_;
  const char* name_;
  std::optional<TableReader<R>> table_;
};

template <HasFields R>
void write_table(const Group& parent, const std::string& name, const std::vector<R>& records) {
  TableWriter<R> table(parent, name, records.size());
  for (const R& record : records) table.add(record);
}

// Gives a table an attribute `absent_COLUMN` for each column: what a file without it reads as.
template <HasFields R>
void declare_absent_values(const Group& table) {
  const R initial{};
  R::fields([&]<class T, class Owner>(const Field& field, T Owner::*member) {
    detail::with_stored_type<T>(field, [&]<class Stored>(const Stored&) {
      table.set_attribute("absent_" + column_name(field.name),
                          detail::to_stored<Stored>(initial.*member));
    });
  });
}

template <HasFields R>
std::vector<R> read_table(const Group& parent, const std::string& name) {
  TableReader<R> table(parent, name);
  std::vector<R> records;
  records.reserve(table.size());
  for (size_t row = 0; row < table.size(); ++row) records.push_back(table.at(row));
  return records;
}

}  // namespace mlpsweep::h5
