files:
  requirements-case.txt: |
    Case_Minor[extra]==1.9.0  # A note stays.
    case-minor-plugin==1.9.0
    case-major==0.3.1
output:
  has: ["case-major 0.3.1: 0.4.0 is a new major version"]
  matches: '\AUpdate case-minor to 1\.10\.0$'
patch:
  has: ["+Case_Minor[extra]==1.10.0  # A note stays."]
  lacks: [case-major, case-minor-plugin]
