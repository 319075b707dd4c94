#include "jetmatch/commands/shapes/jets.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <numbers>
#include <numeric>
#include <opencv2/core.hpp>

#include "jetmatch/commands/shapes/shape_input.h"
#include "jetmatch/io/text.h"

#include "jetmatch/shapes/node_samples.h"

namespace jetmatch {
namespace {

struct Nodes {
  std::vector<cv::Point> points;
  std::vector<std::size_t> shape;
  // They lie multiples of this apart; 0 if they are scattered.
  int spacing;
};

Nodes lattice_nodes(const Lattice& lattice) {
  Nodes nodes{{},
              {static_cast<std::size_t>(lattice.rows), static_cast<std::size_t>(lattice.columns)},
              std::gcd(cvRound(lattice.spacing.x), cvRound(lattice.spacing.y))};
  nodes.points.reserve(lattice.size());
  for (int row = 0; row < lattice.rows; ++row) {
    for (int column = 0; column < lattice.columns; ++column) {
      nodes.points.emplace_back(cvRound(lattice.first.x + column * lattice.spacing.x),
                                cvRound(lattice.first.y + row * lattice.spacing.y));
    }
  }
  return nodes;
}

cv::Point parse_node(const std::string& text, const ShapeImage& image) {
  const std::size_t comma = text.find(',');
  const auto number = [&](std::size_t first, std::size_t count) {
    return parse_number(trimmed(std::string_view(text).substr(first, count))).value_or(NAN);
  };
  const double x = number(0, comma);
  const double y = comma == std::string::npos ? NAN : number(comma + 1, std::string::npos);
  if (std::isnan(x) || std::isnan(y)) {
    throw std::invalid_argument(
        fmt::format("--at is \"{}\"; it must be X,Y, such as 40,25.", text));
  }
  const cv::Size size = image.note.size;
  if (x < 0 || y < 0 || x > size.width - 1 || y > size.height - 1) {
    throw std::invalid_argument(
        fmt::format("--at {} is outside {}, whose pixels run from 0,0 to {},{}.", text,
                    image.note.name, size.width - 1, size.height - 1));
  }
  const PixelPoint node = image.fitted.to_original.inverse()({x, y});
  return {std::clamp(cvRound(node.x), 0, image.fitted.pixels.cols - 1),
          std::clamp(cvRound(node.y), 0, image.fitted.pixels.rows - 1)};
}

Nodes choose_nodes(const JetsOptions& options, const ShapeImage& image, const ShapeModel& model) {
  const cv::Size size = image.fitted.pixels.size();
  if (options.stride) {
    const int stride = std::min(*options.stride, std::max(size.width, size.height));
    return lattice_nodes({{},
                          {1.0 * stride, 1.0 * stride},
                          (size.width - 1) / stride + 1,
                          (size.height - 1) / stride + 1});
  }
  if (options.at.empty()) return lattice_nodes(model.lattice(image.fitted.seen));
  Nodes nodes{{}, {options.at.size()}, 0};
  for (const std::string& text : options.at) nodes.points.push_back(parse_node(text, image));
  return nodes;
}

// Lays out one number a kernel as the model's values are, with NaN for vertices and curvature.
LargeVector<float> widened(LargeVector<float> values, std::size_t kernels, std::size_t channels) {
  if (kernels == channels) return values;
  LargeVector<float> result(values.size() / kernels * channels, NAN);
  for (std::size_t node = 0; node < values.size() / kernels; ++node) {
    std::copy_n(&values[node * kernels], kernels, &result[node * channels]);
  }
  return result;
}

void normalize(LargeVector<float>& values, std::size_t nodes, double noise) {
  const int size = static_cast<int>(values.size() / nodes);
  for (std::size_t first = 0; first < values.size(); first += size) {
    cv::Mat1f jet(1, size, &values[first]);
    const double norm = cv::norm(jet);
    jet *= norm > noise ? 1 / norm : 0;
  }
}

ShapeModel model_for(const JetsOptions& options) {
  if (options.stride && !options.at.empty()) {
    throw std::invalid_argument("--at and --stride both choose the nodes; give only one.");
  }
  if (options.stride && *options.stride < 1) {
    throw std::invalid_argument(
        fmt::format("--stride is {}; it must be 1 or more.", *options.stride));
  }
  ModelOptions wanted = options.model;
  if (!wanted.preset && !wanted.size) wanted.size = 0;
  return resolve(wanted);
}

JetsResult jets_of(const ImageSource& source, const JetsOptions& options,
                   const ShapeEncoder& encoder, Run& run) {
  const ShapeModel& model = encoder.model();
  const ShapeImage image = read_shape(source, model);
  const Image& pixels = image.fitted.pixels;
  if (options.stride) check_activations(pixels.size(), *options.stride, model);
  Nodes nodes = choose_nodes(options, image, model);

  const bool simple = model.cells == Cells::kSimple;
  const int stride = stride_of_nodes(model, pixels.size(), nodes.spacing);
  NodeSamples samples;
  run.with_threads([&] {
    if (options.stride && stride == nodes.spacing) {
      Activations field = encoder.activate(pixels, stride, {}, options.phases || simple);
      samples = {std::move(field.values), std::move(field.raw), std::move(field.responses)};
    } else {
      samples =
          sample_nodes(encoder, pixels, nodes.points, nodes.spacing, options.phases || simple, run);
    }
  });

  JetsResult result{.settings = {"jets", model, {image.note}},
                    .inputs = {source},
                    .nodes = std::move(nodes.points),
                    .to_input = image.fitted.to_original,
                    .shape = std::move(nodes.shape)};
  (simple ? result.parts : result.magnitudes) = std::move(samples.values);
  if (simple) {
    for (const Response response : samples.responses)
      result.magnitudes.push_back(magnitude(response));
  }
  const bool from_zero = model.preset == Preset::kBiederman;
  if (options.phases) {
    for (const Response response : samples.responses) {
      result.phases.push_back(std::arg(response) + (from_zero ? std::numbers::pi_v<float> : 0));
    }
  }
  if (options.normalize) {
    for (LargeVector<float>* values : {&result.magnitudes, &result.parts, &samples.raw}) {
      normalize(*values, result.nodes.size(), rounding_noise(model.bank(), pixels));
    }
  }
  const std::size_t channels = result.magnitudes.size() / result.nodes.size();
  result.phases = widened(std::move(result.phases), model.bank().size(), channels);
  result.raw = widened(std::move(samples.raw), model.bank().size(), channels);
  result.shape.push_back(channels / model.orientations);
  result.shape.push_back(model.orientations);

  auto& noted = result.settings.options;
  noted = {{"nodes", options.stride ? "stride" : (options.at.empty() ? "lattice" : "at")},
           {"jet_length", options.normalize ? "unit" : "raw"},
           {"phase_range", from_zero ? "0 to 2 pi (argument + pi)" : "-pi to pi"}};
  if (options.stride) noted.emplace_back("stride", *options.stride);
  return result;
}

// Lays each image's arrays after the last one's. At least one has jets.
JetsResult joined(std::vector<std::optional<JetsResult>>& each, const ShapeList& list) {
  const JetsResult& first = **std::ranges::find_if(each, &std::optional<JetsResult>::has_value);
  JetsResult all{.settings = first.settings, .inputs = list.images, .shape = first.shape};
  all.shape.insert(all.shape.begin(), list.order.size());
  all.settings.images.clear();
  for (const std::optional<JetsResult>& one : each) {
    if (!one) continue;
    all.settings.images.push_back(one->settings.images.front());
    if (one->shape == first.shape) continue;
    throw std::invalid_argument(
        fmt::format("{} and {} differ in size, so --stride gives them different numbers of jets. "
                    "Bring them to one size with --size.",
                    first.inputs.front().name, one->inputs.front().name));
  }
  for (const std::size_t i : list.order) {
    all.several.push_back(
        {list.images[i].name, each[i] ? std::optional(each[i]->to_input) : std::nullopt});
    std::ranges::copy((each[i] ? *each[i] : first).nodes, std::back_inserter(all.nodes));
  }
  for (const auto array :
       {&JetsResult::magnitudes, &JetsResult::phases, &JetsResult::raw, &JetsResult::parts}) {
    const std::size_t size = (first.*array).size();
    (all.*array).resize(list.order.size() * size, NAN);
    for (std::size_t at = 0; at < list.order.size(); ++at) {
      if (const auto& one = each[list.order[at]]) {
        std::ranges::copy((*one).*array, (all.*array).data() + at * size);
      }
    }
  }
  return all;
}

}  // namespace

JetsResult jets(const JetsOptions& options, Run& run) {
  const ShapeEncoder encoder(model_for(options));
  const ShapeList list = list_shapes(options.inputs);
  if (list.order.size() == 1) return jets_of(list.images.front(), options, encoder, run);

  std::vector<std::optional<JetsResult>> each(list.images.size());
  std::vector<std::string> failures;
  std::atomic<bool> too_many = false;
  try_each(list.images, "describing", run, failures, [&](std::size_t i) {
    if (too_many) return;
    each[i] = jets_of(list.images[i], options, encoder, run);
    if (each[i]->magnitudes.size() * list.order.size() > kMaxActivations) too_many = true;
  });
  if (too_many) {
    throw std::invalid_argument(
        fmt::format("The jets of {} images would be more than {} values. Give fewer at a time, or "
                    "raise --stride.",
                    list.order.size(), kMaxActivations));
  }
  if (failures.size() == each.size()) {
    throw std::runtime_error("no image could be described: " + failures.back());
  }
  JetsResult result = joined(each, list);
  result.failures = std::move(failures);
  return result;
}

std::vector<Flag> flags_of(JetsOptions& options) {
  std::vector<Flag> flags = {
      {"IMAGE", "", "Images to describe, or folders of them", &options.inputs, true},
      {"--at", "X,Y", "A node, in the image's pixel indices; may be repeated", &options.at},
      {"--stride", "N", "A node at every N-th pixel, in place of the lattice", &options.stride},
      {"--phases", "", "With .npy, also write NAME.phase.npy; a CSV always has them",
       &options.phases},
      {"--normalize", "", "Bring each jet to unit length", &options.normalize}};
  add_model_flags(flags, options.model, false);
  return flags;
}

}  // namespace jetmatch
