#pragma once

#include <optional>
#include <string>

#include "jetmatch/geometry/point.h"

namespace jetmatch {

// A person says that this pixel lies there.
struct Landmark {
  PixelPoint pixel;
  MicronPoint point;
};

// What a person says of one section. Whatever is absent is left to us.
struct Correction {
  std::string file;
  // Absent means every section in the file.
  std::optional<int> part;
  std::optional<int> nr;
  std::optional<bool> exclude;
  // A person has looked: the section is ok, and stays as it is.
  std::optional<bool> accept;
  std::optional<bool> mirrored;
  // "whole", "left" or "right".
  std::optional<std::string> hemisphere;
  std::optional<double> depth_um;
  std::optional<double> bregma_mm;
  std::optional<double> tilt_ml_deg;
  std::optional<double> tilt_dv_deg;
  std::optional<double> rotation_deg;
  // "fixes.csv, line 3", to start a message with.
  std::string where;
};

// Calls visit(column, pointer to member) for each thing that a person can set.
template <class Visit>
void for_each_correctable(const Visit& visit) {
  visit("nr", &Correction::nr);
  visit("exclude", &Correction::exclude);
  visit("accept", &Correction::accept);
  visit("mirrored", &Correction::mirrored);
  visit("hemisphere", &Correction::hemisphere);
  visit("depth_um", &Correction::depth_um);
  visit("bregma_mm", &Correction::bregma_mm);
  visit("tilt_ml_deg", &Correction::tilt_ml_deg);
  visit("tilt_dv_deg", &Correction::tilt_dv_deg);
  visit("rotation_deg", &Correction::rotation_deg);
}

}  // namespace jetmatch
