jetmatch_room(study USES atlas)
