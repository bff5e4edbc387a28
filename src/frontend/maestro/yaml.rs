//! YAML as a tree whose nodes know their place. A scalar stays the text that was written.

use saphyr_parser::{Event, Parser, ScalarStyle};

use crate::common::prelude::*;
use crate::frontend::caller::read_file;

pub const MAX_FILE_BYTES: usize = 8 << 20;
const MAX_DEPTH: usize = 100;
/// Aliases count as often as they are used.
const MAX_NODES: usize = 200_000;

#[derive(Clone)]
pub struct Node {
    /// The file, and how it was reached.
    source: Arc<(String, String)>,
    line: usize,
    pub value: Yaml,
}

#[derive(Clone)]
pub enum Yaml {
    Null,
    /// Only a plain scalar can be a number or a boolean.
    Text {
        text: String,
        is_plain: bool,
    },
    List(Vec<Node>),
    /// Each key is a scalar.
    Map(Vec<(Node, Node)>),
}

/// `chain` follows each place, and says which flows led to this file.
pub fn documents(path: &Path, chain: &str) -> Result<Vec<Node>> {
    let (bytes, source) =
        (read_file(path, MAX_FILE_BYTES)?, Arc::new((shown_path(path), chain.into())));
    let node = |line, value| Node { source: source.clone(), line, value };
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed || text.contains('\0') {
        bail!(Usage, "{} is not UTF-8 text; save the file as UTF-8", shown_path(path));
    }
    // Each open collection, with its anchor and its size. The first holds the documents.
    let mut open = vec![(node(1, Yaml::Null), Vec::new(), 0, 0)];
    let (mut anchors, mut size) = (BTreeMap::<usize, (Node, usize)>::new(), 0);
    for event in Parser::new_from_str(&text) {
        let (event, span) = event.map_err(|why| {
            let hint = "check the indentation, and put quotes round a text that has `: ` in it";
            node(why.marker().line(), Yaml::Null)
                .refuse(format!("this is not valid YAML: {}; {hint}", why.info()))
        })?;
        let here = |value| node(span.start.line(), value);
        let (done, anchor, size_before) = match event {
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                let is_map = matches!(event, Event::MappingStart(..));
                let empty = if is_map { Yaml::Map(Vec::new()) } else { Yaml::List(Vec::new()) };
                open.push((here(empty), Vec::new(), anchor, size));
                if open.len() > MAX_DEPTH {
                    return Err(here(Yaml::Null).over_limit("100 levels"));
                }
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Some((mut whole, items, anchor, size_before)) = open.pop() else { break };
                whole.value = match whole.value {
                    Yaml::Map(_) => Yaml::Map(items.into_iter().tuples().collect()),
                    _ => Yaml::List(items),
                };
                (whole, anchor, size_before)
            }
            Event::Scalar(text, style, anchor, _) => {
                let is_plain = style == ScalarStyle::Plain;
                let is_null = is_plain && ["", "~", "null"].contains(&&*text);
                size += text.len() / 64;
                (
                    here(if is_null {
                        Yaml::Null
                    } else {
                        Yaml::Text { text: text.into(), is_plain }
                    }),
                    anchor,
                    size,
                )
            }
            Event::Alias(anchor) => {
                let unknown =
                    || here(Yaml::Null).refuse("this alias is used inside its own anchor");
                let (known, its_size) = anchors.get(&anchor).ok_or_else(unknown)?;
                size += its_size;
                (known.clone(), 0, size)
            }
            _ => continue,
        };
        size += 1;
        if size > MAX_NODES {
            return Err(done.over_limit("200,000 values"));
        } else if anchor > 0 {
            anchors.insert(
                anchor,
                (done.clone(), size - size_before + done.text().map_or(0, |it| it.len() / 64)),
            );
        }
        open.last_mut().into_iter().zip([done]).for_each(|(it, done)| it.1.push(done));
    }
    let all = open.into_iter().next().map(|it| it.1).unwrap_or_default();
    Ok(all.into_iter().filter(|it| !matches!(it.value, Yaml::Null)).collect())
}

impl Node {
    pub fn place(&self) -> String {
        format!("{}:{}{}", self.source.0, self.line, self.source.1)
    }

    pub fn refuse(&self, why: impl Into<Message>) -> Failure {
        Code::Usage.with(why).prefixed(self.place())
    }

    pub fn over_limit(&self, limit: &str) -> Failure {
        Code::Limit.with(format!("{}: this is over the limit of {limit}", self.place()))
    }

    /// A node with no value, in the same place.
    pub fn null(&self) -> Node {
        Node { source: self.source.clone(), line: self.line, value: Yaml::Null }
    }

    pub fn placed_as(self, other: &Node) -> Node {
        Node { line: other.line, ..self }
    }

    pub fn text(&self) -> Option<&str> {
        if let Yaml::Text { text, .. } = &self.value { Some(text) } else { None }
    }

    pub fn entries(&self) -> &[(Node, Node)] {
        if let Yaml::Map(entries) = &self.value { entries } else { &[] }
    }

    /// Of a key that is given twice, the last value counts, as in Maestro.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let entry = self.entries().iter().rfind(|it| it.0.text() == Some(key));
        entry.map(|it| &it.1).filter(|it| !matches!(it.value, Yaml::Null))
    }

    /// Every scalar that is not a key.
    pub fn texts_mut(&mut self) -> Vec<&mut Node> {
        match self.value {
            Yaml::Null => Vec::new(),
            Yaml::Text { .. } => vec![self],
            Yaml::List(ref mut items) => items.iter_mut().flat_map(Node::texts_mut).collect(),
            Yaml::Map(ref mut entries) => {
                entries.iter_mut().flat_map(|it| it.1.texts_mut()).collect()
            }
        }
    }
}
