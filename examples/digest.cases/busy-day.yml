output:
  has:
    - "Merged:\n- #41 Retry uploads (maintainer)"
    - "#42 Crash on start (visitor, from outside)"
    - "Could not be read: releases"
  lacks: [A long log, Merge branch]
  matches: '\AReleased:'
patch: {empty: true}
