// The arithmetic on entries that several kernels share.
#pragma once

#include "common.cuh"

namespace {

INLINE double exp_above(double x, double floor) { return x < floor ? 0 : exp(x); }

struct LinearSum {
  static constexpr double kZero = 0;
  static constexpr double kOne = 1;
  double sum = 0;

  INLINE void add(double left, double right) { sum = fma(left, right, sum); }
  INLINE void join_partner(int bits) { sum += from_partner(sum, bits); }
  INLINE double value() const { return sum; }
};

// Stands for sum * exp(top). Rescaling as the top rises reads each term once, for one exp.
struct LogSum {
  static constexpr double kZero = -kInfinity;
  static constexpr double kOne = 0;
  double top = kZero;
  double sum = 0;

  INLINE void join(double other_top, double other_sum) {
    if (top == kZero) {
      top = other_top;
      sum = other_sum;
    } else if (other_top != kZero) {
      const double ratio = exp(-fabs(other_top - top));
      const bool rises = other_top > top;
      sum = rises ? fma(sum, ratio, other_sum) : fma(other_sum, ratio, sum);
      top = rises ? other_top : top;
    }
  }
  INLINE void add(double left, double right) { join(left + right, 1); }
  INLINE void join_partner(int bits) { join(from_partner(top, bits), from_partner(sum, bits)); }
  INLINE double value() const { return sum <= 1 ? top : top + log(sum); }
};

}  // namespace
