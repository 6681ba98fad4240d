#include "kernels/cpu/pooling.h"

#include <algorithm>

#include "kernels/cpu/parallel.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/pooling.cc"
#include <hwy/foreach_target.h>  // Compiles this file again for each SIMD target.
#include "kernels/cpu/vectors-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace tic::kernels::cpu::HWY_NAMESPACE {
namespace {

using formulas::Range;
using formulas::Sweep;

// The cells of one window that lie on the image, as offsets into x.
struct Cells {
  int64_t first;
  int64_t rows;
  int64_t columns;
  int64_t row_step;
  int64_t column_step;
};

Cells cells_of(const Sweep& sweep, int64_t image, int64_t out_y, int64_t out_x) {
  const Range rows = inputs_of(sweep.rows, out_y);
  const Range columns = inputs_of(sweep.columns, out_x);
  const int64_t row_step = sweep.columns.input * sweep.channels;
  return {(image * sweep.rows.input + rows.begin) * row_step + columns.begin * sweep.channels,
          length(rows), length(columns), row_step, sweep.channels};
}

template <typename Visit>
HWY_INLINE void for_each_cell(Cells cells, const Visit& visit) {
  for (int64_t row = 0; row < cells.rows; ++row) {
    for (int64_t column = 0; column < cells.columns; ++column) {
      visit(cells.first + row * cells.row_step + column * cells.column_step);
    }
  }
}

// Calls visit(offset into y, cells) for every window, in parallel.
template <typename Visit>
void for_each_window(const Sweep& sweep, const Visit& visit) {
  const int64_t width = sweep.columns.output;
  const int64_t values_read = width * sweep.rows.window * sweep.columns.window * sweep.channels;
  parallel_for(sweep.batch * sweep.rows.output, values_read, [&](const Share& share) {
    for (int64_t row = share.begin; row < share.end; ++row) {
      const int64_t image = row / sweep.rows.output;
      const int64_t out_y = row % sweep.rows.output;
      for (int64_t out_x = 0; out_x < width; ++out_x) {
        visit((row * width + out_x) * sweep.channels, cells_of(sweep, image, out_y, out_x));
      }
    }
  });
}

template <typename D, typename T>
HWY_INLINE hn::Vec<D> largest(D d, Cells cells, const T* x) {
  auto maximum = load(d, x + cells.first);
  for_each_cell(cells, [&](int64_t at) HWY_ATTR { maximum = hn::Max(maximum, load(d, x + at)); });
  return maximum;
}

template <typename T>
void max_pool_elements(const Sweep& sweep, const T* x, T* y) {
  for_each_window(sweep, [=](int64_t output, Cells cells) HWY_ATTR {
    for_each_vector(sweep.channels, [=](auto d, int64_t c) HWY_ATTR {
      store(d, largest(d, cells, x + c), y + output + c);
    });
  });
}

// Gives one window's gradient to its first maximum, in `depth` channels.
template <typename T>
void scatter_to_maximum(Cells cells, int64_t depth, const T* dy, const T* x, T* dx) {
  for_each_vector(depth, [=](auto d, int64_t c) HWY_ATTR {
    const auto maximum = largest(d, cells, x + c);
    auto remaining = load(d, dy + c);
    for_each_cell(cells, [&](int64_t at) HWY_ATTR {
      const auto is_maximum = hn::Eq(load(d, x + at + c), maximum);
      add_to(d, dx + at + c, hn::IfThenElseZero(is_maximum, remaining));
      remaining = hn::IfThenZeroElse(is_maximum, remaining);
    });
  });
}

template <typename T>
void max_pool_grad_slab(const Sweep& sweep, int64_t image, int64_t depth, const T* dy, const T* x,
                        T* dx) {
  const auto& [batch, channels, rows, columns] = sweep;
  const int64_t pixels = rows.input * columns.input;
  int64_t cleared = 0;
  const auto clear_up_to = [&](int64_t pixel) {
    for (; cleared < pixel; ++cleared) {
      std::fill_n(dx + (image * pixels + cleared) * sweep.channels, depth, T{});
    }
  };
  for (int64_t out_y = 0; out_y < rows.output; ++out_y) {
    clear_up_to(inputs_of(rows, out_y).end * columns.input);  // Just before use, to stay in cache.
    for (int64_t out_x = 0; out_x < columns.output; ++out_x) {
      const int64_t output = ((image * rows.output + out_y) * columns.output + out_x) * channels;
      scatter_to_maximum(cells_of(sweep, image, out_y, out_x), depth, dy + output, x, dx);
    }
  }
  clear_up_to(pixels);
}

// Windows overlap, so one image's windows cannot be split among workers.
template <typename T>
void max_pool_grad_elements(const Sweep& sweep, const T* dy, const T* x, T* dx) {
  const int64_t pixels = sweep.rows.input * sweep.columns.input;
  parallel_for_images(sweep.batch, pixels, sweep.channels, [&](const Slab& slab) {
    const int64_t c = slab.first_channel;
    max_pool_grad_slab(sweep, slab.image, slab.depth, dy + c, x + c, dx + c);
  });
}

template <typename T>
void average_window(Cells cells, int64_t depth, const T* x, T* y) {
  const float share = 1.0F / (cells.rows * cells.columns);
  for_each_vector(depth, [=](auto d, int64_t c) HWY_ATTR {
    auto sum = hn::Zero(d);
    for_each_cell(cells, [&](int64_t at) HWY_ATTR { sum = hn::Add(sum, load(d, x + at + c)); });
    store(d, hn::Mul(sum, hn::Set(d, share)), y + c);
  });
}

template <typename T>
void avg_pool_elements(const Sweep& sweep, const T* x, T* y) {
  if (sweep.rows.output * sweep.columns.output > 1) {
    return for_each_window(sweep, [=](int64_t output, Cells cells) HWY_ATTR {
      average_window(cells, sweep.channels, x, y + output);
    });
  }
  const int64_t pixels = sweep.rows.input * sweep.columns.input;
  parallel_for_images(sweep.batch, pixels, sweep.channels, [&](const Slab& slab) {
    const int64_t c = slab.first_channel;
    average_window(cells_of(sweep, slab.image, 0, 0), slab.depth, x + c,
                   y + slab.image * sweep.channels + c);
  });
}

// One pixel of dx gathers from the windows that cover it. `dy` is its own image's.
template <typename T>
void avg_pool_grad_pixel(const Sweep& sweep, int64_t in_y, int64_t in_x, const T* dy, T* dx) {
  const Range rows = outputs_of(sweep.rows, in_y);
  const Range columns = outputs_of(sweep.columns, in_x);
  constexpr int64_t kMaxDepth = 1024;  // Of the sums, which stay floats until the end.
  for (int64_t first = 0; first < sweep.channels; first += kMaxDepth) {
    const int64_t depth = std::min(kMaxDepth, sweep.channels - first);
    float sums[kMaxDepth];
    std::fill_n(sums, depth, 0);
    for (int64_t out_y = rows.begin; out_y < rows.end; ++out_y) {
      for (int64_t out_x = columns.begin; out_x < columns.end; ++out_x) {
        const Cells cells = cells_of(sweep, 0, out_y, out_x);
        const float share = 1.0F / (cells.rows * cells.columns);
        const T* from = dy + (out_y * sweep.columns.output + out_x) * sweep.channels + first;
        for_each_vector(depth, [=, &sums](auto d, int64_t c) HWY_ATTR {
          add_product_to(d, sums + c, load(d, from + c), hn::Set(d, share));
        });
      }
    }
    for_each_vector(depth, [=, &sums](auto d, int64_t c)
                               HWY_ATTR { store(d, load(d, sums + c), dx + first + c); });
  }
}

template <typename T>
void avg_pool_grad_elements(const Sweep& sweep, const T* dy, T* dx) {
  const int64_t row_length = sweep.columns.input * sweep.channels;
  const int64_t dy_image_size = sweep.rows.output * sweep.columns.output * sweep.channels;
  // As in a global pool, where one window spans the width.
  const bool rows_are_uniform =
      sweep.columns.output == 1 && length(inputs_of(sweep.columns, 0)) == sweep.columns.input;
  parallel_for(sweep.batch * sweep.rows.input, row_length, [&](const Share& share) {
    for (int64_t row = share.begin; row < share.end; ++row) {
      T* first = dx + row * row_length;
      for (int64_t in_x = 0; in_x < sweep.columns.input; ++in_x) {
        T* pixel = first + in_x * sweep.channels;
        if (in_x > 0 && rows_are_uniform) {
          std::copy_n(first, sweep.channels, pixel);
        } else {
          avg_pool_grad_pixel(sweep, row % sweep.rows.input, in_x,
                              dy + row / sweep.rows.input * dy_image_size, pixel);
        }
      }
    }
  });
}

void max_pool(const Sweep& sweep, Element element, const void* x, void* y) {
  with_element(element, [&]<typename T>(T) {
    max_pool_elements(sweep, static_cast<const T*>(x), static_cast<T*>(y));
  });
}

void max_pool_grad(const Sweep& sweep, Element element, const void* dy, const void* x, void* dx) {
  with_element(element, [&]<typename T>(T) {
    max_pool_grad_elements(sweep, static_cast<const T*>(dy), static_cast<const T*>(x),
                           static_cast<T*>(dx));
  });
}

void avg_pool(const Sweep& sweep, Element element, const void* x, void* y) {
  with_element(element, [&]<typename T>(T) {
    avg_pool_elements(sweep, static_cast<const T*>(x), static_cast<T*>(y));
  });
}

void avg_pool_grad(const Sweep& sweep, Element element, const void* dy, void* dx) {
  with_element(element, [&]<typename T>(T) {
    avg_pool_grad_elements(sweep, static_cast<const T*>(dy), static_cast<T*>(dx));
  });
}

}  // namespace
}  // namespace tic::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tic::kernels::cpu {

HWY_EXPORT(max_pool);
void max_pool(const formulas::Sweep& sweep, Element element, const void* x, void* y) {
  HWY_DYNAMIC_DISPATCH(max_pool)(sweep, element, x, y);
}

HWY_EXPORT(max_pool_grad);
void max_pool_grad(const formulas::Sweep& sweep, Element element, const void* dy, const void* x,
                   void* dx) {
  HWY_DYNAMIC_DISPATCH(max_pool_grad)(sweep, element, dy, x, dx);
}

HWY_EXPORT(avg_pool);
void avg_pool(const formulas::Sweep& sweep, Element element, const void* x, void* y) {
  HWY_DYNAMIC_DISPATCH(avg_pool)(sweep, element, x, y);
}

HWY_EXPORT(avg_pool_grad);
void avg_pool_grad(const formulas::Sweep& sweep, Element element, const void* dy, void* dx) {
  HWY_DYNAMIC_DISPATCH(avg_pool_grad)(sweep, element, dy, dx);
}

}  // namespace tic::kernels::cpu
#endif
