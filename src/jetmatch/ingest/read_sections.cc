#include "jetmatch/ingest/read_sections.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <opencv2/core.hpp>

#include "jetmatch/image/slide.h"
#include "jetmatch/ingest/anatomy_channel.h"
#include "jetmatch/ingest/edited.h"
#include "jetmatch/ingest/image_index.h"
#include "jetmatch/ingest/inputs.h"
#include "jetmatch/ingest/markings.h"
#include "jetmatch/ingest/numbering.h"
#include "jetmatch/ingest/read_damage.h"
#include "jetmatch/ingest/slide_numbers.h"
#include "jetmatch/io/hasher.h"
#include "jetmatch/io/text.h"

#include "jetmatch/ingest/pyramids.h"

#include "jetmatch/io/corrections.h"

namespace jetmatch {
namespace {

using Use = std::function<void(const Section&, const SectionPixels&)>;
// The edit of the picture that a section is on, or null.
using EditFinder = std::function<const Edit*(const Section&)>;

// More sections than any slide holds. It also keeps the keys of different scans apart.
constexpr std::size_t kMostParts = 256;
// A slide is read again at no more than this many pixels, which bounds its memory.
constexpr double kMostSlidePixels = 8e6;

// An error's text without the file's name, which a table has in a column of its own.
std::string reason_of(const std::string& error, const Scan& scan) {
  for (const Picture& file : scan.files) {
    for (const std::string& name : {file.source.name, file.scan.file}) {
      if (error.starts_with(name + ": ")) return error.substr(name.size() + 2);
    }
  }
  return error;
}

class SeriesReader {
 public:
  SeriesReader(std::vector<Scan> scans, const SectionOptions& options,
               std::span<const Correction> corrections, const Markings& markings,
               const EditFinder& edit_for, Run& run, const Use& use)
      : scans_(std::move(scans)),
        options_(options),
        corrections_(corrections),
        markings_(markings),
        edit_for_(edit_for),
        run_(run),
        use_(use),
        channel_(scans_, options.channel, options.longest_side, options.judge, run) {}

  // `first_scan` counts the scans of earlier series.
  void read(int series, std::size_t first_scan, const std::string& heading, SectionList& list) {
    std::vector<std::string> names;
    for (const Scan& scan : scans_) names.push_back(scan.name);
    static_cast<void>(number_sections(names, options_.number_pattern));  // Fails before the work.

    std::vector<std::vector<Section>> found(scans_.size());
    run_.for_each("Reading", scans_.size(), [&](std::size_t i) {
      found[i] = read_scan(i, {.series = series, .key = (first_scan + i) * kMostParts});
    });
    for (std::size_t i = 0; i < scans_.size(); ++i) markings_.refuse_strays(scans_[i], found[i]);
    warn_of_what_is_left_out();
    const std::string numbers = number_series(found, names, options_.number_pattern, run_);
    for (const std::string& note : {numbers, describe_files(found), channel_.explanation()}) {
      if (!note.empty()) list.notes.push_back(heading + note);
    }
    for (std::vector<Section>& sections : found) {
      for (Section& section : sections) {
        if (section.correction.nr) section.nr = section.correction.nr;
        list.sections.push_back(std::move(section));
      }
    }
  }

 private:
  std::vector<Section> read_scan(std::size_t index, Section whole) {
    const Scan& scan = scans_[index];
    const Picture& picture = channel_.likely_file(index);
    whole.source = picture.source;
    whole.scan = picture.scan;
    whole.scan.digest = digest_of_scan(picture.source.path);
    for (std::size_t i = 0; i < scan.files.size() && scan.in_files; ++i) {
      const ImageSource& file = scan.files[i].source;
      whole.channel_files.push_back({file, scan.labels[i], digest_of_scan(file.path)});
    }
    whole.correction = correction_of(scan, whole);
    std::vector<Section> sections;
    if (const auto failure = failure_of([&] { sections = read_pixels(index, whole); })) {
      whole.failure = reason_of(*failure, scan);
      take_statements(edit_for_(whole), whole);
      return {whole};
    }
    return sections;
  }

  std::vector<Section> read_pixels(std::size_t index, Section section) {
    const ScanPixels pixels = channel_.read(index);
    const ImageInfo& info = pixels.shown.info;
    section.file_size = info.size;
    section.box = {{}, info.size};
    section.channel = pixels.channel_name;
    section.pixel_size_um = options_.pixel_size_um ? options_.pixel_size_um : info.pixel_size_um;
    section.scan.look = look_of(pixels.stain());
    const Image anatomy = pixels.anatomy();
    Slide slide = options_.split_slides
                      ? find_sections(anatomy, slide_order_of(options_.slide_order), options_.judge)
                      : Slide{};
    const Edit* edit = edit_for_(section);
    std::vector<Plot> plots;
    for (const cv::Rect2d& box : slide.boxes) plots.push_back({box});
    if (options_.split_slides && edit != nullptr && overrules(*edit, slide)) {
      slide = {};
      plots.clear();
      for (const Section& part : edit->sections) {
        if (part.box != section.box || !part.claim.empty() || part.parts > 1)
          plots.push_back(plot_of(part));
      }
    }
    if (!plots.empty()) return read_parts(scans_[index], section, pixels, plots, slide, edit);
    markings_.share_out(scans_[index], {&section, 1});
    take_statements(edit, section);
    hand_on(section, {anatomy, pixels.shown});
    return {section};
  }

  // `found` is empty if the plots are a person's.
  std::vector<Section> read_parts(const Scan& scan, const Section& whole,
                                  const ScanPixels& overview, std::span<const Plot> plots,
                                  const Slide& found, const Edit* edit) {
    if (plots.size() > kMostParts) {
      throw std::runtime_error(fmt::format(
          "it seems to hold more than the limit of {} sections. Cut it into smaller images.",
          kMostParts));
    }
    std::vector<Section> parts(plots.size(), whole);
    cv::Rect all;
    int longest = 1;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      Section& part = parts[i];
      part.part = static_cast<int>(i) + 1;
      part.parts = static_cast<int>(parts.size());
      part.key += i;
      settle_on(plots[i], part);
      part.correction = correction_of(scan, part);
      all |= part.box;
      longest = std::max({longest, part.box.width, part.box.height});
    }
    markings_.share_out(scan, parts);
    const double scale = std::min(1.0 * options_.longest_side / longest,
                                  std::sqrt(kMostSlidePixels / all.width / all.height));
    const bool has_every_pixel = overview.shown.images[0].size() == whole.file_size;
    if (has_every_pixel) all = whole.box;
    const ScanPixels close =
        has_every_pixel
            ? overview
            : overview.reread(scan, all, cvCeil(scale * std::max(all.width, all.height)));
    const Image anatomy = close.anatomy();
    for (Section& part : parts) {
      Channels own = close.shown;
      const cv::Rect area = in_pixels(in_shares(part.box, all), anatomy.size());
      for (Image& image : own.images) image = image(area);
      SectionPixels pixels{anatomy(area).clone(), part.parts > 1 ? own : overview.shown};
      const Plot& plot = plots[part.part - 1];
      if (found.boxes.empty()) {
        isolate(pixels.anatomy, plot.box, section_in(overview.anatomy(), plot), 0);
      } else {
        isolate(pixels.anatomy, in_shares(part.box, whole.box), found, part.part - 1);
      }
      take_statements(edit, part);
      if (part.parts > 1 && part.part == 1) pixels.slide = overview.shown;
      hand_on(part, pixels);
    }
    return parts;
  }

  void hand_on(Section& section, SectionPixels pixels) const {
    section.anatomy = anatomy_of(section);
    pixels.anatomy = in_square_pixels(pixels.anatomy, section.scan.pixel_aspect);
    section.failure = failure_of([&] { use_(section, pixels); }).value_or("");
  }

  // A person may name any of a section's channel files.
  [[nodiscard]] Correction correction_of(const Scan& scan, const Section& section) const {
    Correction all{.file = section.source.name, .part = section.part};
    for (const Picture& file : scan.files) {
      const Correction own = correction_for(corrections_, file.source.name, section.part);
      if (!own.where.empty()) all.where = own.where;
      for_each_correctable([&](const char*, auto field) {
        if (own.*field) all.*field = own.*field;
      });
    }
    return all;
  }

  void warn_of_what_is_left_out() const {
    std::map<std::string, std::vector<std::string>> files;
    for (const Scan& scan : scans_) {
      const Picture& picture = scan.files[0];
      if (!picture.info.left_out.empty())
        files[picture.info.left_out].push_back(picture.source.name);
    }
    for (const auto& [what, names] : files) {
      run_.warn(fmt::format("{}: {}. To use the rest, save each as a file of its own.",
                            some_of(names), what));
    }
  }

  [[nodiscard]] static std::string describe_files(const std::vector<std::vector<Section>>& found) {
    std::size_t slides = 0;
    std::size_t on_slides = 0;
    for (const std::vector<Section>& sections : found) {
      slides += sections.size() > 1 ? 1 : 0;
      on_slides += sections.size() > 1 ? sections.size() : 0;
    }
    return slides > 0 ? fmt::format("Found {} sections on {}.", on_slides, counted(slides, "slide"))
                      : "";
  }

  std::vector<Scan> scans_;
  const SectionOptions& options_;
  std::span<const Correction> corrections_;
  const Markings& markings_;
  const EditFinder& edit_for_;
  Run& run_;
  const Use& use_;
  AnatomyChannel channel_;
};

ImageIndex index_of(std::span<const Picture> pictures) {
  ImageIndex index;
  for (std::size_t i = 0; i < pictures.size(); ++i)
    index.add(i, pictures[i].source, pictures[i].scan);
  return index;
}

std::vector<Correction> corrections_for(std::span<const Picture> pictures, const ImageIndex& index,
                                        const std::filesystem::path& path) {
  if (path.empty()) return {};
  return read_corrections(
      path, [&](const std::string& typed) { return picture_meant(typed, path, index, pictures); });
}

// The scans of each series: of each folder, and within it of each animal.
std::vector<std::vector<Scan>> series_of(std::span<const Picture> pictures,
                                         const SectionOptions& options,
                                         std::vector<std::string>& notes, Run& run) {
  std::vector<ImageSource> sources;
  for (const Picture& picture : pictures) sources.push_back(picture.source);
  std::vector<std::vector<Scan>> series;
  for (const std::vector<std::size_t>& folder : group_by_folder(sources)) {
    std::vector<Picture> own;
    for (const std::size_t i : folder) own.push_back(pictures[i]);
    Scans grouped = group_channel_files(own, run);
    for (const std::string& note : grouped.notes) {
      if (std::ranges::count(notes, note) == 0) notes.push_back(note);
    }
    std::vector<std::string> names;
    for (const Scan& scan : grouped.scans) names.push_back(scan.name);
    const bool by_name = !options.one_series && options.number_pattern.empty();
    const std::vector<int> within =
        by_name ? series_by_name(names) : std::vector<int>(names.size());
    const std::size_t first = series.size();
    series.resize(first + std::ranges::max(within) + 1);
    for (std::size_t i = 0; i < names.size(); ++i)
      series[first + within[i]].push_back(std::move(grouped.scans[i]));
  }
  return series;
}

void refuse_missing_parts(std::span<const Correction> corrections,
                          std::span<const Section> sections) {
  for (const Correction& correction : corrections) {
    const auto section = std::ranges::find_if(
        sections, [&](const Section& s) { return s.source.name == correction.file; });
    if (section == sections.end() || section->box.empty()) continue;
    if (correction.part > section->parts) {
      throw std::runtime_error(fmt::format("{}: {} has no part {}; it holds {}.", correction.where,
                                           correction.file, *correction.part,
                                           counted(section->parts, "section")));
    }
    if (!correction.part && section->parts > 1 &&
        (correction.nr || correction.depth_um || correction.bregma_mm)) {
      throw std::runtime_error(
          fmt::format("{}: {} holds {} sections. Say which in the column part.", correction.where,
                      correction.file, section->parts));
    }
  }
}

}  // namespace

SectionList read_sections(const std::vector<ImageSource>& inputs, const SectionOptions& options,
                          Run& run, const Use& use) {
  static_cast<void>(slide_order_of(options.slide_order));
  check_pixel_size(options.pixel_size_um);
  std::vector<ImageSource> images = list_images(inputs);
  const auto damage = take_damage_files(options.damage, inputs, images, run);
  const auto [pictures, notes] = open_pictures(images, {options.channel, options.one_series}, run);
  const ImageIndex index = index_of(pictures);
  const std::vector<Correction> corrections = corrections_for(pictures, index, options.corrections);
  const Markings markings(options.landmarks, damage, index, pictures, run);
  const EditFinder find_edit = [&, &all = pictures](const Section& section) {
    return edit_for(section, options.edits, [&](const Section& then) {
      return std::ranges::any_of(all, [&](const Picture& picture) {
        return picture.source.name == then.source.name &&
               digest_of_scan(picture.source.path) == then.scan.digest;
      });
    });
  };
  SectionList list{.notes = notes};
  std::vector<std::vector<Scan>> series = series_of(pictures, options, list.notes, run);
  const bool several = series.size() > 1;
  if (several) {
    list.notes.insert(
        list.notes.begin(),
        options.one_series
            ? "The folders are taken together, by number."
            : fmt::format("By their folders and names, the files are {} series.", series.size()));
  }
  std::size_t first_scan = 0;
  for (std::vector<Scan>& scans : series) {
    const std::size_t count = scans.size();
    const std::string heading = several ? fmt::format("Series {}: ", list.series_count + 1) : "";
    SeriesReader(std::move(scans), options, corrections, markings, find_edit, run, use)
        .read(list.series_count++, first_scan, heading, list);
    first_scan += count;
  }
  refuse_missing_parts(corrections, list.sections);
  std::ranges::stable_sort(list.sections, is_listed_before);
  return list;
}

}  // namespace jetmatch
