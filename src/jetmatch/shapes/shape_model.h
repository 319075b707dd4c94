#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "jetmatch/gabor/extension_field.h"
#include "jetmatch/registration/elastic_match.h"

namespace jetmatch {

enum class Preset { kDefault, kOkada, kKalocsai, kBiederman, kBob, kKalocsaiPaper };
// How an image that is not square is brought to the model's size.
enum class Framing {
  kStretch,
  kPad,    // With the shade of its rim.
  kInset,  // The same, but the lattice lies on the picture and not on the padding.
};
// How colour becomes grey.
enum class Grey {
  kLuminance,
  kMean,  // Of red, green and blue, to the nearest 8-bit level.
};
enum class Turn { kClockwise, kAnticlockwise };
enum class Cells {
  kComplex,  // Magnitudes.
  kSimple,   // Real parts, then imaginary parts.
  kCosine,   // The positive part of the real part, with the image's lines made bright.
};
enum class Match { kElastic, kRigid, kFixed };
// What a node counts for where both images are blank.
enum class BlankNodes { kIgnore, kAgree };
enum class Metric {
  kCosine,
  kEuclidean,
  kCanberra,
  kAbsPhase,
  kDisparity,
  kPhaseDiff,
  kPhaseDiffCanberra,
};

// What users call each value, in order.
using Words = std::vector<std::string>;
[[nodiscard]] Words words(Preset);
[[nodiscard]] Words words(Framing);
[[nodiscard]] Words words(Grey);
[[nodiscard]] Words words(Turn);
[[nodiscard]] Words words(Border);
[[nodiscard]] Words words(Cells);
[[nodiscard]] Words words(FieldKind);
[[nodiscard]] Words words(Match);
[[nodiscard]] Words words(Strain);
[[nodiscard]] Words words(Effort);
[[nodiscard]] Words words(Metric);
[[nodiscard]] Words words(BlankNodes);

// How shapes are described and compared. for_each_parameter gives each one's meaning and range.
template <template <class> class Slot>
struct ShapeParameters {
  Slot<int> size;
  Slot<Framing> fit;
  Slot<Grey> grey;
  Slot<int> scales;
  Slot<int> orientations;
  Slot<double> sigma;
  Slot<double> k_max;
  Slot<double> k_step;
  Slot<double> gain;
  Slot<Turn> turn;
  Slot<Border> border;
  Slot<Cells> cells;
  Slot<double> power;
  Slot<double> pooling;
  Slot<double> balance;
  Slot<double> blank;
  Slot<int> grid;
  Slot<int> grid_spacing;
  Slot<int> grid_first;
  Slot<int> sampling;
  Slot<FieldKind> field;
  Slot<double> field_reach;
  Slot<double> field_radius;
  Slot<double> field_gain;
  Slot<double> end_stopping;
  Slot<double> inhibition;
  Slot<double> vertices;

  Slot<Match> match;
  Slot<Metric> metric;
  Slot<BlankNodes> blank_nodes;
  Slot<double> search;
  Slot<double> search_step;
  Slot<double> rotation_range;
  Slot<double> scale_range;
  Slot<double> node_reach;
  Slot<double> stiffness;
  Slot<Strain> strain;
  Slot<Effort> effort;
};

struct ShapeModel : ShapeParameters<std::type_identity_t> {
  Preset preset;

  [[nodiscard]] Bank bank() const;
  [[nodiscard]] ExtensionField extension_field() const {
    return {field, field_reach, field_radius};
  }
  // Values in a jet.
  [[nodiscard]] int channels() const;
  // Whether cells influence each other: by a field, end-stopping, inhibition or vertices.
  [[nodiscard]] bool has_grouping() const;
  [[nodiscard]] bool needs_phases() const;
  [[nodiscard]] bool searches_poses() const { return rotation_range > 0 || scale_range > 0; }
  // Whether a smaller score means more alike.
  [[nodiscard]] bool is_distance() const { return metric == Metric::kEuclidean; }
  // Where a picture of that size lies once it is fitted, and the part that is then compared.
  [[nodiscard]] cv::Rect content(cv::Size original_size) const;
  [[nodiscard]] cv::Rect seen(cv::Size original_size) const;
  // For the part of an image that is compared.
  [[nodiscard]] Lattice lattice(cv::Rect part) const;
  // For an image of `image_size` as described, after any resizing. Throws if it does not fit.
  [[nodiscard]] Lattice lattice(cv::Size image_size) const;
  // Throws std::invalid_argument naming the parameter, its value and the rule that it breaks.
  void check() const;
};

// A preset, and the parameters in which to depart from it.
struct ModelOptions : ShapeParameters<std::optional> {
  std::optional<Preset> preset;
};

// The checked model that `options` ask for.
[[nodiscard]] ShapeModel resolve(const ModelOptions& options);
// `base` with the parameters that `options` give, checked. Their preset is ignored.
[[nodiscard]] ShapeModel changed(ShapeModel base, const ModelOptions& options);

// No side of an image as described may be longer.
constexpr int kMaxShapeSide = 4096;

struct Parameter {
  // As a flag, without the dashes in front.
  std::string_view name;
  std::string_view help;
  // For numbers. The bank checks its own.
  double least = -HUGE_VAL;
  double most = HUGE_VAL;
};

// Calls visit(parameter, its slot in each of `sets`) for all that decide how an image is described.
template <class Visit, class... Sets>
void for_each_description_parameter(const Visit& visit, Sets&... sets) {
  using P = Parameter;
  visit(
      P{"size", "Side of the square that images are resized to, in pixels; 0 keeps their own size",
        0, kMaxShapeSide},
      sets.size...);
  visit(P{"fit", "How an image that is not square is brought to that size"}, sets.fit...);
  visit(P{"grey", "How colour becomes grey"}, sets.grey...);
  visit(P{"scales", "Scales in the bank"}, sets.scales...);
  visit(P{"orientations", "Orientations in the bank"}, sets.orientations...);
  visit(P{"sigma", "Width of a kernel's envelope, in radians of its carrier", 0.5, 50},
        sets.sigma...);
  visit(P{"k-max", "Wave number of the finest scale, in radians a pixel"}, sets.k_max...);
  visit(P{"k-step", "Ratio of each scale's wave number to the one before"}, sets.k_step...);
  visit(P{"gain", "Peak of each kernel's spectrum", 1e-6, 1e6}, sets.gain...);
  visit(P{"turn", "Which way the orientations turn on the screen"}, sets.turn...);
  visit(P{"border", "Whether edge pixels continue outwards or the image repeats"}, sets.border...);
  visit(P{"cells", "Magnitudes, real and imaginary parts, or the cosine part's positive half"},
        sets.cells...);
  visit(P{"power",
          "Exponent of each value when jets are compared; below 1, weak kernels count for more",
          0.1, 1},
        sets.power...);
  visit(P{"pooling", "Pixels over which values are averaged when jets are compared (Gaussian SD)",
          0, 100},
        sets.pooling...);
  visit(P{"balance", "Exponent of the wave number that weighs each scale when jets are compared", 0,
          3},
        sets.balance...);
  visit(P{"blank", "Length below which a jet is blank, as a fraction of the image's typical one", 0,
          10},
        sets.blank...);
  visit(P{"grid", "Nodes along each side of the lattice", 1, 256}, sets.grid...);
  visit(P{"grid-spacing", "Pixels between nodes; 0 spreads them over the image", 0, kMaxShapeSide},
        sets.grid_spacing...);
  visit(P{"grid-first", "Pixel index of the first node on both axes; -1 centres the lattice", -1,
          kMaxShapeSide},
        sets.grid_first...);
  visit(P{"sampling", "Most pixels between the jets that fields and matching work on", 1, 64},
        sets.sampling...);
  visit(P{"field", "Extension field"}, sets.field...);
  visit(P{"field-reach", "Arc length at which the field falls to 1/e, in pixels", 1, 500},
        sets.field_reach...);
  visit(
      P{"field-radius", "Radius of the curves for which the field falls to 1/e, in pixels", 0, 500},
      sets.field_radius...);
  visit(P{"field-gain", "Weight of the field's excitation", 0, 1000}, sets.field_gain...);
  visit(P{"end-stopping", "Weight of end-stopped cells, added to their own kernel", 0, 1000},
        sets.end_stopping...);
  visit(P{"inhibition", "Weight of inhibition between orientations", 0, 10}, sets.inhibition...);
  visit(P{"vertices", "Weight of vertices and curvature, as further values in each jet", 0, 1000},
        sets.vertices...);
}

// The same for those that decide how two descriptions are compared.
template <class Visit, class... Sets>
void for_each_matching_parameter(const Visit& visit, Sets&... sets) {
  using P = Parameter;
  visit(P{"match", "Whether the lattice bends, slides or stays"}, sets.match...);
  visit(P{"metric", "How two jets are compared; euclidean is a distance"}, sets.metric...);
  visit(P{"blank-nodes", "Whether a node that is blank in both images has no weight, or agrees"},
        sets.blank_nodes...);
  visit(P{"search", "Largest shift of the lattice, as a fraction of the image's side", 0, 1},
        sets.search...);
  visit(P{"search-step", "Spacing of the places tried first, as a fraction of the side", 0.002, 1},
        sets.search_step...);
  visit(P{"rotation-range", "Largest turn of the lattice, in degrees either way", 0, 180},
        sets.rotation_range...);
  visit(P{"scale-range", "Largest change of its size, as a fraction either way", 0, 0.75},
        sets.scale_range...);
  visit(P{"node-reach", "Largest move of one node, as a fraction of the side", 0, 0.25},
        sets.node_reach...);
  visit(P{"stiffness", "Cost of straining one edge by 1/128 of the side, squared", 0, 1e6},
        sets.stiffness...);
  visit(P{"strain", "Whether an edge resists any change or only one of length"}, sets.strain...);
  visit(P{"effort", "Whether nodes also move by less than a step, from two starts"},
        sets.effort...);
}

template <class Visit, class... Sets>
void for_each_parameter(const Visit& visit, Sets&... sets) {
  for_each_description_parameter(visit, sets...);
  for_each_matching_parameter(visit, sets...);
}

// A parameter's value as users write it.
using ParameterValue = std::variant<int, double, std::string>;

template <class T>
[[nodiscard]] ParameterValue value_of(T slot) {
  if constexpr (std::is_enum_v<T>) {
    return words(slot)[static_cast<std::size_t>(slot)];
  } else {
    return slot;
  }
}

[[nodiscard]] std::string to_text(const ParameterValue& value);

}  // namespace jetmatch
