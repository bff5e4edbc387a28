//! What each of the public Android dumps should list. The expectations are model-labelled, from the XML.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use serde_json::json;

use crate::kit::{Rig, Runnable};

pub struct Dump {
    pub name: &'static str,
    header: &'static str,
    /// The starts of some lines, in order and with `|` between them.
    lines: &'static str,
}

const fn dump(name: &'static str, header: &'static str, lines: &'static str) -> Dump {
    Dump { name, header, lines }
}

#[rustfmt::skip]
pub const DUMPS: &[Dump] = &[
    dump("compose-dialog-field-empty", "4 elements · alert", "StaticText Add Clipboard Item|TextField Content (|Button Cancel|Button Add"),
    dump("compose-dialog-field-filled", "4 elements · alert", "TextField Content =Helloi [focused]"),
    dump("compose-settings-password", "20 elements", "Switch Dark mode =on|SecureTextField API key (|Button Show API key|Switch Power saving mode =off|Button Back"),
    dump("compose-sliders", "16 elements · alert", "Slider Max History Size|StaticText 100 items|Slider Bubble Opacity|Button Save"),
    dump("dialog-not-responding", "3 elements · alert", "Heading Process system isn't responding|Button Close app|Button Wait"),
    dump("flutter-drawer", "11 elements", "StaticText Termux Flutter IDE|Button Explorer|Button Settings"),
    dump("flutter-zh-dialog", "3 elements · alert", "StaticText 宠物想对你说|Button 我知道了|Button 回应宠物"),
    dump("flutter-zh-switches", "16 elements", "Button 申请|Switch 启用通知 专注完成、超额使用等提醒 =off|Switch 桌面悬浮宠物 宠物会常驻桌面，随时陪伴你 =on"),
    dump("launcher-huawei-zh", "9 elements", "Button 梦幻西游|Button 梦幻西游|Button 梦幻西游|Button 拨号|Button 浏览器"),
    dump("launcher-old", "8 elements", "Button Search|Button Phone|Button Apps"),
    dump("launcher-pixel", "13 elements", "Button Wed, Jul 1|Button Gmail|Button Chrome|Button Google search|Button Voice search"),
    dump("rn-expo-login", "18 elements", "Button Back to Home|TextField Email Address|SecureTextField Password =Enter your password|Button Show password|StaticText Sign In"),
    dump("rotated-tall-system-hint", "3 elements", "StaticText Viewing full screen|Button GOT IT"),
    dump("u2-settings-root", "11 elements", "Button Search settings|Cell Battery =100%|Cell Display =Dark theme|Cell Safety & emergency"),
    dump("u2-settings-sliders", "10 elements", "Heading Sound & vibration|Button Navigate up|Slider Call volume =3|Cell Do Not Disturb =Off"),
    dump("u2-statusbar-first", "9 elements", "StaticText Welcome Homee|Button Log In|Button Terms of Service"),
];

pub fn check(shared: &Path, dump: &Dump) {
    let path = shared.join(format!("android/dumps/{}.xml", dump.name));
    check_listing(&Rig::one().ok(&["see", "--from", path.to_str().unwrap()]), dump);
    // The same screen on a device, through adb and each reader.
    let rig = Rig::android(1, json!({"capture": path}));
    for fallback_only in ["0", "1"] {
        check_listing(&rig.command(&["see"]).env("SIMFAST_NO_COMPANION", fallback_only).ok(), dump);
    }
}

fn check_listing(text: &str, dump: &Dump) {
    let text = text.replace('\t', " ");
    assert_eq!(text.lines().next().unwrap().split_once("] ").unwrap().1, dump.header, "{text}");
    let mut lines = text.lines().filter_map(|line| line.split_once(' ')).map(|(_, rest)| rest);
    for start in dump.lines.split('|') {
        assert!(lines.any(|line| line.starts_with(start)), "it lacks {start}:\n{text}");
    }
    assert!(!text.contains(|c| c >= '\u{F0000}'), "it has an icon:\n{text}");
}

pub fn every_dump_has_an_expectation(shared: &Path) {
    let files = fs::read_dir(shared.join("android/dumps")).unwrap();
    let files = files.map(|it| it.unwrap().file_name().into_string().unwrap());
    let names = files.filter_map(|it| Some(it.strip_suffix(".xml")?.to_owned())).sorted();
    assert_eq!(names.collect_vec(), DUMPS.iter().map(|it| it.name).collect_vec());
}
