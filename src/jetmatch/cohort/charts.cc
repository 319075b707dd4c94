#include "jetmatch/cohort/charts.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "jetmatch/cohort/axis.h"

namespace jetmatch {
namespace {

// After Okabe and Ito, whose colours the colour-blind can tell apart.
constexpr std::array<Rgb, 7> kGroupColours{{{110, 110, 110},
                                            {213, 94, 0},
                                            {0, 114, 178},
                                            {0, 158, 115},
                                            {204, 121, 167},
                                            {230, 159, 0},
                                            {86, 180, 233}}};
constexpr Rgb kGrey{150, 150, 150};
constexpr Rgb kDoubtColour{213, 94, 0};

constexpr double kLineMm = 4;
// Of a panel of dots.
constexpr double kLeftMm = 16;
constexpr double kTopMm = 11;
constexpr double kPlotMm = 32;
constexpr double kColumnMm = 13;

std::string q_text(double q) { return std::isnan(q) ? "" : fmt::format("q = {:.2g}", q); }

template <class Range, class Text>
double widest_mm(const Range& items, Text text) {
  double widest = 0;
  for (const auto& item : items) widest = std::max(widest, width_mm_of(std::invoke(text, item)));
  return widest;
}

class DotPanels {
 public:
  explicit DotPanels(const GroupsResult& result)
      : result_(result), names_mm_(widest_mm(result.groups, std::identity())) {}

  [[nodiscard]] cv::Size2d size(std::size_t row) const {
    const double columns = static_cast<double>(result_.groups.size()) * kColumnMm;
    return {kLeftMm + 3 + std::max(columns, width_mm_of(result_.title_of(result_.rows[row]))),
            kTopMm + kPlotMm + 9 + (slants() ? names_mm_ : 0)};
  }

  void draw(SvgFigure& figure, std::size_t index, PixelPoint corner) const {
    const CohortRow& row = result_.rows[index];
    ChartAxis axis{0, 0, corner + PixelPoint{kLeftMm, kTopMm + kPlotMm},
                   corner + PixelPoint{kLeftMm, kTopMm}};
    for (const std::optional<Amount>& amount : row.amounts) {
      if (!amount) continue;
      axis.low = std::min(axis.low, amount->value());
      axis.high = std::max(axis.high, amount->value());
    }
    axis.round_out();
    figure.begin_group(result_.title_of(row));
    figure.text(corner + PixelPoint{kLeftMm, 4}, result_.title_of(row), {.bold = true});
    axis.draw(figure, quantity_label(result_, row.point_class));
    for (std::size_t group = 0; group < result_.groups.size(); ++group)
      draw_group(figure, row, group, axis);

    // The tests are in order, so this is the row's clearest.
    const auto test = std::ranges::find(result_.tests, index, &RowTest::row);
    if (test != result_.tests.end() && !std::isnan(test->q)) {
      const PixelPoint from = axis.end + PixelPoint{offset_of(test->group_a), -2};
      const PixelPoint to = axis.end + PixelPoint{offset_of(test->group_b), -2};
      figure.line(from, to);
      figure.text(0.5 * (from + to) - PixelPoint{0, 1}, q_text(test->q), kCentred);
    }
    figure.end_group();
  }

 private:
  [[nodiscard]] bool slants() const { return names_mm_ > kColumnMm; }
  static double offset_of(std::size_t group) {
    return (static_cast<double>(group) + 0.5) * kColumnMm;
  }

  void draw_group(SvgFigure& figure, const CohortRow& row, std::size_t group,
                  const ChartAxis& axis) const {
    const SampleMoments sample = moments_of(values_of(result_.amounts(row, group)));
    const PixelPoint middle{offset_of(group), 0};
    const auto n = static_cast<double>(sample.n);
    const double pitch = std::min(1.3, 0.6 * kColumnMm / std::max(n, 1.0));
    figure.begin_group(result_.groups[group]);
    double place = (1 - n) / 2;
    for (std::size_t i = 0; i < row.amounts.size(); ++i) {
      const DesignRow& animal = result_.animals[i].row;
      const std::optional<Amount>& amount = row.amounts[i];
      if (!amount || animal.group != group) continue;
      figure.circle(axis(amount->value()) + middle + PixelPoint{pitch * place++, 0}, 0.65,
                    {.fill = kGroupColours[group % kGroupColours.size()], .fill_opacity = 0.85},
                    fmt::format("{}: {:.4g}", animal.brain, amount->value()));
    }
    if (sample.n > 0) {
      const PixelPoint mean = axis(sample.mean) + middle;
      const PixelPoint arm{0.35 * kColumnMm, 0};
      figure.line(mean - arm, mean + arm, {.stroke = kBlack, .stroke_mm = 0.35});
    }
    const PixelPoint foot = axis.start + middle;
    figure.text(foot + PixelPoint{0, 3.6}, fmt::format("n = {}", sample.n),
                {.size_pt = 6, .anchor = Lettering::Anchor::kMiddle});
    if (slants()) {
      figure.text(foot + PixelPoint{0.8, 5.5}, result_.groups[group],
                  {.anchor = Lettering::Anchor::kEnd, .turn_deg = -70});
    } else {
      figure.text(foot + PixelPoint{0, 6.8}, result_.groups[group], kCentred);
    }
    figure.end_group();
  }

  const GroupsResult& result_;
  double names_mm_;
};

}  // namespace

std::string dots_figure(const GroupsResult& result, std::span<const std::size_t> rows) {
  const DotPanels panels(result);
  cv::Size2d cell;
  for (const std::size_t row : rows)
    cell = {std::max(cell.width, panels.size(row).width), panels.size(row).height};
  const auto count = static_cast<int>(rows.size());
  const int across = std::min(count, std::max(static_cast<int>(kPageWidthMm / cell.width), 1));
  const int down = (count + across - 1) / across;
  SvgFigure figure(across * cell.width, down * cell.height,
                   "Each dot is an animal, and each bar a group's mean");
  for (int i = 0; i < count; ++i) {
    const auto [line, column] = std::div(i, across);
    panels.draw(figure, rows[i], {column * cell.width, line * cell.height});
  }
  return figure.svg();
}

std::string effects_figure(const GroupsResult& result, std::span<const RowTest> tests,
                           bool of_sides) {
  const auto ratio_of = [&](const RowTest& test) {
    return of_sides ? result.sides[1] + " / " + result.sides[0]
                    : result.groups[test.group_b] + " / " + result.groups[test.group_a];
  };
  const bool one_ratio = of_sides || result.groups.size() == 2;
  const auto label_of = [&](const RowTest& test) {
    std::string label = result.title_of(result.rows[test.row], !of_sides);
    if (!one_ratio) return label + ": " + ratio_of(test);
    return of_sides && result.groups.size() > 1 ? label + ": " + result.groups[test.group_a]
                                                : label;
  };
  const std::string title = fmt::format("log₂({}), with its 95% interval",
                                        one_ratio ? ratio_of(tests[0]) : "ratio of means");
  const double left = 4 + widest_mm(tests, label_of);
  const double width = std::max(70.0, width_mm_of(title));
  const double bottom = 2 + kLineMm * static_cast<double>(tests.size());
  ChartAxis axis{-1, 1, {left, bottom}, {left + width, bottom}};
  for (const RowTest& test : tests) {
    const double effect = test.comparison.effect.value;
    if (!std::isfinite(effect)) continue;
    axis.low = std::min(axis.low, effect - 0.5);
    axis.high = std::max(axis.high, effect + 0.5);
  }
  axis.round_out();

  SvgFigure figure(left + width + 24, bottom + 9, title);
  figure.line(axis(0), {axis(0).x, 1}, {.stroke = kGrey});
  axis.draw(figure, title);
  double y = kLineMm;
  for (const RowTest& test : tests) {
    const auto [effect, low, high] = test.comparison.effect;
    const Rgb colour = test.is_discovery() ? kBlack : kGrey;
    figure.begin_group(label_of(test));
    figure.text({left - 2.5, y + 0.85}, label_of(test), kFlushRight);
    if (!std::isnan(low)) {
      figure.line({axis(low).x, y}, {axis(high).x, y}, {.stroke = colour, .stroke_mm = 0.3});
      // An arrowhead, where the interval goes on.
      for (const double end : {low, high}) {
        if (end >= axis.low && end <= axis.high) continue;
        const double x = axis(end).x;
        const double back = x + (end < axis.low ? 1.2 : -1.2);
        const Ring head{{x, y}, {back, y - 0.6}, {back, y + 0.6}};
        figure.polygons(std::array{Polygon{head}}, {}, {.fill = colour});
      }
    }
    if (std::isfinite(effect)) figure.circle({axis(effect).x, y}, 0.75, {.fill = colour});
    figure.text({left + width + 3, y + 0.85}, q_text(test.q), {.bold = test.is_discovery()});
    figure.end_group();
    y += kLineMm;
  }
  return figure.svg();
}

std::string coverage_figure(const GroupsResult& result) {
  const auto label_of = [&](const Animal& animal) {
    return animal.row.brain + ", " + result.groups[animal.row.group];
  };
  const double left = 4 + widest_mm(result.animals, label_of);
  const double width = std::max(kPageWidthMm - 6 - left, 60.0);
  const double bottom = 7 + kLineMm * static_cast<double>(result.animals.size());
  std::vector<double> depths_mm;
  for (const Animal& animal : result.animals) {
    for (const CountedSection& section : animal.provenance.sections) {
      if (is_used(section.status, true)) depths_mm.push_back(section.depth_um / 1000);
    }
  }
  if (depths_mm.empty()) depths_mm.push_back(0);
  ChartAxis axis{std::ranges::min(depths_mm) - 0.1,
                 std::ranges::max(depths_mm) + 0.1,
                 {left, bottom},
                 {left + width, bottom}};
  axis.round_out();

  SvgFigure figure(left + width + 6, bottom + 9, "Where each animal's sections lie");
  axis.draw(figure, "depth of each section in the atlas, mm");
  const auto mark = [&](PixelPoint at, Status status, std::string_view name) {
    const bool sure = status == Status::kOk;
    const double half = sure ? 1.1 : 1.7;
    figure.box({at.x - 0.2, at.y - half, 0.4, 2 * half}, {.fill = sure ? kBlack : kDoubtColour},
               name);
  };
  for (const auto& [x, status] : {std::pair(left, Status::kOk), {left + 12, Status::kCheck}}) {
    mark({x, 2.5}, status, {});
    figure.text({x + 1.5, 3.35}, name_of(status));
  }
  double y = 4 + kLineMm;
  for (const Animal& animal : result.animals) {
    figure.begin_group(animal.row.brain);
    figure.text({left - 2.5, y + 0.85}, label_of(animal), kFlushRight);
    figure.line({left, y}, {left + width, y}, {.stroke = kGrey, .stroke_mm = 0.08});
    for (const CountedSection& section : animal.provenance.sections) {
      if (is_used(section.status, true))
        mark({axis(section.depth_um / 1000).x, y}, section.status, section.file);
    }
    figure.end_group();
    y += kLineMm;
  }
  return figure.svg();
}

}  // namespace jetmatch
