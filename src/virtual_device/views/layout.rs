//! Lays a scene out as views.

use super::keyboard;
use super::rows::{LAYER_LIST, MARGIN, PAGE_LIST, RowLayout};
use super::view::{Control, View};
use crate::screen::Rect;
use crate::virtual_device::apps::{
    Alert, Banner, Layer, LayerStyle, PageRow, RunningApp, Scene, ViewKind,
};

const STATUS_BAR_HEIGHT: f64 = 62.0;

/// Returns the application's view, whose children are windows.
pub fn lay_out(scene: &Scene, now: u64) -> View {
    let screen = scene.orientation.screen();
    let content = match (scene.app(), &scene.prompt) {
        (Some(app), _) => {
            let rows =
                RowLayout { app, key: PAGE_LIST, text_scale: scene.system.text_scale(), now };
            let page = [navigation_bar(app, screen, now), page_list(rows, screen)];
            let mut views = vec![View::new(ViewKind::Presentation, screen).containing(page)];
            views.extend(app.page.layer.iter().flat_map(|it| layer(rows, it, screen)));
            views.extend(app.alert.iter().map(|it| alert(it, screen)));
            views
        }
        _ if scene.is_locked => {
            let frame = Rect::new(MARGIN, screen.height - 80.0, screen.width - 2.0 * MARGIN, 24.0);
            vec![View::labelled(ViewKind::StaticText, "Swipe up to open", frame)]
        }
        (None, Some(prompt)) => vec![alert(prompt, screen)],
        (None, None) => scene.installed.iter().enumerate().map(app_icon).collect(),
    };
    let keyboard = scene.focused_row().map(|field| keyboard::views(screen, field.keyboard_exit));
    let listed_banner = scene.system.banner.as_ref().filter(|it| it.is_in_tree);
    let windows = [Some(content), keyboard, listed_banner.map(|it| vec![banner(it, screen)])];
    let mut root = application(scene, windows.into_iter().flatten());
    if let Some((app, bundle)) = scene.app().zip(scene.front.as_ref()) {
        let translate_and_fill_in = |view: &mut View| {
            view.label = view.label.take().map(|it| app.words.get(&it).cloned().unwrap_or(it));
            let text = view.value.as_str().and_then(|name| scene.system.variable(name, bundle));
            view.value = text.map_or(view.value.take(), Into::into);
        };
        root.children.iter_mut().for_each(|window| window.change_all(&translate_and_fill_in));
    }
    root
}

/// What an app shows while it starts: one image, which usually has no label.
pub fn splash(scene: &Scene, label: Option<String>) -> View {
    let image = View { label, ..View::new(ViewKind::Image, scene.orientation.screen()) };
    application(scene, [vec![image]])
}

pub fn banner(banner: &Banner, screen: Rect) -> View {
    let top = if screen.is_landscape() { 8.0 } else { 54.0 };
    let frame = Rect::new(screen.width / 2.0 - 193.0, top, 386.0, 72.0);
    View::button(&banner.label, frame, Control::Banner)
}

fn application(scene: &Scene, windows: impl IntoIterator<Item = Vec<View>>) -> View {
    let (name, screen) = (scene.app().map_or(" ", RunningApp::name), scene.orientation.screen());
    let window = |views| View::new(ViewKind::Window, screen).containing(views);
    View::labelled(ViewKind::Application, name, screen).containing(windows.into_iter().map(window))
}

fn app_icon((index, (bundle, name)): (usize, (&String, &String))) -> View {
    let (column, line) = ((index % 4) as f64, (index / 4) as f64);
    let frame = Rect::new(28.0 + column * 92.0, 88.0 + line * 104.0, 68.0, 90.0);
    View::button(name, frame, Control::AppIcon(bundle.clone())).with_id(Some(name))
}

/// The bar's background reaches the top of the screen, but its frame does not.
fn bar_frame(screen: Rect) -> Rect {
    Rect::new(0.0, if screen.is_landscape() { 0.0 } else { STATUS_BAR_HEIGHT }, screen.width, 44.0)
}

fn navigation_bar(app: &RunningApp, screen: Rect, now: u64) -> View {
    let frame = bar_frame(screen);
    let back = app.back_stack.last().map(|previous| {
        let frame = Rect::new(MARGIN, frame.y, 96.0, 44.0);
        let button = View::button(&previous.title.replace("{}", ""), frame, Control::Back);
        button.with_id(Some("BackButton"))
    });
    let title = app.page.title.replace("{}", &(now / 1000 % 1000).to_string());
    let title_frame = Rect::new(screen.width / 2.0 - 80.0, frame.y + 11.0, 160.0, 22.0);
    let heading = View::labelled(ViewKind::Heading, &title, title_frame);
    let bar = View::new(ViewKind::NavigationBar, frame).with_id(Some(&app.page.title));
    bar.containing(back).containing([heading]).solid()
}

fn page_list(layout: RowLayout, screen: Rect) -> View {
    let page = &layout.app.page;
    let row = |kind, label: &str| PageRow { kind, label: label.into(), ..PageRow::default() };
    let mut rows = page.rows.to_vec();
    rows.extend(page.status.iter().map(|text| row(ViewKind::StaticText, text)));
    rows.extend(page.more_at.map(|_| row(ViewKind::ActivityIndicator, "In progress")));
    let top = bar_frame(screen).bottom() + 10.0;
    let bottom = match page.layer.as_ref().map(|it| layer_frame(it, screen)) {
        _ if page.focus.is_some() => keyboard::frame(screen).height,
        Some(footer) if footer.y > screen.height * 0.75 => screen.height - footer.y,
        _ => 34.0,
    };
    let mut list = layout.scroll_view(&rows, screen, (top, bottom));
    let y = top - layout.offset(PAGE_LIST) - 1696.0;
    let decoration = Rect::new(-MARGIN, y, screen.width + 2.0 * MARGIN, 1856.0);
    list.children.insert(0, View::new(ViewKind::Decoration, decoration));
    list
}

fn layer_frame(layer: &Layer, screen: Rect) -> Rect {
    layer.frame.map_or(screen, |[x, y, width, height]| Rect::new(x, y, width, height))
}

fn layer(layout: RowLayout, layer: &Layer, screen: Rect) -> Vec<View> {
    let (frame, is_solid) = (layer_frame(layer, screen), !layer.lets_touches_through);
    let insets = ((STATUS_BAR_HEIGHT - frame.y).max(0.0), 0.0);
    let list = RowLayout { key: LAYER_LIST, ..layout }.scroll_view(&layer.rows, frame, insets);
    let panel = View { is_solid, ..View::new(ViewKind::Plain, frame) };
    let present = |backdrop, content| {
        let backdrop =
            View { is_solid, control: is_solid.then_some(Control::Backdrop), ..backdrop };
        vec![View::new(ViewKind::Presentation, screen).containing([backdrop, content])]
    };
    let Rect { width, height, .. } = screen;
    match layer.style {
        LayerStyle::View => vec![panel.containing(list.children)],
        LayerStyle::Flattened => [vec![panel], list.children].concat(),
        LayerStyle::Sheet => {
            let wide = Rect::new(-width, -height, width * 3.0, height * 3.0);
            present(View::new(ViewKind::Dimming, wide), panel.containing([list]).solid())
        }
        LayerStyle::Menu => {
            let tall = View { frame: Rect { height, ..frame }, ..list };
            present(View::new(ViewKind::Plain, screen), panel.containing([tall]))
        }
    }
}

/// As in UIKit, two views dim the page, and each of the alert's buttons contains a copy of itself.
fn alert(alert: &Alert, screen: Rect) -> View {
    let height = 72.0 + 48.0 * alert.buttons.len() as f64;
    let (x, y) = (screen.width / 2.0 - 160.0, (screen.height - height) / 2.0);
    let line = |top, height| Rect::new(x + MARGIN, y + top, 288.0, height);
    let title = View::labelled(ViewKind::StaticText, &alert.title, line(20.0, 24.0));
    let buttons = alert.buttons.iter().enumerate().map(|(index, label)| {
        let frame = line(64.0 + 48.0 * index as f64, 44.0);
        let button = View::button(label, frame, Control::AlertButton);
        button.clone().containing([button])
    });
    let alert = View::labelled(ViewKind::Alert, &alert.title, Rect::new(x, y, 320.0, height));
    let alert = alert.containing([title]).containing(buttons).solid();
    let dimming = View::new(ViewKind::Plain, screen).solid();
    View::new(ViewKind::Presentation, screen).containing([dimming.clone(), dimming, alert])
}
