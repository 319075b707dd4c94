jetmatch_room(commands USES counting PRIVATE fmt::fmt)
