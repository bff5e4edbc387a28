//! The rules of src/README.md, checked against the source. Tests are exempt.

use regex::Regex;

use crate::common::prelude::*;

/// A folder imports only from those after it.
const LAYERS: &str =
    "virtual_device frontend transport supervisor verbs engine platform device screen common";

/// Each module's text by its path, as in `engine::settle::table`.
fn modules() -> BTreeMap<String, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let module = |path: &Path| {
        let name = path.strip_prefix(&root).ok()?.to_str()?.strip_suffix(".rs")?;
        let name = name.trim_end_matches("/mod").replace('/', "::");
        let is_exempt = name.contains("tests")
            || ["lib", "main", "virtual_device::in_process"].contains(&&*name);
        let text = std::fs::read_to_string(path).unwrap();
        (!is_exempt).then(|| (name, text.split("#[cfg(test)]\nmod tests {").next().unwrap().into()))
    };
    walkdir::WalkDir::new(&root).into_iter().filter_map(|it| module(it.unwrap().path())).collect()
}

/// The modules that each refers to through `crate::`, `super::` or `self::`. A macro's paths
/// belong to where it is used.
fn imports() -> BTreeMap<String, BTreeSet<String>> {
    let (modules, mut all) = (modules(), BTreeMap::new());
    let pattern = Regex::new(
        r"//.*|\(in crate|\$crate|\w+::\w+::\$|\b(crate|super|self)::([\w:#]*)(\{[^;]*)?",
    )
    .unwrap();
    for (name, text) in &modules {
        let found: &mut BTreeSet<String> = all.entry(name.clone()).or_default();
        for path in pattern.captures_iter(text).filter(|it| it.get(1).is_some()) {
            let base = match &path[1] {
                "crate" => "",
                "super" => name.rsplit_once("::").map_or("", |(parent, _)| parent),
                _ => name,
            };
            let items = path.get(3).map_or("", |it| it.as_str()).replace(['{', '}', ' ', '\n'], "");
            for item in items.trim_end_matches(',').split(',') {
                let whole = format!("{base}::{}{item}::", &path[2]).replace("r#", "");
                let mut prefixes =
                    whole.rmatch_indices("::").map(|(at, _)| whole[..at].trim_start_matches("::"));
                found.extend(
                    prefixes
                        .find(|it| modules.contains_key(*it))
                        .filter(|it| it != name)
                        .map(String::from),
                );
            }
        }
    }
    all
}

#[test]
fn a_folder_imports_only_from_below_and_only_the_front_end_names_a_platform() {
    let layer = |name: &str| {
        LAYERS.split(' ').position(|it| name.split("::").next() == Some(it)).expect(name)
    };
    for (name, imports) in imports() {
        for imported in imports.iter().filter(|it| layer(it) != layer(&name)) {
            let skips_seam =
                layer(imported) == layer("platform") && layer(&name) > layer("frontend");
            assert!(layer(&name) < layer(imported) && !skips_seam, "{name} imports {imported}");
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut left = imports();
    assert!(left["engine::touch::aim"].contains("engine::driver"), "imports are being found");
    let is_outside_circles = |name: &String, left: &BTreeMap<String, BTreeSet<String>>| {
        left[name].iter().all(|it| !left.contains_key(it))
            || left.values().all(|it| !it.contains(name))
    };
    while let Some(name) = left.keys().find(|name| is_outside_circles(name, &left)).cloned() {
        left.remove(&name);
    }
    assert!(left.is_empty(), "{:#?}", left.keys());
}

#[test]
fn the_engine_and_the_supervisor_name_nothing_of_ios() {
    let words = r"\b(i(os|phone|pad|db)|uikit|simctl\w*|xcode|\w*companion\w*|axe|springboard|hid|bundle\w*|home.indicator|mac(os)?)\b";
    let words = Regex::new(&format!("(?i){words}")).unwrap();
    assert!(words.is_match(&modules()["platform::ios"]), "the words are being found");
    for (name, text) in
        modules().iter().filter(|it| it.0.starts_with("engine") || it.0.starts_with("supervisor"))
    {
        assert_eq!(words.find(text).map(|it| it.as_str()), None, "in {name}");
    }
}

#[test]
fn the_manual_shows_a_real_verb() {
    let verb = include_str!("../verbs/keychain.rs");
    assert!(include_str!("../../CONTRIBUTING.md").contains(verb));
}
