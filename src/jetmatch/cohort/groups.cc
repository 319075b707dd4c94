#include "jetmatch/cohort/groups.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "jetmatch/base/statistics.h"
#include "jetmatch/cohort/agreement.h"
#include "jetmatch/cohort/hypotheses.h"
#include "jetmatch/counting/tables.h"
#include "jetmatch/io/region_list.h"
#include "jetmatch/io/text.h"
#include "jetmatch/store/known_atlases.h"

namespace jetmatch {
namespace {

// Every pair of groups is tested and drawn.
constexpr std::size_t kMostGroups = 12;
// Sections barely show a region if they have less than this share of one cut through it, or of
// what the other animals' have. Such a sliver lies within the placement's error of its border.
constexpr double kLeastShare = 0.1;

// By class, and then by zone.
using Amounts = std::map<std::string, std::vector<Amount>>;

void check(const GroupsOptions& options) {
  if (!options.regions.empty() && !options.level.empty())
    throw std::invalid_argument("give --regions or --level, not both");
  if (options.min_area_mm2 && !(*options.min_area_mm2 >= 0))
    throw std::invalid_argument("--min-area must not be negative");
}

void check_plates(const GroupsOptions& options, const Atlas& atlas) {
  for (const std::string& plate : options.plates_um) {
    const double depth = parse_number(plate).value_or(kUnknown);
    if (depth >= atlas.brain.low.ap && depth <= atlas.brain.high.ap) continue;
    throw std::invalid_argument(
        fmt::format("--plate is {}; the brain lies between {:.0f} and {:.0f} µm", plate,
                    atlas.brain.low.ap, atlas.brain.high.ap));
  }
}

// Calls work(i) for each animal, and leaves out those for which it throws.
void keep_sound(GroupsResult& result, const std::function<void(std::size_t)>& work, Run& run) {
  std::vector<std::optional<std::string>> failures(result.animals.size());
  run.for_each("Reading totals", failures.size(),
               [&](std::size_t i) { failures[i] = failure_of([&] { work(i); }); });
  std::vector<Animal> sound;
  for (std::size_t i = 0; i < failures.size(); ++i) {
    if (!failures[i]) {
      sound.push_back(std::move(result.animals[i]));
      continue;
    }
    run.warn(result.failures.emplace_back(
        fmt::format("{} is left out: {}", result.animals[i].row.brain, *failures[i])));
  }
  result.animals = std::move(sound);
  if (result.animals.empty())
    throw std::runtime_error(
        fmt::format("no brain of {} can be used.", result.options.design.string()));
}

void read_animals(GroupsResult& result, Run& run) {
  const GroupsOptions& options = result.options;
  const Design design = read_design(options.design, {"results", "folder", "path"});
  if (design.groups.size() > kMostGroups) {
    throw std::runtime_error(fmt::format("{} has {} groups, and at most {} can be compared.",
                                         options.design.string(), design.groups.size(),
                                         kMostGroups));
  }
  result.groups = design.groups;
  std::vector<bool> right(design.rows.size());
  if (const std::string sides = lower_case(options.sides); sides == "pooled") {
    result.sides = {"both"};
  } else if (sides == "apart") {
    result.sides = {side_name(false), side_name(true)};
  } else {
    result.sides = {"ipsilateral", "contralateral"};
    right = design.right_sides(options.sides);
  }
  for (const DesignRow& row : design.rows) result.animals.push_back({row});
  const auto read = [&](std::size_t i) {
    result.animals[i] = read_animal(design.rows[i], run);
    result.animals[i].ipsilateral_right = right[i];
  };
  keep_sound(result, read, run);
}

void choose_regions(GroupsResult& result) {
  const GroupsOptions& options = result.options;
  const Atlas& atlas = result.atlas->atlas;
  if (!options.regions.empty()) {
    result.regions = read_region_choice(options.regions, atlas.ontology);
    result.regions_name = "regions of your choice";
    return;
  }
  if (const KnownAtlas* known = find_known_atlas(atlas.name); known && options.level.empty()) {
    for (std::size_t i = 1; i < atlas.ontology.size(); ++i) {
      if (std::ranges::count(known->summary_ids, atlas.ontology[i].id) > 0)
        result.regions.push_back(chosen(static_cast<RegionIndex>(i), atlas.ontology));
    }
    result.regions_name = known->summary_name + " regions";
    if (!result.regions.empty()) return;
  }
  const bool finest = options.level.empty() || lower_case(options.level) == "finest";
  const std::optional<double> level =
      finest ? std::ssize(atlas.ontology) : parse_number(options.level);
  if (!level || *level < 0 || *level != std::round(*level)) {
    throw std::invalid_argument(fmt::format(
        "--level is \"{}\"; it must be finest, or a number of steps from the top", options.level));
  }
  result.regions =
      regions_at_level(static_cast<int>(std::min(*level, 1e6)), atlas.labels, atlas.ontology);
  result.regions_name = finest ? "finest regions" : "regions at level " + options.level;
}

// Gives each class one spelling. An animal that lacks one may never have been looked at for it.
void settle_classes(GroupsResult& result, std::vector<Amounts>& amounts, Run& run) {
  std::map<std::string, std::set<std::string>> spellings;
  std::set<std::string> distinct;
  for (const Amounts& own : amounts) {
    std::set<std::string> seen;
    for (const auto& [name, zones] : own) {
      spellings[folded(name)].insert(name);
      if (!seen.insert(folded(name)).second) distinct.insert(folded(name));
    }
  }
  for (const auto& [key, names] : spellings) {
    for (const std::string& name : names) {
      if (distinct.contains(key) || name == *names.begin()) {
        result.classes.push_back(name);
        continue;
      }
      for (Amounts& own : amounts) {
        if (auto entry = own.extract(name)) own[*names.begin()] = std::move(entry.mapped());
      }
    }
  }
  for (const std::string& name : result.classes) {
    std::vector<std::string> lacking;
    for (std::size_t i = 0; i < amounts.size(); ++i) {
      if (!amounts[i].contains(name)) lacking.push_back(result.animals[i].row.brain);
    }
    if (lacking.empty()) continue;
    run.warn(fmt::format("the class \"{}\" is missing, not zero, for {}.", name,
                         fmt::join(lacking, ", ")));
  }
}

// `cut_mm2` is the area of a typical cut through the region.
void drop_slivers(CohortRow& row, double cut_mm2, std::optional<double> given) {
  std::vector<double> areas;
  for (std::optional<Amount>& amount : row.amounts) {
    if (amount && amount->base > 0 && amount->area_mm2 > 0) {
      areas.push_back(amount->area_mm2);
    } else {
      amount.reset();
    }
  }
  const double least = given.value_or(kLeastShare * std::max(cut_mm2, median_of(areas)));
  for (std::optional<Amount>& amount : row.amounts) {
    if (amount && amount->area_mm2 < least) amount.reset();
  }
}

void fill_rows(GroupsResult& result, const std::vector<Amounts>& amounts) {
  const Atlas& atlas = result.atlas->atlas;
  const std::vector<double> volumes = region_volumes(atlas.labels, atlas.ontology);
  const auto amount_in = [&](const CohortRow& row, std::size_t animal) -> std::optional<Amount> {
    const auto zones = amounts[animal].find(result.classes[row.point_class]);
    if (zones == amounts[animal].end()) return std::nullopt;
    const bool right = (row.side == 1) != result.animals[animal].ipsilateral_right;
    Amount sum;
    for (const RegionIndex member : result.regions[row.region].members) {
      sum += zones->second[zone_of(member, right)];
      if (result.sides.size() == 1) sum += zones->second[zone_of(member, !right)];
    }
    return sum;
  };
  for (std::size_t region = 0; region < result.regions.size(); ++region) {
    double volume = 0;
    for (const RegionIndex member : result.regions[region].members) volume += volumes[member];
    // The face of a cube as large as one side of it.
    const double cut_mm2 = std::pow(volume / 2, 2.0 / 3) / kSquareMicronsInMm2;
    for (std::size_t c = 0; c < result.classes.size(); ++c) {
      for (std::size_t side = 0; side < result.sides.size(); ++side) {
        CohortRow row{region, side, c};
        for (std::size_t i = 0; i < amounts.size(); ++i) row.amounts.push_back(amount_in(row, i));
        drop_slivers(row, cut_mm2, result.options.min_area_mm2);
        if (std::ranges::any_of(row.amounts, &std::optional<Amount>::has_value))
          result.rows.push_back(std::move(row));
      }
    }
  }
}

}  // namespace

std::vector<Amount> GroupsResult::amounts(const CohortRow& row, std::size_t group) const {
  std::vector<Amount> found;
  for (std::size_t i = 0; i < animals.size(); ++i) {
    if (const auto& amount = row.amounts[i]; amount && animals[i].row.group == group)
      found.push_back(*amount);
  }
  return found;
}

std::string GroupsResult::title_of(const CohortRow& row, bool with_side) const {
  std::string title = regions[row.region].region.acronym;
  if (with_side && sides.size() > 1) title += ", " + sides[row.side];
  if (classes.size() > 1) title += ", " + classes[row.point_class];
  return title;
}

GroupsResult groups(const GroupsOptions& options, Run& run) {
  check(options);
  GroupsResult result{options};
  read_animals(result, run);
  const bool has_counts = std::ranges::any_of(result.animals, &Animal::has_counts);
  result.quantity =
      options.quantity.value_or(has_counts ? Quantity::kDensity : Quantity::kMeanIntensity);
  check_comparable(result.animals, result.quantity);
  result.atlas = open_shared_atlas(result.animals, options.atlas, run);
  choose_regions(result);
  check_plates(options, result.atlas->atlas);

  std::vector<Amounts> amounts(result.animals.size());
  const auto take = [&](std::size_t i) {
    Animal& animal = result.animals[i];
    amounts[i] =
        amounts_of(animal, result.atlas->atlas.ontology, result.quantity, options.doubtful);
    animal.totals = {};
    if (amounts[i].empty())
      throw std::runtime_error(
          "none of its counted sections is ok. Review them, or give --doubtful.");
  };
  keep_sound(result, take, run);
  std::erase_if(amounts, [](const Amounts& own) { return own.empty(); });
  settle_classes(result, amounts, run);
  fill_rows(result, amounts);
  if (result.rows.empty()) {
    throw std::runtime_error(
        fmt::format("no brain's sections show enough of any of the {}.", result.regions_name));
  }
  result.tests = test_groups(result, run);
  result.side_tests = test_sides(result);
  return result;
}

}  // namespace jetmatch
