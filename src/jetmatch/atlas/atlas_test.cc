#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "jetmatch/atlas/averager.h"
#include "jetmatch/atlas/cut.h"
#include "jetmatch/atlas/orientation.h"
#include "jetmatch/atlas/paint.h"
#include "jetmatch/atlas/prepare.h"
#include "jetmatch/atlas/structures.h"

#include "jetmatch/base/targets_test.h"

namespace jetmatch {
namespace {

using testing::ElementsAre;

const VoxelGrid kGrid{{9, 7, 11}, {10, 20, 15}, {5, 3, 12}};

template <class T>
Volume<T> random_volume(std::mt19937& random, int values) {
  Volume<T> volume{kGrid, std::vector<T>(kGrid.size())};
  for (T& voxel : volume.voxels) voxel = static_cast<T>(random() % values);
  return volume;
}

Labels coded(const Volume<RegionIndex>& volume) {
  Labels labels{volume.grid};
  const std::size_t width = volume.grid.shape[2];
  for (std::size_t i = 0; i < volume.voxels.size(); i += width) {
    labels.append_row(std::span(volume.voxels).subspan(i, width));
  }
  return labels;
}

Plane random_plane(std::mt19937& random) {
  std::uniform_real_distribution<double> step(-6, 6);
  const auto vector = [&] { return MicronPoint{step(random), step(random), step(random)}; };
  return Plane{MicronPoint{45, 70, 80} + 8 * vector(), vector(), vector()} *
         Affine2::translation({-18, -10});
}

template <class T>
double voxel_or_zero(const Volume<T>& volume, int ap, int dv, int ml) {
  const auto [pages, rows, columns] = volume.grid.shape;
  return ap < 0 || dv < 0 || ml < 0 || ap >= pages || dv >= rows || ml >= columns
             ? 0
             : volume(ap, dv, ml);
}

double plain_trilinear(const Volume<float>& volume, VoxelPoint v) {
  double sum = 0;
  for (int corner = 0; corner < 8; ++corner) {
    std::array<int, 3> at{};
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      at[axis] = cvFloor(v[axis]) + (corner >> axis & 1);
      weight *= 1 - std::abs(v[axis] - at[axis]);
    }
    sum += weight * voxel_or_zero(volume, at[0], at[1], at[2]);
  }
  return sum;
}

TEST(Cut, MatchesPlainInterpolationInsideAndAcrossTheEdge) {
  on_every_target([] {
    std::mt19937 random(1);
    const auto volume = random_volume<float>(random, 100);
    int lit = 0;
    for (int trial = 0; trial < 40; ++trial) {
      const Plane plane = random_plane(random);
      const Image image = cut(volume, plane, {1 + trial, 20});
      for (int y = 0; y < image.rows; ++y) {
        for (int x = 0; x < image.cols; ++x) {
          ASSERT_NEAR(image(y, x),
                      plain_trilinear(volume, kGrid.to_voxel(plane({x + 0.5, y + 0.5}))), 1e-3);
          lit += image(y, x) > 0 ? 1 : 0;
        }
      }
    }
    EXPECT_GT(lit, 4000);
  });
}

TEST(Cut, TakesLabelsFromTheNearestVoxel) {
  std::mt19937 random(2);
  const auto volume = random_volume<RegionIndex>(random, 3);
  const Labels labels = coded(volume);
  for (int trial = 0; trial < 40; ++trial) {
    const Plane plane = random_plane(random);
    const LabelImage image = cut(labels, plane, {36, 20});
    for (int y = 0; y < image.rows; ++y) {
      for (int x = 0; x < image.cols; ++x) {
        const VoxelPoint v = kGrid.to_voxel(plane({x + 0.5, y + 0.5}));
        ASSERT_EQ(image(y, x), voxel_or_zero(volume, cvRound(v.ap), cvRound(v.dv), cvRound(v.ml)));
      }
    }
  }
}

TEST(Cut, IsBlankForAPlaneThatIsNotANumber) {
  std::mt19937 random(3);
  const Plane plane{{NAN, 50, 50}, {0, 1, 0}, {0, 0, 1}};
  EXPECT_EQ(quantile(cut(random_volume<float>(random, 9), plane, {8, 8}), 1), 0);
}

TEST(Averager, KeepsARampWhereItWas) {
  const VoxelGrid fine{{21, 21, 21}, {25, 25, 25}, {12.5, 12.5, 12.5}};
  const VoxelGrid coarse = coarsened(fine, {100, 50, 25});
  EXPECT_THAT(coarse.shape, ElementsAre(6, 11, 21));
  const MicronPoint slope{1, 2, 3};
  Averager averager(fine, coarse);
  for (int ap = 0; ap < 21; ++ap) {
    Image page(21, 21);
    for (int dv = 0; dv < 21; ++dv) {
      for (int ml = 0; ml < 21; ++ml) {
        page(dv, ml) =
            static_cast<float>(dot(slope, fine.to_micron({1.0 * ap, 1.0 * dv, 1.0 * ml})));
      }
    }
    averager.add(ap, page);
  }
  EXPECT_NEAR(averager.finish()(2, 3, 4), dot(slope, {212.5, 162.5, 112.5}), 1e-3);
}

Ontology ontology_of(const std::vector<Structure>& structures) {
  return OntologyBuilder(structures).finish();
}

TEST(Classify, ReadsFlatNames) {
  const std::vector<std::pair<std::string, TissueClass>> cases{
      {"lateral olfactory tract", TissueClass::kFibres},
      {"Nucleus of the lateral olfactory tract", TissueClass::kGrey},
      {"Genu_of_corpus_callosum", TissueClass::kFibres},
      {"4th ventricle", TissueClass::kVentricle},
      {"Periventricular gray", TissueClass::kGrey},
      {"Ventral striatal region", TissueClass::kGrey},
      {"Fasciola cinereum", TissueClass::kGrey},
      {"Cochlea", TissueClass::kNone},
      {"Dorsal cochlear nucleus", TissueClass::kGrey}};
  for (const auto& [name, expected] : cases) {
    EXPECT_EQ(classify(ontology_of({{1, "", name}})).back(), expected) << name;
  }
}

TEST(Classify, LetsAncestorsOverruleNames) {
  const Ontology ontology = ontology_of({{1, "", "root"},
                                         {2, "", "Basic cell groups and regions", {1}},
                                         {3, "", "Field CA1, stratum radiatum", {2}},
                                         {4, "", "fiber tracts", {1}},
                                         {5, "", "pyramid", {4}}});
  const auto classes = classify(ontology);
  EXPECT_EQ(classes[3], TissueClass::kGrey);
  EXPECT_EQ(classes[5], TissueClass::kFibres);
}

TEST(Palette, TintsByIdAndMakesMolecularLayersPale) {
  const auto last = [](const std::vector<Structure>& structures, std::uint32_t seed) {
    return palette(ontology_of(structures), seed).back();
  };
  const float grey = last({{4, "", "Cerebellum"}}, 1);
  EXPECT_NEAR(grey, 1, 0.25);
  EXPECT_NE(last({{4, "", "Cerebellum"}}, 2), grey);
  EXPECT_FLOAT_EQ(last({{3, "a"}, {4, "", "Molecular layer"}}, 1), 0.55F * grey);
}

TEST(Ontology, PutsParentsFirstAndFindsAFreeIdForItsRoot) {
  OntologyBuilder builder({{7, "c", "", {99, 5, 98}}, {5, "a"}, {6, "b"}});
  EXPECT_EQ(builder.index_of(0), kOutside);
  const RegionIndex unlisted = builder.index_of(997);
  const Ontology ontology = builder.finish();
  std::vector<std::pair<std::uint32_t, std::uint32_t>> links;
  for (const Region& region : ontology) links.emplace_back(region.id, ontology[region.parent].id);
  using testing::Pair;
  EXPECT_THAT(links, ElementsAre(Pair(0, 0), Pair(998, 0), Pair(5, 998), Pair(7, 5), Pair(6, 998),
                                 Pair(997, 998)));
  EXPECT_EQ(ontology[unlisted].name, "region 997");
}

TEST(Ontology, RefusesLoopsAndRepeats) {
  EXPECT_THROW(ontology_of({{1, "a", "", {2}}, {2, "b", "", {1}}}), std::invalid_argument);
  EXPECT_THROW(ontology_of({{1, "a"}, {1, "b"}}), std::invalid_argument);
}

TEST(Orientation, ReadsBrainGlobeCodesOnly) {
  const Orientation nifti = Orientation::from_code("lpi");
  EXPECT_THAT(nifti.axis, ElementsAre(1, 2, 0));
  EXPECT_THAT(nifti.flipped, ElementsAre(true, true, false));
  for (const char* code : {"RAS", "aps", "as", "asrr", ""}) {
    EXPECT_THROW(std::ignore = Orientation::from_code(code), std::invalid_argument) << code;
  }
}

// A ball 8 voxels in radius, of which only a shell is labelled.
Atlas hollow_atlas() {
  Volume<RegionIndex> volume{{{32, 32, 32}, {10, 10, 10}, {5, 5, 5}}, {}};
  for (int i = 0; i < 32 * 32 * 32; ++i) {
    const double radius = std::hypot(i % 32 - 16, (i >> 5) % 32 - 16, (i >> 10) - 16);
    volume.voxels.push_back(radius > 5 && radius <= 8 ? 2 : kOutside);
  }
  return {"shell", ontology_of({{1, "cortex"}}), coded(volume)};
}

float value_at(const Volume<float>& volume, MicronPoint point) {
  return cut(volume, {point, {}, {}}, {1, 1})(0, 0);
}

TEST(Prepare, PaintsEnclosedSpaceAsWhiteMatter) {
  Atlas atlas = hollow_atlas();
  prepare(atlas, atlas.labels.grid, {});
  ASSERT_EQ(atlas.references.size(), 3);
  EXPECT_EQ(value_at(atlas.tissue, {165, 165, 165}), 1);
  EXPECT_EQ(atlas.brain.low, (MicronPoint{80, 80, 80}));
  EXPECT_EQ(atlas.brain.high, (MicronPoint{250, 250, 250}));
  EXPECT_FLOAT_EQ(value_at(atlas.references[0].volume, {165, 165, 235}), 1);
  EXPECT_NEAR(value_at(atlas.references[0].volume, {165, 165, 165}), 0.43, 0.11);
}

TEST(Prepare, TurnsADarkTemplateOnWhiteOverAndDropsABlankOne) {
  Atlas atlas = hollow_atlas();
  const VoxelGrid grid = atlas.labels.grid;
  Volume<float> dark = paint(atlas.labels, std::vector<float>{240, 240, 90}, grid);
  prepare(atlas, grid, {{"blank", {grid, std::vector<float>(grid.size(), 7)}}, {"dark", dark}});
  ASSERT_EQ(atlas.references.size(), 1);
  EXPECT_FLOAT_EQ(value_at(atlas.references[0].volume, {165, 165, 235}), 1);
  EXPECT_EQ(value_at(atlas.references[0].volume, {165, 165, 255}), 0);
}

}  // namespace
}  // namespace jetmatch
