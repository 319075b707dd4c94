#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <stdexcept>

#include "jetmatch/commands/catalog.h"
#include "jetmatch/commands/place/place.h"

namespace jetmatch {

std::vector<Flag> flags_of(PlaceOptions& options) {
  return {
      {"INPUT", "", "Images of sections or slides, or folders of them", &options.inputs, true},
      {"--atlas", "NAME|DIR", "A known atlas or a BrainGlobe folder (default: allen-mouse)",
       &options.atlas},
      {"--independent", "", "Place each section by itself", &options.independent},
      {"--unordered", "", "Share the cutting angle, but assume no order", &options.unordered},
      {"--spacing", "UM", "Microns per unit of section number (default: estimated)",
       &options.spacing_um},
      {"--depth-range", "A:B", "Search only these depths, in microns", &options.depth_range},
      {"--number-pattern", "REGEX", "Its first group is the section number in a file's name",
       &options.number_pattern},
      {"--plane", "", "The plane of section (default: coronal)",
       choice<CuttingPlane>(&options.plane, {{"coronal", CuttingPlane::kCoronal},
                                             {"sagittal", CuttingPlane::kSagittal},
                                             {"horizontal", CuttingPlane::kHorizontal}})},
      {"--hemisphere", "", "The side that half or sagittal sections are from",
       choice<std::optional<Hemisphere>, Hemisphere>(
           &options.hemisphere, {{"left", Hemisphere::kLeft}, {"right", Hemisphere::kRight}})},
      {"--mirror", "", "An upright coronal image's left is the animal's left", &options.mirror},
      {"--marked-side", "",
       "The hemisphere that was notched or pierced; it sets each section's face",
       choice<std::optional<Hemisphere>, Hemisphere>(
           &options.marked_side, {{"left", Hemisphere::kLeft}, {"right", Hemisphere::kRight}})},
      {"--partial", "", "The images are crops or fragments", &options.partial},
      {"--channel", "N|NAME", "The channel that shows the anatomy (default: chosen)",
       &options.channel},
      {"--pixel-size", "UM", "Microns per pixel (default: from the file, or unknown)",
       &options.pixel_size_um},
      {"--slide-order", "", "How sections follow each other on a slide (default: rows)",
       choice<std::string>(&options.slide_order,
                           {{"rows", "rows"}, {"columns", "columns"}, {"snake", "snake"}})},
      {"--corrections", "FILE", "A table of what you know about single sections",
       &options.corrections},
      {"--accepted-in", "DIR",
       "Earlier results, with your edits and what you accepted (default: --out)",
       &options.accepted_in},
      {"--landmarks", "FILE", "A table of pixels and where they lie: file,x,y,ap_um,dv_um,ml_um",
       &options.landmarks},
      {"--damage", "FILE|DIR", "Tissue to leave out: GeoJSON or masks, named after their images",
       &options.damage},
  };
}

std::vector<Flag> flags_of(ReviewOptions& options) {
  return {{"INPUT", "", "The folder that `place` wrote", &options.input, true},
          {"--port", "N", "The port to serve on (default: any that is free)", &options.port},
          {"--no-browser", "", "Only print the address", &options.no_browser},
          {"--atlas", "NAME|DIR", "The atlas that `place` used, if it has moved", &options.atlas}};
}

namespace {

Command review_command() {
  const auto options = std::make_shared<ReviewOptions>();
  return {"review", "Correct placed sections by hand, in the browser", flags_of(*options),
          [options](Run& run) -> Outcome {
            Review review(*options, run);
            fmt::print(
                "{}\nEach edit is saved at once. To end, press Finish there or Ctrl-C here.\n",
                review.address());
            std::fflush(stdout);
            review.wait(run);
            return {review.summary()};
          }};
}

}  // namespace

std::vector<Command> place_commands() {
  const auto options = std::make_shared<PlaceOptions>();
  const auto out = std::make_shared<std::filesystem::path>();
  std::vector<Flag> flags = flags_of(*options);
  flags.insert(flags.begin() + 1, {"--out", "DIR", "The folder for the results", out.get(), true});
  const auto execute = [options, out](Run& run) {
    check_output_folder(*options, *out);
    if (options->accepted_in.empty()) options->accepted_in = *out;
    const PlaceResult result = place(*options, run);
    const auto failed = std::ranges::count(result.placements, Status::kFailed, &Placement::status);
    save(result, *out, run);
    if (std::ranges::none_of(result.placements, &Placement::placed)) {
      throw std::runtime_error("no section could be placed; " + (*out / "sections.csv").string() +
                               " gives the reasons");
    }
    return Outcome{summary_of(result) + "Report: " + (*out / "report.html").string(),
                   static_cast<std::size_t>(failed)};
  };
  return {{"place", "Find where brain sections lie in an atlas", flags, execute}, review_command()};
}

}  // namespace jetmatch
