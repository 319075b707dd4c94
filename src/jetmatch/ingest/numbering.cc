#include "jetmatch/ingest/numbering.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <regex>
#include <set>
#include <stdexcept>

#include "jetmatch/ingest/inputs.h"
#include "jetmatch/ingest/name_fields.h"
#include "jetmatch/ingest/words.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

using Names = std::span<const std::string>;
using Numbers = std::vector<std::optional<int>>;

// Numbers order a series if at least this share of the names has one of its own. Below it, they
// count something else, such as slides or channels.
constexpr double kLeastDistinct = 0.6;
// Slide numbers beyond this are serial numbers, which give an order but no count.
constexpr int kLastSlide = 10'000;
// No slide holds more scenes.
constexpr int kLastScene = 999;

struct Reading {
  Numbers numbers;
  std::string rule;
  bool of_slides = false;
};

bool can_order(const Numbers& numbers) {
  const auto different = static_cast<double>(distinct(numbers));
  return different > 0 && different >= kLeastDistinct * static_cast<double>(numbers.size());
}

Reading by_pattern(std::span<const std::string> names, const std::string& pattern) {
  std::regex expression;
  try {
    expression = std::regex(pattern);
  } catch (const std::regex_error&) {
    throw std::invalid_argument(fmt::format(
        "--number-pattern \"{}\" is not a regular expression. An example: 'sec(\\d+)'.", pattern));
  }
  Reading reading{{}, fmt::format("the pattern {}", pattern)};
  for (const std::string& name : names) {
    const std::string base = base_name(name);
    std::smatch match;
    const bool found = std::regex_search(base, match, expression);
    reading.numbers.push_back(found ? to_number(match[match.size() > 1 ? 1 : 0]) : std::nullopt);
  }
  if (!names.empty() && distinct(reading.numbers) == 0) {
    throw std::invalid_argument(fmt::format(
        "--number-pattern \"{}\" finds no number in names such as {}. Put brackets around the "
        "digits, as in 'sec(\\d+)'.",
        pattern, base_name(names[0])));
  }
  return reading;
}

// Free-floating sections are named by their well, A1 to H12, and a plate is filled row by row.
std::optional<Reading> by_well(Names names) {
  static const std::regex kWell(
      R"(^(?:(.*[^A-Za-z0-9])([A-Ha-h])|([A-H]))(0?[1-9]|1[0-2])(?![A-Za-z0-9]).*$)");
  std::vector<std::tuple<std::string, int, int>> wells;
  std::set<std::string, decltype(&natural_less)> plates(natural_less);
  std::set<int> rows;
  int columns = 0;
  for (const std::string& name : names) {
    const std::string stem = stem_of(name);
    std::smatch match;
    if (!std::regex_match(stem, match, kWell)) return std::nullopt;
    const int row = lower_case(match.str(2) + match.str(3))[0] - 'a';
    wells.emplace_back(match[1], row, std::stoi(match[4]));
    plates.insert(match[1]);
    rows.insert(row);
    columns = std::max(columns, std::stoi(match[4]));
  }
  if (rows.size() < 2 || plates.size() == names.size()) return std::nullopt;
  const int height = *rows.rbegin() - *rows.begin() + 1;
  Reading reading{{}, "the wells, row by row"};
  for (const auto& [plate, row, column] : wells) {
    const auto before = static_cast<int>(std::distance(plates.begin(), plates.find(plate)));
    reading.numbers.emplace_back((before * height + row - *rows.begin()) * columns + column);
  }
  return distinct(reading.numbers) == names.size() ? std::optional(reading) : std::nullopt;
}

// Names parted at one of their numbers: the numbers that follow each beginning.
struct Groups {
  std::vector<std::string> beginnings;
  std::vector<std::multiset<int>> numbers;
  // For each name.
  std::vector<int> group;

  void add(const std::string& beginning, std::optional<int> number) {
    const auto [found, is_new] = index_.try_emplace(beginning, beginnings.size());
    if (is_new) {
      beginnings.push_back(beginning);
      numbers.emplace_back();
    }
    if (number) numbers[found->second].insert(*number);
    group.push_back(static_cast<int>(found->second));
  }

  // How many numbers come again after another beginning.
  [[nodiscard]] std::size_t repeats() const {
    std::set<int> seen;
    std::size_t count = 0;
    for (const std::multiset<int>& own : numbers) {
      for (const int number : std::set(own.begin(), own.end()))
        count += !seen.insert(number).second;
    }
    return count;
  }

 private:
  std::map<std::string, std::size_t> index_;
};

// Whether names that begin so differ in the number of a slide, and not of an animal.
bool number_slides(Names beginnings) {
  static const std::set<std::string> kSlides{"slide", "sl", "s", "glass", "plate", "p"};
  const FieldColumn column = likeliest_column(beginnings);
  return distinct(column.numbers()) == beginnings.size() &&
         std::ranges::all_of(column.fields, [](const auto& field) {
           const bool bare = !field->before.ends_with(field->word()) || field->word().empty();
           return kSlides.contains(field->word()) || (bare && field->word() != "brain");
         });
}

// Exports name the slide and then the scene, whose number starts again on each slide.
std::optional<Reading> by_slide_and_scene(Names names, const FieldColumn& column) {
  static const std::regex kScene(
      R"(^(.*?)[ _-]*(?:scene|scanregion|region|roi|series|position|\.\w+ - \d+x)[ _#-]*(\d{1,3})(?!\d).*$)");
  std::vector<std::pair<std::string, int>> scenes;
  bool says_scene = false;
  for (const std::string& name : names) {
    const std::string stem = lower_case(stem_of(name));
    std::smatch match;
    const bool found = std::regex_match(stem, match, kScene);
    says_scene |= found;
    scenes.emplace_back(stem_of(found ? match.str(1) : stem), found ? std::stoi(match[2]) : 1);
  }
  for (std::size_t i = 0; i < names.size() && !says_scene; ++i) {
    const auto& field = column.fields[i];
    if (!field || field->number.value_or(INT32_MAX) > kLastScene) return std::nullopt;
    if (field->digits.size() > 2 && field->before.find("slide") == std::string::npos)
      return std::nullopt;
    scenes[i] = {field->before, *field->number};
  }
  Groups slides;
  for (const auto& [slide, scene] : scenes) slides.add(slide, scene);
  const bool restarts = slides.repeats() > 0 && slides.beginnings.size() < names.size() &&
                        std::set(scenes.begin(), scenes.end()).size() == names.size();
  const auto from_start = [](const std::multiset<int>& own) { return *own.begin() <= 1; };
  const bool as_slides = says_scene || (number_slides(slides.beginnings) &&
                                        2 * std::ranges::count_if(slides.numbers, from_start) >
                                            std::ssize(slides.numbers));
  if (!restarts || !as_slides) return std::nullopt;

  const int least = std::ranges::min(scenes, {}, &std::pair<std::string, int>::second).second;
  std::vector<int> counts;
  for (const std::multiset<int>& own : slides.numbers) counts.push_back(*own.rbegin() - least + 1);
  const Numbers of_slides = likeliest_column(slides.beginnings).numbers();
  const std::vector<int> firsts = first_numbers(
      slides.beginnings, {of_slides, distinct(of_slides) == of_slides.size()}, counts);
  Reading reading{{}, "the slide and then the scene in each name"};
  for (std::size_t i = 0; i < names.size(); ++i) {
    reading.numbers.emplace_back(firsts[slides.group[i]] + scenes[i].second - least);
  }
  return reading;
}

// Whether most of `b` rise where `a`, which all differ, do.
bool rise_together(const Numbers& a, const Numbers& b) {
  std::map<std::optional<int>, std::optional<int>> sorted;
  for (std::size_t i = 0; i < a.size(); ++i) sorted[a[i]] = b[i];
  std::size_t falls = 0;
  for (auto item = sorted.begin(); std::next(item) != sorted.end(); ++item) {
    falls += std::next(item)->second < item->second;
  }
  return 4 * falls < a.size();
}

Reading reading_of(const FieldColumn& column) {
  const auto of_slide = [](const auto& field) {
    return field && field->word() == "slide" && !field->last;
  };
  return {column.numbers(), column.rule, std::ranges::any_of(column.fields, of_slide)};
}

Reading by_convention(Names names) {
  const FieldColumn column = likeliest_column(names);
  Reading likeliest = reading_of(column);
  const bool all_differ = distinct(likeliest.numbers) == names.size();
  const auto is_well = [](const auto& field) {
    return field->word().size() == 1 && field->word() < "i";
  };
  if (names.empty() || (all_differ && !std::ranges::all_of(column.fields, is_well)))
    return likeliest;
  if (const auto wells = by_well(names)) return *wells;
  if (const auto scenes = by_slide_and_scene(names, column)) return *scenes;
  const Reading leading = reading_of(leading_column(names));
  const bool marked =
      std::ranges::any_of(column.fields, [](const auto& f) { return f && f->is_marked(); });
  const bool leads =
      !marked && !all_differ && !leading.of_slides && distinct(leading.numbers) == names.size() &&
      (!can_order(likeliest.numbers) || rise_together(leading.numbers, likeliest.numbers));
  return leads ? leading : likeliest;
}

std::vector<std::string> oddities(std::span<const std::string> names, const Numbers& numbers) {
  std::map<std::optional<int>, std::vector<std::string>> holders;
  for (std::size_t i = 0; i < names.size(); ++i) holders[numbers[i]].push_back(names[i]);
  std::vector<std::string> warnings;
  for (const auto& [number, own] : holders) {
    if (!number) {
      warnings.push_back(fmt::format("there is no section number in {}. Set nr with --corrections.",
                                     some_of(own)));
    } else if (own.size() > 1) {
      warnings.push_back(fmt::format(
          "duplicate section number {}: {}. If they are different sections, set nr with "
          "--corrections.",
          *number, some_of(own)));
    }
  }
  return warnings;
}

}  // namespace

Numbering number_sections(std::span<const std::string> names, const std::string& pattern) {
  const Reading reading = pattern.empty() ? by_convention(names) : by_pattern(names, pattern);
  Numbering result{reading.numbers};
  const std::size_t different = distinct(result.numbers);
  result.usable = can_order(result.numbers);
  if (!result.usable) {
    result.explanation = fmt::format(
        "The names give no order: {}. Say where the section number is with --number-pattern.",
        different == 0
            ? "they hold no section numbers"
            : fmt::format("{} gives only {} for {}", reading.rule,
                          counted(different, "different number"), counted(names.size(), "file")));
    return result;
  }
  if (reading.of_slides) {
    result.usable = false;
    result.of_slides = true;
    result.explanation =
        "The names give no order: they number slides, not sections. If they do give it, say where "
        "the section number is with --number-pattern.";
    return result;
  }
  const auto example =
      std::ranges::min_element(result.numbers, {}, [](auto nr) { return nr.value_or(INT32_MAX); });
  result.explanation = fmt::format("Section numbers come from {}: {} is {}.", reading.rule,
                                   base_name(names[example - result.numbers.begin()]), **example);
  result.warnings = oddities(names, result.numbers);
  return result;
}

int usual_count(std::span<const int> counts) {
  std::vector<int> known(counts.begin(), counts.end());
  std::erase(known, 0);
  std::ranges::sort(known);
  return known.empty() ? 1 : known[known.size() / 2];
}

std::vector<int> first_numbers(Names names, const Numbering& slides, std::span<const int> counts) {
  const Numbers& numbers = slides.numbers;
  const bool numbered = (slides.usable || slides.of_slides) &&
                        std::ranges::all_of(numbers, [](auto nr) { return nr.has_value(); });
  std::vector<std::size_t> order(names.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) {
    return numbered ? numbers[a] < numbers[b] : natural_less(names[a], names[b]);
  });
  const int usual = usual_count(counts);
  const auto parts = [&](std::size_t i) { return counts[i] == 0 ? usual : counts[i]; };
  // Some name each slide after its first section.
  bool by_first_section = numbered && order.size() > 1;
  for (std::size_t k = 1; k < order.size() && by_first_section; ++k) {
    by_first_section = *numbers[order[k]] - *numbers[order[k - 1]] == parts(order[k - 1]);
  }
  const bool counts_slides = numbered && !by_first_section && *numbers[order.back()] <= kLastSlide;
  std::vector<int> firsts(names.size());
  int next = by_first_section ? *numbers[order[0]] : 1;
  int previous_slide = 0;
  for (const std::size_t i : order) {
    if (counts_slides) {
      next += usual * std::max(0, *numbers[i] - std::exchange(previous_slide, *numbers[i]) - 1);
    }
    firsts[i] = next;
    next += parts(i);
  }
  return firsts;
}

std::vector<int> series_by_name(Names names) {
  static const std::regex kAnimal(
      R"((?:^|[^a-z0-9])(?:m|mouse|rat|animal|subject|sub)[ _-]?0*(\d+))");
  const FieldColumn column = likeliest_column(names);
  Groups animals;
  Groups groups;
  for (const auto& field : column.fields) {
    const std::string before = field ? field->before : "";
    std::smatch match;
    animals.add(std::regex_search(before, match, kAnimal) ? match.str(1) : "", {});
    groups.add(before, field ? field->number : std::nullopt);
  }
  if (std::ssize(animals.beginnings) - std::ranges::count(animals.beginnings, "") > 1)
    return animals.group;
  // One number that comes again is a section that was scanned twice.
  const bool comes_again = groups.repeats() > 1 && 2 * groups.beginnings.size() <= names.size();
  const bool explained = comes_again && distinct(by_convention(names).numbers) == names.size();
  return comes_again && !explained ? groups.group : std::vector<int>(names.size());
}

}  // namespace jetmatch
