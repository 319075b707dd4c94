#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "jetmatch/counting/survey.h"
#include "jetmatch/ingest/image_index.h"
#include "jetmatch/io/point_table.h"

namespace jetmatch {

struct ImageMatch {
  std::size_t image = 0;
  // Not the identity for a row on one of the smaller pictures that `place` exports.
  Affine2 to_image;
};

// Every name that a survey's images go by.
[[nodiscard]] ImageIndex index_of(const Survey& survey);

// Works out which of a survey's images each row of a table is on.
class ImageMatcher {
 public:
  // Throws std::runtime_error if neither a column nor the table's name tells.
  ImageMatcher(const Survey& survey, const ImageIndex& index, const PointTable& table);

  // Null for none. Throws if two names that cannot both be one image lead to the same, or if the
  // table holds so many unknown names that they cannot be images'.
  [[nodiscard]] const ImageMatch* image_of(std::size_t row);
  // For a table that is named after its image.
  [[nodiscard]] std::optional<std::size_t> only_image() const { return only_image_; }
  // The names met so far that mean no image or several, and why.
  [[nodiscard]] const std::map<std::string, std::string>& unmatched() const { return unmatched_; }

 private:
  [[nodiscard]] std::optional<ImageMatch> match(const Mention& mention);
  [[nodiscard]] std::optional<ImageMatch> by_picture(const std::string& name) const;
  [[nodiscard]] Meaning by_number(double number, const std::string& animal) const;

  const Survey& survey_;
  const ImageIndex& index_;
  const PointTable& table_;
  std::optional<std::size_t> only_image_;
  // By the cells of a row that name its image.
  std::map<std::string, std::optional<ImageMatch>, std::less<>> known_;
  std::string key_;
  // By image: the first name for it that says more than we can confirm, and what that is.
  std::map<std::size_t, std::pair<std::string, std::string>> claims_;
  std::map<std::string, std::string> unmatched_;
};

}  // namespace jetmatch
