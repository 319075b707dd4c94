#include "jetmatch/stacking/align.h"

#include <algorithm>
#include <utility>

#include "jetmatch/registration/rigid_match.h"
#include "jetmatch/stacking/doubt.h"
#include "jetmatch/stacking/frame.h"
#include "jetmatch/stacking/mend.h"
#include "jetmatch/stacking/solve.h"
#include "jetmatch/stacking/start.h"

namespace jetmatch::serial {
namespace {

// One kind of pass along the series.
struct Pass {
  Bank bank;
  // Each section is matched to this many on each side.
  int neighbours;
  // In pixels; closer nodes would only repeat each other.
  int node_spacing;
  Emphasis emphasis = Emphasis::kContrast;
  // Links are measured with at least this freedom, whatever the poses may take of it.
  Model least_model = Model::kTranslation;
  Tolerance tolerance;
  // How often at most the nodes are followed, each time from the last fit.
  int rounds = 1;
};

// Forms grow and shrink, and a rigid fit would cling to one side of them.
constexpr Pass kFormPass{.bank = kFormBank,
                         .neighbours = 3,
                         .node_spacing = 8,
                         .emphasis = Emphasis::kShared,
                         .least_model = Model::kAffine,
                         .tolerance = kFormTolerance,
                         .rounds = 2};
// The finest grain, with a reach of about 2 pixels. What stays in place over several sections runs
// straight through them, and so resists drift.
constexpr Pass kTexturePass{.bank = {.scales = 2, .orientations = 6, .sigma = 3.2, .k_step = 0.7},
                            .neighbours = 3,
                            .node_spacing = 8,
                            .emphasis = Emphasis::kTexture,
                            .tolerance = {.least = 0.3, .times_median = 0.7},
                            .rounds = 2};
constexpr Pass kBendPass{.bank = kFormBank, .neighbours = 2, .node_spacing = 6};
// A softer sheet undoes more of a local bend, but also follows the anatomy of intact sections.
constexpr Elasticity kElasticity{.stretching = 0.25, .bending = 0.7, .tolerance = 0.6};
// Below this significance two sections share nothing at a level. Its match then only stays near
// where it started, and is no surer than the coarser one was.
constexpr double kSharedScale = 3;
// Pixel sizes come in steps of this many to an octave, so that most links share their views.
constexpr double kSizesPerOctave = 2;
// A link has settled once it moves less than this, in its pixels, or after so many passes.
constexpr double kSettledMove = 0.4;
constexpr int kMostTexturePasses = 3;
// Diameters in pixels at which forms are matched. After the first, one is used only if the sections
// hold twice that detail, at which the texture is then matched.
constexpr std::array kDiameters = {110.0, 220.0, 440.0};
// At most this many cells of the bends' lattice span the largest section.
constexpr double kBendCells = 40;
// Links to a doubtful or mended section still place it, but do not move the others.
constexpr double kDoubtfulReliance = 1e-3;
// Similarity surfaces span a fifth of the section each way, and need no refining.
constexpr RigidOptions kSurface{.reach = 20, .step = 4, .precision = 4};

// Unmeasured links from each section to the next `neighbours`, in order, each with the size of
// pixel at which the larger of its two sections is about `diameter` pixels across.
std::vector<Link> plan_links(const Series& series, std::span<const Piece> poses, int neighbours,
                             double diameter) {
  std::vector<Link> links;
  for (int second = 1; second < series.size(); ++second) {
    for (int first = std::max(0, second - neighbours); first < second; ++first) {
      double pixel = 0;
      for (const int i : {first, second}) {
        const Slice& slice = series.slices[i];
        pixel = std::max(pixel, std::sqrt(std::abs(poses[i].affine.determinant())) *
                                    std::max(slice.diameter / diameter, slice.pixel));
      }
      pixel = std::exp2(std::round(kSizesPerOctave * std::log2(pixel)) / kSizesPerOctave);
      links.push_back({{first, second, pixel}});
    }
  }
  return links;
}

// How far a link's sections have moved against each other where they overlap.
double relative_move(const Link& link, std::span<const Piece> before,
                     std::span<const Piece> after) {
  const auto to_second = [&](std::span<const Piece> poses) {
    return poses[link.second].affine.inverse() * poses[link.first].affine;
  };
  return link.motion.reach_of(to_second(before).inverse() * to_second(after));
}

class Aligner {
 public:
  Aligner(Series& series, Model model, Run& run) : series_(series), model_(model), run_(run) {}

  Alignment align() {
    const std::vector<double> sizes = diameters();
    std::vector<std::function<Level()>> levels;
    for (const double diameter : sizes) levels.emplace_back([=, this] { return forms(diameter); });
    levels.emplace_back([&] { return textures(2 * sizes.back()); });
    std::vector<std::function<Level()>> bending;
    if (model_ == Model::kElastic) {
      std::vector<double> rounds = sizes;
      rounds.insert(rounds.begin(), sizes.front() / 2);
      rounds.push_back(sizes.back());
      for (const double diameter : rounds)
        bending.emplace_back([=, this] { return bends(diameter); });
    }
    passes_ = 1 + levels.size() + bending.size();

    run_.progress("Aligning", 0, passes_);
    pose_roughly(levels.front());
    if (model_ == Model::kElastic) {
      mend([&] {
        ++passes_;
        pose_roughly(levels.front());
      });
    }
    register_images(std::span(levels).subspan(1), run_);
    if (!series_.slices[reference_].rotation_deg) choose_reference();
    settle_frame(series_, reference_, model_, poses_);
    add_doubts_of_blocks(blocks_, reference_, doubts_);
    register_images(bending, run_);
    run_.progress("Aligning", passes_, passes_);

    Alignment result{.pairs = std::move(surfaces_)};
    for (int i = 0; i < series_.size(); ++i) {
      result.sections.push_back({std::move(poses_[i]), errors_[i], agreements_[i], doubts_[i]});
    }
    return result;
  }

 private:
  void choose_reference() {
    reference_ = reference_section(series_, convincing_, blocks_, poses_, reliance_);
  }

  void pose_roughly(const std::function<Level()>& first_level) {
    reliance_.assign(series_.size(), 1);
    surfaces_.clear();
    links_.clear();
    Start start = starting_poses(series_, model_, form_viewer_, run_);
    poses_ = std::move(start.poses);
    blocks_ = std::move(start.blocks);
    convincing_ = std::move(start.convincing);
    restore_form(series_, reliance_, model_, poses_);
    choose_reference();
    settle_frame(series_, reference_, model_, poses_);
    impose_stated_turns(series_, reference_, blocks_, poses_);
    register_images({&first_level, 1}, run_);
  }

  // A tear may have misled the search and cast doubt on the neighbours, so both are done again.
  // If that turns a section over, its pieces were fitted to the wrong side, and get another try.
  void mend(const std::function<void()>& pose_afresh) {
    const std::vector<Slice> as_mounted = series_.slices;
    if (!mend_sections(series_, poses_, reliance_, form_viewer_, run_)) return;
    const std::vector<Piece> before = poses_;
    pose_afresh();
    bool turned_over = false;
    for (int i = 0; i < series_.size(); ++i) {
      if (!series_.slices[i].is_mended() || (before[i].affine * poses_[i].affine).determinant() > 0)
        continue;
      series_.slices[i] = as_mounted[i];
      turned_over = true;
    }
    if (!turned_over) return;
    mend_sections(series_, poses_, reliance_, form_viewer_, run_);
    pose_afresh();
  }

  [[nodiscard]] std::vector<double> diameters() const {
    double detail = 0;
    for (const Slice& slice : series_.slices) {
      detail = std::max(detail, slice.diameter / slice.pixel);
    }
    std::vector<double> result = {kDiameters.front()};
    for (const double diameter : std::span(kDiameters).subspan(1)) {
      if (detail >= 2 * diameter) result.push_back(diameter);
    }
    return result;
  }

  // Plans `links_`, and a level that measures how each link's sections differ.
  Level level_for(const Pass& pass, double diameter, ViewParts parts = ViewParts::kPhases) {
    run_.progress("Aligning", ++passes_done_, passes_);
    coarser_ = std::exchange(links_, plan_links(series_, poses_, pass.neighbours, diameter));
    Level level{{links_.begin(), links_.end()}};
    Viewer& viewer = pass.bank == kFormBank ? form_viewer_ : texture_viewer_;
    level.view = [&, parts](int i, double pixel) {
      return view_of(series_.slices[i], series_.shade(i), poses_[i], pixel, pass.node_spacing,
                     viewer, parts);
    };
    level.measure = [&](std::size_t k, const JetView& a, const JetView& b) {
      Link& link = links_[k];
      const ViewMatch match = match_views(a, b, pass.emphasis, std::max(model_, pass.least_model),
                                          pass.tolerance, pass.rounds);
      const Affine2& from = poses_[link.first].affine;
      link.motion = match.motion;
      link.motion.map = poses_[link.second].affine.inverse() * match.motion.map * from;
      link.motion.centre = from.inverse()(match.motion.centre);
      link.agreement = match.agreement;
      link.significance = match.significance;
      if (match.significance < kSharedScale && k < coarser_.size())
        link.motion.error = std::max(link.motion.error, coarser_[k].motion.error);
    };
    return level;
  }

  // The first such level also finds the doubtful sections, and the report's surfaces.
  Level forms(double diameter) {
    const bool is_first = surfaces_.empty();
    Level level =
        level_for(kFormPass, diameter, is_first ? ViewParts::kMagnitudesToo : ViewParts::kPhases);
    surfaces_.resize(links_.size());
    level.measure = [=, this, match = level.measure](std::size_t k, const JetView& a,
                                                     const JetView& b) {
      match(k, a, b);
      if (!is_first) return;
      const Link& link = links_[k];
      const RigidMatch slid = match_rigid(
          a.graph, b.field, b.to_frame.inverse() * leftover(link, poses_) * a.to_frame, kSurface);
      surfaces_[k] = {link.first, link.second, link.agreement, slid.surface,
                      slid.surface_step * link.pixel};
    };
    level.solve = [=, this] {
      errors_ = solve_poses(series_, links_, reliance_, model_, poses_);
      if (is_first) set_doubtful_aside();
      return std::vector<std::size_t>();
    };
    return level;
  }

  // A match of texture leans towards where it started, so links that moved far are measured again,
  // unless they share no texture and would only wander.
  Level textures(double diameter) {
    Level level = level_for(kTexturePass, diameter);
    level.most_rounds = kMostTexturePasses;
    level.solve = [this] {
      const std::vector<Piece> before = poses_;
      errors_ = solve_poses(series_, links_, reliance_, model_, poses_);
      std::vector<std::size_t> unsettled;
      for (std::size_t k = 0; k < links_.size(); ++k) {
        const Link& link = links_[k];
        const double allowed = kSettledMove * link.pixel * std::sqrt(link.second - link.first);
        if (link.significance >= kSharedScale && relative_move(link, before, poses_) > allowed)
          unsettled.push_back(k);
      }
      return unsettled;
    };
    return level;
  }

  Level bends(double diameter) {
    Level level = level_for(kBendPass, diameter);
    const Lattice lattice = bend_lattice();
    // Both closures share its values.
    cv::Mat1d shifts(static_cast<int>(links_.size()), 2 * lattice.size());
    level.measure = [=, this, nodes = lattice.nodes()](std::size_t k, const JetView& a,
                                                       const JetView& b) mutable {
      const Bend between = bend_between(a, b, kElasticity);
      double* row = shifts[static_cast<int>(k)];
      for (const PixelPoint node : nodes) {
        const PixelPoint shift = between.shift_at(node);
        *row++ = shift.x;
        *row++ = shift.y;
      }
      // Anatomy adds to a bend in proportion to the distance.
      links_[k].motion.error = links_[k].pixel * (links_[k].second - links_[k].first);
    };
    level.solve = [=, this] {
      solve_bends(links_, shifts, lattice, reliance_, poses_);
      return std::vector<std::size_t>();
    };
    return level;
  }

  void set_doubtful_aside() {
    agreements_ = best_agreements(series_.size(), links_);
    doubts_ = doubts_of_sections(series_, poses_, links_, run_);
    for (int i = 0; i < series_.size(); ++i) {
      if (!doubts_[i].empty() || series_.slices[i].is_mended()) reliance_[i] = kDoubtfulReliance;
    }
    errors_ = solve_poses(series_, links_, reliance_, model_, poses_);
    add_doubts_of_joints(series_, links_, errors_, blocks_, doubts_);
  }

  [[nodiscard]] Lattice bend_lattice() const {
    cv::Rect2d box;
    double largest = 0;
    for (int i = 0; i < series_.size(); ++i) {
      box |= series_.slices[i].bounds(poses_[i].affine);
      largest = std::max(largest, series_.slices[i].diameter);
    }
    const double cell = largest / std::min(kBendCells, diameters().back() / kBendPass.node_spacing);
    return {
        {box.x, box.y}, {cell, cell}, cvCeil(box.width / cell) + 1, cvCeil(box.height / cell) + 1};
  }

  Series& series_;
  Model model_;
  Run& run_;
  Viewer form_viewer_{kFormPass.bank};
  Viewer texture_viewer_{kTexturePass.bank};
  std::size_t passes_ = 0;
  std::size_t passes_done_ = 0;
  std::vector<Piece> poses_;
  int reference_ = 0;
  std::vector<int> blocks_;
  std::vector<bool> convincing_;
  std::vector<Link> links_;
  // The same pairs, as the level before measured them.
  std::vector<Link> coarser_;
  std::vector<PairSurface> surfaces_;
  std::vector<double> reliance_;
  std::vector<double> errors_;
  std::vector<double> agreements_;
  std::vector<std::string> doubts_;
};

}  // namespace

Alignment align_series(Series& series, Model model, Run& run) {
  if (series.size() > 1) return Aligner(series, model, run).align();
  Alignment alone;
  for (const Slice& slice : series.slices) {
    const Affine2 to_frame = Affine2::translation(slice.centre) *
                             Affine2::rotation(to_radians(slice.rotation_deg.value_or(0))) *
                             Affine2::scaling(slice.mirrored.value_or(false) ? -1 : 1, 1) *
                             Affine2::translation(-1 * slice.centre);
    alone.sections.push_back({.pose = {to_frame}, .error = NAN, .agreement = NAN});
  }
  return alone;
}

}  // namespace jetmatch::serial
