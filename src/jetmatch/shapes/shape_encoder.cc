#include "jetmatch/shapes/shape_encoder.h"

#include <fmt/format.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <deque>
#include <mutex>
#include <numeric>
#include <opencv2/core.hpp>
#include <stdexcept>

#include "jetmatch/gabor/end_stopping.h"

namespace jetmatch {
namespace {

// Images that keep their own sizes could otherwise leave one plan each.
constexpr std::size_t kPlansKept = 4;

// The same image with its content `offset` further right and down, continued as `border` says.
Image shifted(const Image& image, cv::Point offset, Border border) {
  if (offset == cv::Point()) return image;
  Image result;
  const bool wraps = border == Border::kWrap;
  cv::copyMakeBorder(image, result, offset.y, 0, offset.x, 0,
                     (wraps ? cv::BORDER_WRAP : cv::BORDER_REPLICATE) | cv::BORDER_ISOLATED);
  return wraps ? result(cv::Rect({}, image.size())).clone() : result;
}

LargeVector<float> cell_values(std::span<const Response> responses, const ShapeModel& model) {
  LargeVector<float> values(responses.size() * (model.cells == Cells::kSimple ? 2 : 1));
  if (model.cells == Cells::kComplex) {
    std::ranges::transform(responses, values.begin(), [](Response r) { return magnitude(r); });
  } else if (model.cells == Cells::kCosine) {
    std::ranges::transform(responses, values.begin(),
                           [](Response r) { return std::max(r.real(), 0.0F); });
  } else {
    const std::size_t kernels = model.bank().size();
    for (std::size_t first = 0; first < responses.size(); first += kernels) {
      for (std::size_t j = 0; j < kernels; ++j) {
        values[2 * first + j] = responses[first + j].real();
        values[2 * first + kernels + j] = responses[first + j].imag();
      }
    }
  }
  return values;
}

// Raises each value's size to `power`, keeping its sign.
void compress(std::span<float> values, double power) {
  const auto apply = [&](const auto& raise) {
    for (float& value : values) value = std::copysign(raise(std::abs(value)), value);
  };
  if (power == 0.5) {
    apply([](float size) { return std::sqrt(size); });
  } else {
    apply([exponent = static_cast<float>(power)](float size) { return std::pow(size, exponent); });
  }
}

LargeVector<float> interleaved(const std::vector<Image>& planes) {
  const int count = static_cast<int>(planes.size());
  Image rows(count, static_cast<int>(planes.front().total()));
  for (int i = 0; i < count; ++i) std::ranges::copy_n(planes[i][0], rows.cols, rows[i]);
  LargeVector<float> values(rows.total());
  cv::transpose(rows, cv::Mat(rows.cols, count, CV_32F, values.data()));
  return values;
}

// Pooling lets a contour move a little unnoticed. Balance offsets the fall of pictures' spectra,
// by which the coarsest scale would outweigh the rest.
void pool_and_balance(Activations& field, const ShapeModel& model) {
  // Signed values would cancel.
  const double pooling = model.cells == Cells::kSimple ? 0 : model.pooling;
  if (pooling == 0 && model.balance == 0) return;
  std::vector<Image> planes = planes_of(field.transform, field.values);
  const int kernels = model.bank().size();
  for (int j = 0; j < std::ssize(planes); ++j) {
    const bool is_vertex = model.cells != Cells::kSimple && j >= kernels;
    const int scale = is_vertex ? model.scales / 2 : j % kernels / model.orientations;
    planes[j] = blurred(planes[j], pooling / field.transform.stride());
    planes[j] *= std::pow(model.k_step, model.balance * scale);
  }
  field.values = interleaved(planes);
}

std::vector<Image> grouped(const std::vector<Image>& raw, const ShapeModel& model,
                           const std::optional<Extension>& extension, int stride) {
  const Bank bank = model.bank();
  std::vector<Image> planes;
  for (const Image& plane : raw) planes.push_back(plane.clone());
  for (int first = 0; extension && first < bank.size(); first += bank.orientations) {
    const auto excitation = extension->excitation(std::span(raw).subspan(first, bank.orientations));
    for (int u = 0; u < bank.orientations; ++u)
      planes[first + u] += model.field_gain * excitation[u];
  }
  EndStopped stopped;
  if (model.end_stopping > 0 || model.vertices > 0) stopped = end_stopped(bank, raw, stride);
  for (int j = 0; model.end_stopping > 0 && j < bank.size(); ++j) {
    planes[j] += model.end_stopping * (stopped.ends[j] + stopped.curves[j]);
  }
  if (model.inhibition > 0) inhibit_across_orientations(bank, planes, model.inhibition);
  if (model.vertices > 0) {
    for (const Image& plane : vertices_and_curvature(bank, raw, stopped, stride)) {
      planes.emplace_back(model.vertices * plane);
    }
  }
  return planes;
}

}  // namespace

void check_activations(cv::Size size, int stride, const ShapeModel& model) {
  if (static_cast<std::size_t>(size.area()) / stride / stride * model.channels() >
      kMaxActivations) {
    throw std::invalid_argument(fmt::format(
        "{} x {} px with {} values every {} px is more than {} values. Lower --size, or raise "
        "--stride or --sampling.",
        size.width, size.height, model.channels(), stride, kMaxActivations));
  }
}

int stride_for(const ShapeModel& model, int spacing) {
  int stride = model.sampling;
  while (spacing % stride != 0) --stride;
  return stride;
}

std::vector<Image> planes_of(const GaborTransform& transform, std::span<const float> values) {
  const int cells = transform.rows() * transform.columns();
  const int count = static_cast<int>(values.size() / cells);
  Image rows;
  cv::transpose(cv::Mat(cells, count, CV_32F, const_cast<float*>(values.data())), rows);
  std::vector<Image> planes;
  for (int i = 0; i < count; ++i) planes.emplace_back(rows.row(i).reshape(1, transform.rows()));
  return planes;
}

struct ShapeEncoder::Plan {
  cv::Size size;
  GaborTransform transform;
  std::optional<Extension> extension;
};

struct ShapeEncoder::Plans {
  std::mutex mutex;
  std::deque<std::shared_ptr<const Plan>> recent;
};

ShapeEncoder::ShapeEncoder(const ShapeModel& model)
    : model_(model), plans_(std::make_shared<Plans>()) {
  model_.check();
}

std::shared_ptr<const ShapeEncoder::Plan> ShapeEncoder::plan(cv::Size size, int stride) const {
  const std::scoped_lock lock(plans_->mutex);
  auto& recent = plans_->recent;
  for (const auto& kept : recent) {
    if (kept->size == size && kept->transform.stride() == stride) return kept;
  }
  if (recent.size() == kPlansKept) recent.pop_front();
  // A thread that holds the lock must not take up another image while it waits in an inner loop.
  tbb::this_task_arena::isolate([&] {
    Plan made{size, GaborTransform(model_.bank(), size, stride, model_.border)};
    if (model_.field != FieldKind::kNone) {
      made.extension.emplace(model_.extension_field(), model_.bank(),
                             cv::Size(made.transform.columns(), made.transform.rows()), stride);
    }
    recent.push_back(std::make_shared<const Plan>(std::move(made)));
  });
  return recent.back();
}

Activations ShapeEncoder::activate(const Image& image, int stride, cv::Point anchor,
                                   bool phases) const {
  check_activations(image.size(), stride, model_);
  // A wrapped image is rolled to start at the anchor's cell, so that no later cell is lost.
  const cv::Point back(anchor.x % stride, anchor.y % stride);
  const bool wraps = model_.border == Border::kWrap;
  const cv::Point offset =
      wraps ? -back : cv::Point((stride - back.x) % stride, (stride - back.y) % stride);
  const Image input = shifted(
      image,
      wraps ? cv::Point((image.cols - back.x) % image.cols, (image.rows - back.y) % image.rows)
            : offset,
      model_.border);

  const std::shared_ptr<const Plan> used = plan(input.size(), stride);
  Activations result{used->transform, offset};
  if (model_.cells == Cells::kComplex && !phases) {
    result.values.resize(used->transform.output_size());
    used->transform.magnitudes(input, result.values);
  } else if (model_.cells == Cells::kCosine && !phases) {
    // In place, since the responses alone may take most of the memory.
    LargeVector<float>& values = result.values;
    const std::size_t count = used->transform.output_size();
    values.resize(2 * count);
    used->transform.responses(input, {reinterpret_cast<Response*>(values.data()), count});
    for (std::size_t i = 0; i < count; ++i) values[i] = std::max(values[2 * i], 0.0F);
    values.resize(count);
  } else {
    std::vector<Response> responses(used->transform.output_size());
    used->transform.responses(input, responses);
    result.values = cell_values(responses, model_);
    if (phases) result.responses = std::move(responses);
  }
  if (model_.has_grouping()) {
    result.raw = std::move(result.values);
    result.values = interleaved(
        grouped(planes_of(used->transform, result.raw), model_, used->extension, stride));
  }
  return result;
}

Description ShapeEncoder::describe(const Image& image, cv::Rect seen) const {
  if (seen.empty()) seen = {{}, image.size()};
  const Lattice lattice = model_.lattice(seen);
  const int stride =
      stride_for(model_, std::gcd(cvRound(lattice.spacing.x), cvRound(lattice.spacing.y)));
  Activations activations =
      activate(seen.size() == image.size() ? image : image(seen).clone(), stride,
               cv::Point(cvRound(lattice.first.x), cvRound(lattice.first.y)) - seen.tl(),
               model_.needs_phases());
  pool_and_balance(activations, model_);
  double noise = rounding_noise(model_.bank(), image);
  if (model_.power != 1) {
    compress(activations.values, model_.power);
    noise = std::pow(noise, model_.power);
  }
  Description result{
      .field = {activations.transform, activations.values, model_.blank, noise,
                std::move(activations.responses)},
      .offset = {1.0 * activations.offset.x - seen.x, 1.0 * activations.offset.y - seen.y}};
  std::vector<PixelPoint> nodes = lattice.nodes();
  for (PixelPoint& node : nodes) node = node + result.offset;
  result.graph = sample_graph(result.field, lattice, nodes);
  return result;
}

}  // namespace jetmatch
