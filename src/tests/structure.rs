//! The rules of docs/architecture.md, checked against the source. Tests are exempt.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// A folder imports only from those in later rows.
const ROOMS: [&[&str]; 9] = [
    &["frontend", "virtual_device"],
    &["transport"],
    &["supervisor"],
    &["verbs"],
    &["engine"],
    &["platform"],
    &["device"],
    &["screen"],
    &["common"],
];

/// Each module's code by its path, as in `engine::driver::settle`.
fn modules() -> BTreeMap<String, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let module = |path: &Path| {
        let name = path.strip_prefix(&root).ok()?.to_str()?.strip_suffix(".rs")?;
        let name = name.trim_end_matches("/mod").replace('/', "::");
        let is_exempt = name.contains("tests")
            || ["lib", "main", "virtual_device::in_process"].contains(&&*name);
        let code = fs::read_to_string(path).unwrap();
        let code = code.split("#[cfg(test)]\nmod tests {").next()?.lines();
        let code: Vec<&str> = code.filter(|line| !line.trim_start().starts_with("//")).collect();
        (!is_exempt).then(|| (name, code.join("\n")))
    };
    walkdir::WalkDir::new(&root)
        .into_iter()
        .filter_map(|entry| module(entry.unwrap().path()))
        .collect()
}

/// The modules that `name` refers to through `crate::`, `super::` or `self::`.
fn imports(name: &str, modules: &BTreeMap<String, String>) -> BTreeSet<String> {
    let (code, mut found) = (&modules[name], BTreeSet::new());
    let parent = name.rsplit_once("::").map_or("", |(parent, _)| parent);
    for (prefix, base) in [("crate::", ""), ("super::", parent), ("self::", name)] {
        for (at, _) in code.match_indices(prefix) {
            let rest = &code[at + prefix.len()..];
            let end = rest.find(|c: char| !c.is_alphanumeric() && !"_:#".contains(c)).unwrap();
            let (head, tail) = rest.split_at(end);
            let items = tail.strip_prefix('{').map_or("", |list| list.split('}').next().unwrap());
            for item in
                items.split(',').map(str::trim).filter(|it| !it.is_empty() || items.is_empty())
            {
                let path = format!("{base}::{head}{item}").replace("r#", "");
                let mut path = path.trim_start_matches("::");
                while let Some((above, _)) =
                    path.rsplit_once("::").filter(|_| !modules.contains_key(path))
                {
                    path = above;
                }
                found.extend(
                    Some(path.to_owned()).filter(|it| it != name && modules.contains_key(it)),
                );
            }
        }
    }
    found
}

#[test]
fn a_folder_imports_only_from_below_and_only_the_front_end_names_a_platform() {
    let (modules, room) = (modules(), |name: &str| name.split("::").next().unwrap().to_owned());
    let row = |room: &str| ROOMS.iter().position(|row| row.contains(&room)).expect(room);
    for name in modules.keys() {
        for imported in imports(name, &modules) {
            let (from, to) = (room(name), room(&imported));
            let may_name_platform = row(&from) == 0;
            let is_allowed =
                from == to || row(&from) < row(&to) && (to != "platform" || may_name_platform);
            assert!(is_allowed, "{name} imports {imported}");
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let modules = modules();
    let mut left: BTreeMap<_, _> =
        modules.keys().map(|name| (name.clone(), imports(name, &modules))).collect();
    assert!(left["engine::touch::aim"].contains("engine::driver"), "imports are being found");
    while let Some(leaf) =
        left.keys().find(|name| left[*name].iter().all(|it| !left.contains_key(it)))
    {
        left.remove(&leaf.clone());
    }
    while let Some(root) = left.keys().find(|name| left.values().all(|it| !it.contains(*name))) {
        left.remove(&root.clone());
    }
    assert!(left.is_empty(), "{left:#?}");
}
