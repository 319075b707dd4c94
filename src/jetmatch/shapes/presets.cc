#include <cmath>
#include <numbers>

#include "jetmatch/shapes/shape_model.h"

// docs/shapes.md says where each number comes from.
namespace jetmatch {
namespace {

using std::numbers::pi;

// Okada and Lyons, section 3.2. What they do not use has the values that the other presets share.
ShapeModel okada() {
  return {{.size = 256,
           .fit = Framing::kStretch,
           .grey = Grey::kLuminance,
           .scales = 5,
           .orientations = 8,
           .sigma = 2 * pi,
           .k_max = pi / 2,
           .k_step = 1 / std::numbers::sqrt2,
           .gain = 2 * pi,
           .turn = Turn::kClockwise,
           .border = Border::kWrap,
           .cells = Cells::kComplex,
           .power = 1,
           .pooling = 0,
           .balance = 0,
           .blank = 1e-4,
           .grid = 5,
           .grid_spacing = 0,
           .grid_first = -1,
           .sampling = 4,
           .field = FieldKind::kNone,
           .field_reach = 20,
           .field_radius = 30,
           .field_gain = 4,
           .end_stopping = 0,
           .inhibition = 0,
           .vertices = 0,
           .match = Match::kFixed,
           .metric = Metric::kCosine,
           .blank_nodes = BlankNodes::kIgnore,
           .search = 0.125,
           .search_step = 1.0 / 32,
           .rotation_range = 0,
           .scale_range = 0,
           .node_reach = 1.0 / 16,
           .stiffness = 0.002,
           .strain = Strain::kVector,
           .effort = Effort::kThorough},
          Preset::kOkada};
}

ShapeModel bob() {
  ShapeModel model = okada();
  model.size = 0;
  model.fit = Framing::kPad;
  model.gain = 1;
  model.grid = 10;
  return model;
}

ShapeModel biederman(const ModelOptions& options) {
  ShapeModel model = okada();
  model.grey = Grey::kMean;
  model.turn = Turn::kAnticlockwise;
  model.metric = Metric::kEuclidean;
  model.grid = options.grid.value_or(10);
  // The lab's two grids are off centre. At 256 px they start at 39 and 19, and are 20 apart.
  const int side = options.size.value_or(model.size);
  if ((model.grid == 10 || model.grid == 12) && side >= 64 && !options.grid_spacing) {
    model.grid_spacing = static_cast<int>(side * (20.0 / 256));
    model.grid_first = (model.grid == 10 ? 2 : 1) * model.grid_spacing - 1;
  }
  return model;
}

// Kalocsai gives the cosine part, 3 x 8 kernels, the lattice and the strain. The rest is ours.
// Only a jet of next to no length is blank, where his eq. 3 would divide by zero.
ShapeModel kalocsai_paper() {
  ShapeModel model = okada();
  model.size = 128;
  model.fit = Framing::kPad;
  model.scales = 3;
  model.sigma = pi;
  model.k_step = 0.5;
  model.cells = Cells::kCosine;
  model.grid = 10;
  model.sampling = 1;
  model.match = Match::kElastic;
  model.search = 0.08;
  model.search_step = 1.0 / 64;
  model.node_reach = 1.0 / 32;
  model.stiffness = 0.05;
  model.strain = Strain::kLength;
  return model;
}

// Faint responses far from any line do not count.
ShapeModel kalocsai() {
  ShapeModel model = kalocsai_paper();
  model.blank = 0.4;
  return model;
}

ShapeModel measured_best() {
  ShapeModel model = okada();
  model.size = 128;
  model.fit = Framing::kInset;
  model.sigma = std::numbers::sqrt2 * pi;
  model.k_step = 0.6;
  model.border = Border::kPad;
  model.power = 0.5;
  model.pooling = 4;
  model.balance = 1;
  model.blank = 0.1;
  model.grid = 10;
  model.sampling = 2;
  model.match = Match::kElastic;
  model.node_reach = 0.125;
  model.stiffness = 0.00003;
  model.effort = Effort::kQuick;
  return model;
}

ShapeModel preset_model(Preset preset, const ModelOptions& options) {
  switch (preset) {
    case Preset::kOkada:
      return okada();
    case Preset::kKalocsai:
      return kalocsai();
    case Preset::kKalocsaiPaper:
      return kalocsai_paper();
    case Preset::kBiederman:
      return biederman(options);
    case Preset::kBob:
      return bob();
    case Preset::kDefault:
      break;
  }
  return measured_best();
}

}  // namespace

ShapeModel resolve(const ModelOptions& options) {
  const Preset preset = options.preset.value_or(Preset::kDefault);
  ShapeModel model = preset_model(preset, options);
  model.preset = preset;
  return changed(model, options);
}

}  // namespace jetmatch
