// Times the Gabor transform and its C++ peers on one thread; bench/transform.py makes the tables.
// Each `error` is the largest difference from FFTW's magnitudes, over the largest of them.
#include "jetmatch/gabor/transform.h"

#include <benchmark/benchmark.h>
#include <fftw3.h>
#include <hwy/targets.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "jetmatch/gabor/folded/passes.h"

namespace jetmatch {
namespace {

using std::numbers::pi;

struct Work {
  Bank bank;
  int side;
  int stride;
};

constexpr Work kFullField{{}, 512, 1};

Image noise(int side) {
  Image image(side, side);
  cv::RNG(1).fill(image, cv::RNG::UNIFORM, 0, 255);
  return image;
}

// Out of place, which FFTW does quickest.
class Fftw {
 public:
  Fftw(int side, int sign)
      : in(side, side),
        out(side, side),
        plan_(fftwf_plan_dft_2d(side, side, in.ptr<fftwf_complex>(), out.ptr<fftwf_complex>(), sign,
                                FFTW_MEASURE),
              fftwf_destroy_plan) {}

  void run() { fftwf_execute(plan_.get()); }

  cv::Mat2f in;
  cv::Mat2f out;

 private:
  std::shared_ptr<fftwf_plan_s> plan_;
};

// The usual way: one forward FFT, then a product and a full-size inverse FFT for each kernel.
class FftwTransform {
 public:
  explicit FftwTransform(const Work& work)
      : stride_(work.stride),
        forward_(work.side, FFTW_FORWARD),
        inverse_(work.side, FFTW_BACKWARD) {
    const auto& [bank, side, stride] = work;
    const auto frequency = [n = side](int i) { return 2 * pi * (2 * i < n ? i : i - n) / n; };
    for (int j = 0; j < bank.size(); ++j) {
      const PixelPoint k = bank.wave_vector(j);
      const double rate = bank.sigma * bank.sigma / (2 * dot(k, k));
      cv::Mat2f& kernel = kernels_.emplace_back(side, side);
      for (int i = 0; i < side * side; ++i) {
        const PixelPoint w{frequency(i % side), frequency(i / side)};
        const double value =
            std::exp(-rate * dot(w - k, w - k)) - std::exp(-rate * (dot(w, w) + dot(k, k)));
        // Denormal numbers would slow the peer down.
        kernel(i) = cv::Vec2f::all(std::abs(value) < 1e-12 ? 0 : value * bank.gain / side / side);
      }
      fields_.emplace_back((side - 1) / stride + 1, (side - 1) / stride + 1);
    }
  }

  // One image of magnitudes for each kernel.
  const std::vector<Image>& run(const Image& image) {
    std::copy_n(image[0], image.total(), forward_.in.ptr<std::complex<float>>());
    forward_.run();
    for (std::size_t j = 0; j < kernels_.size(); ++j) {
      cv::multiply(forward_.out, kernels_[j], inverse_.in);
      inverse_.run();
      for (int y = 0, nodes = fields_[j].rows; y < nodes; ++y) {
        const cv::Vec2f* in = inverse_.out[y * stride_];
        float* out = fields_[j][y];
        for (int x = 0; x < nodes; ++x) out[x] = std::sqrt(in[x * stride_].dot(in[x * stride_]));
      }
    }
    return fields_;
  }

 private:
  int stride_;
  Fftw forward_;
  Fftw inverse_;
  std::vector<cv::Mat2f> kernels_;
  std::vector<Image> fields_;
};

double error(const std::vector<float>& jets, const Work& work) {
  cv::Mat expected;
  cv::merge(FftwTransform(work).run(noise(work.side)), expected);
  return cv::norm(jets, expected.reshape(1, 1), cv::NORM_INF | cv::NORM_RELATIVE);
}

void ours(benchmark::State& state, Work work, std::int64_t only_target = 0) {
  hwy::SetSupportedTargetsForTest(only_target);
  const Image image = noise(work.side);
  const GaborTransform transform(work.bank, image.size(), work.stride, Border::kWrap);
  std::vector<float> out(transform.output_size());
  transform.magnitudes(image, out);
  for (auto _ : state) transform.magnitudes(image, out);
  state.counters["error"] = error(out, work);
  state.SetLabel(hwy::TargetName(folded::best_passes().target));
}

void fftw(benchmark::State& state, Work work) {
  const Image image = noise(work.side);
  FftwTransform transform(work);
  for (auto _ : state) transform.run(image);
}

void fftw_inverses(benchmark::State& state, Work work) {
  Fftw inverse(work.side, FFTW_BACKWARD);
  cv::randu(inverse.in, 0, 1);
  for (auto _ : state) {
    for (int j = 0; j < work.bank.size(); ++j) inverse.run();
  }
}

// Kernels end three deviations out, as is usual; that is what the error shows.
void opencv(benchmark::State& state) {
  const Bank& bank = kFullField.bank;
  const int side = kFullField.side;
  std::vector<Image> kernels;
  for (int j = 0; j < bank.size(); ++j) {
    const PixelPoint k = bank.wave_vector(j);
    const double width = bank.sigma / length(k);
    const int size = 2 * static_cast<int>(std::lround(3 * width)) + 1;
    for (const double phase : {0.0, pi / 2}) {
      kernels.emplace_back(cv::getGaborKernel({size, size}, width, std::atan2(k.y, k.x),
                                              2 * pi / length(k), 1, phase, CV_32F) *
                           (bank.gain / (2 * pi * width * width)));
    }
  }
  // filter2D cannot wrap, but it does read the pixels around a part of an image.
  const int margin = kernels.back().cols / 2;
  Image framed;
  cv::copyMakeBorder(noise(side) - 127.5, framed, margin, margin, margin, margin, cv::BORDER_WRAP);
  const Image image = framed({margin, margin, side, side});
  std::vector<Image> parts(kernels.size());
  for (auto _ : state) {
    for (std::size_t i = 0; i < parts.size(); ++i) cv::filter2D(image, parts[i], -1, kernels[i]);
  }
  std::vector<float> out;
  for (int i = 0; i < side * side; ++i) {
    for (int j = 0; j < bank.size(); ++j) {
      out.push_back(std::hypot(parts[2 * j](i), parts[2 * j + 1](i)));
    }
  }
  state.counters["error"] = error(out, kFullField);
}

void only_writing(benchmark::State& state) {
  std::vector<float> out(std::size_t{1} * kFullField.side * kFullField.side *
                         kFullField.bank.size());
  for (auto _ : state) {
    std::ranges::fill(out, 1.0F);
    benchmark::DoNotOptimize(out.data());
    benchmark::ClobberMemory();
  }
}

}  // namespace
}  // namespace jetmatch

int main(int argc, char** argv) {
  using namespace jetmatch;
  const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  cv::setNumThreads(1);
  // A fixed count, so that checking the output is not repeated while a count is searched for.
  const auto add = [](const std::string& name, int calls, auto... what) {
    benchmark::RegisterBenchmark(name.c_str(), what...)->Iterations(calls);
  };
  const auto add_pair = [&](const std::string& name, Work work, int calls) {
    add("ours/" + name, calls, ours, work, 0);
    add("fftw/" + name, calls / 10, fftw, work);
    add("inverses/" + name, calls / 10, fftw_inverses, work);
  };
  add_pair("strided", {{}, 512, 4}, 100);
  add_pair("full", kFullField, 50);
  add_pair("biederman", {{.clockwise = false}, 256, 20}, 400);
  add_pair("placement", {{.scales = 4, .sigma = 2.6}, 96, 4}, 2000);
  add("portable", 20, ours, Work{{}, 512, 4}, HWY_STATIC_TARGET);
  // Many processors have nothing wider.
  add("avx2/strided", 100, ours, Work{{}, 512, 4}, hwy::SupportedTargets() & HWY_AVX2);
  add("avx2/full", 50, ours, kFullField, hwy::SupportedTargets() & HWY_AVX2);
  add("opencv", 1, opencv);
  add("writing", 50, only_writing);
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
