jetmatch_room(io USES stacking shapes measure simulate
              PRIVATE PkgConfig::vips PkgConfig::gmodule PkgConfig::tiff PkgConfig::xxhash
                      found::teem found::nifti found::csv nlohmann_json::nlohmann_json
                      pugixml::pugixml PkgConfig::rsvg fmt::fmt)
set_property(SOURCE version.cc PROPERTY COMPILE_DEFINITIONS JETMATCH_VERSION="${PROJECT_VERSION}")
