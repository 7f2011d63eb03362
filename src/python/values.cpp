#include "values.hpp"

namespace mlpsweep::python {

BorrowedFrame::BorrowedFrame(const py::handle& frame) {
  frame_.has_names = frame.attr("has_names").cast<bool>();
  for (const py::handle block : frame.attr("blocks")) {
    const py::buffer_info& values =
        buffers_.emplace_back(block.attr("values").cast<py::buffer>().request());
    const bool fits = values.format == "d" && (values.ndim == 1 || values.ndim == 2) &&
                      (buffers_.size() == 1 || values.shape[0] == buffers_.front().shape[0]);
    if (!fits) throw std::invalid_argument("a frame's blocks must be doubles, with equal rows");
    frame_.rows = static_cast<size_t>(values.shape[0]);

    constexpr py::ssize_t item = sizeof(double);
    FrameColumn column{.name = block.attr("name").cast<std::string>(),
                       .type = static_cast<FrameColumn::Type>(block.attr("type").cast<int>()),
                       .values = static_cast<const double*>(values.ptr),
                       .stride = values.strides[0] / item};
    for (const py::handle label : block.attr("labels"))
      column.labels.push_back(label.cast<std::string>());
    for (py::ssize_t left = values.ndim == 2 ? values.shape[1] : 1; left > 0; --left) {
      if (!frame_.has_names) column.name = std::to_string(frame_.columns.size() + 1);
      frame_.columns.push_back(column);
      if (left > 1) column.values += values.strides[1] / item;
    }
  }
}

py::str to_text(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace");
  if (decoded == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(decoded);
}

py::object to_memory(std::span<const std::byte> bytes, const std::string& format) {
  const py::bytearray copy(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return py::memoryview(copy).attr("cast")(format);
}

}  // namespace mlpsweep::python
