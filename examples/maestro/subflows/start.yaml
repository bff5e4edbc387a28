appId: dev.simfast.demo
---
- launchApp:
    clearState: true
- runFlow:
    when:
      true: ${PAGE}
    commands:
      - tapOn: ${PAGE}
