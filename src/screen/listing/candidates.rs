//! Chooses the nodes that get a line in the listing, and merges a control with its parts and label.

use foldhash::{HashMap, HashMapExt, HashSet};

use crate::common::text::is_right_to_left;
use crate::screen::model::{Element, Kind, Node, Rect, Tree};

/// An element before it is known to be on screen.
pub struct Candidate {
    pub element: Element,
    /// The part that responds to a touch.
    pub active: Rect,
}

pub fn listed(tree: &Tree) -> Vec<Candidate> {
    let mut found: Vec<Candidate> = Vec::new();
    // For each node, the index in `found` of the control that it is or belongs to.
    let mut owners: Vec<Option<usize>> = vec![None; tree.nodes.len()];
    let (mut seen, mut replaced) = (HashMap::with_capacity(tree.nodes.len()), HashSet::default());
    let (mut skip_until, mut edit_menu) = (0, None::<&Node>);
    for (index, node) in tree.nodes.iter().enumerate() {
        if index < skip_until {
            continue;
        }
        // A shallow read puts a row's toggle after the row instead of inside it.
        let owner = node.parent.and_then(|parent| owners[parent]).or_else(|| {
            let row = &found.last()?.element;
            let is_toggle = node.kind == Kind::Switch && row.frame.encloses(node.frame);
            (row.point_is_estimate && is_toggle).then(|| found.len() - 1)
        });
        owners[index] = owner;
        if node.kind.is_system_view() {
            skip_until = node.end;
            continue;
        }
        let new_menu = Some(node).filter(|it| it.kind == Kind::EditMenu);
        edit_menu = edit_menu.filter(|it| index < it.end).or(new_menu);
        // An edit menu keeps its paging arrows outside its frame while they are not needed.
        let is_clipped = edit_menu.is_some_and(|menu| !menu.frame.contains(node.frame.center()));
        // A view that fills the screen behind everything else is no element, even if it is named.
        let is_root =
            node.kind == Kind::Other && found.is_empty() && node.frame.encloses(tree.bounds);
        let has_line = deserves_line(node) && !(is_root && tree.nodes.len() > index + 1)
            || owner.is_none() && !tree.shows_what_is_touchable && is_touchable(tree, index);
        if !has_line || is_clipped || owner.is_none() && is_status_item(tree, index) {
            continue;
        }
        // Of two equal elements in one place the later is on top, unless the earlier contains it.
        let earlier =
            seen.entry((node.kind, &node.label, &node.id, node.frame.center())).or_insert(index);
        if *earlier < index && tree.contains(*earlier, index) {
            continue;
        }
        replaced.extend(Some(std::mem::replace(earlier, index)).filter(|it| *it < index));
        let mut candidate = Candidate::of(tree, index);
        if owner.is_some_and(|owner| found[owner].absorbs(&candidate)) {
            continue;
        }
        found.pop_if(|text| owner.is_none() && candidate.takes_caption(&text.element));
        if found.last_mut().is_some_and(|field| field.takes_floating_label(&candidate.element)) {
            continue;
        }
        if !node.kind.is_plain() {
            owners[index] = Some(found.len());
        }
        found.push(candidate);
    }
    found.retain(|it| !replaced.contains(&it.element.node));
    found
}

/// The named nodes that get no line. Only `#id` targets and gestures can find them.
pub fn unlisted(tree: &Tree, listed: &[Candidate]) -> Vec<Candidate> {
    let taken: HashSet<&str> = listed.iter().filter_map(|it| it.element.id.as_deref()).collect();
    let is_wanted = |node: &Node| {
        let is_labelled_view = node.kind == Kind::Group && node.label.is_some();
        (is_labelled_view || node.id.as_deref().is_some_and(|id| !taken.contains(id)))
            && !node.frame.is_empty()
    };
    tree.indices().filter(|&it| is_wanted(&tree[it])).map(|it| Candidate::of(tree, it)).collect()
}

/// React Native's touchables have no type. An unlabelled one appears as a small view that has an
/// identifier or an icon, or that the reader calls an element.
fn is_touchable(tree: &Tree, index: usize) -> bool {
    /// The children of a view that React Native has flattened are the next few nodes.
    const FOLLOWERS: usize = 4;
    let (node, inside) = (&tree[index], tree.descendants(index));
    let fits = |most: f64| {
        (20.0..=100.0).contains(&node.frame.height) && (20.0..=most).contains(&node.frame.width)
    };
    let is_icon = |part: usize| tree[part].traits.icon;
    let has_shape = match node.kind {
        Kind::Other => fits(100.0),
        Kind::Group if node.id.is_some() => fits(tree.bounds.width - 2.0),
        Kind::Group if fits(72.0) => node.traits.icon || tree.children(index).any(is_icon),
        _ => false,
    };
    let mut followers = tree.nodes[node.end..].iter().take(FOLLOWERS);
    let is_content =
        |part: &Node| deserves_line(part) || part.kind == Kind::Group && part.id.is_some();
    has_shape
        && (node.kind == Kind::Other || !tree.is_system)
        && !inside.iter().any(is_content)
        && !followers.any(|later| deserves_line(later) && node.frame.encloses(later.frame))
}

fn deserves_line(node: &Node) -> bool {
    match node.kind {
        _ if node.frame.shorter_side() < 2.0 => false,
        Kind::Image => node.label.is_some(),
        Kind::Heading | Kind::StaticText => node.label.is_some() || node.value.is_some(),
        Kind::Other => node.is_named(),
        kind => kind.is_listed(),
    }
}

/// Most readers give the status bar's items no container, so they are known by their place.
fn is_status_item(tree: &Tree, index: usize) -> bool {
    let node = &tree[index];
    !node.kind.is_control()
        && node.frame.y >= 0.0
        && node.frame.bottom() <= tree.insets.top
        && node.frame.width < tree.bounds.width / 2.0
        && (tree.is_system || !tree.is_inside(index, Kind::scrolls))
}

/// An app in Arabic or Hebrew is laid out right to left. One such label does not prove that.
fn is_mirrored(tree: &Tree, node: &Node) -> bool {
    let listed = tree.nodes.iter().filter(|it| it.kind.is_listed());
    let labels = listed.filter_map(|it| it.label.as_deref()).take(50);
    node.label.as_deref().is_some_and(is_right_to_left)
        && labels.clone().filter(|label| is_right_to_left(label)).count() * 2 >= labels.count()
}

impl Candidate {
    pub fn of(tree: &Tree, index: usize) -> Candidate {
        let node = &tree[index];
        let inside = tree.descendants(index);
        let label_inside = |test: fn(Kind) -> bool| {
            inside.iter().filter(|inner| test(inner.kind)).find_map(|inner| inner.label.clone())
        };
        let label = node.label.clone().or_else(|| match node.kind {
            kind if kind.is_text() => node.value.clone(),
            kind if kind.is_field() || !kind.is_listed() => None,
            _ => label_inside(Kind::is_text).or_else(|| label_inside(|kind| kind == Kind::Image)),
        });
        // A node that takes its label from the texts inside it ticks when they do.
        let parts = if node.label.is_none() { inside } else { &[] };
        let texts = parts.iter().filter(|it| it.label.is_some());
        let ticking_numbers = parts.iter().chain([node]).flat_map(|it| &it.ticking_numbers);
        // On the web, a switch takes a touch anywhere in its frame.
        let is_switch_row =
            node.kind == Kind::Switch && node.frame.width > 100.0 && !node.traits.web;
        let element = Element {
            kind: if node.kind.is_listed() { node.kind } else { Kind::Other },
            has_own_label: node.label.is_some(),
            label,
            value: node.value.clone(),
            id: node.id.clone(),
            placeholder: node.placeholder.clone(),
            point: node.frame.center(),
            visible: node.frame,
            frame: node.frame,
            disabled: node.traits.disabled,
            selected: node.traits.selected,
            focused: node.traits.editing,
            is_back: node.traits.back,
            stability: texts.map(|it| it.stability).max().unwrap_or(node.stability),
            ticking_numbers: ticking_numbers.copied().collect(),
            point_is_estimate: is_switch_row,
            node: index,
        };
        let width = tree.insets.toggle;
        let active = match is_switch_row {
            true if is_mirrored(tree, node) => Rect { width, ..node.frame },
            true => Rect { x: node.frame.right() - width, width, ..node.frame },
            false => node.frame,
        };
        Candidate { element, active }
    }

    /// Merges a descendant that says nothing new or is this control's working part. True if it did.
    fn absorbs(&mut self, part: &Candidate) -> bool {
        let (outer, inner) = (&mut self.element, &part.element);
        if inner.kind == Kind::Image {
            return true;
        }
        if !inner.kind.is_control() {
            // A row-wide menu is opened by touching its current choice, with which its label ends.
            let is_choice = outer.kind == Kind::Picker
                && (outer.label.as_deref().zip(inner.label.as_deref()))
                    .is_some_and(|(label, choice)| label.ends_with(&format!(", {choice}")));
            if is_choice && outer.frame.encloses(inner.frame) {
                self.active = inner.frame.intersection(outer.frame);
            }
            return inner.label.as_deref().is_none_or(|text| outer.says(text));
        }
        let is_same_control = match &inner.label {
            _ if inner.kind == Kind::Switch && !inner.has_own_label => true,
            Some(_) => inner.label == outer.label,
            None if inner.kind == outer.kind && inner.kind != Kind::Button => true,
            None => inner.frame.area() >= outer.frame.area() / 2.0,
        } || inner.kind == Kind::PageIndicator;
        if !is_same_control {
            return false;
        }
        if inner.kind == Kind::Switch || matches!(outer.kind, Kind::Cell | Kind::Other) {
            outer.kind = inner.kind;
            outer.value = inner.value.clone().or(outer.value.take());
            outer.point_is_estimate = inner.point_is_estimate;
            if outer.frame.overlaps(part.active) {
                self.active = part.active.intersection(outer.frame);
            }
        }
        outer.id = outer.id.take().or(inner.id.clone());
        outer.disabled |= inner.disabled;
        outer.selected |= inner.selected;
        outer.focused |= inner.focused;
        true
    }

    /// Takes the text just after this field as its label if it lies inside. True if it did.
    fn takes_floating_label(&mut self, text: &Element) -> bool {
        let field = &mut self.element;
        let is_its_label = field.kind.is_field()
            && text.kind == Kind::StaticText
            && field.frame.overlaps(text.frame)
            && text.frame.x - field.frame.x < field.frame.width / 4.0
            && (field.label.is_none() || field.label == text.label);
        if is_its_label {
            field.label = text.label.clone();
        }
        is_its_label
    }

    /// Takes the text just before this control as its label if it is a caption. True if it did.
    fn takes_caption(&mut self, text: &Element) -> bool {
        let control = &mut self.element;
        let Some(name) = text.label.as_deref() else { return false };
        if text.kind != Kind::StaticText || !control.kind.is_control() {
            return false;
        }
        let (frame, caption) = (control.frame, text.frame);
        let is_above = (-2.0..=14.0).contains(&(frame.y - caption.bottom()))
            && (frame.x - caption.x).abs() <= 20.0;
        let is_beside = caption.x <= frame.x + 1.0
            && (frame.y..frame.bottom()).contains(&caption.center().y.into());
        let takes_value = control.kind.is_field()
            || control.kind.is_toggle()
            || matches!(control.kind, Kind::Slider | Kind::Picker);
        let is_caption = takes_value && (is_above || is_beside);
        match &control.label {
            Some(own) => is_caption && own == name || frame.encloses(caption) && control.says(name),
            None => {
                control.label = is_caption.then(|| name.into());
                is_caption
            }
        }
    }
}
