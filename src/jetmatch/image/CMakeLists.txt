jetmatch_room(image USES base geometry)
