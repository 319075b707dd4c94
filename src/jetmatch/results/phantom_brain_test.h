#pragma once

#include <memory>
#include "jetmatch/atlas/phantom_test.h"
#include "jetmatch/io/image_file.h"
#include "jetmatch/study/brain.h"

namespace jetmatch {

// One section of the phantom, a.tif, whose right half lies 10 pixels from where it belongs.
inline Brain phantom_brain() {
  const Piece half{.affine = Affine2::translation({-10, 0}),
                   .mask = {{{110, -20}, {220, -20}, {220, 180}, {110, 180}}}};
  return {.options = {.spacing_um = 50, .hemisphere = Hemisphere::kLeft, .mirror = true},
          .atlas = std::make_shared<const OpenedAtlas>(OpenedAtlas{phantom(), "/phantom", "0"}),
          .sections = {{.source = {.name = "a.tif"},
                        .scan = {.file = "a.tif"},
                        .file_size = kPhantomPicture,
                        .box = {{}, kPhantomPicture},
                        .nr = 1}},
          .placements = {{.status = Status::kOk,
                          .plane = phantom_plane(5600),
                          .mapping = {{Piece(), half}}}},
          .series = {{}},
          .preview = [](const Section&, Preview::Of kind) {
            if (kind == Preview::Of::kSlide) return Preview();
            return Preview{encode_jpeg(cv::Mat1b(kPhantomPicture, 90)), kPhantomPicture};
          }};
}

}  // namespace jetmatch
