#include "jetmatch/simulate/drawings/vertices.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <span>

namespace jetmatch {
namespace {

// Lengths are in sides of the picture.
constexpr double kSampleSpacing = 0.002;
// A corner is a turn of this much between the chords on either side, each of kCornerArm samples.
// Chords twice as long are tried too, so a circle has none unless its radius is under 6% of the
// side.
constexpr double kCornerTurn = to_radians(40);
constexpr int kCornerArm = 10;
// Vertices closer than this are one.
constexpr double kSameVertex = 0.015;
// The outline is traced on a picture of this side, and its concavities are judged on longer arms
// than corners, so that smooth waists and necks count.
constexpr int kOutlineSidePx = 256;
constexpr int kConcavityArmPx = 10;
constexpr double kConcavityTurn = to_radians(30);

// Points at which measure(turn) peaks above `least`.
template <class Measure>
std::vector<PixelPoint> sharpest(std::span<const PixelPoint> points, bool closed, int arm,
                                 double least, const Measure& measure) {
  const int count = static_cast<int>(points.size());
  if (count <= 2 * arm) return {};
  const auto index = [&](int i) {
    return closed ? (i + count) % count : std::clamp(i, 0, count - 1);
  };
  std::vector<double> turns(count);
  for (int i = 0; i < count; ++i) {
    turns[i] = measure(
        turn_between(points[i] - points[index(i - arm)], points[index(i + arm)] - points[i]));
  }
  if (!closed) turns.front() = turns.back() = 0;
  std::vector<PixelPoint> peaks;
  for (int i = 0; i < count; ++i) {
    bool peak = turns[i] >= least;
    for (int j = -arm; peak && j <= arm; ++j) peak = turns[index(i + j)] <= turns[i];
    if (peak) peaks.push_back(points[i]);
  }
  return peaks;
}

struct Sample {
  PixelPoint at;
  const Stroke* stroke;
  int index;

  [[nodiscard]] int last() const { return static_cast<int>(stroke->points.size()) - 1; }
  [[nodiscard]] int from_end() const { return std::min(index, last() - index); }
  // The direction in which the stroke leaves its nearer end.
  [[nodiscard]] PixelPoint inwards() const {
    const auto& points = stroke->points;
    const int arm = std::min(kCornerArm, last());
    return 2 * index < last() ? points[arm] - points.front() : points[last() - arm] - points.back();
  }
};

bool segments_cross(const Sample& a, const Sample& b) {
  if (a.from_end() <= kCornerArm / 2 || b.from_end() <= kCornerArm / 2) return false;
  const auto straddles = [](const Sample& line, const Sample& other) {
    const PixelPoint along = line.stroke->points[line.index + 1] - line.at;
    return (turn_between(along, other.at - line.at) > 0) !=
           (turn_between(along, other.stroke->points[other.index + 1] - line.at) > 0);
  };
  return straddles(a, b) && straddles(b, a);
}

// Whether a stroke that ends at `end` forms a vertex with the contour that it touches at `other`.
bool ends_at_vertex(const Sample& end, const Sample& other) {
  if (end.from_end() > 0) return false;
  constexpr int kTouchingSamples = static_cast<int>(kTouching / kSampleSpacing) + 1;
  return other.from_end() > kTouchingSamples ||
         std::abs(turn_between(-1 * end.inwards(), other.inwards())) >= kCornerTurn;
}

std::vector<Vertex> junctions(const Drawing& drawing) {
  std::vector<Sample> samples;
  for (const Stroke& stroke : drawing) {
    for (int i = 0; i < std::ssize(stroke.points); ++i)
      samples.push_back({stroke.points[i], &stroke, i});
  }
  std::ranges::stable_sort(samples, {}, [](const Sample& sample) { return sample.at.x; });
  std::vector<Vertex> found;
  for (auto a = samples.begin(); a != samples.end(); ++a) {
    for (auto b = a + 1; b != samples.end() && b->at.x - a->at.x <= kTouching; ++b) {
      if (length(b->at - a->at) > kTouching ||
          (a->stroke == b->stroke && std::abs(a->index - b->index) <= kCornerArm)) {
        continue;
      }
      const bool between_parts = a->stroke->part != b->stroke->part;
      if (ends_at_vertex(*b, *a)) found.push_back({b->at, between_parts});
      if (ends_at_vertex(*a, *b) || segments_cross(*a, *b)) found.push_back({a->at, between_parts});
    }
  }
  return found;
}

std::vector<PixelPoint> outline_concavities(const Drawing& drawing) {
  // Lines this thick close the small gaps that drawings by hand have.
  constexpr double kLineWidthPx = 4;
  std::vector<std::vector<cv::Point>> outlines;
  cv::findContours(render(drawing, kOutlineSidePx, kLineWidthPx) < 255, outlines, cv::RETR_EXTERNAL,
                   cv::CHAIN_APPROX_NONE);
  std::vector<PixelPoint> found;
  for (const std::vector<cv::Point>& outline : outlines) {
    std::vector<PixelPoint> points;
    for (const cv::Point p : outline) {
      points.push_back(1.0 / kOutlineSidePx * PixelPoint{p.x + 0.5, p.y + 0.5});
    }
    // OpenCV traces an outline anticlockwise on the screen, so a clockwise turn is inwards.
    const auto peaks = sharpest(points, true, kConcavityArmPx, kConcavityTurn, std::identity{});
    found.insert(found.end(), peaks.begin(), peaks.end());
  }
  return found;
}

PixelPoint nearest_point(const Drawing& drawing, PixelPoint to) {
  PixelPoint best = drawing.front().points.front();
  for (const Stroke& stroke : drawing) {
    for (const PixelPoint p : stroke.points) {
      if (dot(p - to, p - to) < dot(best - to, best - to)) best = p;
    }
  }
  return best;
}

}  // namespace

double turn_between(PixelPoint in, PixelPoint out) {
  return std::atan2(in.x * out.y - in.y * out.x, dot(in, out));
}

Drawing finely_sampled(const Drawing& drawing) {
  Drawing result;
  for (const Stroke& stroke : drawing) {
    const double total = contour_length(stroke);
    if (total == 0) continue;
    const int steps = cvCeil(total / kSampleSpacing);
    Stroke& fine = result.emplace_back(Stroke{{stroke.points.front()}, stroke.part});
    double done = 0;
    for (std::size_t i = 1; i < stroke.points.size(); ++i) {
      const PixelPoint edge = stroke.points[i] - stroke.points[i - 1];
      while (std::ssize(fine.points) < steps) {
        const double into = total * static_cast<double>(fine.points.size()) / steps - done;
        if (into >= length(edge)) break;
        fine.points.push_back(stroke.points[i - 1] + into / length(edge) * edge);
      }
      done += length(edge);
    }
    fine.points.push_back(stroke.points.back());
  }
  return result;
}

std::vector<Vertex> find_vertices(const Drawing& drawing) {
  std::vector<Vertex> vertices;
  const auto add = [&](Vertex vertex, double same) {
    const auto known = std::ranges::find_if(
        vertices, [&](const Vertex& other) { return length(other.at - vertex.at) < same; });
    if (known == vertices.end()) return vertices.push_back(vertex);
    known->concavity = known->concavity || vertex.concavity;
  };
  const auto add_corners = [&](int arm, double same) {
    const auto either_way = [](double angle) { return std::abs(angle); };
    for (const Stroke& stroke : drawing) {
      for (const PixelPoint p : sharpest(stroke.points, false, arm, kCornerTurn, either_way))
        add({p}, same);
    }
  };
  add_corners(kCornerArm, kSameVertex);
  for (const Vertex& junction : junctions(drawing)) add(junction, kSameVertex);
  // Rounded corners, such as where a cylinder's side turns into its rim.
  add_corners(2 * kCornerArm, 2 * kCornerArm * kSampleSpacing);
  // The outline runs outside the lines, so its concavities are placed less exactly.
  for (const PixelPoint p : outline_concavities(drawing)) {
    add({nearest_point(drawing, p), true}, 2 * kSameVertex);
  }
  return vertices;
}

}  // namespace jetmatch
