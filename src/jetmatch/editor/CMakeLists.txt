jetmatch_room(editor USES counting
              PRIVATE PkgConfig::httplib PkgConfig::gmodule nlohmann_json::nlohmann_json fmt::fmt)
file(GLOB pages CONFIGURE_DEPENDS page/*)
jetmatch_embed(editor ${pages})
