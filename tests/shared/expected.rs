//! What each capture must list. The expectations are model-labelled.

pub struct Expected {
    /// Its path under ../shared, without `.json`.
    pub capture: &'static str,
    /// The listing's first line, which has the count and the flags. `None` if nothing shows.
    pub header: Option<&'static str>,
    /// The starts of lines after their index, in order.
    pub elements: &'static [&'static str],
    /// Text that is in the capture and must not be in the listing.
    pub absent: &'static [&'static str],
    pub above: usize,
    pub below: usize,
    pub gaps: &'static [&'static str],
    /// What point reads find, as a profile's `capture_hits`, where the tree's order does not say.
    pub hits: &'static str,
    /// Set if `see --from`, which has no point reads, cannot give this listing.
    pub takes_point_reads: bool,
    /// Steps, each with a part of its JSON answer: its message or its error code.
    pub steps: &'static [(&'static str, &'static str)],
}

pub const NOTHING: Expected = Expected {
    capture: "",
    header: None,
    elements: &[],
    absent: &[],
    above: 0,
    below: 0,
    gaps: &[],
    hits: "{}",
    takes_point_reads: false,
    steps: &[],
};

const JAPANESE_SEARCH: Expected = Expected {
    header: Some("[LINE Dev] 11 elements · keyboard up"),
    elements: &[
        "Button 戻る (28,84)",
        "SearchField  (199,84)",
        "Button おすすめ ミニアプリ",
        "Heading 最近の検索",
        "Button 自動保存をオフにする",
    ],
    absent: &["次のキーボード", "音声入力", "Dynamic Island", "バッテリー", "タブバー"],
    ..NOTHING
};

pub const CAPTURES: &[Expected] = &[
    Expected {
        capture: "trees/axe-point-single-object",
        header: Some("[?] 1 elements"),
        elements: &["Button Settings (356,87)"],
        ..NOTHING
    },
    Expected { capture: "trees/idb-empty-zero-frame-app", ..NOTHING },
    Expected {
        capture: "trees/idb-flat-alert-alone",
        header: Some("[AveriLab] 4 elements · alert"),
        elements: &["StaticText Lab alert", "Button Keep (127,487)", "Button Discard (275,487)"],
        ..NOTHING
    },
    Expected {
        capture: "trees/idb-flat-form-keyboard",
        header: Some("[AveriLab] 7 elements · keyboard up"),
        elements: &[
            "Heading Transfer details",
            "TextField Payment reference #lab.form-keyboard.reference (201,177)",
            "TextField Postcode #lab.form-keyboard.postcode [focused]",
            "Button Continue (201,540)",
        ],
        absent: &["shift", "Dictate", "Next keyboard", "Phone"],
        below: 1,
        ..NOTHING
    },
    Expected {
        capture: "trees/idb-flat-half-sheet",
        header: Some("[AveriLab] 1 elements · alert"),
        elements: &["Button Target S (201,484)"],
        absent: &["dismiss popup"],
        ..NOTHING
    },
    Expected {
        capture: "trees/ja-account-settings",
        header: Some("[LINE Dev] 14 elements"),
        elements: &[
            "Button 戻る",
            "Heading アカウント",
            "Other ログイン許可, オン",
            "Other Webログインの2要素認証, オフ",
            "Button アカウント削除 (201,779)",
        ],
        absent: &["9:57", "Dynamic Island", "バッテリー", "Wi-Fi"],
        ..NOTHING
    },
    Expected {
        capture: "trees/ja-search-keyboard-emoji",
        header: Some("[LINE Dev] 12 elements · keyboard up"),
        absent: &["😂", "FREQUENTLY USED", "Flags", "次のキーボード"],
        ..JAPANESE_SEARCH
    },
    Expected { capture: "trees/ja-search-keyboard-hangul", ..JAPANESE_SEARCH },
    Expected { capture: "trees/ja-search-keyboard-kana", ..JAPANESE_SEARCH },
    Expected { capture: "trees/ja-search-keyboard-qwerty", ..JAPANESE_SEARCH },
    Expected {
        capture: "trees/rn-checkboxes-radios",
        header: Some("[OffsiderPlaygroundRN] 12 elements"),
        elements: &[
            "CheckBox Accept Terms =off",
            "CheckBox Product Updates =on",
            "CheckBox Select All =mixed",
            "RadioButton Small =off",
            "RadioButton Medium =on",
            "Switch Sync Contacts =off (42,423)",
            "Other Country",
        ],
        absent: &["unchecked", "choice-test-size"],
        ..NOTHING
    },
    Expected {
        capture: "trees/rn-long-list-82-rows",
        header: Some("[OffsiderPlaygroundRN] 15 elements"),
        elements: &["Button Long Scroll Start (201,191)", "Button Long Scroll Row 11 (201,869)"],
        absent: &["Row 12", "Long Scroll End", "scroll bar"],
        below: 70,
        ..NOTHING
    },
    Expected {
        capture: "trees/rn-sheet-2-open",
        header: Some("[OffsiderPlaygroundRN] 11 elements"),
        elements: &[
            "Button Save (201,337)",
            "Heading Filters",
            "Button Save (201,663)",
            "Button Close Filters",
        ],
        ..NOTHING
    },
    Expected {
        capture: "trees/settings-root-axe-excerpt",
        header: Some("[?] 3 elements"),
        elements: &[
            "Button Apple Account, Sign in",
            "SearchField =Search (201,822)",
            "Button Dictate",
        ],
        absent: &["apple.id", "chevron", "magnifyingglass"],
        ..NOTHING
    },
    Expected {
        capture: "trees/settings-root-idb-flat-bottom-toolbar",
        header: Some("[Settings] 11 elements"),
        elements: &["Heading Settings", "Button General (201,406)", "Button StandBy (201,770)"],
        absent: &["Screen Time"],
        below: 1,
        gaps: &["toolbar"],
        ..NOTHING
    },
    Expected {
        capture: "trees/springboard-home-page-2",
        header: Some("[SpringBoard] 22 elements"),
        elements: &[
            "Button Fitness (62,133)",
            "Button Utilities folder =2 apps",
            "Button Demo",
            "PageIndicator Search =Page 2 of 2",
            "Button Safari (157,805)",
            "Button Messages",
        ],
        absent: &["Maps", "Shortcuts", "1:12", "battery", "Dock"],
        ..NOTHING
    },
    Expected {
        capture: "trees/swiftui-alert-over-list",
        header: Some("[EdgeLab] 4 elements · alert"),
        elements: &[
            "StaticText Delete everything?",
            "StaticText This cannot be undone.",
            "Button Cancel (127,487)",
            "Button Delete (275,487)",
        ],
        absent: &["Show alert", "Dialogs", "scroll bar"],
        ..NOTHING
    },
    Expected {
        capture: "trees/swiftui-controls",
        header: Some("[EdgeLab] 22 elements"),
        elements: &[
            "Slider Volume =30%",
            "Button Count: 2, Increment",
            "Picker Flavor, Vanilla (329,347)",
            "Tab M [selected]",
            "TextField =prefilled #nickname",
            "TextView #notes",
            "Button Disabled [disabled] (201,784)",
            "Tab Controls [selected]",
            "Tab More (339,822)",
        ],
        absent: &["Favorite", "gearshape", "edit", "scroll bar", "AdditionalDimmingOverlay"],
        below: 3,
        ..NOTHING
    },
    Expected {
        capture: "trees/swiftui-login-1-empty",
        header: Some("[Demo] 8 elements"),
        elements: &[
            "TextField =Email #email",
            "SecureTextField =Password #password",
            "Switch Remember me =off (341,298)",
            "Button Sign In (201,350)",
            "Tab Login [selected]",
        ],
        absent: &["person.fill", "scroll bar"],
        ..NOTHING
    },
    Expected {
        capture: "trees/swiftui-more-1-list",
        header: Some("[EdgeLab] 8 elements"),
        elements: &[
            "Heading More",
            "Button Web page (201,194)",
            "Button UIKit table",
            "Tab More [selected]",
        ],
        absent: &["chevron"],
        ..NOTHING
    },
    Expected {
        capture: "trees/swiftui-more-2-webview-empty",
        header: Some("[EdgeLab] 7 elements"),
        elements: &["Button More (38,84)", "Heading Web", "Tab More [selected]"],
        absent: &["scroll bar"],
        gaps: &["web view or scroll area"],
        ..NOTHING
    },
    Expected {
        capture: "trees/tiny-form-idb-nested",
        header: Some("[Glass Fixture] 4 elements"),
        elements: &[
            "StaticText READY",
            "Button Tap Me (201,428)",
            "TextField =type here #inputField",
        ],
        ..NOTHING
    },
    Expected {
        capture: "trees/uikit-controls-idb-nested",
        header: Some("[Glass Role Fixture] 14 elements"),
        elements: &[
            "Switch =on #the-switch",
            "Button Increment",
            "Other Progress =40%",
            "Picker =0",
            "TextField Search query =typed text",
            "StaticText Row three",
        ],
        absent: &["the-table"],
        gaps: &["segmented control", "tab bar"],
        hits: r#"{"in_front": ["Progress", "Decrement", "Increment"]}"#,
        ..NOTHING
    },
];
