#include "jetmatch/counting/tables.h"

#include <algorithm>
#include <set>

#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

constexpr std::array kLeading{"file", "x", "y"};
constexpr std::array kAdded{
    "ap_um",    "dv_um",     "ml_um",        kBrainGlobeColumn, "region_id",   "acronym",
    "side",     "class",     "part",         "status",          "note",        "series",
    "error_um", "border_um", "bregma_ap_mm", "bregma_dv_mm",    "bregma_ml_mm"};

// Whether one of our own columns says the same as this one of the user's.
bool is_repeated(const PointTable& table, std::size_t column) {
  const std::string key = column_key(table.rows.columns()[column]);
  if (column == table.x_column || column == table.y_column) {
    return key.size() == 1 && table.writer != PointTable::Writer::kFiji && !table.width_column;
  }
  return key == "file" || key == "class";
}

}  // namespace

std::array<Cell, 3> bregma_cells(const Atlas& atlas, MicronPoint point) {
  const std::optional<MicronPoint> um = atlas.from_bregma(point);
  if (!um) return {};
  return {rounded(-um->ap / 1000, 3), rounded(um->dv / 1000, 3), rounded(um->ml / 1000, 3)};
}

PointRows::PointRows(const RegionsResult& result)
    : result_(result), columns_(kLeading.begin(), kLeading.end()) {
  std::set<std::string> ours(kLeading.begin(), kLeading.end());
  for (const char* heading : kAdded) ours.insert(column_key(heading));
  for (const LocatedTable& located : result.tables) {
    const std::vector<std::string>& theirs = located.table.rows.columns();
    std::set<std::string> taken = ours;
    copied_.emplace_back();
    for (std::size_t column = 0; column < theirs.size(); ++column) {
      if (is_repeated(located.table, column)) continue;
      // Fiji's row numbers have no heading.
      std::string heading = theirs[column].empty() ? "row" : theirs[column];
      while (ours.contains(column_key(heading)) || !taken.insert(heading).second)
        heading.insert(0, "input_");
      const std::size_t place = std::ranges::find(columns_, heading) - columns_.begin();
      if (place == columns_.size()) columns_.push_back(heading);
      copied_.back().emplace_back(column, place);
    }
  }
  columns_.insert(columns_.end(), kAdded.begin(), kAdded.end());
}

void PointRows::fill(std::size_t table, std::size_t row, std::vector<Cell>& cells) const {
  const Survey& survey = result_.survey;
  const Atlas& atlas = survey.placed.atlas->atlas;
  const PointTable& input = result_.tables[table].table;
  const LocatedPoint& point = result_.tables[table].points[row];
  const auto text = [&](std::size_t column) { return std::string(input.rows.text(row, column)); };
  const auto from = [&](Fate least, auto value) {
    return point.fate >= least ? Cell(value()) : Cell();
  };

  cells.assign(columns_.size() - kAdded.size(), Cell());
  if (point.fate > Fate::kUnknownImage) {
    cells[0] = survey.images[point.image].source.name;
  } else if (input.image_column) {
    cells[0] = text(*input.image_column);
  }
  if (point.pixel) {
    // Positions that we converted would otherwise end in the noise of the arithmetic.
    const bool as_given = is_repeated(input, input.x_column);
    cells[1] = as_given ? point.pixel->x : rounded(point.pixel->x, 3);
    cells[2] = as_given ? point.pixel->y : rounded(point.pixel->y, 3);
  } else if (is_repeated(input, input.x_column)) {
    cells[1] = text(input.x_column);
    cells[2] = text(input.y_column);
  }
  for (const auto& [column, place] : copied_[table]) cells[place] = text(column);

  const MicronPoint p = point.point;
  for (const double um : {p.ap, p.dv, p.ml, atlas.extent_um.ml - p.ml}) {
    cells.push_back(from(Fate::kOffTissue, [&] { return rounded(um, 2); }));
  }
  const Region& region = atlas.ontology[region_of(point.zone)];
  cells.push_back(from(Fate::kOffTissue, [&] { return std::int64_t{region.id}; }));
  cells.push_back(from(Fate::kCounted, [&] { return region.acronym; }));
  cells.push_back(from(Fate::kUnlabelled, [&] { return side_name(p.ml > atlas.midline_um); }));
  cells.emplace_back(input.class_column && !point.pixel ? text(*input.class_column)
                                                        : result_.classes[point.point_class].name);
  cells.push_back(from(Fate::kNotPlaced,
                       [&] { return std::int64_t{survey.placed.sections[point.section].part}; }));
  cells.push_back(from(Fate::kNotPlaced,
                       [&] { return name_of(survey.placed.placements[point.section].status); }));
  cells.emplace_back(std::string(reason_for(point.fate)));
  cells.push_back(from(Fate::kNotPlaced, [&] {
    return std::int64_t{survey.placed.sections[point.section].series + 1};
  }));
  cells.push_back(rounded(point.error_um, 0));
  cells.push_back(from(Fate::kCounted, [&] { return rounded(point.border_um, 1); }));
  for (const Cell& mm : bregma_cells(atlas, p))
    cells.push_back(point.fate >= Fate::kOffTissue ? mm : Cell());
}

Table points_table(const RegionsResult& result) {
  const PointRows rows(result);
  Table table{rows.columns()};
  for (std::size_t t = 0; t < result.tables.size(); ++t) {
    for (std::size_t row = 0; row < result.tables[t].points.size(); ++row) {
      rows.fill(t, row, table.rows.emplace_back());
    }
  }
  // A column of the user's that holds only numbers becomes one of numbers.
  for (std::size_t column = 1; column + kAdded.size() < table.columns.size(); ++column) {
    const auto text_in = [&](const std::vector<Cell>& row) {
      return std::get_if<std::string>(&row[column]);
    };
    const bool numeric = std::ranges::all_of(table.rows, [&](const auto& row) {
      return !text_in(row) || text_in(row)->empty() || parse_number(*text_in(row));
    });
    for (std::vector<Cell>& row : table.rows) {
      if (!numeric || text_in(row) == nullptr) continue;
      const std::optional<double> number = parse_number(*text_in(row));
      row[column] = number ? *number : Cell();
    }
  }
  return table;
}

}  // namespace jetmatch
