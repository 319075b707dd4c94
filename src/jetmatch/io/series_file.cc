#include "jetmatch/io/series_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <regex>

#include "jetmatch/io/atomic_file.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

using Json = nlohmann::json;

constexpr std::array kAnchoringKeys{"ox", "oy", "oz", "ux", "uy", "uz", "vx", "vy", "vz"};
// No size, number or coordinate of a real series comes near this.
constexpr double kLargest = 1e9;

double number_in(std::string_view text, std::string_view what) {
  const std::optional<double> value = parse_number(trimmed(text));
  if (value && std::abs(*value) <= kLargest) return *value;
  throw std::invalid_argument(
      fmt::format("{} is \"{}\", not a number that it could be", what, text.substr(0, 40)));
}

// Some writers put numbers in quotes.
double number_of(const Json& json, std::string_view what) {
  if (json.is_structured()) throw std::invalid_argument(fmt::format("{} is not a number", what));
  return number_in(json.is_string() ? json.get<std::string>() : json.dump(), what);
}

template <std::size_t N>
std::array<double, N> numbers_of(const Json& json, std::string_view what) {
  if (!json.is_array() || json.size() != N) {
    throw std::invalid_argument(fmt::format("{} must be a list of {} numbers", what, N));
  }
  std::array<double, N> values{};
  for (std::size_t i = 0; i < N; ++i) values[i] = number_of(json[i], what);
  return values;
}

// The first of `keys` that has a value, in any letter case, or null.
const Json& member(const Json& object, std::initializer_list<std::string_view> keys) {
  static const Json kAbsent;
  if (!object.is_object()) return kAbsent;
  for (const std::string_view key : keys) {
    for (auto item = object.begin(); item != object.end(); ++item) {
      const bool blank =
          item->is_string() ? item->get_ref<const std::string&>().empty() : item->empty();
      if (lower_case(item.key()) == key && !blank) return *item;
    }
  }
  return kAbsent;
}

// QCAlign's marks run row by row from (gridx, gridy), a whole number of pixels apart. Each stands
// for the pixels that are nearest to it.
void read_damage(const Json& json, const Json& spacing_voxels, SeriesSlice& slice) {
  constexpr double kDamaged = 4;
  std::vector<std::size_t> damaged;
  const Json& marks = member(json, {"grid"});
  for (std::size_t i = 0; marks.is_array() && i < marks.size(); ++i) {
    if (number_of(marks[i], "a mark of the grid") == kDamaged) damaged.push_back(i);
  }
  if (damaged.empty()) return;
  const auto& a = *slice.anchoring;
  const double spacing = number_of(spacing_voxels, "gridspacing");
  const PixelPoint step{std::floor(slice.width * spacing / std::hypot(a[3], a[4], a[5])),
                        std::floor(slice.height * spacing / std::hypot(a[6], a[7], a[8]))};
  const PixelPoint first{number_of(member(json, {"gridx"}), "gridx"),
                         number_of(member(json, {"gridy"}), "gridy")};
  const double columns = std::ceil((slice.width - first.x) / step.x);
  const double rows = std::ceil((slice.height - first.y) / step.y);
  if (!(columns >= 1 && step.x > 0 && columns * rows == static_cast<double>(marks.size()))) {
    throw std::invalid_argument(
        "its marks of damage do not fit its grid, as happens when it is aligned again after "
        "QCAlign");
  }
  const auto edge = [](double index, double count, double start, double stride, double side) {
    return index == 0 ? 0 : (index == count ? side : start + (index - 0.5) * stride);
  };
  for (const std::size_t i : damaged) {
    const double row = std::floor(static_cast<double>(i) / columns);
    const double column = static_cast<double>(i) - row * columns;
    const auto corner = [&](int right, int down) {
      return PixelPoint{edge(column + right, columns, first.x, step.x, slice.width),
                        edge(row + down, rows, first.y, step.y, slice.height)};
    };
    slice.damage.push_back({corner(0, 0), corner(1, 0), corner(1, 1), corner(0, 1)});
  }
}

// WebAlign names the pyramid that was made of an image, in a folder on its server.
std::string image_behind(const std::string& filename) {
  const std::filesystem::path path = filename;
  const std::string suffix = lower_case(path.extension().string());
  return suffix == ".dzip" || suffix == ".dzi" ? path.stem().string() : filename;
}

void read_slice(const Json& json, const Json& series, SeriesSlice& slice) {
  const Json& names = member(json, {"filename", "filenames"});
  const Json& name = names.is_array() ? names[0] : names;
  if (!name.is_string()) throw std::invalid_argument("it has no filename");
  slice.filename = image_behind(std::string(trimmed(name.get<std::string>())));
  if (const Json& nr = member(json, {"nr", "snr"}); !nr.is_null()) {
    slice.nr = static_cast<int>(number_of(nr, "nr"));
  }
  for (const auto& [key, side] : {std::pair{"width", &slice.width}, {"height", &slice.height}}) {
    if (const Json& value = member(json, {key}); !value.is_null()) *side = number_of(value, key);
  }
  const Json& anchoring = member(json, {"anchoring", "ouv"});
  // DeepSlice writes NaN for a slice that it left out.
  const auto is_nan = [](const Json& value) { return value == "nan" || value == "NaN"; };
  if (anchoring.is_null() || std::ranges::all_of(anchoring, is_nan)) return;
  slice.anchoring = numbers_of<9>(anchoring, "anchoring");
  for (const Json& marker : member(json, {"markers"})) {
    // WebWarp names the four.
    const Json list = marker.is_object() ? Json{member(marker, {"x"}), member(marker, {"y"}),
                                                member(marker, {"nx"}), member(marker, {"ny"})}
                                         : marker;
    const auto [ax, ay, ix, iy] = numbers_of<4>(list, "a marker");
    slice.markers.push_back({{ax, ay}, {ix, iy}});
  }
  if (slice.width < 1 || slice.height < 1) throw std::invalid_argument("it has no width or height");
  const auto& a = *slice.anchoring;
  if (length(cross(VoxelPoint{a[3], a[4], a[5]}, VoxelPoint{a[6], a[7], a[8]})) < 1e-6) {
    throw std::invalid_argument("its anchoring has no area");
  }
  read_damage(json, member(series, {"gridspacing"}), slice);
}

SeriesFile series_in(const Json& json) {
  SeriesFile series;
  if (const Json& name = member(json, {"name"}); name.is_string()) series.name = name;
  if (const Json& target = member(json, {"target", "atlas"}); target.is_string()) {
    series.target = trimmed(target.get<std::string>());
    if (!series.target.ends_with(".cutlas")) series.target += ".cutlas";
    // WebAlign's name for QuickNII's WHS_Rat.
    if (series.target.starts_with("WHS_SD_Rat")) series.target.erase(3, 3);
  }
  if (const Json& size = member(json, {"target-resolution"}); !size.is_null()) {
    const auto [x, y, z] = numbers_of<3>(size, "target-resolution");
    series.target_size = {static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)};
  }
  const Json& slices = member(json, {"slices", "sections"});
  if (!slices.is_array()) throw std::invalid_argument("it lists no slices");
  for (const Json& entry : slices) {
    SeriesSlice& slice = series.slices.emplace_back();
    try {
      read_slice(entry, json, slice);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(
          fmt::format("slice {} ({}): {}", series.slices.size(), slice.filename, error.what()));
    }
  }
  return series;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    if (end > 0) pieces.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

// Python writes NaN bare, which JSON does not allow.
std::string with_nan_quoted(const std::string& text) {
  static const std::regex kBareNan(R"(([\[,]\s{0,80})NaN(?=\s{0,80}[,\]]))");
  return text.find("NaN") == std::string::npos ? text
                                               : std::regex_replace(text, kBareNan, "$1\"NaN\"");
}

// The XML form, in the shape of the JSON one.
Json json_of_xml(const std::string& text) {
  pugi::xml_document document;
  const auto parsed =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed) {
    throw std::invalid_argument(fmt::format("{} at byte {}", parsed.description(), parsed.offset));
  }
  const pugi::xml_node root = document.child("series");
  Json json{{"name", root.attribute("name").as_string(root.attribute("xmlns:name").value())},
            {"target", root.attribute("target").value()},
            {"target-resolution", split(root.attribute("target-resolution").value(), ' ')}};
  for (const pugi::xml_node node : root.children("slice")) {
    Json& slice = json["slices"].emplace_back(Json::object());
    for (const pugi::xml_attribute a : node.attributes()) slice[a.name()] = a.value();
    Json& anchoring = slice["anchoring"] = Json::array();
    const std::vector<std::string> pairs = split(node.attribute("anchoring").value(), '&');
    for (const std::string key : kAnchoringKeys) {
      for (const std::string& pair : pairs) {
        if (pair.starts_with(key + '=')) anchoring.push_back(pair.substr(key.size() + 1));
      }
    }
  }
  return json;
}

}  // namespace

SeriesFile read_series(const std::filesystem::path& path) {
  return parse_series(read_file(path), path.string());
}

SeriesFile parse_series(std::string_view bytes, const std::string& name) {
  const auto refusal = [&](const char* cause) {
    return std::runtime_error(fmt::format(
        "{} cannot be read as a series: {}. Save it again from QuickNII, VisuAlign or DeepSlice, "
        "as JSON or XML.",
        name, valid_utf8(cause)));
  };
  const std::string text = decoded_text(bytes);
  try {
    if (trimmed(text).starts_with('<')) {
      SeriesFile series = series_in(json_of_xml(text));
      series.holds_markers = false;
      return series;
    }
    return series_in(Json::parse(with_nan_quoted(text), nullptr, true, /*ignore_comments=*/true));
  } catch (const Json::exception& error) {
    throw refusal(error.what());
  } catch (const std::invalid_argument& error) {
    throw refusal(error.what());
  }
}

std::string to_json(const SeriesFile& series) {
  std::string text;
  write_json(series, [&](std::string_view piece) { text += piece; });
  return text;
}

void write_json(const SeriesFile& series, const std::function<void(std::string_view)>& write,
                const std::function<void(SeriesSlice&)>& finish) {
  // Fixed-point numbers, for the sake of the hand-written parsers that read them.
  const auto list = [](std::span<const double> values) {
    std::string text;
    for (const double value : values)
      text += fmt::format("{}{:.4f}", text.empty() ? "" : ",", value);
    return '[' + text + ']';
  };
  const auto quoted = [](const std::string& text) { return Json(valid_utf8(text)).dump(); };
  std::string text =
      fmt::format(R"({{"name":{},"target":{},)", quoted(series.name), quoted(series.target));
  if (series.target_size) text += "\"target-resolution\":" + Json(*series.target_size).dump() + ',';
  text += R"("aligner":"jetmatch","slices":[)";
  write(text);
  for (std::size_t i = 0; i < series.slices.size(); ++i) {
    SeriesSlice slice = series.slices[i];
    if (finish) finish(slice);
    text = i == 0 ? "\n" : ",\n";
    text += fmt::format(R"({{"filename":{},)", quoted(slice.filename));
    if (slice.nr) text += fmt::format(R"("nr":{},)", *slice.nr);
    text += fmt::format(R"("width":{},"height":{})", slice.width, slice.height);
    if (slice.anchoring) text += ",\"anchoring\":" + list(*slice.anchoring);
    text += ",\"markers\":[";
    for (const Marker& marker : slice.markers) {
      if (&marker != slice.markers.data()) text += ',';
      text += list(std::array{marker.plane.x, marker.plane.y, marker.image.x, marker.image.y});
    }
    write(text += "]}");
  }
  write("\n]}\n");
}

}  // namespace jetmatch
