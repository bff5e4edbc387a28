appId: dev.simfast.demo
name: Fill in the form
---
- runFlow:
    file: subflows/start.yaml
    env:
      PAGE: Form
- tapOn: Your name
- inputRandomPersonName
- eraseText
- inputText: Zoë
- copyTextFrom:
    id: name
- assertTrue: ${maestro.copiedText === "Zoë"}
- tapOn:
    id: phone
- inputText: 5551234567
- assertVisible: \(555\) \d{3}-4567
- hideKeyboard
- assertVisible:
    text: Zoë
    above:
      id: phone
    focused: false
