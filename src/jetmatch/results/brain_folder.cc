#include "jetmatch/results/brain_folder.h"

#include <fmt/core.h>

#include <cerrno>
#include <fstream>
#include <sstream>

#include "jetmatch/io/csv.h"
#include "jetmatch/io/damage_files.h"
#include "jetmatch/io/edits_file.h"
#include "jetmatch/io/hasher.h"
#include "jetmatch/io/series_file.h"
#include "jetmatch/io/text.h"
#include "jetmatch/report/place/place_report.h"
#include "jetmatch/results/earlier_results.h"
#include "jetmatch/results/export_series.h"
#include "jetmatch/results/hand_edits.h"
#include "jetmatch/results/sections_table.h"
#include "jetmatch/results/summary.h"
#include "jetmatch/store/open_atlas.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

std::vector<ImageSource> files_of(const std::vector<Section>& sections) {
  std::vector<ImageSource> files;
  for (const Section& section : sections) {
    files.push_back(section.source);
    for (const ChannelFile& channel : section.channel_files) files.push_back(channel.source);
  }
  return files;
}

void protect_inputs(const PlaceOptions& options, std::span<const ImageSource> sections,
                    OutputSet& outputs) {
  outputs.protect(options.corrections);
  outputs.protect(options.landmarks);
  // A brain may be saved long after its damage was read.
  if (!fs::exists(options.damage)) return;
  for (const fs::path& file : list_damage_files(options.damage, sections)) outputs.protect(file);
}

using Write = std::function<void(std::string_view)>;

// For a file that is too long to hold. Returns its hash_of_export.
std::string write_in_pieces(OutputSet& outputs, const char* name,
                            const std::function<void(const Write&)>& produce) {
  std::ofstream file(outputs.stage(name), std::ios::binary);
  const auto check = [&] {
    if (!file) throw_file_error("write", outputs.folder() / name, errno);
  };
  check();
  Hasher hasher;
  produce([&](std::string_view piece) {
    hasher.add(piece);
    file << piece;
    check();
  });
  file.close();
  check();
  return hasher.hex();
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

}  // namespace

std::string title_of(const Brain& brain) {
  const ImageSource& first = brain.sections.at(0).source;
  if (first.path.empty()) return "sections";
  fs::path folder = fs::absolute(first.path).lexically_normal().parent_path();
  if (brain.series.size() > 1) folder = folder.parent_path();
  return valid_utf8(folder.filename().string());
}

PlacementFile file_of(const Brain& brain) {
  PlacementFile file{brain, brain.atlas->atlas.name, brain.atlas->folder, brain.atlas->hash};
  file.summary = lines_of(summary_of(brain));
  file.exports.resize(brain.sections.size());
  return file;
}

void write_report(const Brain& brain, const fs::path& path) {
  write_place_report({title_of(brain)}, file_of(brain), path);
}

void check_output_folder(const PlaceOptions& options, const fs::path& folder) {
  const bool existed = fs::exists(folder);
  static_cast<void>(EditsFile(folder));
  {
    OutputSet outputs(folder, "place", options.inputs);
    protect_inputs(options, options.inputs, outputs);
    for (const char* name :
         {kSectionsFileName, kSeriesFileName, kPlacementFileName, kReportFileName}) {
      static_cast<void>(outputs.stage(name));
    }
  }
  std::error_code ignored;
  if (!existed) fs::remove(folder, ignored);
}

StagedBrain::StagedBrain(const Brain& brain, const fs::path& folder, Run& run)
    : outputs_(folder, "place", files_of(brain.sections)) {
  protect_inputs(brain.options, files_of(brain.sections), outputs_);
  const EarlierResults earlier(folder);
  PlacementFile file = file_of(brain);
  file.hashes[kSeriesFileName] =
      write_in_pieces(outputs_, kSeriesFileName, [&](const Write& write) {
        export_series(file, title_of(brain), outputs_, earlier, run, write);
      });
  file.hashes[kSectionsFileName] =
      write_in_pieces(outputs_, kSectionsFileName,
                      [&](const Write& write) { write(to_csv(sections_table(brain))); });
  run.for_each("Writing", 2, [&](std::size_t job) {
    if (job == 0)
      return write_place_report({title_of(brain)}, file, outputs_.stage(kReportFileName));
    write_in_pieces(outputs_, kPlacementFileName,
                    [&](const Write& write) { write_json(file, folder, write); });
  });
  retired_ = earlier.make_way(file, outputs_);
}

std::vector<std::string> StagedBrain::commit(const FolderLock& lock, Run& run) {
  outputs_.commit(run.warner(), lock);
  return retired_;
}

Brain with_edits_in(const fs::path& folder, const Brain& brain, Run& run) {
  PlacementFile file{brain};
  file.exports.resize(brain.sections.size());
  take_edits(edits_in(folder, brain.atlas, run), file);
  return static_cast<Brain&&>(file);
}

void save(const Brain& given, const fs::path& folder, Run& run) {
  std::vector<Edit> edits = edits_in(folder, given.atlas, run);
  PlacementFile brain = file_of(given);
  take_edits(edits, brain);
  std::ranges::copy_if(edits_of(brain), std::back_inserter(edits), &Edit::says_anything);
  StagedBrain staged(brain, folder, run);

  // An editor may have saved more in the meantime.
  const FolderLock lock(folder);
  EditsFile stored(folder);
  const bool is_behind = take_edits(stored.edits(), brain) > 0;
  bool has_news = false;
  for (const Edit& edit : edits) has_news |= stored.put(edit);
  if (has_news) stored.write(lock);
  const std::vector<std::string> retired = staged.commit(lock, run);
  mark_out_of_date(folder, is_behind);
  for (const std::string& command : retired) run.warn(folder.string() + ": " + removal_of(command));
}

std::shared_ptr<const OpenedAtlas> open_atlas_of(const PlacementFile& placed,
                                                 const std::string& given, Run& run) {
  const bool ours = !placed.atlas_hash.empty();
  std::string name = given;
  if (name.empty()) name = ours ? placed.atlas_folder.string() : kDefaultAtlas;
  if (ours && given.empty() && !fs::is_directory(name)) {
    throw std::runtime_error(fmt::format(
        "the sections were placed in {}, which is no longer in {}. Give its place with --atlas.",
        placed.atlas_name, name));
  }
  auto opened = std::make_shared<const OpenedAtlas>(open_atlas(name, run));
  if (!ours || opened->hash == placed.atlas_hash) return opened;
  if (opened->atlas.name != placed.atlas_name) {
    throw std::runtime_error(fmt::format("the sections were placed in {}, but {} is {}.",
                                         placed.atlas_name, name, opened->atlas.name));
  }
  if (given.empty()) {
    throw std::runtime_error(fmt::format(
        "{} has changed since the sections were placed. Place them again or, if it still covers "
        "the same space, name it with --atlas.",
        name));
  }
  return opened;
}

}  // namespace jetmatch
