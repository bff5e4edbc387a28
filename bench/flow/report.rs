//! The results, as data and as a table.

use serde::Serialize;

use crate::Result;
use crate::flows::Flow;
use crate::kit::measure::{self, Summary};
use crate::kit::tokens;
use crate::meter::Meter;
use crate::methods::Method;
use crate::stage::{Simulation, Stage};

#[derive(Serialize)]
pub struct Report<'a> {
    /// Null for a real simulator, which also has no known floor.
    pub virtual_device: Option<&'a Simulation>,
    pub floor_seconds: Option<f64>,
    udid: &'a str,
    machine: String,
    pub flow: &'static str,
    steps: Vec<String>,
    runs: u32,
    tokenizer: &'static str,
    llm_seconds: f64,
    pub methods: Vec<Row>,
}

#[derive(Serialize)]
pub struct Row {
    #[serde(flatten)]
    pub method: &'static Method,
    pub skipped: Option<String>,
    pub failures: Vec<String>,
    /// Of the runs that did not fail, if there are any.
    pub figures: Option<Figures>,
    #[serde(skip)]
    meters: Vec<Meter>,
}

#[derive(Serialize)]
pub struct Figures {
    pub tool_seconds: Summary,
    pub calls: Summary,
    pub tokens: Summary,
    pub modelled_seconds: Summary,
}

impl Row {
    pub fn new(method: &'static Method) -> Row {
        Row { method, skipped: None, failures: Vec::new(), figures: None, meters: Vec::new() }
    }

    pub fn add(&mut self, run: Result<Meter>) {
        match run {
            Ok(meter) => self.meters.push(meter),
            Err(error) => self.failures.push(error.to_string()),
        }
    }

    fn summed_up(self, llm_seconds: f64) -> Row {
        let summary = |figure: &dyn Fn(&Meter) -> f64| Summary::of(self.meters.iter().map(figure));
        let figures = (!self.meters.is_empty()).then(|| Figures {
            tool_seconds: summary(&|it| it.time.as_secs_f64()),
            calls: summary(&|it| it.calls as f64),
            tokens: summary(&|it| it.tokens as f64),
            modelled_seconds: summary(&|it| it.time.as_secs_f64() + it.calls as f64 * llm_seconds),
        });
        Row { figures, ..self }
    }
}

impl Report<'_> {
    pub fn new<'a>(
        stage: &'a Stage,
        flow: &Flow,
        rows: Vec<Row>,
        runs: u32,
        llm_seconds: f64,
    ) -> Report<'a> {
        Report {
            virtual_device: stage.simulation.as_ref(),
            floor_seconds: stage.simulation.as_ref().map(|it| flow.floor_seconds(&it.timings)),
            udid: &stage.udid,
            machine: measure::machine(),
            flow: flow.name,
            steps: flow.moves.iter().map(|it| it.step(flow.app)).collect(),
            runs,
            tokenizer: tokens::TOKENIZER,
            llm_seconds,
            methods: rows.into_iter().map(|row| row.summed_up(llm_seconds)).collect(),
        }
    }

    pub fn measured(&self) -> impl Iterator<Item = (&Method, &Figures)> {
        self.methods.iter().filter_map(|row| Some((row.method, row.figures.as_ref()?)))
    }

    pub fn print(&self) {
        match self.virtual_device {
            Some(device) => println!("{}\n{}", measure::VIRTUAL, serde_json::json!(device)),
            None => println!("Simulator {}", self.udid),
        }
        let Report { machine, runs, tokenizer, llm_seconds, .. } = self;
        println!("{machine}. Median (least to most) of {runs} runs of {}.", self.steps.join(", "));
        println!("Text is counted with {tokenizer}. The model takes {llm_seconds} s a call.\n");
        print_line(["method", "tool seconds", "x floor", "calls", "tokens", "modelled seconds"]);
        for (method, Figures { tool_seconds, calls, tokens, modelled_seconds }) in self.measured() {
            let ratio = self.floor_seconds.map(|floor| tool_seconds.median / floor);
            print_line([
                method.name,
                &format!("{tool_seconds:.2}"),
                &ratio.map_or("-".into(), |ratio| format!("{ratio:.2}")),
                &calls.to_string(),
                &tokens.to_string(),
                &format!("{modelled_seconds:.1}"),
            ]);
        }
        if let Some(floor) = self.floor_seconds {
            print_line(["The device's floor", &format!("{floor:.2}"), "1.00", "-", "-", "-"]);
        }
        println!();
        for Row { method, skipped, failures, .. } in &self.methods {
            skipped.iter().for_each(|why| println!("{}: left out, as {why}", method.name));
            failures.iter().for_each(|why| println!("{}: a run FAILED: {why}", method.name));
        }
    }
}

fn print_line([name, time, ratio, calls, tokens, modelled]: [&str; 6]) {
    println!("{name:<35}{time:<24}{ratio:<9}{calls:<7}{tokens:<21}{modelled}");
}
