#include <fmt/core.h>

#include <algorithm>

#include "jetmatch/counting/tables.h"
#include "jetmatch/exporting/export_job.h"
#include "jetmatch/exporting/figure_names.h"
#include "jetmatch/exporting/figure_picture.h"
#include "jetmatch/io/file_names.h"
#include "jetmatch/io/region_list.h"
#include "jetmatch/study/section_facts.h"

namespace jetmatch {
namespace {

// Lengths are millimetres on paper. The atlas's longest side takes a page's width, so the figures
// of a study share their scale.
constexpr double kBrainWidth = 170;
constexpr double kMargin = 5;
constexpr double kLeastWidth = 85;
// A wrong --pixel-size must not ask for a picture of gigabytes.
constexpr double kLongestSide = 400;
constexpr double kCaptionLine = 4;
constexpr double kLongestBar = 20;
constexpr double kCellRadius = 0.18;
// Okabe and Ito's colours, which people with any colour vision tell apart.
constexpr std::array<Rgb, 6> kCellColours{
    {{230, 159, 0}, {86, 180, 233}, {213, 94, 0}, {0, 158, 115}, {204, 121, 167}, {240, 228, 66}}};

// The name to write on each region that was chosen.
using ChosenNames = std::map<RegionIndex, std::string>;

ChosenNames chosen_names(std::span<const std::string> lists, const Ontology& ontology) {
  ChosenNames names;
  for (const std::string& list : lists) {
    for (const auto& [region, members] : read_region_choice(list, ontology)) {
      for (const RegionIndex member : members) names.emplace(member, region.acronym);
    }
  }
  return names;
}

// One section, turned upright and never mirrored, above its caption.
class SectionFigure {
 public:
  SectionFigure(const ExportJob& job, std::size_t section)
      : job_(job),
        section_(section),
        image_(image_with(section, job.images)),
        outlines_(trace_nested_outlines(job.map(section).overview(), job.atlas().ontology)) {
    if (outlines_.section.empty())
      throw std::runtime_error(title() + " shows no region of the atlas, so it has no figure.");
    const SurveyedImage& image = image_.image();
    const Affine2 to_square = Affine2::scaling(1, image.scan.pixel_aspect);
    facts_ = facts_of(placement().plane * job.survey.to_box(image, section) * to_square.inverse(),
                      job.survey.placed.options.plane, job.atlas());
    const auto surveyed = job.survey.images.begin() + (&image_ - job.images.data());
    is_calibrated_ = surveyed->pixel_size_um.has_value();
    const double pixel_um = surveyed->pixel_size_um.value_or(job.survey.pixel_um(image, section) /
                                                             std::sqrt(image.scan.pixel_aspect));

    const Affine2 to_um = Affine2::scaling(pixel_um, pixel_um) *
                          Affine2::rotation(to_radians(facts_.pose.rotation_deg)) * to_square;
    cv::Rect2d box;
    for (const Polygon& piece : outlines_.section) box |= bounds_of(transformed(piece, to_um));
    const MicronPoint extent = job.atlas().extent_um;
    um_per_mm_ = std::max(std::max({extent.ap, extent.dv, extent.ml}) / kBrainWidth,
                          std::max(box.width, box.height) / kLongestSide);
    frame_ = {0, 0, std::max(kLeastWidth, box.width / um_per_mm_ + 2 * kMargin),
              box.height / um_per_mm_ + 2 * kMargin};
    to_mm_ = Affine2::translation({frame_.width / 2, frame_.height / 2}) *
             Affine2::scaling(1 / um_per_mm_, 1 / um_per_mm_) *
             Affine2::translation({-box.x - box.width / 2, -box.y - box.height / 2}) * to_um;
  }

  [[nodiscard]] std::string svg(const ChosenNames& chosen) const {
    const FigurePicture picture = figure_picture(job_.survey.placed.sections[section_], image_,
                                                 job_.options.channels, to_mm_, frame_.size());
    std::vector<std::pair<std::string, Rgb>> key = picture.key;
    for (std::size_t c = 0; c < job_.findings.classes.size(); ++c) {
      const CountedClass& each = job_.findings.classes[c];
      if (const auto& cells = each.sections[section_])
        key.emplace_back(fmt::format("{}: {} counted", each.name, cells->size()), colour_of(c));
    }
    const double caption = kCaptionLine * static_cast<double>(key.size() + 2);
    SvgFigure figure(frame_.width, frame_.height + caption, title());
    figure.picture(frame_, picture.jpeg);
    const Rgb ink = picture.is_bright ? kBlack : kWhite;
    const std::vector<NamedArea> areas = draw_outlines(figure, chosen, ink);
    draw_cells(figure);
    figure.begin_group("names");
    draw_names(figure, areas, to_mm_, frame_, !chosen.empty(), ink,
               picture.is_bright ? kWhite : kBlack);
    draw_sides(figure, ink);
    figure.end_group();
    draw_caption(figure, key);
    return figure.svg();
  }

 private:
  [[nodiscard]] static Rgb colour_of(std::size_t c) {
    return kCellColours[c % kCellColours.size()];
  }
  [[nodiscard]] std::string title() const { return job_.survey.placed.sections[section_].title(); }
  [[nodiscard]] const Placement& placement() const {
    return job_.survey.placed.placements[section_];
  }

  // Returns the areas to name.
  std::vector<NamedArea> draw_outlines(SvgFigure& figure, const ChosenNames& chosen,
                                       Rgb ink) const {
    const Ontology& ontology = job_.atlas().ontology;
    const auto name_of_zone = [&](Zone zone) {
      return side_name(is_right(zone)) + " " + ontology[region_of(zone)].acronym;
    };
    std::vector<NamedArea> areas;
    figure.begin_group("outlines");
    for (const auto& [zone, pieces] : outlines_.own) {
      const bool is_whole = pieces == outlines_.whole.at(zone);
      figure.polygons(pieces, to_mm_, {.stroke = ink, .stroke_mm = 0.08},
                      name_of_zone(zone) + (is_whole ? "" : "-other"));
      if (chosen.empty() && is_whole) areas.push_back({ontology[region_of(zone)].acronym, pieces});
    }
    figure.end_group();
    if (chosen.empty()) return areas;
    figure.begin_group("chosen regions");
    // Parents come first, and so lie below their parts.
    for (const auto& [zone, pieces] : outlines_.whole) {
      if (!chosen.contains(region_of(zone))) continue;
      const Region& region = ontology[region_of(zone)];
      figure.polygons(pieces, to_mm_, {.stroke = region.rgb, .stroke_mm = 0.45},
                      name_of_zone(zone));
      areas.push_back({chosen.at(region_of(zone)), pieces});
    }
    figure.end_group();
    // The smaller have less room to give way.
    std::ranges::reverse(areas);
    return areas;
  }

  void draw_cells(SvgFigure& figure) const {
    for (std::size_t c = 0; c < job_.findings.classes.size(); ++c) {
      const auto& cells = job_.findings.classes[c].sections[section_];
      if (!cells) continue;
      figure.begin_group(job_.findings.classes[c].name);
      for (const CountedCell& cell : *cells)
        figure.circle(to_mm_(cell.pixel), kCellRadius, {.fill = colour_of(c)});
      figure.end_group();
    }
  }

  void draw_sides(SvgFigure& figure, Rgb ink) const {
    const double rightwards = view_of(job_.survey.placed.options.plane).right.ml;
    if (rightwards == 0) return;
    const bool left_on_left = (rightwards > 0) != facts_.pose.mirrored;
    figure.text({1.5, kCaptionLine}, left_on_left ? "left" : "right", {.rgb = ink});
    figure.text({frame_.width - 1.5, kCaptionLine}, left_on_left ? "right" : "left",
                {.anchor = Lettering::Anchor::kEnd, .rgb = ink});
  }

  void draw_caption(SvgFigure& figure, std::span<const std::pair<std::string, Rgb>> key) const {
    constexpr std::array kAxes{"AP", "ML", "DV"};
    const char* axis = kAxes[static_cast<std::size_t>(job_.survey.placed.options.plane)];
    std::string place =
        facts_.bregma_mm
            ? fmt::format("{} {:+.2f} mm from bregma", axis, *facts_.bregma_mm)
            : fmt::format("{} {:.2f} mm in the atlas", axis, facts_.cut.depth_um / 1000);
    if (placement().status == Status::kCheck) place += "; to be checked";
    if (!is_calibrated_) place += "; scale as in the atlas";
    double y = frame_.height + kCaptionLine - 0.8;
    figure.begin_group("caption");
    figure.text({0, y}, title());
    figure.text({0, y += kCaptionLine}, place);
    for (const auto& [name, colour] : key) {
      figure.text({3, y += kCaptionLine}, name);
      figure.box({0, y - 1.9, 2, 2}, {.fill = colour});
    }
    figure.end_group();
    figure.scale_bar({frame_.width, frame_.height + 1.3 * kCaptionLine}, kLongestBar, um_per_mm_);
  }

  const ExportJob& job_;
  std::size_t section_;
  const StainedImage& image_;
  NestedOutlines outlines_;
  SectionFacts facts_;
  bool is_calibrated_ = false;
  double um_per_mm_ = 0;
  // Of the picture, on paper.
  cv::Rect2d frame_;
  Affine2 to_mm_;
};

}  // namespace

void write_section_figures(ExportJob& job) {
  const ChosenNames chosen = chosen_names(job.options.regions, job.atlas().ontology);
  const std::vector<std::string> all = unique_stems(job.survey.placed.sections);
  std::vector<std::string> stems;
  for (const std::size_t section : job.sections) stems.push_back(job.new_stem(all[section]));
  job.for_each_section("Drawing figures", [&](std::size_t i) {
    job.output.write(stems[i] + ".svg", SectionFigure(job, job.sections[i]).svg(chosen));
  });
}

}  // namespace jetmatch
