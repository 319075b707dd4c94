jetmatch_room(exporting USES counting PRIVATE fmt::fmt)
