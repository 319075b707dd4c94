#include "jetmatch/ingest/fingerprint.h"

#include <algorithm>

#include "jetmatch/io/hasher.h"

#include "jetmatch/io/image_file.h"

namespace jetmatch {
namespace {

constexpr int kReadingSide = 512;

// Of all channels together, and of each.
std::vector<Look> looks_of(const ImageSource& source) {
  const Channels channels = read_channels(source, {.longest_side = kReadingSide});
  std::vector<Look> looks{look_of(grey_of(channels))};
  if (channels.images.size() == 1) return looks;
  for (const Image& image : channels.images) looks.push_back(look_of(image));
  return looks;
}

bool has_digest(const ImageSource& source, const ScanRecord& scan) {
  return !scan.digest.empty() && digest_of_scan(source.path) == scan.digest;
}

}  // namespace

bool is_unchanged(const ImageSource& source, const ScanRecord& scan) {
  return has_digest(source, scan) || std::ranges::any_of(looks_of(source), [&](const Look& look) {
           return likeness(scan.look, look) >= kLeastUnchangedLikeness;
         });
}

bool is_copy_of(const ImageSource& source, const ScanRecord& scan) {
  // The bytes cannot tell one scene of a file from another.
  return (!scan.shares_file && has_digest(source, scan)) ||
         std::ranges::any_of(looks_of(source),
                             [&](const Look& look) { return is_copy(scan.look, look); });
}

}  // namespace jetmatch
