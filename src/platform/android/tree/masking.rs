//! Masks secrets in a reader's XML, in the same places as in the tree that is made from it.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, Writer, XmlVersion};

use super::read::parse_dump;
use super::roles::BULLET;
use crate::common::prelude::*;
use crate::device::Mask;

const WORDED: [&str; 4] = ["text", "content-desc", "hint", "resource-id"];

/// A password field is masked even if no secret is known, as its last character can be in clear.
pub fn masked_xml(xml: &str, mask: &dyn Mask) -> Result<String> {
    let tree = parse_dump(xml)?.unwrap_or_default();
    let mut masked = tree.clone();
    mask.mask_tree(&mut masked);
    let texts = tree
        .nodes
        .iter()
        .zip(&masked.nodes)
        .flat_map(|(old, new)| [(&old.label, &new.label), (&old.value, &new.value)]);
    let changed = texts
        .filter(|(old, new)| old != new)
        .filter_map(|(old, new)| Some((old.as_deref()?, new.as_deref()?)));
    let changed: BTreeMap<_, _> = changed.collect();
    let hints: BTreeSet<_> = tree.nodes.iter().filter_map(|it| it.placeholder.as_deref()).collect();
    let hidden = |text: &str, is_password: bool| {
        let mut text = match changed.get(text.trim()) {
            _ if is_password && !hints.contains(text) => text.chars().map(|_| BULLET).collect(),
            Some(masked) => masked.to_string(),
            None => text.to_owned(),
        };
        mask.mask_text(&mut text);
        text
    };
    rewritten(xml, hidden).context(Code::Unreadable, "cannot mask the dump")
}

fn rewritten(
    xml: &str,
    hidden: impl Fn(&str, bool) -> String,
) -> Result<String, Box<dyn std::error::Error>> {
    let rewrite = |tag: BytesStart| -> Result<BytesStart<'static>, quick_xml::Error> {
        let is_password = tag.try_get_attribute("password")?.is_some_and(|it| it.value == "true");
        let mut new = BytesStart::new(tag.name().0.to_owned());
        for attribute in tag.attributes() {
            let attribute = attribute?;
            let (name, value) =
                (attribute.key.0, attribute.normalized_value(XmlVersion::Implicit1_0)?);
            match WORDED.contains(&name).then(|| hidden(&value, is_password && name == "text")) {
                Some(text) if text != value => new.push_attribute((name, &*text)),
                _ => new.push_attribute(attribute),
            }
        }
        Ok(new)
    };
    let (mut reader, mut writer) = (Reader::from_str(xml), Writer::new(Vec::new()));
    loop {
        writer.write_event(match reader.read_event()? {
            Event::Start(tag) => Event::Start(rewrite(tag)?),
            Event::Empty(tag) => Event::Empty(rewrite(tag)?),
            Event::Eof => return Ok(String::from_utf8(writer.into_inner())?),
            other => other,
        })?;
    }
}
