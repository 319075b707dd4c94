#include "jetmatch/measure/cells/objects.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

namespace jetmatch {
namespace {

// Objects that touch change the value at few of their pixels, and shading at most.
constexpr double kMostChanges = 0.25;
constexpr std::int64_t kTellingPixels = 100;
// Values are classes if each has more pieces than this, on average.
constexpr double kMostPiecesOfObject = 1.5;

}  // namespace

std::size_t ObjectTracer::root_of(std::size_t piece) {
  while (pieces_[piece].parent != piece) {
    pieces_[piece].parent = pieces_[pieces_[piece].parent].parent;
    piece = pieces_[piece].parent;
  }
  return piece;
}

void ObjectTracer::join(Stretch& stretch, std::size_t first_above) {
  stretch.piece = pieces_.size();
  for (std::size_t i = first_above; i < above_.size() && above_[i].from <= stretch.to; ++i) {
    if (above_[i].value != stretch.value) continue;
    const std::size_t root = root_of(above_[i].piece);
    if (stretch.piece == pieces_.size()) stretch.piece = root;
    if (root == stretch.piece) continue;
    Piece& kept = pieces_[stretch.piece];
    kept.area += pieces_[root].area;
    kept.moment = kept.moment + pieces_[root].moment;
    pieces_[root] = {stretch.piece};
  }
  if (stretch.piece == pieces_.size()) pieces_.push_back({stretch.piece, stretch.value});
  Piece& piece = pieces_[stretch.piece];
  const double area = stretch.to - stretch.from;
  piece.area += area;
  piece.moment = piece.moment + area * PixelPoint{(stretch.from + stretch.to) / 2.0, y_ + 0.5};
}

void ObjectTracer::add(const cv::Mat1i& rows) {
  std::vector<Stretch> stretches;
  for (int y = 0; y < rows.rows; ++y, ++y_) {
    const int* row = rows[y];
    std::size_t first_above = 0;
    for (int x = 0; x < rows.cols;) {
      Stretch stretch{x, x, row[x]};
      while (x < rows.cols && row[x] == stretch.value) ++x;
      stretch.to = x;
      if (stretch.value == background_) continue;
      pixels_ += x - stretch.from;
      if (x == stretch.from + 1 && !stretches.empty() && stretches.back().to == stretch.from)
        ++changes_;
      while (first_above < above_.size() && above_[first_above].to < stretch.from) ++first_above;
      join(stretch, first_above);
      stretches.push_back(stretch);
    }
    std::swap(above_, stretches);
    stretches.clear();
  }
}

bool ObjectTracer::is_shaded() const {
  return pixels_ > kTellingPixels &&
         static_cast<double>(changes_) > kMostChanges * static_cast<double>(pixels_);
}

bool ObjectTracer::values_are_classes() const {
  std::set<int> values;
  double count = 0;
  for (const Piece& piece : pieces_) {
    if (piece.area == 0) continue;
    values.insert(piece.value);
    ++count;
  }
  return count > kMostPiecesOfObject * static_cast<double>(values.size());
}

std::vector<MaskObject> ObjectTracer::objects() const {
  const bool classes = values_are_classes();
  std::vector<MaskObject> objects;
  std::map<int, std::size_t> by_value;
  for (const Piece& piece : pieces_) {
    if (piece.area == 0) continue;
    const std::size_t index =
        classes ? objects.size() : by_value.try_emplace(piece.value, objects.size()).first->second;
    if (index == objects.size()) objects.push_back({.value = piece.value});
    objects[index].centre = objects[index].centre + piece.moment;
    objects[index].area_px += piece.area;
  }
  for (MaskObject& object : objects) object.centre = 1 / object.area_px * object.centre;
  return objects;
}

}  // namespace jetmatch
