#include <algorithm>
#include <memory>

#include "jetmatch/commands/catalog.h"
#include "jetmatch/commands/stack/stack.h"
#include "jetmatch/io/atomic_file.h"

namespace jetmatch {
namespace {

// Before the work, and leaving no new folder behind if the work then fails.
void check_writable(const std::filesystem::path& folder) {
  const bool existed = std::filesystem::exists(folder);
  static_cast<void>(Staging(folder));
  std::error_code ignored;
  if (!existed) std::filesystem::remove(folder, ignored);
}

}  // namespace

std::vector<Flag> flags_of(StackOptions& options) {
  return {
      {"INPUT", "", "Images of serial sections or slides, or a folder of them", &options.inputs,
       true},
      {"--model", "", "How much a section may move (default: rigid)",
       choice(&options.model, {{"translation", Model::kTranslation},
                               {"rigid", Model::kRigid},
                               {"similarity", Model::kSimilarity},
                               {"affine", Model::kAffine},
                               {"elastic", Model::kElastic}})},
      {"--pixel-size", "UM", "Microns in a pixel (default: what the files state)",
       &options.pixel_size_um},
      {"--spacing", "UM", "Microns per unit of section number", &options.spacing_um},
      {"--number-pattern", "REGEX", "Where a name holds the section's number",
       &options.number_pattern},
      {"--channel", "N|NAME", "The channel to align by (default: by name or content)",
       &options.channel},
      {"--slide-order", "", "The order of the sections on a slide (default: rows)",
       choice(&options.slide_order,
              {{"rows", "rows"}, {"columns", "columns"}, {"snake", "snake"}})},
      {"--corrections", "FILE", "A table of sections to renumber, exclude, mirror or turn",
       &options.corrections},
  };
}

std::vector<Command> stack_commands() {
  const auto options = std::make_shared<StackOptions>();
  const auto out = std::make_shared<std::filesystem::path>();
  std::vector<Flag> flags = flags_of(*options);
  flags.insert(flags.begin() + 1, {"--out", "DIR", "The folder for the results", out.get(), true});
  const auto execute = [options, out](Run& run) {
    check_writable(*out);
    const StackResult result = stack(*options, run);
    save(result, *out, run);
    const auto failed =
        std::ranges::count(result.sections, Status::kFailed, &StackedSection::status);
    return Outcome{summary_of(result) + "Report: " + (*out / "report.html").string(),
                   static_cast<std::size_t>(failed)};
  };
  return {{"stack", "Align serial sections to each other and rebuild the volume", flags, execute}};
}

}  // namespace jetmatch
