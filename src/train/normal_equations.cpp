#include "normal_equations.hpp"

#include <cmath>

#include "dual_equations.hpp"
#include "mlpsweep/kernels/cholesky.hpp"
#include "primal_equations.hpp"

namespace mlpsweep {
namespace {

enum class Form { plain, factored, dual };

Form form_for(const Architecture& net, size_t rows, double decay) {
  if (decay == 0 && rows * net.outputs < net.weight_count()) return Form::dual;
  return net.hidden_layers() == 1 && net.output == Activation::linear ? Form::factored
                                                                      : Form::plain;
}

}  // namespace

template <class T>
const T* ShiftedSystem<T>::solve() {
  const bool is_definite = kernels_.solve(system_.view().left(size() + 1), shift_.data(),
                                          work_.view(), solution_.data());
  return is_definite ? solution_.data() : nullptr;
}

template <class T>
std::optional<double> ShiftedSystem<T>::effective_rank(double shift) const {
  std::optional<Cholesky> factor = Cholesky::of(system_.view(), std::vector(size(), shift));
  if (!factor) return std::nullopt;
  return static_cast<double>(size()) - shift * std::move(*factor).inverse_trace();
}

template <class T>
std::unique_ptr<NormalEquations<T>> make_normal_equations(const Training<T>& training) {
  const Form form =
      form_for(training.net.architecture, training.rows.count(), training.options.decay);
  if (form == Form::dual) return std::make_unique<DualEquations<T>>(training);
  if (form == Form::factored) return std::make_unique<FactoredEquations<T>>(training);
  return std::make_unique<PlainEquations<T>>(training);
}

Cost normal_equations_cost(const Architecture& net, size_t rows, const TrainerOptions& options) {
  const Form form = form_for(net, rows, options.decay);
  const auto weights = static_cast<double>(net.weight_count());
  const auto residuals = static_cast<double>(rows * net.outputs);
  const double size = form == Form::dual ? residuals : weights;
  const double gram = form == Form::factored ? std::pow(static_cast<double>(factor_count(net)), 2) *
                                                   static_cast<double>(rows)
                                             : size * weights * residuals;
  const double jacobian = weights * (form == Form::dual ? 2 * residuals : double{block_rows});
  return {.operations = gram / 2 + std::pow(size, 3) / 3 + 4 * weights * static_cast<double>(rows),
          .values = 3 * size * size + jacobian};
}

template class ShiftedSystem<float>;
template class ShiftedSystem<double>;
template std::unique_ptr<NormalEquations<float>> make_normal_equations(const Training<float>&);
template std::unique_ptr<NormalEquations<double>> make_normal_equations(const Training<double>&);

}  // namespace mlpsweep
