#include "jetmatch/simulate/drawings/deletion.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace jetmatch {
namespace {

// A line longer than this, in sides of the picture, is shared out between the members of a pair.
constexpr double kLongestFeature = 0.25;
// An edge has one gap, unless it is longer or turns more than this: the eye could not bridge that.
constexpr double kLongestSpan = 0.5;
constexpr double kMostSpanTurn = to_radians(135);
// The share of an edge, at each end, that belongs to the vertex there.
constexpr double kVertexShare = 0.25;
// Up to this many parts, every way of halving them is tried.
constexpr std::size_t kMostPartsSearched = 16;

// Which parts go to the first member, for the most even split of their lengths.
std::vector<bool> halve(const std::vector<double>& lengths) {
  std::vector<std::size_t> order(lengths.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t i) { return lengths[i]; });
  const std::size_t searched = std::min(order.size(), kMostPartsSearched);

  // The shortest parts, if there are too many, are dealt out first to whichever member has less.
  std::vector<bool> in_first(lengths.size());
  double lead = 0;
  for (std::size_t i = searched; i < order.size(); ++i) {
    in_first[order[i]] = lead <= 0;
    lead += lead <= 0 ? lengths[order[i]] : -lengths[order[i]];
  }
  double least = HUGE_VAL;
  for (unsigned choice = 1; choice + 1 < 1U << searched; ++choice) {
    double difference = lead;
    for (std::size_t i = 0; i < searched; ++i) {
      difference += (choice >> i & 1) != 0 ? lengths[order[i]] : -lengths[order[i]];
    }
    if (std::abs(difference) >= least) continue;
    least = std::abs(difference);
    for (std::size_t i = 0; i < searched; ++i) in_first[order[i]] = (choice >> i & 1) != 0;
  }
  return in_first;
}

// How far a line's direction turns from end to end, judged over short chords.
double net_turn(std::span<const PixelPoint> points) {
  constexpr std::size_t kChordSteps = 5;
  double sum = 0;
  for (std::size_t i = 2 * kChordSteps; i < points.size(); i += kChordSteps) {
    const PixelPoint middle = points[i - kChordSteps];
    sum += turn_between(middle - points[i - 2 * kChordSteps], points[i] - middle);
  }
  return std::abs(sum);
}

}  // namespace

ContourDeletion::ContourDeletion(const Drawing& drawing)
    : drawing_(finely_sampled(drawing)), vertices_(find_vertices(drawing_)) {
  for (const Vertex& vertex : vertices_) concave_.push_back(vertex.concavity);
  for (std::size_t stroke = 0; stroke < drawing_.size(); ++stroke) add_elements(stroke);
}

void ContourDeletion::add_elements(std::size_t stroke) {
  const std::vector<PixelPoint>& points = drawing_[stroke].points;
  const std::size_t last = points.size() - 1;
  std::vector<double> distances(points.size(), HUGE_VAL);
  std::vector<int> touched(points.size(), -1);
  for (std::size_t i = 0; i <= last; ++i) {
    for (int v = 0; v < std::ssize(vertices_); ++v) {
      const double distance = length(points[i] - vertices_[v].at);
      if (distance >= distances[i]) continue;
      distances[i] = distance;
      if (distance <= 2 * kTouching) touched[i] = v;
    }
  }

  const double step = contour_length(drawing_[stroke]) / static_cast<double>(last);
  std::size_t first = 0;
  for (std::size_t end = 1; end <= last; ++end) {
    const bool passes_vertex = end < last && touched[end] >= 0 &&
                               distances[end] < distances[end - 1] &&
                               distances[end] <= distances[end + 1];
    if (end < last && !passes_vertex) continue;
    const auto count = static_cast<double>(end - first);
    const double pieces = std::ceil(count * step / kLongestFeature);
    for (std::size_t i = first; i < end; ++i) {
      const double position = (static_cast<double>(i - first) + 0.5) / count * pieces;
      const double piece = std::floor(position);
      const int vertex =
          position < 0.5 ? touched[first] : (position > pieces - 0.5 ? touched[end] : -1);
      elements_.push_back({stroke, i, length(points[i + 1] - points[i]),
                           edges_ + static_cast<std::size_t>(piece), position - piece, vertex});
    }
    edges_ += static_cast<std::size_t>(pieces);
    add_spans(std::span(points).subspan(first, end - first + 1), drawing_[stroke].part,
              {touched[first], touched[end]});
    first = end;
  }
}

std::size_t ContourDeletion::joint_at(PixelPoint at, int vertex) {
  if (vertex >= 0) return vertex;
  const auto known = std::ranges::find_if(
      plain_joints_, [&](PixelPoint joint) { return length(joint - at) <= kTouching; });
  const std::size_t joint = vertices_.size() + (known - plain_joints_.begin());
  if (joint == concave_.size()) {
    plain_joints_.push_back(at);
    concave_.push_back(false);
  }
  return joint;
}

void ContourDeletion::add_spans(std::span<const PixelPoint> edge, int part,
                                std::array<int, 2> vertices) {
  const std::size_t steps = edge.size() - 1;
  const std::size_t count = std::clamp<std::size_t>(
      cvCeil(std::max(contour_length(edge) / kLongestSpan, net_turn(edge) / kMostSpanTurn)), 1,
      steps);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t first = i * steps / count;
    const std::size_t last = (i + 1) * steps / count;
    spans_.push_back({edge.subspan(first, last - first + 1),
                      part,
                      {joint_at(edge[first], i == 0 ? vertices[0] : -1),
                       joint_at(edge[last], i + 1 == count ? vertices[1] : -1)}});
  }
}

Drawing ContourDeletion::kept(const std::vector<bool>& keep) const {
  Drawing result;
  for (std::size_t i = 0; i < elements_.size(); ++i) {
    if (!keep[i]) continue;
    const Stroke& stroke = drawing_[elements_[i].stroke];
    const std::size_t index = elements_[i].index;
    if (index == 0 || !keep[i - 1]) result.push_back({{stroke.points[index]}, stroke.part});
    result.back().points.push_back(stroke.points[index + 1]);
  }
  return result;
}

Drawing ContourDeletion::recoverable(double fraction) const {
  std::vector<double> from_middle;
  for (const Span& span : spans_) {
    for (int i = 0; i < span.steps(); ++i)
      from_middle.push_back(std::abs((i + 0.5) / span.steps() - 0.5));
  }
  std::vector<std::size_t> order(elements_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return from_middle[i]; });
  std::vector<bool> keep(elements_.size(), true);
  double to_delete = fraction * contour_length(drawing_);
  for (const std::size_t i : order) {
    if (to_delete < elements_[i].length / 2) break;
    to_delete -= elements_[i].length;
    keep[i] = false;
  }
  return kept(keep);
}

Drawing ContourDeletion::nonrecoverable(double fraction) const {
  const std::vector<Cuts> cuts = misleading_cuts(spans_, concave_, fraction);
  std::vector<bool> keep;
  for (std::size_t s = 0; s < spans_.size(); ++s) {
    const int steps = spans_[s].steps();
    for (int i = 0; i < steps; ++i) keep.push_back(i >= cuts[s][0] && i < steps - cuts[s][1]);
  }
  return kept(keep);
}

ComplementaryPair ContourDeletion::split(std::vector<bool> in_first) const {
  Drawing first = kept(in_first);
  in_first.flip();
  return {std::move(first), kept(in_first)};
}

ComplementaryPair ContourDeletion::feature_deleted() const {
  // Vertices are numbered after the edges.
  const auto feature_of = [&](const Element& element) {
    const bool near_end = std::abs(element.along - 0.5) > 0.5 - kVertexShare;
    return near_end && element.vertex >= 0 ? edges_ + element.vertex : element.edge;
  };
  std::vector<double> lengths(edges_ + vertices_.size());
  for (const Element& element : elements_) lengths[feature_of(element)] += element.length;

  // Along the contour, each new feature goes to the member that has less of its kind in that part.
  // That alternates them, and keeps the two halves equal.
  std::map<std::pair<int, bool>, double> leads;
  double whole_lead = 0;
  std::map<std::size_t, bool> dealt;
  std::vector<bool> in_first;
  for (const Element& element : elements_) {
    const std::size_t feature = feature_of(element);
    if (!dealt.contains(feature)) {
      double& lead = leads[{drawing_[element.stroke].part, feature >= edges_}];
      const bool to_first = (std::abs(lead) > kTouching ? lead : whole_lead) <= 0;
      dealt[feature] = to_first;
      lead += to_first ? lengths[feature] : -lengths[feature];
      whole_lead += to_first ? lengths[feature] : -lengths[feature];
    }
    in_first.push_back(dealt[feature]);
  }
  return split(std::move(in_first));
}

ComplementaryPair ContourDeletion::part_deleted() const {
  std::map<int, std::size_t> index_of_part;
  std::vector<double> lengths;
  for (const Stroke& stroke : drawing_) {
    if (index_of_part.emplace(stroke.part, lengths.size()).second) lengths.push_back(0);
    lengths[index_of_part[stroke.part]] += contour_length(stroke);
  }
  const std::vector<bool> part_in_first = halve(lengths);
  std::vector<bool> in_first;
  for (const Element& element : elements_) {
    in_first.push_back(part_in_first[index_of_part[drawing_[element.stroke].part]]);
  }
  return split(std::move(in_first));
}

}  // namespace jetmatch
