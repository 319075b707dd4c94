#include "jetmatch/io/region_list.h"

#include <gmock/gmock.h>

namespace jetmatch {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<RegionIndex> named(std::string_view text) {
  const Ontology ontology{{},
                          {997, "root", "root"},
                          {4, "IC", "Inferior colliculus", 1},
                          {6, "ic", "internal capsule", 1},
                          {1091, "CUL4, 5", "Lobules IV-V", 1},
                          {992, "CUL4", "Lobule IV", 1},
                          {5, "MOp1", "Primary motor area, Layer 1", 1}};
  return regions_named(text, ontology, "list");
}

TEST(RegionList, CaseMattersOnlyWhereItTellsRegionsApart) {
  EXPECT_THAT(named("ic, IC, ROOT, mop1"), ElementsAre(3, 2, 1, 6));
  EXPECT_THAT([] { named("Ic"); }, ThrowsMessage<std::runtime_error>(HasSubstr("IC (Inferior")));
}

TEST(RegionList, ACommaMayBePartOfAName) {
  EXPECT_THAT(named("CUL4,5,CUL4;\"CUL4, 5\""), ElementsAre(4, 5, 4));
  EXPECT_THAT(named("primary motor area, layer 1, 997, IC ic"), ElementsAre(6, 1, 2, 3));
  EXPECT_THROW(named("IC 5"), std::runtime_error);
}

}  // namespace
}  // namespace jetmatch
