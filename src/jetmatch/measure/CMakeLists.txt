jetmatch_room(measure USES study)
