#pragma once

namespace jetmatch {

// How magnitudes are evened out, so that weak structure and its direction count in any stain.
struct JetContrast {
  static constexpr int kOrientations = 8;

  // Magnitudes well under this count in proportion; larger ones by their root.
  float knee = 0;
  // The share of each scale's mean over orientations that is taken away.
  float centring = 0;
  // The blank level: jets much longer than this get unit length, and shorter ones stay short.
  float faint = 0;
};

}  // namespace jetmatch
