jetmatch_room(cohort USES counting PRIVATE nlohmann_json::nlohmann_json fmt::fmt)
file(GLOB_RECURSE pages CONFIGURE_DEPENDS *.html *.css *.js)
jetmatch_embed(cohort ${pages})
