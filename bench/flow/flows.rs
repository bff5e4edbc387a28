//! The flows, and the least time that the device needs for each. All but the first have the shape of
//! those that gesposito/mobile-agent timed on a Mac.

use serde_json::{Value, json};

use self::Move::{Check, Fill, Launch, ScrollTo, Tap};
use crate::stage::{HOLD_MS, KEY_MS, STROKE_MS, Timings};

/// What others measured for a read of 500 cells in React Native. The virtual one takes a little longer.
const GRID_READ_MS: u64 = 242;

pub struct Flow {
    pub key: &'static str,
    pub name: &'static str,
    pub app: &'static str,
    pub moves: &'static [Move],
    /// The demo app's pages, as a profile gives them.
    pub pages: fn() -> Value,
}

#[derive(Clone, Copy)]
pub enum Move {
    Launch,
    Tap(&'static str),
    Fill(&'static str, &'static str),
    /// The label, and its row's number.
    ScrollTo(&'static str, u64),
    Check(&'static str),
}

pub const FLOWS: [Flow; 4] = [
    Flow {
        key: "taps",
        name: "Six taps through Settings",
        app: "com.apple.Preferences",
        moves: &[
            Tap("General"),
            Tap("About"),
            Tap("General"),
            Tap("Settings"),
            Tap("Camera"),
            Tap("Settings"),
        ],
        pages: || json!({}),
    },
    Flow {
        key: "sign-in",
        name: "Launch and sign in",
        app: "dev.simfast.demo",
        moves: &[
            Launch,
            Fill("Email", "ada@example.com"),
            Fill("Password", "hunter22"),
            Tap("Submit"),
            Check("Signed in"),
        ],
        pages: || {
            json!({"Home": [{"label": "Signed in"}], "Demo": [
                {"kind": "TextField", "label": "Email", "placeholder": "you@example.com"},
                {"kind": "SecureTextField", "label": "Password", "placeholder": "Required"},
                {"kind": "Button", "label": "Submit", "does": {"open": "Home"}},
            ]})
        },
    },
    Flow {
        key: "row-200",
        name: "Launch and open row 200",
        app: "dev.simfast.demo",
        moves: &[Launch, Tap("List"), ScrollTo("Row 200", 200), Tap("Row 200"), Check("Details")],
        pages: || json!({"List": [{"kind": "Button", "label": "Row", "repeat": 500}], "Row 200": [{"label": "Details"}]}),
    },
    Flow {
        key: "500-cells",
        name: "Launch and find a cell among 500",
        app: "dev.simfast.demo",
        moves: &[Launch, Tap("Grid"), Check("Cell 500")],
        pages: || json!({"Demo": [{"kind": "Button", "label": "Grid"}], "Grid": [{"label": "Cell", "cells": 500, "heights": [700]}]}),
    },
];

impl Flow {
    pub fn touches(&self) -> Vec<&'static str> {
        let touched =
            |it: &Move| if let Tap(label) | Fill(label, _) = it { Some(*label) } else { None };
        self.moves.iter().filter_map(touched).collect()
    }

    /// Each input, the reaction and the animation that it causes, and one read. A check needs only
    /// the read that ended the move before.
    pub fn floor_seconds(&self, timings: &Timings) -> f64 {
        let Timings { react_ms, animate_ms, read_ms, simctl_ms, launch_ms, .. } = *timings;
        let ms = |(at, one): (usize, &Move)| match *one {
            Launch => simctl_ms + react_ms + launch_ms + read_ms,
            Tap("Grid") => HOLD_MS + react_ms + animate_ms + GRID_READ_MS,
            Tap(_) => HOLD_MS + react_ms + animate_ms + read_ms,
            Fill(_, text) => {
                let has_keyboard = matches!(self.moves[..at], [.., Fill(..)]);
                let slide = if has_keyboard { 0 } else { animate_ms };
                HOLD_MS + react_ms + slide + KEY_MS * text.len() as u64 + read_ms
            }
            ScrollTo(_, row) => fewest_strokes(row) * (STROKE_MS + read_ms),
            Check(_) => 0,
        };
        self.moves.iter().enumerate().map(ms).sum::<u64>() as f64 / 1e3
    }
}

impl Move {
    pub fn step(self, app: &str) -> String {
        match self {
            Launch => format!("launch {app}"),
            Tap(label) => format!("tap {label}"),
            Fill(label, text) => format!("fill {label} {text}"),
            ScrollTo(label, _) => format!("scroll down --to {label}"),
            Check(label) => format!("assert {label}"),
        }
    }
}

/// Of three quarters of the view each, so that no row is skipped. Others needed 17 or 18 for row 200.
pub fn fewest_strokes(row: u64) -> u64 {
    const ROW: u64 = 52;
    const VIEW: u64 = 724;
    (row * ROW - VIEW).div_ceil(VIEW * 3 / 4)
}
