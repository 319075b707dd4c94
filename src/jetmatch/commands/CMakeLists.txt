jetmatch_room(commands USES cohort editor PRIVATE fmt::fmt)
