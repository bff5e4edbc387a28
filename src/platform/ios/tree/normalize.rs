//! Removes the differences between readers from a tree: its units, frames, nesting and types.

use crate::screen::{Kind, Node, Rect, Tree};

/// The screen in points, or `None` if the tree shows nothing at all.
///
/// `stated` is the size that the read gives, and `display` the device's size in portrait.
pub fn screen_bounds(tree: &Tree, stated: Option<Rect>, display: Option<Rect>) -> Option<Rect> {
    let mut framed = tree.nodes.iter().filter(|node| !node.frame.is_empty());
    let everything = framed.clone().map(|node| node.frame).reduce(Rect::union)?;
    if stated.is_some() {
        return stated;
    }
    let at_origin = |node: &&Node| node.frame.x == 0.0 && node.frame.y == 0.0;
    let root = framed.clone().find(|node| node.kind == Kind::Application);
    let Some(root) = root.or(framed.clone().find(at_origin)).map(|node| node.frame) else {
        return display.or(Some(Rect::sized(everything.right(), everything.bottom())));
    };
    // The root's frame can be in pixels while everything under it is in points.
    let in_points = |size: Rect| {
        [2.0, 3.0]
            .iter()
            .any(|scale| size.same_size(Rect::sized(root.width / scale, root.height / scale)))
    };
    let turned = |size: Rect| match root.is_landscape() {
        true => Rect::sized(size.height, size.width),
        false => size,
    };
    let points = match display {
        Some(display) => Some(turned(display)).filter(|&size| in_points(size)),
        None => framed.find(|node| at_origin(node) && in_points(node.frame)).map(|node| node.frame),
    };
    // A window that is not at the origin, as on an iPad, still has the screen's coordinates.
    Some(points.unwrap_or(Rect::sized(root.right(), root.bottom())))
}

pub fn normalize(tree: &mut Tree, bounds: Rect) {
    nest_flat_controls(tree);
    move_local_frames(tree);
    let holds_control = tree.holds(|node| node.kind.is_control());
    let holds_labelled_group = tree.holds(|node| node.kind == Kind::Group && node.label.is_some());
    let mut region = vec![Kind::Group; tree.nodes.len()];
    for index in 0..tree.nodes.len() {
        let within = tree.nodes[index].parent.map_or(Kind::Group, |parent| region[parent]);
        let holds_more = holds_control[index] || holds_labelled_group[index];
        let kind = kind_in_context(tree, index, within, holds_more, bounds);
        let is_region = kind.is_bar() || matches!(kind, Kind::SegmentedControl | Kind::Menu);
        region[index] = if is_region { kind } else { within };
        tree.nodes[index].traits.sheet = is_childless_sheet(tree, index, bounds);
        tree.nodes[index].traits.sidebar = is_childless_sidebar(tree, index, bounds);
        tree.nodes[index].traits.selected |= within == Kind::Menu && is_ticked(tree, index);
        tree.nodes[index].kind = kind;
        let is_arrow = |part: &Node| part.id.as_deref() == Some("chevron.backward");
        let has_arrow = kind.is_listed() && tree.descendants(index).iter().any(is_arrow);
        tree.nodes[index].traits.back |= has_arrow;
        normalize_state(&mut tree.nodes[index]);
        // A web page shrinks a checkbox to a dot, and draws its own inside the label around it.
        let Node { frame, traits, .. } = &mut tree.nodes[index];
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
    for index in 0..tree.nodes.len() {
        let Node { frame, kind, .. } = tree.nodes[index];
        owner = owner.filter(|&owner| tree.nodes[owner].frame.encloses(frame));
        match owner {
            Some(owner) => {
                tree.nodes[index].parent = Some(owner);
                tree.nodes[owner].end = index + 1;
            }
            None => owner = kind.is_control().then_some(index),
        }
    }
}

/// Another process's sheet, an iframe and an off-screen row each give frames of their own origin.
fn move_local_frames(tree: &mut Tree) {
    let mut shift = vec![(0.0, 0.0); tree.nodes.len()];
    let mut row: Vec<Option<Rect>> = vec![None; tree.nodes.len()];
    for index in 0..tree.nodes.len() {
        let node = &tree.nodes[index];
        let Some(parent) = node.parent else { continue };
        let (host, own) = (&tree.nodes[parent], node.frame);
        shift[index] = shift[parent];
        row[index] = match host.kind {
            Kind::ScrollArea => None,
            Kind::Cell | Kind::Button if !host.frame.is_empty() => Some(host.frame),
            _ => row[parent],
        };
        if own.is_empty() {
            continue;
        }
        let starts_document = node.traits.web && own.x == 0.0 && own.y == 0.0;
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

fn kind_in_context(
    tree: &Tree,
    index: usize,
    within: Kind,
    holds_more: bool,
    bounds: Rect,
) -> Kind {
    let node = &tree.nodes[index];
    let frame = node.frame;
    let is_strip = frame.width >= bounds.width - 1.0 && (30.0..=160.0).contains(&frame.height);
    let holds = |kind| tree.descendants(index).iter().any(|inner| inner.kind == kind);
    match node.kind {
        // A tip is a popover that lets touches through.
        Kind::Alert if holds_tip(tree, index) => Kind::Group,
        _ if node.id.as_deref() == Some("PopoverDismissRegion") => {
            if node.parent.is_some_and(|it| holds_tip(tree, it)) {
                Kind::Group
            } else {
                Kind::Dimming
            }
        }
        Kind::Group if node.traits.web && node.end > index + 1 => {
            let says_dialog =
                |label: &str| label.ends_with("web dialog") || label.ends_with("web alert dialog");
            if node.label.as_deref().is_some_and(says_dialog) { Kind::Alert } else { Kind::Group }
        }
        Kind::Group | Kind::Other if is_busy(node) && !holds_more => Kind::ActivityIndicator,
        Kind::ActivityIndicator if node.value.is_some() && !is_busy(node) && node.traits.web => {
            Kind::ProgressIndicator
        }
        Kind::Group if is_childless_sidebar(tree, index, bounds) => Kind::Group,
        _ if node.label.as_deref() == Some("Dismiss context menu") => Kind::Dimming,
        Kind::Menu if frame.height <= 60.0 => Kind::EditMenu,
        Kind::Group if is_menu(tree, index, bounds) => Kind::Menu,
        _ if is_childless_sheet(tree, index, bounds) => Kind::Other,
        Kind::Group | Kind::Other | Kind::Slider if is_scroll_bar(tree, index) => Kind::ScrollBar,
        Kind::Group if has_scroll_bar(tree, index) => Kind::ScrollArea,
        Kind::Group if node.id.as_deref().is_some_and(is_keyboard_view) => Kind::Keyboard,
        Kind::Group if node.id.as_deref() == Some("Toolbar") => Kind::Toolbar,
        // The host-side reader gives bars no type, and their labels are translated.
        Kind::Group
            if is_strip
                && node.label.is_some()
                && !tree.is_system
                && (frame.bottom() - bounds.height).abs() <= 1.0 =>
        {
            if node.label.as_deref() == Some("Toolbar") { Kind::Toolbar } else { Kind::TabBar }
        }
        Kind::Group if is_strip && is_titled_bar(tree, index) => Kind::NavigationBar,
        Kind::Group
            if node.label.is_some() && !holds_more && frame.area() < bounds.area() / 2.0 =>
        {
            role_in_prose(node).unwrap_or(Kind::Other)
        }
        Kind::Other if holds_more && !node.is_named() => Kind::Group,
        Kind::Other | Kind::Button => match within {
            Kind::TabBar | Kind::SegmentedControl if node.kind == Kind::Button => Kind::Tab,
            _ => role_in_prose(node).unwrap_or(node.kind),
        },
        Kind::StaticText if within == Kind::NavigationBar => Kind::Heading,
        // The parts of a stepper or a picker operate it; its own centre does nothing.
        Kind::Slider | Kind::Stepper if holds(Kind::Button) => Kind::Group,
        Kind::Picker if holds(Kind::Picker) => Kind::Group,
        Kind::Slider if frame.height >= 100.0 && frame.width >= 80.0 => Kind::Picker,
        Kind::Slider if is_page_dots(node) => Kind::PageIndicator,
        Kind::Cell if node.label.is_none() && holds_more => Kind::Group,
        kind => kind,
    }
}

fn holds_tip(tree: &Tree, index: usize) -> bool {
    tree.descendants(index).iter().any(|it| it.id.as_deref() == Some("TipView"))
}

/// React Native says so in a view's value.
fn is_busy(node: &Node) -> bool {
    node.value.as_deref().is_some_and(|value| value.split(", ").any(|it| it == "busy"))
}

/// The host-side reader can give an iPad's sidebar its name and none of its rows.
fn is_childless_sidebar(tree: &Tree, index: usize, bounds: Rect) -> bool {
    let node = &tree.nodes[index];
    node.kind == Kind::Group
        && node.label.is_some()
        && node.end == index + 1
        && node.frame.height >= bounds.height * 0.9
        && (200.0..bounds.width / 2.0).contains(&node.frame.width)
}

/// Without its class, a menu is a narrow view, most often around a list that is laid out much taller.
fn is_menu(tree: &Tree, index: usize, bounds: Rect) -> bool {
    let frame = tree.nodes[index].frame;
    let is_its_list = |list: &Node| {
        list.kind == Kind::ScrollArea
            && (list.frame.width - frame.width).abs() <= 1.0
            && list.frame.height >= bounds.height - 1.0
    };
    (150.0..=320.0).contains(&frame.width)
        && frame.height < bounds.height * 0.8
        && (tree.children(index).any(|child| is_its_list(&tree.nodes[child]))
            || is_column_of_a_later_window(tree, index))
}

/// The host-side reader gives a menu as buttons that fill it and are all that their window holds.
fn is_column_of_a_later_window(tree: &Tree, index: usize) -> bool {
    let node = &tree.nodes[index];
    let is_item = |it: &&Node| it.kind == Kind::Button && it.frame.width >= node.frame.width * 0.9;
    let is_listed = |it: &Node| it.kind.is_listed();
    let window = tree.ancestors(index).find(|&above| {
        tree.nodes[above].parent.is_some_and(|it| tree.nodes[it].kind == Kind::Application)
    });
    tree.descendants(index).iter().filter(is_item).count() >= 2
        && window.is_some_and(|window| {
            let mut others = tree.nodes[window..index].iter().chain(&tree.nodes[node.end..]);
            tree.nodes[..window].iter().any(is_listed)
                && tree.nodes[window].frame.encloses(tree.bounds)
                && !others.any(is_listed)
        })
}

/// Whether a menu's item has the tick of the current choice, inside it or beside it in its cell.
fn is_ticked(tree: &Tree, index: usize) -> bool {
    let node = &tree.nodes[index];
    let cell = node.parent.filter(|&parent| tree.nodes[parent].frame.coincides(node.frame));
    let is_tick = |part: &Node| {
        part.kind == Kind::Image
            && [&part.id, &part.label].iter().any(|it| it.as_deref() == Some("checkmark"))
    };
    node.kind.is_control() && tree.descendants(cell.unwrap_or(index)).iter().any(is_tick)
}

/// React Native's usual bottom sheet makes itself one adjustable element, which hides its contents.
/// Another process's sheet can come as an empty view after a dimming view.
fn is_childless_sheet(tree: &Tree, index: usize, bounds: Rect) -> bool {
    let node = &tree.nodes[index];
    let has_shape = node.frame.width >= bounds.width * 0.9
        && node.frame.bottom() >= bounds.height - 20.0
        && (1.0..=bounds.height * 0.85).contains(&node.frame.y);
    let says_so = || node.label.as_ref().is_some_and(|it| it.to_lowercase().ends_with(" sheet"));
    let follows_dimming = || {
        let mut earlier = node.parent.into_iter().flat_map(|parent| tree.children(parent).take(2));
        let dims = earlier.any(|it| it < index && tree.nodes[it].kind == Kind::Dimming);
        dims && node
            .parent
            .is_some_and(|it| tree.descendants(it).iter().all(|it| !it.kind.is_listed()))
    };
    has_shape
        && match node.kind {
            Kind::Slider => node.value.is_none() && node.frame.height >= 100.0 || says_so(),
            Kind::Other => says_so(),
            Kind::Group => says_so() || follows_dimming(),
            _ => false,
        }
        && tree.descendants(index).iter().all(|part| !part.kind.is_listed())
}

/// The host-side reader gives a list no type, but in a deep tree it keeps the list's scroll bars.
fn has_scroll_bar(tree: &Tree, index: usize) -> bool {
    let may_be_one =
        |&child: &usize| tree.nodes[child].is_named() && !tree.nodes[child].kind.is_text();
    tree.children(index).filter(may_be_one).any(|child| is_scroll_bar(tree, child))
}

fn is_page_dots(node: &Node) -> bool {
    let counts_pages = |value: &str| {
        matches!(value.split(' ').collect::<Vec<_>>()[..], ["Page" | "page", _, "of", _])
    };
    node.id.as_deref() == Some("Page control") || node.value.as_deref().is_some_and(counts_pages)
}

fn is_keyboard_view(id: &str) -> bool {
    id.starts_with("UIKeyboardLayout") || id == "SystemInputAssistantView"
}

/// A navigation bar's identifier is its title, which it also shows unless it hides its children.
fn is_titled_bar(tree: &Tree, index: usize) -> bool {
    let (bar, inside) = (&tree.nodes[index], tree.descendants(index));
    bar.id.is_some()
        && bar.label.is_none()
        && (0.0..=100.0).contains(&bar.frame.y)
        && (inside.is_empty() || inside.iter().any(|node| node.label == bar.id))
}

/// The label is translated, so the shape counts too: a 30-point track with a 3-point thumb.
fn is_scroll_bar(tree: &Tree, index: usize) -> bool {
    let node = &tree.nodes[index];
    let thickness = |frame: Rect| frame.width.min(frame.height).round();
    let in_percent = node.value.as_deref().is_some_and(|value| value.contains('%'));
    node.label.as_deref().is_some_and(|label| label.contains(" scroll bar, "))
        || in_percent
            && thickness(node.frame) == 30.0
            && (!node.frame.is_landscape()
                || tree.descendants(index).first().is_some_and(|thumb| {
                    thickness(thumb.frame) == 3.0 && thumb.kind == Kind::Group
                }))
}

/// React Native says what a control is in its value: "checkbox, unchecked".
fn role_in_prose(node: &Node) -> Option<Kind> {
    match node.value.as_deref()?.split(", ").next()? {
        "checkbox" => Some(Kind::CheckBox),
        "radio button" => Some(Kind::RadioButton),
        "switch" => Some(Kind::Switch),
        "combo box" => Some(Kind::Picker),
        _ => None,
    }
}

pub fn normalize_state(node: &mut Node) {
    node.traits.back |= node.id.as_deref() == Some("BackButton");
    // A SwiftUI bar that has no title goes by the name of a class.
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
            Ok(number @ 0.0..=1.0) => Some(format!("{:.0}%", number * 100.0)),
            _ => return,
        },
        Kind::Other | Kind::Stepper if value == "nan" => None,
        _ => return,
    };
}
