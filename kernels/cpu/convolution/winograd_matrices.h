#pragma once

#include <array>

// Winograd's minimal filtering along one axis (Lavin and Gray, arXiv:1509.09308):
//
//   outputs = Output * ((Weights * taps) . (Input * inputs))
//
// It evaluates both factors as polynomials at a few points, and so takes a multiplication for each
// point instead of one for each output and tap.
namespace tic::kernels::cpu::winograd {

constexpr int kMaxPoints = 9;

struct Algorithm {
  int outputs;
  int taps;
  double error_gain;  // By how much it amplifies the typical rounding error of its products.
  std::array<double, kMaxPoints - 1> finite_points;  // The last point is infinity.

  constexpr int points() const { return outputs + taps - 1; }
};

// The points are the multiples of 1/8 with the least gain.
inline constexpr Algorithm kAlgorithms[] = {
    {1, 1, 1.0, {}},
    {4, 2, 1.7, {0.375, -0.375, 1.25, -1.25}},
    {2, 3, 1.3, {0, 1, -1}},
    {4, 3, 2.2, {0, 0.625, -0.625, 1.5, -1.5}},
    {5, 3, 3.1, {0.25, -0.25, 0.875, -0.875, 1.75, -1.75}},
    {4, 5, 4.4, {0, 0.5, -0.5, 1, -1, 2, -2}},
    {3, 7, 7.0, {0.25, -0.25, 0.625, -0.625, 1.125, -1.125, 2.25, -2.25}}};

// The gains of two axes multiply. Up to this, results stay within 1e-5 of the largest.
constexpr double kMaxErrorGain = 20;
// Up to this, they stay within what storing them twice in bfloat16 may lose.
constexpr double kMaxErrorGainInBfloat16 = 1.7;

// The last two are the transposes, which carry gradients.
enum class Kind { kInput, kWeights, kOutput, kWeightsBack, kOutputBack };
constexpr int kKinds = 5;

struct Matrix {
  int rows;
  int columns;
  std::array<std::array<double, kMaxPoints>, kMaxPoints> at{};
};

constexpr Matrix transposed(const Matrix& matrix) {
  Matrix result{matrix.columns, matrix.rows};
  for (int i = 0; i < matrix.rows; ++i) {
    for (int j = 0; j < matrix.columns; ++j) result.at[j][i] = matrix.at[i][j];
  }
  return result;
}

// Evaluates a polynomial with this many coefficients at each point.
constexpr Matrix evaluation(const Algorithm& algorithm, int coefficients) {
  const int infinity = algorithm.points() - 1;
  Matrix matrix{algorithm.points(), coefficients};
  for (int i = 0; i < infinity; ++i) {
    matrix.at[i][0] = 1;
    for (int j = 1; j < coefficients; ++j) {
      matrix.at[i][j] = matrix.at[i][j - 1] * algorithm.finite_points[i];
    }
  }
  matrix.at[infinity][coefficients - 1] = 1;
  return matrix;
}

// Row i is the polynomial whose roots are the finite points other than point i.
constexpr Matrix input_matrix(const Algorithm& algorithm) {
  const int points = algorithm.points();
  Matrix matrix{points, points};
  for (int i = 0; i < points; ++i) {
    auto& polynomial = matrix.at[i];
    polynomial[0] = 1;
    for (int root = 0; root < points - 1; ++root) {
      if (root == i) continue;
      for (int j = points - 1; j >= 0; --j) {
        const double shifted = j > 0 ? polynomial[j - 1] : 0;
        polynomial[j] = shifted - polynomial[j] * algorithm.finite_points[root];
      }
    }
  }
  return matrix;
}

// It also takes the divisions of Lagrange's interpolation, which leaves the other two exact.
constexpr Matrix weights_matrix(const Algorithm& algorithm) {
  const auto& points = algorithm.finite_points;
  Matrix matrix = evaluation(algorithm, algorithm.taps);
  for (int i = 0; i < algorithm.points() - 1; ++i) {
    for (int other = 0; other < algorithm.points() - 1; ++other) {
      if (other == i) continue;
      for (double& value : matrix.at[i]) value /= points[i] - points[other];
    }
  }
  return matrix;
}

constexpr Matrix matrix_of(const Algorithm& algorithm, Kind kind) {
  if (kind == Kind::kInput) return input_matrix(algorithm);
  if (kind == Kind::kWeights) return weights_matrix(algorithm);
  if (kind == Kind::kWeightsBack) return transposed(weights_matrix(algorithm));
  const Matrix output_back = evaluation(algorithm, algorithm.outputs);
  return kind == Kind::kOutputBack ? output_back : transposed(output_back);
}

}  // namespace tic::kernels::cpu::winograd
