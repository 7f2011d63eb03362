// Per-pattern backprop with logistic neurons, as two peers do it, for peers.py to call. Each trains
// the arrays that it is given, and returns the mean loss of a row at the end. `w` is outputs x
// inputs.
#include <cblas.h>
#include <floatfann.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <vector>

struct Work {
  int rows, inputs, hidden, outputs, epochs;
  double rate;
  const double *x, *t;
  double *w0, *b0, *w1, *b1;
  double seconds;  // Of training alone; set by the call.
};

namespace {

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

void layer(const double* w, const double* b, const double* in, int inputs,
           std::vector<double>& out) {
  std::copy_n(b, out.size(), out.begin());
  cblas_dgemv(CblasRowMajor, CblasNoTrans, static_cast<int>(out.size()), inputs, 1, w, inputs, in,
              1, 1, out.data(), 1);
  for (double& value : out) value = 1 / (1 + std::exp(-value));
}

void update(double* w, double* b, const double* in, int inputs, const std::vector<double>& deltas,
            double rate) {
  const int outputs = static_cast<int>(deltas.size());
  cblas_dger(CblasRowMajor, outputs, inputs, rate, deltas.data(), 1, in, 1, w, inputs);
  cblas_daxpy(outputs, rate, deltas.data(), 1, b, 1);
}

}  // namespace

// The textbook loop on OpenBLAS: gemv and ger for each pattern.
extern "C" double textbook(Work* work) {
  const auto [rows, inputs, hidden, outputs, epochs, rate, x, t, w0, b0, w1, b1, unused] = *work;
  std::vector<double> h(hidden);
  std::vector<double> y(outputs);
  std::vector<double> hidden_deltas(hidden);
  std::vector<double> deltas(outputs);
  const double start = cpu_seconds();
  double loss = 0;
  for (int epoch = 0; epoch <= epochs; ++epoch) {
    const bool scoring = epoch == epochs;
    if (scoring) work->seconds = cpu_seconds() - start;
    for (long row = 0; row < rows; ++row) {
      layer(w0, b0, x + row * inputs, inputs, h);
      layer(w1, b1, h.data(), hidden, y);
      for (int k = 0; k < outputs; ++k) {
        const double error = t[row * outputs + k] - y[k];
        deltas[k] = error * y[k] * (1 - y[k]);
        if (scoring) loss += error * error / 2;
      }
      if (scoring) continue;
      cblas_dgemv(CblasRowMajor, CblasTrans, outputs, hidden, 1, w1, hidden, deltas.data(), 1, 0,
                  hidden_deltas.data(), 1);
      for (int j = 0; j < hidden; ++j) hidden_deltas[j] *= h[j] * (1 - h[j]);
      update(w1, b1, h.data(), hidden, deltas, rate);
      update(w0, b0, x + row * inputs, inputs, hidden_deltas, rate);
    }
  }
  return loss / rows;
}

// FANN's incremental training, in float32. Its sigmoid at steepness 0.5 is the logistic.
extern "C" double fann(Work* work) {
  const auto [rows, inputs, hidden, outputs, epochs, rate, x, t, w0, b0, w1, b1, unused] = *work;
  struct fann* net = fann_create_standard(3, inputs, hidden, outputs);
  fann_set_activation_function_hidden(net, FANN_SIGMOID);
  fann_set_activation_function_output(net, FANN_SIGMOID);
  fann_set_training_algorithm(net, FANN_TRAIN_INCREMENTAL);
  fann_set_train_error_function(net, FANN_ERRORFUNC_LINEAR);
  fann_set_learning_rate(net, static_cast<float>(rate));
  fann_type* weight = net->weights;  // Neuron by neuron, each with its bias last.
  for (long j = 0; j < hidden; ++j, *weight++ = static_cast<float>(b0[j - 1]))
    weight = std::copy_n(w0 + j * inputs, inputs, weight);
  for (long k = 0; k < outputs; ++k, *weight++ = static_cast<float>(b1[k - 1]))
    weight = std::copy_n(w1 + k * hidden, hidden, weight);
  fann_train_data* data = fann_create_train(rows, inputs, outputs);
  std::copy_n(x, long{rows} * inputs, data->input[0]);
  std::copy_n(t, long{rows} * outputs, data->output[0]);

  const double start = cpu_seconds();
  for (int epoch = 0; epoch < epochs; ++epoch) fann_train_epoch(net, data);
  work->seconds = cpu_seconds() - start;
  const double loss = fann_test_data(net, data) * static_cast<double>(outputs) / 2;
  fann_destroy_train(data);
  fann_destroy(net);
  return loss;
}
