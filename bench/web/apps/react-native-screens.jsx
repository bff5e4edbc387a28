// The screens of the React Native app, made of React Native Paper's components.

import { useNavigation, useRoute } from "@react-navigation/native";
import { useRef, useState } from "react";
import { FlatList, ScrollView, TextInput as PlainInput, View } from "react-native";
import { ActivityIndicator, Button, Checkbox, List, RadioButton, Switch, Text, TextInput } from "react-native-paper";
import { afterServer, did, GROCERIES, numbered, PAGE, state } from "./state.js";

/** @type {Record<string, unknown>} */
const values = {};
state.value = (name) => values[name];

/** State that the judges can read. @template T @param {string} name @param {T} first */
function useValue(name, first) {
  const pair = useState(first);
  values[name] = pair[0];
  return pair;
}

/** @returns {{ push(name: string, params?: object): void }} */
const useStack = () => /** @type {any} */ (useNavigation());
const ROW = { flexDirection: "row", alignItems: "center", justifyContent: "space-between", padding: 12, gap: 12 };

/** @param {{ label: string, onPress?: () => void, loading?: boolean, disabled?: boolean }} props */
export const Action = ({ label, onPress = () => did(label), ...rest }) => (
  <Button mode="contained" style={{ margin: 8 }} onPress={onPress} {...rest}>{label}</Button>
);

/** @param {string} title */
export const row = (title) => <List.Item key={title} title={title} onPress={() => did(title)} />;

/** @param {{ label: string, secureTextEntry?: boolean, accessibilityLabel?: string }} props */
function Field(props) {
  const [text, setText] = useValue(props.label.toLowerCase(), "");
  return <TextInput value={text} onChangeText={setText} style={{ margin: 8 }} {...props} />;
}

/** One box for each digit, and the focus moves on by itself. */
function Code() {
  const [digits, setDigits] = useState(["", "", "", ""]);
  const boxes = useRef(/** @type {(HTMLElement | null)[]} */ ([]));
  values.code = digits.join("");
  /** @param {number} place @param {string} digit */
  function enter(place, digit) {
    setDigits((old) => old.with(place, digit));
    if (digit) boxes.current[place + 1]?.focus();
  }
  return (
    <View style={ROW}>
      {digits.map((digit, place) => (
        <PlainInput key={place} aria-label={`Digit ${place + 1}`} value={digit} maxLength={1} style={{ width: 56, height: 56, borderWidth: 1 }}
          ref={(/** @type {HTMLElement} */ box) => void (boxes.current[place] = box)} onChangeText={enter.bind(null, place)} />
      ))}
    </View>
  );
}

export function Home() {
  const stack = useStack();
  return ["Account", "Form", "Orders", "Wizard"].map((it) => <List.Item key={it} title={it} onPress={() => stack.push(it)} />);
}

export function Account() {
  const stack = useStack();
  const [isLoading, setLoading] = useState(false);
  function signIn() {
    did(`Sign in ${values.email} ${values.password}`);
    setLoading(true);
    afterServer(() => (setLoading(false), stack.push("Welcome")));
  }
  return (
    <>
      <Field label="Email" accessibilityLabel="Email" />
      <Field label="Password" accessibilityLabel="Password" secureTextEntry />
      <Action label="Sign in" loading={isLoading} onPress={signIn} />
    </>
  );
}

export const Welcome = () => <Text style={{ margin: 16 }}>You are signed in</Text>;

export function Form() {
  const [newsletter, setNewsletter] = useValue("newsletter", false);
  const [terms, setTerms] = useValue("terms", false);
  const [shipping, setShipping] = useValue("shipping", "Standard");
  return (
    <ScrollView>
      <Field label="Name" />
      <Field label="Phone" />
      <View style={ROW}>
        <Text>Newsletter</Text>
        <Switch accessibilityLabel="Newsletter" value={newsletter} onValueChange={setNewsletter} />
      </View>
      <Checkbox.Item label="Accept terms" status={terms ? "checked" : "unchecked"} aria-checked={terms} onPress={() => setTerms(!terms)} />
      <RadioButton.Group value={shipping} onValueChange={setShipping}>
        {["Standard", "Express"].map((it) => <RadioButton.Item key={it} label={it} value={it} />)}
      </RadioButton.Group>
      <Code />
      <Action label="Submit" disabled={!terms} />
    </ScrollView>
  );
}

export const Help = () => (
  <List.AccordionGroup>
    <List.Accordion id="1" title="Shipping">{row("Track parcel")}</List.Accordion>
    <List.Accordion id="2" title="Returns">{row("Start a return")}</List.Accordion>
  </List.AccordionGroup>
);

/** @param {{ draw: (item: string) => import("react").ReactNode }} props */
function Groceries({ draw }) {
  const [items, setItems] = useState(GROCERIES);
  state.news = { reorder: () => setItems(items.toReversed()), remove: () => setItems(items.toSpliced(1, 1)) };
  return items.map((it) => <View key={it} style={ROW}>{draw(it)}<Action label="Remove" onPress={() => did(`Remove ${it}`)} /></View>);
}

export const Cart = () => <Groceries draw={(it) => <Text>{it}</Text>} />;
export const Fields = () => <Groceries draw={(it) => <PlainInput aria-label="Item" defaultValue={it} style={{ flex: 1, height: 40 }} />} />;

/** @param {{ item: string }} cell */
const renderRow = ({ item }) => row(item);

export const Orders = () => <FlatList data={numbered("Order", 40)} renderItem={renderRow} windowSize={3} />;

export function Feed() {
  const [count, setCount] = useState(PAGE);
  const [isLoading, setLoading] = useState(false);
  function loadMore() {
    if (isLoading || count === 3 * PAGE) return;
    setLoading(true);
    afterServer(() => (setCount(count + PAGE), setLoading(false)));
  }
  const spinner = count < 3 * PAGE && <ActivityIndicator style={{ margin: 40 }} />;
  return <FlatList data={numbered("Post", count)} renderItem={renderRow} onEndReached={loadMore} onEndReachedThreshold={0.1} ListFooterComponent={spinner} />;
}

export function Wizard() {
  const stack = useStack();
  const { step = 1 } = /** @type {{ step?: number }} */ (useRoute().params ?? {});
  return (
    <>
      <Text style={{ margin: 16 }}>{`Step ${step}`}</Text>
      <Action label="Next" onPress={() => stack.push("Wizard", { step: step + 1 })} />
    </>
  );
}
