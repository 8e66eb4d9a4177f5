files:
  requirements-case.txt: |
    case-hashed==1.0 --hash=sha256:0000
status: silent
patch: {empty: true}
