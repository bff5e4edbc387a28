appId: dev.simfast.demo
name: Scroll a list, and go back
onFlowComplete:
  - stopApp
---
- runFlow:
    file: subflows/start.yaml
    env:
      PAGE: List
- scrollUntilVisible:
    element: Row 40
    centerElement: true
- assertNotVisible: Row 1
- runFlow:
    when:
      platform: Android
    commands:
      - back
- runFlow:
    when:
      platform: iOS
    commands:
      - tapOn: Demo
- repeat:
    times: 2
    commands:
      - tapOn: Show Alert
      - tapOn: Cancel
- assertVisible: Twins
