jetmatch_room(image USES base geometry PRIVATE fmt::fmt)
