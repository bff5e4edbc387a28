//! Removes the differences between readers from a tree: its units, frames, nesting and types.

use crate::screen::{Kind, Node, Rect, Tree};

/// The screen in points, or `None` if the tree shows nothing at all.
///
/// `stated` is the size that the read gives, and `display` the device's size in portrait.
pub fn screen_bounds(tree: &Tree, stated: Option<Rect>, display: Option<Rect>) -> Option<Rect> {
    let framed = tree.nodes.iter().filter(|node| !node.frame.is_empty());
    let mut frames = framed.clone().map(|node| node.frame);
    let everything = frames.clone().reduce(Rect::union)?;
    if stated.is_some() {
        return stated;
    }
    let root = framed.clone().find(|node| node.kind == Kind::Application).map(|node| node.frame);
    let Some(root) = root.or(frames.clone().find(|it| it.is_at_origin())) else {
        return display.or(Some(Rect::sized(everything.right(), everything.bottom())));
    };
    // The root's frame can be in pixels while everything under it is in points.
    let scaled = [2.0, 3.0].map(|scale| Rect::sized(root.width / scale, root.height / scale));
    let in_points = |size: Rect| scaled.iter().any(|&it| size.same_size(it));
    let turned = |size: Rect| match root.is_landscape() {
        true => Rect::sized(size.height, size.width),
        false => size,
    };
    let points = match display {
        Some(display) => Some(turned(display)).filter(|&size| in_points(size)),
        None => frames.find(|&it| it.is_at_origin() && in_points(it)),
    };
    // A window that is not at the origin, as on an iPad, still has the screen's coordinates.
    Some(points.unwrap_or(Rect::sized(root.right(), root.bottom())))
}

pub fn normalize(tree: &mut Tree) {
    nest_flat_controls(tree);
    move_local_frames(tree);
    let holds_control = tree.holds(|node| node.kind.is_control());
    let holds_labelled_group = tree.holds(|node| node.kind == Kind::Group && node.label.is_some());
    let mut region = vec![Kind::Group; tree.nodes.len()];
    for index in tree.indices() {
        let within = tree[index].parent.map_or(Kind::Group, |parent| region[parent]);
        let holds_more = holds_control[index] || holds_labelled_group[index];
        tree.nodes[index].traits.sheet = is_childless_sheet(tree, index);
        tree.nodes[index].traits.sidebar = is_childless_sidebar(tree, index);
        let kind = kind_in_context(tree, index, within, holds_more);
        let is_region = kind.is_bar() || matches!(kind, Kind::SegmentedControl | Kind::Menu);
        region[index] = if is_region { kind } else { within };
        let is_selected = within == Kind::Menu && is_ticked(tree, index);
        let is_back = kind.is_listed() && holds_id(tree, index, "chevron.backward");
        let node = &mut tree.nodes[index];
        node.kind = kind;
        node.traits.selected |= is_selected;
        node.traits.back |= is_back;
        normalize_state(node);
        // A web page can shrink a checkbox to a dot, and draw its own in the label around it.
        let Node { frame, traits, .. } = node;
        if traits.web && kind.has_state() && (1.0..4.0).contains(&frame.width) {
            *frame = Rect::new(frame.x - 2.0, frame.y - 2.0, frame.width + 4.0, frame.height + 4.0);
        }
    }
}

/// A flat read lists a control's parts after it. Make them its children, as in a nested read.
fn nest_flat_controls(tree: &mut Tree) {
    if tree.nodes.iter().any(|node| node.parent.is_some()) {
        return;
    }
    let mut owner: Option<usize> = None;
    for index in tree.indices() {
        let Node { frame, kind, .. } = tree[index];
        owner = owner.filter(|&owner| tree[owner].frame.encloses(frame));
        match owner {
            Some(owner) => {
                tree.nodes[index].parent = Some(owner);
                tree.nodes[owner].end = index + 1;
            }
            None => owner = kind.is_control().then_some(index),
        }
    }
}

/// Moves frames into screen coordinates. Another process's sheet, an iframe and an off-screen row
/// each give frames relative to their own origin.
fn move_local_frames(tree: &mut Tree) {
    let mut shift = vec![(0.0, 0.0); tree.nodes.len()];
    let mut row: Vec<Option<Rect>> = vec![None; tree.nodes.len()];
    for index in tree.indices() {
        let node = &tree[index];
        let Some(parent) = node.parent else { continue };
        let (host, own) = (&tree[parent], node.frame);
        shift[index] = shift[parent];
        row[index] = match host.kind {
            Kind::ScrollArea => None,
            Kind::Cell | Kind::Button if !host.frame.is_empty() => Some(host.frame),
            _ => row[parent],
        };
        if own.is_empty() {
            continue;
        }
        let starts_document = node.traits.web && own.is_at_origin();
        if (node.kind == Kind::RemoteView || starts_document) && own.same_size(host.frame) {
            shift[index] = (host.frame.x - own.x, host.frame.y - own.y);
        } else if let Some(row) = row[index]
            && !row.overlaps(own.shifted(shift[index].0, shift[index].1))
            && row.encloses(own.shifted(row.x, row.y))
        {
            tree.nodes[index].frame = own.shifted(row.x, row.y);
            continue;
        }
        tree.nodes[index].frame = own.shifted(shift[index].0, shift[index].1);
    }
}

/// A node's type, corrected by its surroundings. `within` is the type of the bar or menu that it is
/// in, and `holds_more` says whether it contains a control or a labelled group.
fn kind_in_context(tree: &Tree, index: usize, within: Kind, holds_more: bool) -> Kind {
    let (node, frame, bounds) = (&tree[index], tree[index].frame, tree.bounds);
    let is_strip = frame.width >= bounds.width - 1.0 && (30.0..=160.0).contains(&frame.height);
    let is_bottom_bar =
        is_strip && (frame.bottom() - bounds.height).abs() <= 1.0 && !tree.is_system;
    let is_dismiss_region = node.has_id("PopoverDismissRegion");
    let is_web_container = node.traits.web && node.end > index + 1;
    let is_small_leaf = !holds_more && frame.area() < bounds.area() / 2.0;
    let holds = |kind| tree.descendants(index).iter().any(|inner| inner.kind == kind);
    let holds_tip = |view: usize| holds_id(tree, view, "TipView");
    match node.kind {
        // A tip is a popover that lets touches through.
        Kind::Alert if holds_tip(index) => Kind::Group,
        _ if is_dismiss_region && node.parent.is_some_and(holds_tip) => Kind::Group,
        _ if is_dismiss_region => Kind::Dimming,
        Kind::Group if is_web_container && is_web_dialog(node) => Kind::Alert,
        Kind::Group if is_web_container => Kind::Group,
        Kind::Group | Kind::Other if is_busy(node) && !holds_more => Kind::ActivityIndicator,
        Kind::ActivityIndicator if node.value.is_some() && !is_busy(node) && node.traits.web => {
            Kind::ProgressIndicator
        }
        Kind::Group if node.traits.sidebar => Kind::Group,
        _ if node.has_label("Dismiss context menu") => Kind::Dimming,
        Kind::Menu if frame.height <= 60.0 => Kind::EditMenu,
        Kind::Group if is_menu(tree, index) => Kind::Menu,
        _ if node.traits.sheet => Kind::Other,
        Kind::Group | Kind::Other | Kind::Slider if is_scroll_bar(tree, index) => Kind::ScrollBar,
        Kind::Group if has_scroll_bar(tree, index) => Kind::ScrollArea,
        Kind::Group if node.id.as_deref().is_some_and(is_keyboard_view) => Kind::Keyboard,
        Kind::Group if node.has_id("Toolbar") => Kind::Toolbar,
        // The host-side reader gives bars no type, and their labels are localised.
        Kind::Group if is_bottom_bar && node.has_label("Toolbar") => Kind::Toolbar,
        Kind::Group if is_bottom_bar && node.label.is_some() => Kind::TabBar,
        Kind::Group if is_strip && is_titled_bar(tree, index) => Kind::NavigationBar,
        Kind::Group if is_small_leaf && node.label.is_some() => {
            role_in_value(node).unwrap_or(Kind::Other)
        }
        Kind::Other if holds_more && !node.is_named() => Kind::Group,
        Kind::Button if matches!(within, Kind::TabBar | Kind::SegmentedControl) => Kind::Tab,
        Kind::Other | Kind::Button => role_in_value(node).unwrap_or(node.kind),
        Kind::StaticText if within == Kind::NavigationBar => Kind::Heading,
        // A stepper or a picker is operated by its parts. A touch at its own centre does nothing.
        Kind::Slider | Kind::Stepper if holds(Kind::Button) => Kind::Group,
        Kind::Picker if holds(Kind::Picker) => Kind::Group,
        Kind::Slider if is_wheel(node) => Kind::Picker,
        Kind::Slider if is_page_dots(node) => Kind::PageIndicator,
        Kind::Cell if node.label.is_none() && holds_more => Kind::Group,
        kind => kind,
    }
}

fn holds_id(tree: &Tree, index: usize, id: &str) -> bool {
    tree.descendants(index).iter().any(|it| it.has_id(id))
}

fn is_web_dialog(node: &Node) -> bool {
    node.label.iter().any(|it| it.ends_with("web dialog") || it.ends_with("web alert dialog"))
}

/// React Native puts "busy" in a view's value.
fn is_busy(node: &Node) -> bool {
    node.value.as_deref().is_some_and(|value| value.split(", ").any(|it| it == "busy"))
}

/// The host-side reader can give an iPad's sidebar its name and none of its rows.
fn is_childless_sidebar(tree: &Tree, index: usize) -> bool {
    let node = &tree[index];
    node.kind == Kind::Group
        && node.label.is_some()
        && node.end == index + 1
        && node.frame.height >= tree.bounds.height * 0.9
        && (200.0..tree.bounds.width / 2.0).contains(&node.frame.width)
}

/// Recognises a menu without its class. It is a narrow view, usually around a much taller list.
fn is_menu(tree: &Tree, index: usize) -> bool {
    let frame = tree[index].frame;
    let is_its_list = |list: &Node| {
        list.kind == Kind::ScrollArea
            && (list.frame.width - frame.width).abs() <= 1.0
            && list.frame.height >= tree.bounds.height - 1.0
    };
    (150.0..=320.0).contains(&frame.width)
        && frame.height < tree.bounds.height * 0.8
        && (tree.children(index).any(|child| is_its_list(&tree[child]))
            || is_column_of_a_later_window(tree, index))
}

/// The host-side reader gives a menu as full-width buttons that are alone in their window.
fn is_column_of_a_later_window(tree: &Tree, index: usize) -> bool {
    let node = &tree[index];
    let is_item = |it: &&Node| it.kind == Kind::Button && it.frame.width >= node.frame.width * 0.9;
    let is_listed = |it: &Node| it.kind.is_listed();
    let is_window =
        |&it: &usize| tree[it].parent.is_some_and(|it| tree[it].kind == Kind::Application);
    tree.descendants(index).iter().filter(is_item).count() >= 2
        && tree.ancestors(index).find(is_window).is_some_and(|window| {
            let mut others = tree.nodes[window..index].iter().chain(&tree.nodes[node.end..]);
            tree.nodes[..window].iter().any(is_listed)
                && tree[window].frame.encloses(tree.bounds)
                && !others.any(is_listed)
        })
}

/// Whether a menu's item has the tick of the current choice, inside it or beside it in its cell.
fn is_ticked(tree: &Tree, index: usize) -> bool {
    let node = &tree[index];
    let cell = node.parent.filter(|&parent| tree[parent].frame.coincides(node.frame));
    let is_tick =
        |it: &Node| it.kind == Kind::Image && (it.has_id("checkmark") || it.has_label("checkmark"));
    node.kind.is_control() && tree.descendants(cell.unwrap_or(index)).iter().any(is_tick)
}

/// React Native's usual bottom sheet makes itself one adjustable element, which hides its contents.
/// Another process's sheet can come as an empty view after a dimming view.
fn is_childless_sheet(tree: &Tree, index: usize) -> bool {
    let (node, bounds) = (&tree[index], tree.bounds);
    let has_shape = node.frame.width >= bounds.width * 0.9
        && node.frame.bottom() >= bounds.height - 20.0
        && (1.0..=bounds.height * 0.85).contains(&node.frame.y);
    let says_so = || node.label.as_ref().is_some_and(|it| it.to_lowercase().ends_with(" sheet"));
    let is_empty = |view: usize| tree.descendants(view).iter().all(|it| !it.kind.is_listed());
    let follows_dimming = |parent: usize| {
        let mut earlier = tree.children(parent).take(2);
        earlier.any(|it| it < index && tree[it].kind == Kind::Dimming) && is_empty(parent)
    };
    has_shape
        && match node.kind {
            Kind::Slider => node.value.is_none() && node.frame.height >= 100.0 || says_so(),
            Kind::Other => says_so(),
            Kind::Group => says_so() || node.parent.is_some_and(follows_dimming),
            _ => false,
        }
        && is_empty(index)
}

/// The host-side reader gives a list no type, but in a deep tree it keeps the list's scroll bars.
fn has_scroll_bar(tree: &Tree, index: usize) -> bool {
    let may_be_one = |&child: &usize| tree[child].is_named() && !tree[child].kind.is_text();
    tree.children(index).filter(may_be_one).any(|child| is_scroll_bar(tree, child))
}

/// A date's wheel for the day is as narrow as an upright slider, but reads no percentage.
fn is_wheel(node: &Node) -> bool {
    let is_share = |it: &str| it.contains('%') || it.starts_with("0.");
    node.frame.height >= 100.0
        && (node.frame.width >= 80.0 || node.value.as_deref().is_some_and(|it| !is_share(it)))
}

fn is_page_dots(node: &Node) -> bool {
    let counts_pages = |value: &str| {
        matches!(value.split(' ').collect::<Vec<_>>()[..], ["Page" | "page", _, "of", _])
    };
    node.has_id("Page control") || node.value.as_deref().is_some_and(counts_pages)
}

fn is_keyboard_view(id: &str) -> bool {
    id.starts_with("UIKeyboardLayout") || id == "SystemInputAssistantView"
}

/// A navigation bar's identifier is its title, which it also shows unless it hides its children.
fn is_titled_bar(tree: &Tree, index: usize) -> bool {
    let (bar, inside) = (&tree[index], tree.descendants(index));
    bar.id.is_some()
        && bar.label.is_none()
        && (0.0..=100.0).contains(&bar.frame.y)
        && (inside.is_empty() || inside.iter().any(|node| node.label == bar.id))
}

/// The label is localised, so the shape counts too: a 30-point track with a 3-point thumb.
fn is_scroll_bar(tree: &Tree, index: usize) -> bool {
    let node = &tree[index];
    let has_thickness = |it: &Node, points: f64| it.frame.shorter_side().round() == points;
    let is_thumb = |it: &Node| it.kind == Kind::Group && has_thickness(it, 3.0);
    let in_percent = node.value.as_deref().is_some_and(|value| value.contains('%'));
    node.label.as_deref().is_some_and(|label| label.contains(" scroll bar, "))
        || in_percent
            && has_thickness(node, 30.0)
            && (!node.frame.is_landscape() || tree.descendants(index).first().is_some_and(is_thumb))
}

/// React Native gives a control's role in its value, as in "checkbox, unchecked".
fn role_in_value(node: &Node) -> Option<Kind> {
    match node.value.as_deref()?.split(", ").next()? {
        "checkbox" => Some(Kind::CheckBox),
        "radio button" => Some(Kind::RadioButton),
        "switch" => Some(Kind::Switch),
        "combo box" => Some(Kind::Picker),
        _ => None,
    }
}

/// Gives each state one spelling, whichever reader gave it.
pub fn normalize_state(node: &mut Node) {
    node.traits.back |= node.has_id("BackButton");
    // A SwiftUI bar that has no title has a mangled class name as its identifier.
    node.id.take_if(|id| node.kind == Kind::NavigationBar && id.starts_with("_Tt"));
    let Some(value) = node.value.as_deref() else { return };
    node.value = match node.kind {
        // WebKit gives a heading's level as its value.
        Kind::Heading if node.traits.web && node.label.is_some() && value.len() == 1 => None,
        Kind::Switch | Kind::CheckBox | Kind::RadioButton => match value.rsplit(", ").next() {
            Some("1" | "checked" | "on") => Some("on".into()),
            Some("0" | "unchecked" | "off") => Some("off".into()),
            Some("2" | "mixed") => Some("mixed".into()),
            _ => return,
        },
        Kind::Tab if matches!(value, "0" | "1") => {
            node.traits.selected |= value == "1";
            None
        }
        Kind::Slider | Kind::ProgressIndicator => match value.parse::<f64>() {
            Ok(number) if number.is_nan() => None,
            // These are in the slider's own units, which may go from 0 to 4.
            Ok(_)
                if node.kind == Kind::Slider
                    && (node.traits.web || node.traits.worded && !value.contains('.')) =>
            {
                return;
            }
            Ok(number @ 0.0..=1.0) => Some(format!("{:.0}%", number * 100.0)),
            _ => return,
        },
        Kind::Other | Kind::Stepper if value == "nan" => None,
        _ => return,
    };
}
