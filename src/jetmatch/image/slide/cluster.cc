#include "jetmatch/image/slide/cluster.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "jetmatch/image/mask.h"

namespace jetmatch::slide {
namespace {

// More pieces than this are noise, and only the largest are kept.
constexpr std::size_t kMostPieces = 300;
// Borders this close, in widths of the smaller cluster, are in contact.
constexpr double kContactGap = 0.06;

std::vector<cv::Point> hull_of(const Cluster& cluster) {
  std::vector<cv::Point> hull;
  cv::convexHull(cluster.border, hull);
  return hull;
}

double distance_to(const Cluster& cluster, cv::Point from) {
  int least = INT32_MAX;
  for (const cv::Point& p : cluster.border) least = std::min(least, (p - from).dot(p - from));
  return std::sqrt(least);
}

cv::Rect widened(const cv::Rect& box, double by) {
  const int margin = cvCeil(by);
  return {box.x - margin, box.y - margin, box.width + 2 * margin, box.height + 2 * margin};
}

}  // namespace

double Cluster::solidity() const {
  const std::vector<cv::Point> hull = hull_of(*this);
  return area / (cv::contourArea(hull) + cv::arcLength(hull, true) / 2 + 1);
}

double Cluster::elongation() const {
  const cv::Size2f size = cv::minAreaRect(hull_of(*this)).size;
  return (std::max(size.width, size.height) + 1) / (std::min(size.width, size.height) + 1);
}

std::vector<Cluster> clusters_of(const Pieces& pieces) {
  std::vector<Cluster> clusters(pieces.count);
  const cv::Mat1i& labels = pieces.labels;
  for (int y = 0; y < labels.rows; ++y) {
    for (int x = 0; x < labels.cols; ++x) {
      const int label = labels(y, x);
      if (label == 0) continue;
      Cluster& cluster = clusters[label - 1];
      cluster.area += 1;
      cluster.centre += cv::Point2d(x, y);
      const bool inner = x > 0 && y > 0 && x + 1 < labels.cols && y + 1 < labels.rows &&
                         labels(y, x - 1) == label && labels(y, x + 1) == label &&
                         labels(y - 1, x) == label && labels(y + 1, x) == label;
      if (!inner) cluster.border.emplace_back(x, y);
    }
  }
  for (int i = 0; i < pieces.count; ++i) {
    if (clusters[i].area == 0) continue;
    clusters[i].labels = {i + 1};
    clusters[i].centre /= clusters[i].area;
    clusters[i].box = cv::boundingRect(clusters[i].border);
  }
  std::erase_if(clusters, [](const Cluster& cluster) { return cluster.area == 0; });
  std::ranges::stable_sort(clusters, std::greater(), &Cluster::area);
  clusters.resize(std::min(clusters.size(), kMostPieces));
  return clusters;
}

Mask mask_of(const std::vector<Cluster>& clusters, const Pieces& pieces) {
  Mask mask(pieces.labels.size(), 0);
  for (const Cluster& cluster : clusters) {
    for (const int label : cluster.labels) mask(cluster.box) |= pieces.labels(cluster.box) == label;
  }
  return mask;
}

Cluster joined(const Cluster& a, const Cluster& b) {
  const double area = a.area + b.area;
  Cluster both{a.labels, a.border, a.box | b.box, area,
               (a.centre * a.area + b.centre * b.area) / area};
  both.labels.insert(both.labels.end(), b.labels.begin(), b.labels.end());
  both.border.insert(both.border.end(), b.border.begin(), b.border.end());
  return both;
}

double gap_between(const Cluster& a, const Cluster& b, double limit) {
  const Cluster& small = a.area < b.area ? a : b;
  const Cluster& large = a.area < b.area ? b : a;
  const cv::Rect near = widened(large.box, limit + 1);
  double gap = limit + 1;
  if ((near & small.box).empty()) return gap;
  for (const cv::Point& p : small.border) {
    if (near.contains(p)) gap = std::min(gap, distance_to(large, p) - 1);
  }
  return gap;
}

double contact_between(const Cluster& a, const Cluster& b) {
  const Cluster& small = a.area < b.area ? a : b;
  const Cluster& large = a.area < b.area ? b : a;
  const double reach = 1.5 + kContactGap * small.width();
  const cv::Rect near = widened(large.box, reach);
  const auto touches = [&](cv::Point p) {
    return near.contains(p) && distance_to(large, p) <= reach;
  };
  return static_cast<double>(std::ranges::count_if(small.border, touches)) / small.width();
}

Tissue tissue_of(const Cluster& cluster, const Pieces& pieces) {
  // As find_tissue has it.
  constexpr double kDensest = 4;
  Mask mask(cluster.box.size(), 0);
  for (const int label : cluster.labels) mask |= pieces.labels(cluster.box) == label;
  const Image stain = pieces.stain(cluster.box).mul(share_of(mask));
  Image density = cv::min(stain / (quantile(stain, 0.5, mask) + 1e-20), kDensest);
  const int margin = 2 + cvCeil(0.1 * cluster.width());
  cv::copyMakeBorder(density, density, margin, margin, margin, margin, cv::BORDER_CONSTANT, 0);
  cv::copyMakeBorder(without_holes(mask), mask, margin, margin, margin, margin, cv::BORDER_CONSTANT,
                     0);
  return {density, mask, mask};
}

}  // namespace jetmatch::slide
