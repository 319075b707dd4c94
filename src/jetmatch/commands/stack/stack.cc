#include "jetmatch/commands/stack/stack.h"

#include <fmt/core.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "jetmatch/commands/stack/planes.h"
#include "jetmatch/commands/stack/work.h"
#include "jetmatch/ingest/read_sections.h"

namespace jetmatch {
namespace {

using serial::Slice;

// Enough for the finest match of a section that nearly fills its picture.
constexpr int kPictureSide = 1024;
// Pixel sizes closer than this share are one size, rounded differently.
constexpr double kSamePixelSize = 0.005;
// The stack's edges lie on multiples of this, so a small change to one section moves no other.
constexpr int kEdgeStep = 8;

struct Described {
  Slice slice;
  Spool::Entry shade;
};

// By Section::key.
using Descriptions = std::map<std::size_t, Described>;

// In a series of fields of view, whatever was taken for a section on a slide is a spot of texture.
bool split_by_mistake(const SectionList& list, const Descriptions& described) {
  int fields = 0;
  int others = 0;
  bool split = false;
  for (const Section& section : list.sections) {
    const auto found = described.find(section.key);
    if (section.part > 1 || found == described.end() || found->second.slice.blank()) continue;
    const bool whole = section.box.size() == section.file_size;
    split |= !whole;
    ++(whole && found->second.slice.kind != Slice::Kind::kOutlined ? fields : others);
  }
  return split && fields > others;
}

Descriptions read(StackResult& result, Spool& shades, Run& run) {
  const StackOptions& options = result.options;
  Descriptions described;
  std::mutex mutex;
  std::exception_ptr spool_failure;
  const auto describe = [&](const Section& section, const SectionPixels& pixels) {
    if (section.correction.exclude.value_or(false)) return;
    const auto [slice, shade] = serial::describe_slice(pixels.anatomy, section.square_size());
    const std::scoped_lock lock(mutex);
    try {
      described[section.key] = {slice, shades.add(shade)};
    } catch (const std::system_error&) {
      spool_failure = std::current_exception();  // No fault of this section's.
    }
  };
  SectionOptions how{.channel = options.channel,
                     .number_pattern = options.number_pattern,
                     .slide_order = options.slide_order,
                     .one_series = true,
                     .pixel_size_um = options.pixel_size_um,
                     .corrections = options.corrections,
                     .longest_side = kPictureSide};
  SectionList list = read_sections(options.inputs, how, run, describe);
  if (split_by_mistake(list, described)) {
    how.split_slides = false;
    described.clear();
    list = read_sections(options.inputs, how, run, describe);
  }
  if (spool_failure) std::rethrow_exception(spool_failure);
  result.notes = std::move(list.notes);

  const auto outlined = std::ranges::count_if(described, [](const auto& entry) {
    return entry.second.slice.kind == Slice::Kind::kOutlined;
  });
  const bool on_slides = 2 * outlined > std::ssize(described);
  for (Section& input : list.sections) {
    StackedSection& section = result.sections.emplace_back(StackedSection{std::move(input)});
    if (section.input.correction.exclude.value_or(false)) {
      section.status = Status::kExcluded;
    } else if (!section.input.failure.empty()) {
      section.note = section.input.failure;
    } else if (const Slice& slice = described.at(section.input.key).slice;
               slice.blank() || (on_slides && slice.kind == Slice::Kind::kFaint)) {
      section.note = "no tissue was found in it";
    } else {
      section.status = Status::kOk;
    }
  }
  return described;
}

std::optional<double> usual_pixel_size(const std::vector<StackedSection>& sections) {
  std::vector<double> sizes;
  for (const StackedSection& section : sections) {
    if (section.aligned() && section.input.pixel_size_um)
      sizes.push_back(*section.input.pixel_size_um);
  }
  if (sizes.empty()) return std::nullopt;
  std::ranges::sort(sizes);
  return sizes[(sizes.size() - 1) / 2];
}

// From a file's pixels to its slice's coordinates.
Affine2 to_slice(const Section& input, std::optional<double> usual_um) {
  const double ratio = input.pixel_size_um ? *input.pixel_size_um / *usual_um : 1;
  const double scale = std::abs(ratio - 1) > kSamePixelSize ? ratio : 1;
  return Affine2::scaling(scale, scale * input.scan.pixel_aspect) *
         Affine2::translation({-1.0 * input.box.x, -1.0 * input.box.y});
}

void align(const StackResult& result, const Descriptions& described, StackWork& work, Run& run) {
  std::vector<Spool::Entry> shades;
  for (std::size_t row = 0; row < result.sections.size(); ++row) {
    const Section& input = result.sections[row].input;
    if (!result.sections[row].aligned()) continue;
    auto [slice, shade] = described.at(input.key);
    slice.scale(to_slice(input, result.pixel_size_um).a11);
    slice.mirrored = input.correction.mirrored;
    slice.rotation_deg = input.correction.rotation_deg;
    work.series.slices.push_back(std::move(slice));
    work.rows.push_back(row);
    shades.push_back(shade);
  }
  if (work.rows.empty()) {
    const StackedSection& first = result.sections.front();
    throw std::runtime_error(fmt::format("there is no section to align. {}: {}",
                                         first.input.title(),
                                         first.note.empty() ? "it is excluded" : first.note));
  }
  work.series.shade = [shades, &spool = work.shades](std::size_t i) {
    return spool.read(shades[i]);
  };
  work.series.for_each = [&](std::size_t count, const std::function<void(std::size_t)>& task) {
    tbb::parallel_for(std::size_t{0}, count, [&](std::size_t i) {
      run.throw_if_cancelled();
      tbb::this_task_arena::isolate([&] { task(i); });
    });
  };
  run.with_threads([&] {
    work.alignment = align_series(work.series, result.options.model, [&](int done, int total) {
      run.progress("Aligning", done, total);
    });
  });
  work.series.for_each = {};
}

void adopt_poses(const StackWork& work, StackResult& result) {
  cv::Rect2d extent;
  for (std::size_t i = 0; i < work.rows.size(); ++i) {
    StackedSection& section = result.sections[work.rows[i]];
    const serial::AlignedSection& found = work.alignment.sections[i];
    section.pose = found.pose;
    section.pose.to_frame = found.pose.to_frame * to_slice(section.input, result.pixel_size_um);
    section.error_px = found.error;
    section.agreement = found.agreement;
    section.note = found.doubt;
    if (!found.doubt.empty()) {
      section.status = Status::kCheck;
    } else if (found.pose.to_frame.determinant() < 0 && !section.input.correction.mirrored) {
      section.status = Status::kCheck;
      section.note = "it fits better face down, and was turned over";
    }
    extent |= serial::mapped_box(section.input.box, section.pose.to_frame);
  }
  if (!(std::max(extent.width, extent.height) <= kMaxImageSide)) {
    throw std::runtime_error(fmt::format(
        "the stack would be over the limit of {} pixels a side. If the files state wrong pixel "
        "sizes, give --pixel-size.",
        kMaxImageSide));
  }
  // Less than half a pixel beyond an edge holds no pixel's centre.
  const auto edge = [](double at) { return kEdgeStep * std::floor((at + 0.5) / kEdgeStep); };
  const PixelPoint corner{edge(extent.x), edge(extent.y)};
  result.size = {cvRound(extent.br().x - corner.x), cvRound(extent.br().y - corner.y)};
  for (const std::size_t row : work.rows) {
    serial::StackPose& pose = result.sections[row].pose;
    pose.to_frame = Affine2::translation(-1 * corner) * pose.to_frame;
    pose.bend.lattice.first = pose.bend.lattice.first - corner;
  }
}

}  // namespace

StackResult stack(const StackOptions& options, Run& run) {
  if (options.spacing_um && !(*options.spacing_um > 0 && std::isfinite(*options.spacing_um))) {
    throw std::invalid_argument(
        fmt::format("--spacing is {}; it must be above 0.", *options.spacing_um));
  }
  const auto work = std::make_shared<StackWork>();
  StackResult result{.options = options, .work = work};
  const Descriptions described = read(result, work->shades, run);
  order_sections(result.sections);
  for (const StackedSection& section : result.sections) {
    if (section.status == Status::kFailed) run.warn(section.input.title() + ": " + section.note);
  }
  result.pixel_size_um = usual_pixel_size(result.sections);
  align(result, described, *work, run);
  adopt_poses(*work, result);
  assign_planes(result, run);
  return result;
}

}  // namespace jetmatch
