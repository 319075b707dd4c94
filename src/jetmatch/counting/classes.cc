#include "jetmatch/counting/classes.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

// Each class multiplies the rows of regions.csv.
constexpr std::size_t kMostClasses = 1000;

bool any_shared_section(std::span<const LocatedTable> tables, std::size_t sections) {
  for (std::size_t i = 0; i < sections; ++i) {
    if (std::ranges::count_if(tables, [&](const LocatedTable& t) { return t.covers[i]; }) > 1)
      return true;
  }
  return false;
}

// "cfos" for cfos.csv, and for s012_cfos.csv if that is named after its image.
std::string name_from_file(const LocatedTable& table, const Survey& survey) {
  std::string name = table.table.path.stem();
  if (!table.only_image) return name;
  const std::filesystem::path image = survey.images[*table.only_image].source.name;
  for (const std::string part : {image.filename(), image.stem()}) {
    if (const auto at = name.find(part); at != std::string::npos) name.erase(at, part.size());
  }
  name.erase(0, name.find_first_not_of(" _-."));
  name.erase(name.find_last_not_of(" _-.") + 1);
  return name;
}

}  // namespace

std::vector<PointClass> assign_classes(std::span<LocatedTable> tables, const Survey& survey) {
  const std::size_t sections = survey.placed.sections.size();
  const bool name_by_file = any_shared_section(tables, sections);
  // For each name, its index in order of appearance and the first table that has it.
  using Seen = std::map<std::string, std::pair<std::uint32_t, std::size_t>, std::less<>>;
  Seen seen;
  // "cFos" and "cfos" are one class, spelt as it first appears.
  std::map<std::string, Seen::iterator, std::less<>> spellings;
  std::vector<std::size_t> group(tables.size());
  std::iota(group.begin(), group.end(), 0);

  for (std::size_t t = 0; t < tables.size(); ++t) {
    const PointTable& table = tables[t].table;
    const auto index_of = [&](std::string_view name) {
      auto spelling = spellings.find(name);
      if (spelling == spellings.end()) {
        const auto [same, is_new] = spellings.try_emplace(folded(name));
        if (is_new) same->second = seen.emplace(name, std::pair(seen.size(), t)).first;
        spelling = spellings.emplace(name, same->second).first;
      }
      const Seen::iterator found = spelling->second;
      if (seen.size() > kMostClasses) {
        throw std::runtime_error(
            fmt::format("{} has over {} classes of point. If its column of classes holds something "
                        "else, rename it.",
                        table.path.string(), kMostClasses));
      }
      const std::size_t earlier = group[found->second.second];
      if (const std::size_t own = group[t]; own != earlier)
        std::ranges::replace(group, own, earlier);
      return found->second.first;
    };
    for (const std::string& name : tables[t].sought) index_of(name);
    if (!table.class_column) {
      const auto index = index_of(name_by_file ? name_from_file(tables[t], survey) : "");
      for (LocatedPoint& point : tables[t].points) point.point_class = index;
      continue;
    }
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
      const std::string_view name = table.rows.text(row, *table.class_column);
      LocatedPoint& point = tables[t].points[row];
      // Another animal's classes, and those of annotations, are none of this count's.
      if (point.fate <= Fate::kUnknownImage) continue;
      if (point.pixel || !name.empty()) point.point_class = index_of(name);
    }
  }
  if (seen.empty()) seen[""] = {0, 0};

  std::vector<PointClass> classes;
  std::vector<std::uint32_t> rank(seen.size());
  for (const auto& [name, origin] : seen) {
    rank[origin.first] = static_cast<std::uint32_t>(classes.size());
    PointClass& added = classes.emplace_back(PointClass{
        name.empty() && seen.size() > 1 ? "unclassified" : name, std::vector<bool>(sections)});
    for (std::size_t t = 0; t < tables.size(); ++t) {
      // A table with no points at all says that there are none of any class.
      const bool blank = tables[t].sought.empty() &&
                         std::ranges::none_of(tables[t].points, [](const LocatedPoint& p) {
                           return p.pixel.has_value();
                         });
      if (group[t] != group[origin.second] && !(blank && !name_by_file)) continue;
      for (std::size_t i = 0; i < sections; ++i)
        added.counted[i] = added.counted[i] || tables[t].covers[i];
    }
  }
  for (LocatedTable& table : tables) {
    for (LocatedPoint& point : table.points) point.point_class = rank[point.point_class];
  }
  return classes;
}

}  // namespace jetmatch
