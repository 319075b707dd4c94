// The channels and the smaller copies of one picture in a TIFF.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>

#include "jetmatch/io/decode/tiff_index.h"
#include "jetmatch/io/decode/vips_raster.h"
#include "jetmatch/io/text.h"

namespace jetmatch::decode {
namespace {

// More unexplained pages than a microscope has dyes are sections or focal planes.
constexpr int kMostPlainChannels = 8;

// A page, and the libvips options that select it.
struct Selected {
  Page page;
  std::string options;
};

Layout layout_of_page(const std::filesystem::path& path, const Page& page, int index, bool direct) {
  Layout layout;
  int bands = page.samples;
  if (direct) {
    const int value_bits = page.bits - (page.format == SAMPLEFORMAT_INT ? 1 : 0);
    layout.info.full_scale = page.format == SAMPLEFORMAT_IEEEFP ? 1 : std::exp2(value_bits) - 1;
    layout.info.size = page.size;
    set_pixel_size(layout.info, page.pixel_um);
  } else {
    if (page.bits > 32) throw std::runtime_error("its integers are too wide. Save it as float");
    const VipsHandle header = load("tiffload", path, fmt::format("page={}", index));
    layout = layout_of_header(header.get());
    bands = header->Bands;
  }
  layout.alpha = page.alpha;
  set_bands(layout, bands - (page.alpha ? 1 : 0), page.photometric > PHOTOMETRIC_MINISBLACK);
  return layout;
}

void name_channels(Layout& layout, const Page& first, const TiffScene& scene) {
  const std::size_t channels = scene.pages.size();
  if (first.photometric == PHOTOMETRIC_PALETTE && layout.bands == 3 &&
      (channels > 1 || !scene.channels[0].empty())) {
    layout.painted = true;
    set_bands(layout, 1, false);
  }
  if (channels == 1 && layout.bands > 1) return;
  layout.info.colour = false;
  layout.info.channels.assign(channels * layout.bands, "");
  if (layout.bands == 1) layout.info.channels = scene.channels;
}

// Leaves each channel with the pages that are to be merged into it.
TiffScene with_planes_chosen(TiffScene scene, Selection selection, bool may_be_channels) {
  if (selection.planes == Planes::kChannels && may_be_channels) {
    const std::vector<int> pages = scene.pages[0];
    scene.pages.clear();
    for (const int page : pages) scene.pages.push_back({page});
    scene.channels.assign(pages.size(), "");
  } else if (selection.planes == Planes::kOne) {
    for (std::vector<int>& pages : scene.pages) {
      if (selection.plane >= std::ssize(pages)) {
        throw std::runtime_error(fmt::format("it has no slice {}", selection.plane + 1));
      }
      pages = {pages[selection.plane]};
    }
  }
  return scene;
}

class LevelFinder {
 public:
  LevelFinder(const std::filesystem::path& path, const TiffIndex& index, const TiffScene& chosen,
              bool direct, bool darkest)
      : path_(path), index_(index), chosen_(chosen), direct_(direct), darkest_(darkest) {}

  // `whole` is the scene before any planes were chosen.
  [[nodiscard]] std::vector<Level> find(const TiffScene& whole) {
    add([&](int page) { return at(page); });
    if (levels_.empty()) throw std::runtime_error("its channels differ in size or type");
    if (!full_.smaller.empty()) {
      add_sub_pages();
    } else if (index_.scenes.size() == 1) {
      add_later_pages(whole);
    }
    return std::move(levels_);
  }

 private:
  [[nodiscard]] Selected at(int page) const {
    return {index_.pages[page], fmt::format("page={}", page)};
  }

  // Adds a level if `copy_of` gives each page at full size, or each at one smaller size.
  void add(const std::function<Selected(int page)>& copy_of) {
    const cv::Size size = copy_of(chosen_.pages[0][0]).page.size;
    if (levels_.empty() ? size.empty() : !is_reduced_size(size, full_.size)) return;
    std::vector<std::vector<Selected>> channels;
    for (const std::vector<int>& pages : chosen_.pages) {
      channels.emplace_back();
      for (const int page : pages) {
        const Page& copy = channels.back().emplace_back(copy_of(page)).page;
        if (copy.size != size || !copy.holds_same(full_)) return;
        if (direct_ && copy.photometric != full_.photometric && !copy.is_plain()) return;
      }
    }
    const auto open = [path = path_, direct = direct_, darkest = darkest_, channels](
                          int channel, Access access) {
      if (channels[channel].size() > kMaxFocalPlanes) {
        throw std::runtime_error(fmt::format(
            "it has more than the limit of {} focal planes. Project them first", kMaxFocalPlanes));
      }
      std::vector<std::unique_ptr<Raster>> planes;
      for (const Selected& plane : channels[channel]) {
        const bool sooner = access == Access::kAnyOrder && plane.page.has_plain_tiles();
        planes.push_back(direct || sooner || plane.page.needs_own_reader()
                             ? raster_of_page(path, plane.page)
                             : raster_of(load("tiffload", path, plane.options, access), access));
      }
      return projected(std::move(planes), darkest);
    };
    levels_.push_back(
        {{1.0 * full_.size.width / size.width, 1.0 * full_.size.height / size.height}, open});
  }

  void add_sub_pages() {
    const Tiff tiff = open_tiff(path_);
    for (std::size_t level = 0; level < full_.smaller.size(); ++level) {
      add([&](int page) -> Selected {
        const std::vector<toff_t>& smaller = index_.pages[page].smaller;
        if (level >= smaller.size() || TIFFSetSubDirectory(tiff.get(), smaller[level]) == 0)
          return {};
        return {current_page(tiff.get()), fmt::format("page={},subifd={}", page, level)};
      });
    }
  }

  // Pages of one smaller size are a level if there is one for each page of the picture.
  void add_later_pages(const TiffScene& whole) {
    std::vector<int> own;
    for (const std::vector<int>& pages : whole.pages)
      own.insert(own.end(), pages.begin(), pages.end());
    std::ranges::sort(own);
    std::map<std::pair<int, int>, std::vector<int>> by_size;
    for (int i = own[0]; i < std::ssize(index_.pages); ++i) {
      const Page& page = index_.pages[i];
      if (page.size != full_.size && page.holds_same(full_)) {
        by_size[{page.size.width, page.size.height}].push_back(i);
      }
    }
    for (const auto& entry : by_size) {
      const std::vector<int>& copies = entry.second;
      if (copies.size() != own.size()) continue;
      add([&](int page) { return at(copies[std::ranges::lower_bound(own, page) - own.begin()]); });
    }
  }

  const std::filesystem::path& path_;
  const TiffIndex& index_;
  const TiffScene& chosen_;
  const Page& full_ = index_.pages[chosen_.pages[0][0]];
  bool direct_;
  bool darkest_;
  std::vector<Level> levels_;
};

}  // namespace

Layout layout_of_tiff(const std::filesystem::path& path, Selection selection) {
  const std::shared_ptr<const TiffIndex> index = index_of_tiff(path);
  if (selection.scene >= std::ssize(index->scenes)) {
    throw std::runtime_error(fmt::format("it has no scene {}", selection.scene + 1));
  }
  const TiffScene& whole = index->scenes[selection.scene];
  const int planes = static_cast<int>(whole.pages[0].size());
  const bool may_be_channels = !whole.planes_are_depths && planes > 1 &&
                               planes <= kMostPlainChannels &&
                               index->pages[whole.pages[0][0]].samples == 1;
  const TiffScene chosen = with_planes_chosen(whole, selection, may_be_channels);
  const Page& first = index->pages[chosen.pages[0][0]];
  const bool direct =
      first.needs_own_reader() || first.bare_pixels != 0 || (planes > 1 && first.is_plain());

  Layout layout = layout_of_page(path, first, chosen.pages[0][0], direct);
  name_channels(layout, first, chosen);
  layout.tiled = first.tiled;
  ImageInfo& info = layout.info;
  if (whole.pixel_um) set_pixel_size(info, *whole.pixel_um);
  info.calibration = index->calibration;
  info.scenes = static_cast<int>(index->scenes.size());
  info.scene = valid_utf8(whole.name);
  info.planes = planes;
  info.plane_spacing_um = whole.plane_spacing_um;
  info.planes_may_be_channels = may_be_channels;
  if (whole.time_points > 1) {
    info.left_out = fmt::format("only the first of its {} time points is read", whole.time_points);
  } else if (index->unexplained_pages > 0) {
    info.left_out = fmt::format("{} of another size or type cannot be part of its picture",
                                counted(index->unexplained_pages, "page"));
  }
  layout.levels =
      LevelFinder(path, *index, chosen, direct, selection.planes == Planes::kDarkest).find(whole);
  return layout;
}

}  // namespace jetmatch::decode
