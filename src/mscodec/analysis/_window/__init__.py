"""Reading only what a window of time needs, so that memory depends on the window's size.

The analysis is the same as for a whole capture; it is only given fewer records:

1. `tasks` keeps the device's tasks in the window, and the nearest on either side.
2. `launches` finds their tracks, and the spans around those, which may be far older.
3. The other tracks under those spans complete each collective, so `tasks` runs once more.
   `index` remembers where the host's records are, so that most of them are read only once.
4. `numbering` counts the collectives before the window, whose names carry that count.
"""
