// The same shop in React Native, with React Navigation's stack and tabs.

import { createBottomTabNavigator } from "@react-navigation/bottom-tabs";
import { NavigationContainer } from "@react-navigation/native";
import { createStackNavigator } from "@react-navigation/stack";
import { createRoot } from "react-dom/client";
import { MD3LightTheme, PaperProvider } from "react-native-paper";
import { Overlays } from "./react-native-overlays.jsx";
import { Account, Cart, Feed, Fields, Form, Help, Home, Orders, Welcome, Wizard } from "./react-native-screens.jsx";
import { firstScreen, ready } from "./state.js";

const Stack = createStackNavigator();
const Tab = createBottomTabNavigator();

const Tabs = () => (
  <Tab.Navigator screenOptions={{ headerShown: false, tabBarIcon: () => null, animation: "shift" }}>
    <Tab.Screen name="History" component={Orders} />
    <Tab.Screen name="Support" component={Help} />
  </Tab.Navigator>
);

const screens = Object.entries({ Home, Account, Welcome, Form, Overlays, Help, Cart, Fields, Orders, Feed, Wizard, Tabs });
/** On the web a stack does not slide, and lets the document scroll, unless it is told to act as on a phone. */
const AS_ON_IOS = /** @type {const} */ ({ animation: "slide_from_right", headerMode: "float", cardStyle: { flex: 1 } });

createRoot(/** @type {Element} */ (document.getElementById("app"))).render(
  <PaperProvider theme={MD3LightTheme} settings={{ icon: () => null }}>
    <NavigationContainer onReady={ready}>
      <Stack.Navigator initialRouteName={screens.find(([name]) => name.toLowerCase() === firstScreen)?.[0]} screenOptions={AS_ON_IOS}>
        {screens.map(([name, screen]) => <Stack.Screen key={name} name={name} component={screen} />)}
      </Stack.Navigator>
    </NavigationContainer>
  </PaperProvider>,
);
