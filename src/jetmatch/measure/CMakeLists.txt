jetmatch_room(measure USES study PRIVATE PkgConfig::hwy found::boost)
