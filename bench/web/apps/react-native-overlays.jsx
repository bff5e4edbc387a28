// The React Native screen that opens things over itself.

import { useState } from "react";
import { Modal, Pressable, ScrollView, View } from "react-native";
import { Button, Dialog, Menu, Portal, Snackbar, Text } from "react-native-paper";
import { Action, row } from "./react-native-screens.jsx";
import { did, numbered } from "./state.js";

export function Overlays() {
  const [open, setOpen] = useState("");
  const close = () => setOpen("");
  /** @param {string} deed */
  const choose = (deed) => () => (did(deed), close());
  /** @param {string} name */
  const opener = (name) => <Action key={name} label={`Show ${name}`} onPress={() => setOpen(name)} />;
  return (
    <View style={{ flex: 1, paddingBottom: 34 }}>
      <Menu visible={open === "menu"} onDismiss={close} anchor={opener("menu")}>
        {["Rename", "Move"].map((it) => <Menu.Item key={it} title={it} onPress={choose(it)} />)}
      </Menu>
      {["dialog", "sheet", "toast"].map(opener)}
      <Action label="Archive all" />
      <View style={{ flex: 1 }} />
      <Action label="Checkout" />

      <Portal>
        <Dialog visible={open === "dialog"} onDismiss={close}>
          <Dialog.Title>Discard draft?</Dialog.Title>
          <Dialog.Content><Text>It cannot be restored.</Text></Dialog.Content>
          <Dialog.Actions>{["Cancel", "OK"].map((it) => <Button key={it} onPress={choose(it)}>{it}</Button>)}</Dialog.Actions>
        </Dialog>
      </Portal>
      <Snackbar visible={open === "toast"} duration={Infinity} onDismiss={close} action={{ label: "Undo", onPress: () => did("Undo") }}>
        Message sent
      </Snackbar>
      <Modal visible={open === "sheet"} transparent animationType="slide">
        <Pressable style={{ flex: 1, backgroundColor: "#0006" }} onPress={choose("Dismiss")} />
        <View style={{ height: 300, paddingBottom: 34, backgroundColor: "white" }} dataSet={{ sheet: "" }}>
          <ScrollView>{numbered("Contact", 25).map(row)}</ScrollView>
        </View>
      </Modal>
    </View>
  );
}
