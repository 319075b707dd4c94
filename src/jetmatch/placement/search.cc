#include "jetmatch/placement/search.h"

#include <algorithm>
#include <opencv2/core.hpp>

#include "jetmatch/base/statistics.h"
#include "jetmatch/placement/product.h"

namespace jetmatch {
namespace {

// Pooled jets forgive half of this.
constexpr int kRotationStepDeg = 10;
// Among so many tilts, one may fit by chance.
constexpr double kTiltSuspicion = 3;
// Sketches differ less from each other than refined fits do.
constexpr double kCostWeight = 0.6;
// A posture is another way up beyond this turn.
constexpr double kOtherWayUpDeg = 45;
// Chance gives a lead of this much, in the logarithm of mismatch, and of this share of the lead
// that the best wrong posture has over a typical one.
constexpr double kLeastChance = 0.1;
constexpr double kChanceShare = 0.25;

// A way to lay a specimen on the frame.
struct Posture {
  Affine2 frame;
  double rotation_deg = 0;
  bool mirrored = false;
};

// The specimen at every rotation, with a row of `sketches` for each posture.
struct Queries {
  std::vector<Posture> postures;
  Matrix sketches;
};

Queries queries_for(const Specimen& specimen, const Constraints& known) {
  const bool either_face = known.side || !known.mirrored;
  const int steps = known.rotation_deg ? 1 : 90 / kRotationStepDeg;
  const int quarters = known.rotation_deg ? 1 : 4;
  Queries queries;
  queries.sketches.create(0, sketch_size());
  queries.sketches.reserve(specimen.spreads().size() * steps * quarters * 2);
  for (const Spread& spread : specimen.spreads()) {
    for (int step = 0; step < steps; ++step) {
      double degrees = known.rotation_deg.value_or(step * kRotationStepDeg);
      const Image framed =
          specimen.view(frame_on(spread, to_radians(degrees)), {kFrameSide, kFrameSide});
      Sketch sketch = sketch_of(jets_of(node_transform(), {&framed, 1}));
      for (int quarter = 0; quarter < quarters; ++quarter, degrees += 90) {
        for (const bool mirror : {false, true}) {
          if (!either_face && mirror != *known.mirrored) continue;
          queries.postures.push_back(
              {frame_on(spread, to_radians(degrees), mirror), degrees, mirror});
          queries.sketches.push_back(Matrix(mirror ? mirrored(sketch) : sketch).reshape(1, 1));
        }
        sketch = turned(sketch);
      }
    }
  }
  return queries;
}

// The chapters whose known angles are the nearest to the known ones.
std::vector<Chapter> chapters_for(const Album& album, const Constraints& known) {
  const auto distance = [&](const Chapter& chapter) {
    const Tilt wanted = known.imposed_on(chapter.tilt);
    return std::hypot(wanted.ml_deg - chapter.tilt.ml_deg, wanted.dv_deg - chapter.tilt.dv_deg);
  };
  const double least = distance(std::ranges::min(album.chapters, {}, distance));
  std::vector<Chapter> chapters = album.chapters;
  std::erase_if(chapters, [&](const Chapter& chapter) { return distance(chapter) > least; });
  return chapters;
}

// The logarithms of a frame's pixel size and of its width over its height.
struct Proportions {
  double log_size = 0;
  double log_aspect = 0;
};

Proportions proportions_of(double width, double height) {
  return {std::log(width * height) / 2, std::log(width / height)};
}

Matrix view_of(const std::vector<float>& values, int rows) {
  return Matrix(values).reshape(1, rows);
}

double lead_of(std::span<const Posture> postures, const std::vector<double>& scores) {
  const auto best = std::ranges::max_element(scores);
  double other = -1;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const double turn =
        degrees_apart(postures[i].rotation_deg, postures[best - scores.begin()].rotation_deg);
    if (turn > kOtherWayUpDeg) other = std::max(other, scores[i]);
  }
  const auto gain = [](double from, double to) {
    return std::max(0.0, std::log((1 - from) / (1 - to)));
  };
  return gain(other, *best) / (kLeastChance + kChanceShare * gain(median_of(scores), other));
}

}  // namespace

AlbumMatch search_album(const Album& album, const AtlasViews& views, const Specimen& specimen,
                        const Constraints& known) {
  const Queries queries = queries_for(specimen, known);
  const int count = queries.sketches.rows;
  Matrix columns = product(queries.sketches, view_of(album.basis, sketch_size())).t();
  cv::copyMakeBorder(columns, columns, 0, 0, 0, -count & (kProductColumns - 1),
                     cv::BORDER_CONSTANT);
  std::vector<Proportions> shapes;
  for (const Posture& posture : queries.postures) {
    shapes.push_back(
        proportions_of(length(posture.frame.linear({1, 0})), length(posture.frame.linear({0, 1}))));
  }

  const DepthGrid depths = depth_grid(views);
  const Matrix coordinates = view_of(album.coordinates, static_cast<int>(album.pages.size()));
  const int shallowest = known.depths ? depths.nearest(known.depths->first_um) : 0;
  const int deepest = known.depths ? depths.nearest(known.depths->last_um) : depths.count;
  RoughFits survey(depths.count);
  std::vector<double> by_posture(count, -1);
  for (const Chapter& chapter : chapters_for(album, known)) {
    if (chapter.first_page == chapter.end_page) continue;
    const Matrix similarities =
        product(coordinates.rowRange(chapter.first_page, chapter.end_page), columns);
    for (int row = 0; row < similarities.rows; ++row) {
      const Page& page = album.pages[chapter.first_page + row];
      if (page.depth_index < shallowest || page.depth_index > deepest) continue;
      Fit& best = survey[page.depth_index];
      const double page_cost =
          kTiltSuspicion * tilt_cost(chapter.tilt, known) + extent_cost(page.extent, known);
      std::optional<Proportions> shape;
      for (int i = 0; i < count; ++i) {
        const Posture& posture = queries.postures[i];
        double score = similarities(row, i) - kCostWeight * page_cost;
        if (score <= std::min(best.score, by_posture[i]) ||
            !known.allows(page.extent, posture.mirrored))
          continue;
        if (!shape) shape = proportions_of(length(page.frame.right), length(page.frame.down));
        score -= kCostWeight * (distortion_cost(shape->log_aspect - shapes[i].log_aspect) +
                                smallness_cost(shape->log_size, views) +
                                scale_cost(shape->log_size - shapes[i].log_size, known));
        by_posture[i] = std::max(by_posture[i], score);
        score -= kCostWeight * rotation_cost(posture.rotation_deg, known);
        if (score > best.score) best = {page.frame * posture.frame.inverse(), page.extent, score};
      }
    }
  }
  return {survey, lead_of(queries.postures, by_posture)};
}

}  // namespace jetmatch
