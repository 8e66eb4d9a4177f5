files:
  case/start.md: "[Set it up](case-setup.md)."
  case/linux/case-setup.md: Linux
  case/macos/case-setup.md: macOS
status: silent
patch: {empty: true}
