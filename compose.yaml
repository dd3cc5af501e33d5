name: snod
include:
  - docker/compose.yaml
