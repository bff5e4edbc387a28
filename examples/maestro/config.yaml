flows:
  - "*"
excludeTags:
  - wip
