#include "jetmatch/results/typed_statuses.h"

#include <fmt/core.h>

#include <cmath>

#include "jetmatch/io/csv.h"
#include "jetmatch/io/text.h"
#include "jetmatch/results/sections_table.h"

namespace jetmatch {
namespace {

// A spreadsheet may save numbers as it shows them, rounded to this.
constexpr double kRounding = 0.5;
constexpr std::array kPlacingColumns{"nr",           "depth_um",   "tilt_ml_deg", "tilt_dv_deg",
                                     "rotation_deg", "hemisphere", "mirrored"};

bool says_the_same(const UserTable& theirs, std::size_t row, std::size_t column, const Cell& ours) {
  if (const auto* word = std::get_if<std::string>(&ours)) {
    const std::string typed = lower_case(theirs.text(row, column));
    // A spreadsheet translates true and false.
    const bool is_truth = *word == "true" || *word == "false";
    return is_truth ? typed != (*word == "true" ? "false" : "true") : typed == *word;
  }
  if (std::holds_alternative<std::monostate>(ours)) return !theirs.number(row, column);
  const auto* whole = std::get_if<std::int64_t>(&ours);
  const double value = whole != nullptr ? static_cast<double>(*whole) : std::get<double>(ours);
  return std::abs(theirs.number(row, column).value_or(HUGE_VAL) - value) <= kRounding;
}

Status status_typed(const UserTable& table, std::size_t row, const Placement& placement) {
  const std::string word = lower_case(table.text(row, *table.find({"status"})));
  if (word == name_of(placement.status)) return placement.status;
  if (word == "excluded" || word == "exclude") return Status::kExcluded;
  if (placement.placed() && word == "ok") return Status::kOk;
  if (placement.placed() && word == "check") return Status::kCheck;
  throw std::runtime_error(
      fmt::format("{}: status is \"{}\"; it must be {}.", table.where(row), word,
                  placement.placed() ? "ok, check or excluded"
                                     : "left as it was, since the section is not placed"));
}

}  // namespace

std::map<std::size_t, Status> typed_statuses(const std::filesystem::path& path,
                                             const PlacementFile& placed) {
  const Table ours = sections_table(placed);
  const UserTable theirs = UserTable::read(path, {"file", "part", "status"});
  const auto file = theirs.find({"file"});
  const auto part = theirs.find({"part"});
  if (!file || !theirs.find({"status"})) {
    throw std::runtime_error(path.string() +
                             " has lost its column file or status. Run jetmatch place again.");
  }
  std::map<std::pair<std::string, int>, std::size_t> rows;
  for (std::size_t row = 0; row < theirs.size(); ++row) {
    rows.emplace(std::pair(folded(theirs.text(row, *file)),
                           part ? theirs.integer(row, *part).value_or(1) : 1),
                 row);
  }
  std::map<std::size_t, Status> statuses;
  for (std::size_t i = 0; i < placed.sections.size(); ++i) {
    const Section& section = placed.sections[i];
    const Placement& placement = placed.placements[i];
    const auto row = rows.find({folded(trimmed(section.source.name)), section.part});
    if (row == rows.end()) {
      if (!placement.placed()) continue;
      throw std::runtime_error(
          fmt::format("{} has lost its row for {}. To leave a section out, keep its row and make "
                      "its status excluded.",
                      path.string(), section.title()));
    }
    const Status status = status_typed(theirs, row->second, placement);
    if (status != placement.status) statuses[i] = status;
    for (const char* name : kPlacingColumns) {
      const auto column = theirs.find({name});
      const Cell& own = ours.rows[i][std::ranges::find(ours.columns, name) - ours.columns.begin()];
      if (!column || status == Status::kExcluded ||
          says_the_same(theirs, row->second, *column, own))
        continue;
      throw std::runtime_error(
          fmt::format("{}: {} was changed by hand, which does not move the section. Give the "
                      "change to jetmatch "
                      "place with --corrections.",
                      theirs.where(row->second), name));
    }
  }
  return statuses;
}

}  // namespace jetmatch
