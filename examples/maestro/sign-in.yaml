appId: dev.simfast.demo
name: Sign in
tags:
  - smoke
env:
  PASSWORD: ${PASSWORD || "hunter22"}
onFlowStart:
  - runScript: scripts/user.js
---
- runFlow:
    file: subflows/start.yaml
    env:
      PAGE: Sign In
- tapOn:
    id: email
- inputText: ${output.user.email}
- tapOn:
    id: password
- inputText: ${PASSWORD}
- hideKeyboard
- tapOn: Submit
- extendedWaitUntil:
    visible: You are signed in
    timeout: 10_000
