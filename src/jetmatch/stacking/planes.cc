#include "jetmatch/stacking/planes.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "jetmatch/base/statistics.h"

namespace jetmatch {
namespace {

// Numbers that would leave the volume emptier than this are not positions but, say, serial numbers.
constexpr std::int64_t kMostPlanesPerSection = 10;
constexpr std::int64_t kSparePlanes = 100;
// A common step finer than the typical one by more than this comes from a stray number.
constexpr std::int64_t kFinestDivision = 3;

// Section numbers to a plane. The numbers ascend.
std::int64_t step_of(const std::vector<std::int64_t>& numbers) {
  std::vector<std::int64_t> steps;
  std::int64_t common = 0;
  for (std::size_t i = 1; i < numbers.size(); ++i) {
    if (numbers[i] == numbers[i - 1]) continue;
    steps.push_back(numbers[i] - numbers[i - 1]);
    common = std::gcd(common, steps.back());
  }
  if (steps.empty()) return 1;
  const std::int64_t typical = middle_of(steps);
  return typical > kFinestDivision * common ? typical : common;
}

}  // namespace

void order_sections(std::vector<StackedSection>& sections) {
  const bool numbered = std::ranges::any_of(sections, [](const StackedSection& section) {
    return section.input.nr && !section.input.correction.nr;
  });
  std::map<int, const Section*> owners;
  for (const StackedSection& section : sections) {
    if (section.status != Status::kOk) continue;
    const Section& own = section.input;
    const Section& other = *owners.emplace(own.nr.value_or(0), &own).first->second;
    if (other.series != own.series) {
      throw std::runtime_error(fmt::format(
          "{} and {} lie in different folders, and their numbers do not make them one series. "
          "Stack one folder at a time, or number the files throughout.",
          other.title(), own.title()));
    }
  }
  // Sections that a person has numbered come first, and the rest take the places that are left.
  for (int next = 1; StackedSection & section : sections) {
    if (section.input.nr) continue;
    if (!numbered) {
      while (owners.contains(next)) ++next;
      section.input.nr = next++;
    } else if (section.status == Status::kOk) {
      section.status = Status::kFailed;
      section.note = "its name holds no section number. Give it one as nr in --corrections.";
    }
  }
  std::ranges::stable_sort(sections, {}, [](const StackedSection& section) {
    return std::pair(!section.input.nr, section.input.nr);
  });
}

void assign_planes(StackResult& result, Run& run) {
  // Sections that failed keep their planes, so the volume is the same once they are mended.
  std::vector<StackedSection*> sections;
  std::vector<std::int64_t> numbers;
  for (StackedSection& section : result.sections) {
    if (!section.input.nr) continue;
    sections.push_back(&section);
    numbers.push_back(*section.input.nr);
  }
  const std::int64_t step = step_of(numbers);
  const bool usable = (numbers.back() - numbers.front()) / step <
                      kMostPlanesPerSection * std::ssize(numbers) + kSparePlanes;
  if (!usable) {
    run.warn(
        fmt::format("Section numbers run from {} to {}, too sparsely to be positions, so the "
                    "volume has no gaps "
                    "and no spacing. Choose the number with --number-pattern.",
                    numbers.front(), numbers.back()));
  }

  int free = 0;
  int displaced = 0;
  for (std::size_t i = 0; i < sections.size(); ++i) {
    const int due =
        usable ? static_cast<int>((numbers[i] - numbers.front() + step / 2) / step) : free;
    result.planes = std::max(result.planes, due + 1);
    if (!sections[i]->aligned()) continue;
    displaced += due < free ? 1 : 0;
    sections[i]->plane = std::max(due, free);
    free = sections[i]->plane + 1;
  }
  result.planes = std::max(result.planes, free);
  if (displaced > 0) {
    run.warn(fmt::format(
        "Some sections share a number, which puts {} of them deeper in the volume than their "
        "numbers say. Exclude or renumber the repeats with --corrections.",
        displaced));
  }
  if (usable && result.options.spacing_um) {
    result.plane_spacing_um = *result.options.spacing_um * static_cast<double>(step);
  }
}

}  // namespace jetmatch
