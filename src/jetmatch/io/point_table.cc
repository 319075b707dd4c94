#include "jetmatch/io/point_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "jetmatch/io/atomic_file.h"
#include "jetmatch/io/cell_counter.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

using Column = PointTable::Column;

// A pair of headings, as column_key gives them.
struct Spelling {
  std::string x;
  std::string y;
  std::optional<double> unit_um;
  bool counts_centres = false;
};

// The surest first: pixels need no conversion, and a bare X beside "X(micron)" is in pixels.
std::vector<Spelling> spellings() {
  const std::vector<std::pair<std::string, std::optional<double>>> units{
      {"px", {}},  {"pixel", {}}, {"pixels", {}},    {"", {}},          {"um", 1},
      {"m", 1},    {"micron", 1}, {"microns", 1},    {"micrometer", 1}, {"micrometers", 1},
      {"mm", 1e3}, {"nm", 1e-3},  {"micrometre", 1}, {"micrometres", 1}};
  std::vector<Spelling> all;
  for (const auto& [unit, microns] : units) {
    for (const char* pattern :
         {"{}", "centroid{}", "{}centroid", "center{}", "position{}", "{}m"}) {
      // "Centroid X ?m" is a micro sign lost in saving, but "XM" is Fiji's centre of mass.
      const std::string_view form = pattern;
      if (unit == "m" ? form != "centroid{}" : (form == "{}m" && !unit.empty())) continue;
      all.push_back({fmt::format(fmt::runtime(form), 'x') + unit,
                     fmt::format(fmt::runtime(form), 'y') + unit, microns});
    }
  }
  // CellProfiler; ImageJ's Cell Counter and Analyze Particles; scikit-image; napari, whose last two
  // axes are the picture's.
  for (const auto& [x, y] : {std::pair{"locationcenterx", "locationcentery"},
                             {"areashapecenterx", "areashapecentery"},
                             {"markerx", "markery"},
                             {"xstart", "ystart"},
                             {"centroid2", "centroid1"},
                             {"centroid1", "centroid0"},
                             {"axis4", "axis3"},
                             {"axis3", "axis2"},
                             {"axis2", "axis1"},
                             {"axis1", "axis0"}}) {
    all.push_back({x, y, {}, true});
  }
  return all;
}

Column first_starting_with(const UserTable& rows, std::string_view key) {
  const auto found = std::ranges::find_if(rows.columns(), [&](const std::string& heading) {
    return column_key(heading).starts_with(key);
  });
  return found == rows.columns().end() ? Column() : found - rows.columns().begin();
}

template <class Test>
bool any_cell(const UserTable& rows, std::size_t column, const Test& test) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (test(rows.text(row, column))) return true;
  }
  return false;
}

// A column that holds the same throughout tells no two images apart.
Column if_it_varies(const UserTable& rows, Column column) {
  const auto differs = [&](std::string_view cell) { return cell != rows.text(0, *column); };
  return column && any_cell(rows, *column, differs) ? column : Column();
}

bool is_statistic(std::string_view label) {
  return label == "Mean" || label == "SD" || label == "Min" || label == "Max";
}

// CellProfiler numbers the images in its tables of objects, and names them in Image.csv, which has
// the same prefix.
void name_numbered_images(PointTable& table) {
  const std::string own = table.path.filename();
  for (std::size_t cut = own.size(); cut-- > 0;) {
    const std::filesystem::path path =
        table.path.parent_path() / (own.substr(0, cut) + "Image" + table.path.extension().string());
    if (!std::filesystem::is_regular_file(path)) continue;
    const UserTable images = UserTable::read(path, {"ImageNumber"});
    const Column file = first_starting_with(images, "filename");
    const Column folder = first_starting_with(images, "pathname");
    for (std::size_t row = 0; file && row < images.size(); ++row) {
      table.numbered_images.emplace(images.text(row, *images.find({"ImageNumber"})),
                                    fmt::format("{}{}{}", folder ? images.text(row, *folder) : "",
                                                folder ? "/" : "", images.text(row, *file)));
    }
    if (!file) continue;
    table.image_column = table.rows.find({"ImageNumber"});
    return;
  }
  if (!if_it_varies(table.rows, table.rows.find({"ImageNumber"}))) return;
  throw std::runtime_error(
      fmt::format("{} gives its images by ImageNumber alone. Keep CellProfiler's Image.csv beside "
                  "it, or export "
                  "the images' file names with the objects.",
                  table.path.string()));
}

void find_images(PointTable& table) {
  const UserTable& rows = table.rows;
  table.image_column = rows.find({"file", "image", "file name", "image name", "image file"});
  if (!table.image_column) table.image_column = first_starting_with(rows, "filename");
  table.number_column = rows.find({"section number", "nr", "section"});
  table.width_column = rows.find({"image_width"});
  table.height_column = rows.find({"image_height"});
  table.scene_column = rows.find({"scene", "z-pos", "slice"});
  table.folder_column = first_starting_with(rows, "pathname");
  if (!table.folder_column) {
    table.folder_column = if_it_varies(
        rows, rows.find({"folder", "animal", "animal id", "brain", "mouse", "rat", "subject"}));
  }
  if (table.image_column || table.number_column) return;
  if (rows.find({"ImageNumber"})) return name_numbered_images(table);
  // Fiji's labels are images, and scikit-image's are the objects' numbers.
  const auto names_image = [](std::string_view cell) {
    return !cell.empty() && !is_statistic(cell) && !parse_number(cell);
  };
  const Column label = rows.find({"label"});
  if (label && (any_cell(rows, *label, names_image) || rows.size() == 0))
    table.image_column = label;
}

// QuPath lists annotations, tiles and the spots within cells as it lists the cells.
void mark_qupath_objects(PointTable& table) {
  const UserTable& rows = table.rows;
  const auto text = [&](std::size_t row, Column column) {
    return column ? lower_case(rows.text(row, *column)) : "";
  };
  const Column type = rows.find({"object type"});
  const Column name = rows.find({"name"});
  const Column parent = rows.find({"parent"});
  const Column shape = rows.find({"roi"});
  const Column points = rows.find({"num points"});
  const Column detections = rows.find({"num detections"});
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const double count = points ? rows.number(row, *points).value_or(0) : 0;
    if (count > 1 || (!points && text(row, shape) == "points" && text(row, type) == "annotation")) {
      throw std::runtime_error(fmt::format(
          "{}: a point annotation stands for all its points (Num points), and gives only their "
          "centre. In QuPath, export them with Save points in the Points tool, or as detections.",
          rows.where(row)));
    }
    const std::string kind = text(row, type);
    // Before version 0.5 there is no such column, and only an annotation counts what it holds.
    const bool is_detection = !kind.empty() ? kind == "cell" || kind == "detection"
                                            : text(row, name) != "pathannotationobject" &&
                                                  !(detections && rows.number(row, *detections));
    const bool within_cell = text(row, table.class_column).starts_with("subcellular") ||
                             text(row, parent) == "cell" || text(row, parent) == "pathcellobject";
    table.is_cell[row] = count == 1 || (is_detection && !within_cell);
  }
}

UserTable rows_of(std::string_view bytes, const std::filesystem::path& path,
                  std::span<const Spelling> known) {
  std::vector<std::string> expected{"file", "x", "y", "class", "image", "label"};
  for (const Spelling& spelling : known) expected.insert(expected.end(), {spelling.x, spelling.y});
  if (const auto markers = parse_cell_counter(bytes, path.string()))
    return UserTable::parse(to_csv(*markers), path.string(), expected);
  return UserTable::parse(bytes, path.string(), expected);
}

}  // namespace

std::optional<PixelPoint> PointTable::position(std::size_t row) const {
  const std::optional<double> x = rows.number(row, x_column);
  const std::optional<double> y = rows.number(row, y_column);
  const double shift = counts_centres ? 0.5 : 0;
  return x && y ? std::optional(PixelPoint{*x + shift, *y + shift}) : std::nullopt;
}

PointTable read_point_table(const std::filesystem::path& path) {
  return parse_point_table(read_file(path), path);
}

PointTable parse_point_table(std::string_view bytes, const std::filesystem::path& path) {
  const std::vector<Spelling> known = spellings();
  PointTable table{path, rows_of(bytes, path, known)};
  const UserTable& rows = table.rows;

  const auto present = [&](const Spelling& s) { return rows.find({s.x}) && rows.find({s.y}); };
  const auto spelling = std::ranges::find_if(known, present);
  if (spelling == known.end()) {
    throw std::runtime_error(fmt::format(
        "{} has no columns of positions. It needs x and y in pixels, or a pair that names its "
        "unit, such as \"Centroid X µm\" and \"Centroid Y µm\"; it has {}.",
        path.string(), fmt::join(rows.columns(), ", ")));
  }
  if (rows.find({"vertex-index"})) {
    throw std::runtime_error(path.string() +
                             " holds the corners of napari's shapes. Save a points layer.");
  }
  table.x_column = *rows.find({spelling->x});
  table.y_column = *rows.find({spelling->y});
  table.unit_um = spelling->unit_um;
  table.counts_centres = spelling->counts_centres;
  table.class_column = rows.find(
      {"class", "classification", "cell class", "cell type", "type", "marker", "counter"});
  find_images(table);

  const std::string& heading = rows.columns()[table.x_column];
  const Column label = rows.find({"label"});
  const bool also_in_microns =
      std::ranges::any_of(known, [&](const Spelling& s) { return s.unit_um && present(s); });
  table.is_cell.assign(rows.size(), true);
  if (spelling->x.starts_with("centroidx")) {
    table.writer = PointTable::Writer::kQuPath;
    mark_qupath_objects(table);
  } else if ((heading == "X" || heading == "XM") &&
             (!table.image_column || table.image_column == label) && !table.width_column &&
             !also_in_microns) {
    table.writer = PointTable::Writer::kFiji;
  }
  // Fiji's Summarize adds these rows.
  for (std::size_t row = 0; label && row < rows.size(); ++row) {
    if (is_statistic(rows.text(row, *label))) table.is_cell[row] = false;
  }
  return table;
}

}  // namespace jetmatch
