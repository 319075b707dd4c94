#include "jetmatch/registration/reassemble.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>
#include "jetmatch/image/frame.h"
#include "jetmatch/image/mask.h"
#include "jetmatch/registration/motion.h"

namespace jetmatch {
namespace {

// In pixels, and in steps of turning.
constexpr int kReach = 18;
constexpr int kCoarseStep = 2;
constexpr int kTurnsEachWay = 4;
constexpr double kTurnStep = to_radians(10);
// The best of the coarse search that are climbed from.
constexpr std::size_t kClimbs = 4;
// Brightness is compared with that of surroundings this wide, in pixels.
constexpr double kSurround = 3;
constexpr int kMostProbes = 300;
// The coarse search uses one probe in this many.
constexpr std::size_t kCoarseStride = 3;
// A pose loses 1 if there is room all round the fragment, where it should meet others or the
// outline. Room for its edge is worth as much, and for its inside more, so it never overlaps.
constexpr double kInsideWorth = 2;
// A perfect correlation with the pattern is worth less, since stains differ more than outlines.
constexpr double kLikenessWorth = 0.5;
// A picture that runs on across a seam. It can do so by chance, so it only settles the last pixels.
constexpr double kSeamWorth = 0.5;
// A smaller share of the tissue fits any notch, so its edges alone cannot place it.
constexpr double kLeastShareForEdges = 0.08;
// Of the farthest shift, and of the farthest turn: enough to break a tie in favour of the start.
constexpr double kMoveCost = 0.02;

// A point of a fragment, from its middle.
struct Probe {
  cv::Point2f offset;
  float detail = 0;
};

struct Tally {
  double count;
  double room;
  double shared;
  double own;
  double other;
};

struct Pose {
  PixelPoint shift;
  double turn = 0;
  double score = 0;
};

Image detail_of(const Image& whole, const Image& tissue) {
  const Image picture = whole.mul(share_of(tissue > 0));
  const Image around = blurred(picture, kSurround) / (blurred(tissue, kSurround) + 1e-3);
  return picture - around.mul(tissue);
}

// What is left for the next fragment: room from 0 to 1, the detail expected there, and the detail
// of the fragments that are in place.
class Room {
 public:
  Room(const Image& room, const Image& detail, const Image& placed, double blur)
      : last_(static_cast<float>(room.cols - 1.001), static_cast<float>(room.rows - 1.001)) {
    // The fourth only fills a vector.
    cv::merge(std::vector{blurred(room, blur), blurred(detail, blur), blurred(placed, blur), room},
              values_);
  }

  // Whole numbers are at the centres of pixels.
  [[nodiscard]] Eigen::Array4f operator()(float x, float y) const {
    x = std::min(std::max(x, 0.0F), last_.x);
    y = std::min(std::max(y, 0.0F), last_.y);
    const int column = static_cast<int>(x);
    const int row = static_cast<int>(y);
    const cv::Vec4f* top = values_[row] + column;
    const cv::Vec4f* bottom = top + values_.cols;
    const auto at = [](const cv::Vec4f& pixel) { return Eigen::Array4f::Map(pixel.val); };
    const float right = x - static_cast<float>(column);
    const Eigen::Array4f above = at(top[0]) + right * (at(top[1]) - at(top[0]));
    const Eigen::Array4f below = at(bottom[0]) + right * (at(bottom[1]) - at(bottom[0]));
    return above + (y - static_cast<float>(row)) * (below - above);
  }

 private:
  cv::Point2f last_;
  cv::Mat4f values_;
};

class Fragment {
 public:
  Fragment(const Mask& own, const Image& detail, const Affine2& start)
      : start_(start), spread_(spread_of(own)) {
    const Mask inner = eroded(own, 1);
    const Image share = share_of(own);
    const Image continued = blurred(detail.mul(share), 0.7) / (blurred(share, 0.7) + 1e-3);
    for (const auto& [probes, mask] :
         {std::pair{&inside_, inner}, {&edge_, own & ~inner}, {&beyond_, grown(own, 1) & ~own}}) {
      std::vector<cv::Point> pixels;
      cv::findNonZero(mask, pixels);
      const std::size_t count = std::min<std::size_t>(pixels.size(), kMostProbes);
      for (std::size_t i = 0; i < count; ++i) {
        const cv::Point p = pixels[i * pixels.size() / count];
        const auto [x, y] = start.linear(PixelPoint{p.x + 0.5, p.y + 0.5} - spread_.centre);
        probes->push_back({cv::Point2d(x, y), (own(p) != 0 ? detail : continued)(p)});
      }
    }
  }

  [[nodiscard]] Affine2 motion(const Pose& pose) const {
    return Affine2::translation(pose.shift) * map_of({pose.turn}, start_(spread_.centre)) * start_;
  }

  [[nodiscard]] Pose scored(Pose pose, const Room& room, std::size_t stride) const {
    const PixelPoint centre = start_(spread_.centre) + pose.shift;
    const cv::Point2f middle = cv::Point2d(centre.x - 0.5, centre.y - 0.5);
    const Affine2 turn = Affine2::rotation(pose.turn);
    const cv::Point2f across = cv::Point2d(turn.a11, turn.a21);
    const cv::Point2f down = cv::Point2d(turn.a12, turn.a22);
    // The mean room at some probes, and how their detail compares with channel `seen` of it.
    const auto tally = [&](const std::vector<Probe>& probes, int seen) {
      Eigen::Array4f sums = Eigen::Array4f::Zero();
      Eigen::Array4f products = sums;
      Eigen::Array4f squares = sums;
      float own = 0;
      int count = 0;
      for (std::size_t i = 0; i < probes.size(); i += stride, ++count) {
        const auto& [offset, detail] = probes[i];
        const cv::Point2f p = middle + offset.x * across + offset.y * down;
        const Eigen::Array4f there = room(p.x, p.y);
        sums += there;
        products += detail * there;
        squares += there * there;
        own += detail * detail;
      }
      constexpr double kTiny = 1e-9;
      return Tally{count + kTiny, sums[0], products[seen], own + kTiny, squares[seen] + kTiny};
    };
    const Tally inside = tally(inside_, 1);
    const Tally edge = tally(edge_, 1);
    const Tally beyond = tally(beyond_, 2);
    pose.score = kInsideWorth * inside.room / inside.count + edge.room / edge.count -
                 beyond.room / beyond.count +
                 kLikenessWorth * inside.shared / std::sqrt(inside.own * inside.other) +
                 kSeamWorth * beyond.shared / (beyond.own + beyond.other) -
                 kMoveCost * (length(pose.shift) / kReach +
                              std::abs(pose.turn) / (kTurnsEachWay * kTurnStep));
    return pose;
  }

  // A seam is a narrow ridge at any angle, so steps go in sixteen directions.
  [[nodiscard]] Pose climbed(Pose pose, const Room& room, std::size_t stride, double finest) const {
    pose = scored(pose, room, stride);
    const double turn_per_pixel = 1 / (1.5 * spread_.size() + 1);
    for (double step = 1; step > finest;) {
      const Pose from = pose;
      for (const double by : {-step, step}) {
        for (const Pose& move : {Pose{{by, 0}}, Pose{{0, by}}, Pose{{by, by}}, Pose{{by, -by}},
                                 Pose{{by / 2, by}}, Pose{{-by / 2, by}}, Pose{{by, by / 2}},
                                 Pose{{by, -by / 2}}, Pose{{}, by * turn_per_pixel}}) {
          const Pose tried = scored({from.shift + move.shift, from.turn + move.turn}, room, stride);
          if (tried.score > pose.score) pose = tried;
        }
      }
      if (!(pose.score > from.score)) step /= 2;
    }
    return pose;
  }

 private:
  Affine2 start_;
  Spread spread_;
  std::vector<Probe> inside_;
  std::vector<Probe> edge_;
  std::vector<Probe> beyond_;
};

Pose best_pose(const Fragment& fragment, const Image& room, const Image& detail) {
  const Image no_seams(room.size(), 0.0F);
  const Room rough(room, detail, no_seams, 0.8);
  std::vector<Pose> poses;
  for (int turn = -kTurnsEachWay; turn <= kTurnsEachWay; ++turn) {
    Pose best{.score = -HUGE_VAL};
    for (int y = -kReach; y <= kReach; y += kCoarseStep) {
      for (int x = -kReach; x <= kReach; x += kCoarseStep) {
        if (x * x + y * y > kReach * kReach) continue;
        const Pose pose =
            fragment.scored({{1.0 * x, 1.0 * y}, turn * kTurnStep}, rough, kCoarseStride);
        if (pose.score > best.score) best = pose;
      }
    }
    poses.push_back(fragment.climbed(best, rough, kCoarseStride, 0.3));
  }
  std::ranges::stable_sort(poses, std::greater(), &Pose::score);
  poses.resize(kClimbs);
  poses.emplace_back();
  const Room sharp(room, detail, no_seams, 0.4);
  for (Pose& pose : poses) pose = fragment.climbed(pose, sharp, 1, 0.1);
  return std::ranges::max(poses, {}, &Pose::score);
}

Image moved(const Image& image, const Mask& part, const Affine2& motion) {
  return warped(image.mul(share_of(part)), motion.inverse(), image.size());
}

std::vector<Mask> tissues_of(const Puzzle& puzzle) {
  std::vector<Mask> tissues;
  for (int i = 0; i < puzzle.fragments.count; ++i)
    tissues.emplace_back((puzzle.fragments.nearest == i) & (puzzle.tissue > 0.5));
  return tissues;
}

// The larger fragment that has most tissue near this one.
int closest_before(std::span<const Mask> tissues, int fragment) {
  const Image nearness = 1 / (1 + distance_from(tissues[fragment]));
  const auto pull = [&](const Mask& other) {
    return nearness.mul(nearness).mul(nearness).dot(share_of(other));
  };
  return static_cast<int>(std::ranges::max_element(tissues.first(fragment), {}, pull) -
                          tissues.begin());
}

// Each fragment in turn takes the pose that `choose` finds in what the larger ones have left.
template <class Choose>
std::vector<Affine2> place_in_turn(const Puzzle& puzzle, Image room, int first,
                                   std::vector<Affine2> motions, const Choose& choose) {
  const Image detail = detail_of(puzzle.picture, puzzle.tissue);
  Image placed(room.size(), 0.0F);
  for (int i = 0; i < puzzle.fragments.count; ++i) {
    const Mask cell = puzzle.fragments.nearest == i;
    if (const Mask own = cell & (puzzle.tissue > 0.5); i >= first && cv::countNonZero(own) > 0) {
      const Fragment fragment(own, detail, motions[i]);
      motions[i] = fragment.motion(choose(i, fragment, room, placed));
    }
    room = cv::max(room - moved(puzzle.tissue, cell, motions[i]), 0);
    placed += moved(detail, cell, motions[i]);
  }
  return motions;
}

}  // namespace

std::vector<Affine2> reassemble(const Puzzle& puzzle, const Pattern* pattern,
                                std::vector<Affine2> start) {
  const cv::Size size = puzzle.picture.size();
  Image whole(size, 1.0F);
  Image expected(size, 0.0F);
  if (pattern != nullptr) {
    whole = warped(pattern->tissue, pattern->from_puzzle, size);
    expected = detail_of(warped(pattern->picture, pattern->from_puzzle, size), whole);
  }
  const std::vector<Mask> tissues = tissues_of(puzzle);
  const double least_area =
      pattern != nullptr ? 0 : kLeastShareForEdges * cv::sum(puzzle.tissue)[0];
  const auto is_crumb = [&](int i) { return cv::countNonZero(tissues[i]) < least_area; };
  std::vector<Affine2> motions =
      place_in_turn(puzzle, whole, pattern != nullptr ? 0 : 1, std::move(start),
                    [&](int i, const Fragment& fragment, const Image& room, const Image&) {
                      return is_crumb(i) ? Pose() : best_pose(fragment, room, expected);
                    });
  for (int i = 1; i < puzzle.fragments.count; ++i) {
    if (is_crumb(i)) motions[i] = motions[closest_before(tissues, i)];
  }
  return motions;
}

std::vector<Affine2> close_seams(const Puzzle& puzzle, std::vector<Affine2> motions) {
  const Image none(puzzle.picture.size(), 0.0F);
  return place_in_turn(puzzle, 1 + none, 1, std::move(motions),
                       [&](int, const Fragment& fragment, const Image& room, const Image& placed) {
                         return fragment.climbed({}, Room(room, none, placed, 0.7), 1, 0.1);
                       });
}

Image assembled(const Image& image, const Fragments& fragments, std::span<const Affine2> motions) {
  Image sum(image.size(), 0.0F);
  for (int i = 0; i < fragments.count; ++i) sum += moved(image, fragments.nearest == i, motions[i]);
  return sum;
}

}  // namespace jetmatch
