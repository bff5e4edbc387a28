//! Lays a scene out as views.

use super::catalogue::{Alert, KeyboardExit, Layer, LayerStyle, PageRow, ViewKind};
use super::keyboard;
use super::rows::{self, MARGIN, PAGE_LIST, RowList};
use super::scene::{RunningApp, Scene};
use super::view::{Control, View};
use crate::screen::Rect;

/// The Application, whose children are windows.
pub fn lay_out(scene: &Scene, now: u64) -> View {
    let screen = scene.orientation.screen();
    let windows = match (scene.app(), &scene.prompt) {
        (Some(app), _) => {
            let keys = app.focused_row().map(|field| keyboard_views(screen, field.keyboard_exit));
            let text_scale = scene.system.text_scale();
            let page = vec![bar(app, screen, now), list(app, screen, text_scale, now)];
            let page = View::container(ViewKind::Presentation, screen, page);
            let over = app.page.layer.iter().flat_map(|it| layer(app, it, screen, text_scale, now));
            let layers = [page]
                .into_iter()
                .chain(over)
                .chain(app.alert.as_ref().map(|it| alert(it, screen)));
            [layers.collect()].into_iter().chain(keys).collect()
        }
        _ if scene.is_locked => {
            let frame = Rect::new(MARGIN, screen.height - 80.0, screen.width - 2.0 * MARGIN, 24.0);
            vec![vec![View::new(ViewKind::StaticText, "Swipe up to open", frame)]]
        }
        (None, Some(prompt)) => vec![vec![alert(prompt, screen)]],
        (None, None) => vec![icons(scene)],
    };
    let window = |views| View::container(ViewKind::Window, screen, views);
    let banner =
        scene.system.banner.iter().filter(|it| it.is_in_tree).map(|it| vec![it.view(screen)]);
    let mut children: Vec<View> = windows.into_iter().chain(banner).map(window).collect();
    if let Some((app, bundle)) = scene.app().zip(scene.front.as_ref()) {
        let fill_in = |view: &mut View| {
            view.label =
                view.label.take().map(|label| app.words.get(&label).cloned().unwrap_or(label));
            if let Some(fact) = view.value.as_str().and_then(|name| scene.system.fact(name, bundle))
            {
                view.value = fact.into();
            }
        };
        children.iter_mut().for_each(|window| window.change_each(&fill_in));
    }
    View {
        children,
        ..View::new(ViewKind::Application, scene.app().map_or(" ", RunningApp::name), screen)
    }
}

/// The bar's background reaches the top of the screen, but its frame does not.
fn bar_frame(screen: Rect) -> Rect {
    Rect::new(0.0, if screen.is_landscape() { 0.0 } else { 62.0 }, screen.width, 44.0)
}

fn first_row_top(screen: Rect) -> f64 {
    bar_frame(screen).bottom() + 10.0
}

fn keyboard_frame(screen: Rect) -> Rect {
    let height = if screen.is_landscape() { 160.0 } else { 300.0 };
    Rect::new(0.0, screen.height - height, screen.width, height)
}

fn icons(scene: &Scene) -> Vec<View> {
    let icon = |(index, (bundle, name)): (usize, (&String, &String))| {
        let (column, line) = ((index % 4) as f64, (index / 4) as f64);
        let frame = Rect::new(28.0 + column * 92.0, 88.0 + line * 104.0, 68.0, 90.0);
        View { id: Some(name.clone()), ..View::button(name, frame, Control::Icon(bundle.clone())) }
    };
    scene.installed.iter().enumerate().map(icon).collect()
}

fn bar(app: &RunningApp, screen: Rect, now: u64) -> View {
    let frame = bar_frame(screen);
    let back = app.behind.last().map(|previous| View {
        id: Some("BackButton".into()),
        traits: vec!["BackButton"],
        ..View::button(
            &previous.title.replace("{}", ""),
            Rect::new(MARGIN, frame.y, 96.0, 44.0),
            Control::Back,
        )
    });
    let title = Rect::new(screen.width / 2.0 - 80.0, frame.y + 11.0, 160.0, 22.0);
    let words = app.page.title.replace("{}", &(now / 1000 % 1000).to_string());
    let heading = View::new(ViewKind::Heading, &words, title);
    let views = back.into_iter().chain([heading]).collect();
    View {
        id: Some(app.page.title.clone()),
        ..View::container(ViewKind::NavigationBar, frame, views).solid()
    }
}

/// What an app shows while it starts: one picture, which usually has no label.
pub fn splash(scene: &Scene, label: Option<String>) -> View {
    let screen = scene.orientation.screen();
    let picture = View { label, ..View::container(ViewKind::Image, screen, Vec::new()) };
    View {
        children: vec![View::container(ViewKind::Window, screen, vec![picture])],
        ..lay_out(scene, 0)
    }
}

fn list(app: &RunningApp, screen: Rect, text_scale: f64, now: u64) -> View {
    let status = app.page.status.clone().map(|label| PageRow { label, ..PageRow::default() });
    let spinner = app.page.more_at.map(|_| PageRow {
        kind: ViewKind::ActivityIndicator,
        label: "In progress".into(),
        ..PageRow::default()
    });
    let footer =
        app.page.layer.iter().map(|it| frame_of(it, screen)).find(|it| it.y > screen.height * 0.75);
    let bottom = match footer {
        _ if app.page.focus.is_some() => keyboard_frame(screen).height,
        Some(footer) => screen.height - footer.y,
        None => 34.0,
    };
    let all = [app.page.rows.to_vec(), status.into_iter().chain(spinner).collect()].concat();
    let list = RowList {
        app,
        key: PAGE_LIST,
        rows: &all,
        frame: screen,
        insets: (first_row_top(screen), bottom),
        text_scale,
        now,
    };
    let mut view = rows::scroll_view(&list);
    let top = first_row_top(screen) - list.offset();
    let decoration = Rect::new(-MARGIN, top - 1696.0, screen.width + 2.0 * MARGIN, 1856.0);
    view.children.insert(0, View::container(ViewKind::Decoration, decoration, Vec::new()));
    view
}

fn frame_of(layer: &Layer, screen: Rect) -> Rect {
    layer.frame.map_or(screen, |[x, y, width, height]| Rect::new(x, y, width, height))
}

fn layer(app: &RunningApp, layer: &Layer, screen: Rect, text_scale: f64, now: u64) -> Vec<View> {
    let frame = frame_of(layer, screen);
    let insets = (if frame.y < 62.0 { 62.0 - frame.y } else { 0.0 }, 0.0);
    let list = rows::scroll_view(&RowList {
        app,
        key: "layer",
        rows: &layer.rows,
        frame,
        insets,
        text_scale,
        now,
    });
    let is_solid = !layer.lets_touches_through;
    let plain = |children| View { is_solid, ..View::container(ViewKind::Plain, frame, children) };
    let around = |kind, frame| View {
        is_solid,
        control: Some(Control::Dismiss).filter(|_| is_solid),
        ..View::container(kind, frame, Vec::new())
    };
    let presented = |views| vec![View::container(ViewKind::Presentation, screen, views)];
    match layer.style {
        LayerStyle::View => vec![plain(list.children)],
        LayerStyle::Flattened => [vec![plain(Vec::new())], list.children].concat(),
        LayerStyle::Sheet => {
            let wide =
                Rect::new(-screen.width, -screen.height, screen.width * 3.0, screen.height * 3.0);
            presented(vec![around(ViewKind::Dimming, wide), plain(vec![list]).solid()])
        }
        LayerStyle::Menu => {
            let tall = View { frame: Rect { height: screen.height, ..frame }, ..list };
            presented(vec![around(ViewKind::Plain, screen), plain(vec![tall])])
        }
    }
}

fn keyboard_views(screen: Rect, exit: Option<KeyboardExit>) -> Vec<View> {
    let mut keyboard = keys(screen);
    let corner = |y| Rect::new(screen.width - 70.0, y, 60.0, 44.0);
    match exit {
        Some(KeyboardExit::HideKey) => {
            let key =
                View::button("Hide keyboard", corner(screen.height - 64.0), Control::HideKeyboard);
            keyboard.children.push(View { kind: ViewKind::Key, ..key });
            vec![keyboard]
        }
        Some(KeyboardExit::Toolbar) => {
            let bar = Rect::new(0.0, keyboard.frame.y - 44.0, screen.width, 44.0);
            let done = View::button("Done", corner(bar.y), Control::HideKeyboard);
            vec![View::container(ViewKind::Toolbar, bar, vec![done]).solid(), keyboard]
        }
        _ => vec![keyboard],
    }
}

fn keys(screen: Rect) -> View {
    let frame = keyboard_frame(screen);
    let letters = |line: &str| -> Vec<(String, u64)> {
        line.chars().filter_map(|it| Some((it.into(), keyboard::position(it)?.0))).collect()
    };
    let named =
        [("delete", keyboard::BACKSPACE), ("space", keyboard::SPACE), ("return", keyboard::RETURN)];
    let named = named.map(|(label, code)| (label.to_owned(), code)).to_vec();
    let lines = [letters("qwertyuiop"), letters("asdfghjkl"), letters("zxcvbnm"), named];
    let mut views = Vec::new();
    for (line, keys) in lines.iter().enumerate() {
        let (width, height) = ((frame.width / keys.len() as f64).floor(), frame.height / 5.0);
        for (column, (label, code)) in keys.iter().enumerate() {
            let key =
                Rect::new(column as f64 * width, frame.y + line as f64 * height, width, height);
            // Only the keys that type no letter have identifiers.
            let id = (label.len() > 1).then(|| label.clone());
            let key = View::button(label, key, Control::Key(*code));
            views.push(View { kind: ViewKind::Key, id, ..key });
        }
    }
    View::container(ViewKind::Keyboard, frame, views).solid()
}

/// As UIKit presents one: two views that dim the page, then the alert, with each button twice.
fn alert(alert: &Alert, screen: Rect) -> View {
    let height = 72.0 + 48.0 * alert.buttons.len() as f64;
    let frame =
        Rect::new(screen.width / 2.0 - 160.0, (screen.height - height) / 2.0, 320.0, height);
    let line = |top, height| Rect::new(frame.x + MARGIN, frame.y + top, 288.0, height);
    let title = View::new(ViewKind::StaticText, &alert.title, line(20.0, 24.0));
    let buttons = alert.buttons.iter().enumerate().map(|(index, label)| {
        let button = View::button(label, line(64.0 + 48.0 * index as f64, 44.0), Control::Answer);
        View { children: vec![button.clone()], ..button }
    });
    let children = [title].into_iter().chain(buttons).collect();
    let alert = View { children, ..View::new(ViewKind::Alert, &alert.title, frame).solid() };
    let dimming = View::container(ViewKind::Plain, screen, Vec::new()).solid();
    View::container(ViewKind::Presentation, screen, vec![dimming.clone(), dimming, alert])
}
