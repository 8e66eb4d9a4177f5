files:
  case/start.md: |
    First [set it up](case-setup.md#install-the-tool).
    Write a link as `[text](case-setup.md#install-the-tool)`.
    Then read [the rest](case-gone.md).
  case/guides/case-setup.md: |
    # Install the tools
output:
  has: [Mend 1 broken link, "no clear answer:\n- case/start.md: case-gone.md"]
patch:
  has: ["+First [set it up](guides/case-setup.md#install-the-tools)."]
  lacks: [Write a link, case-gone.md]
