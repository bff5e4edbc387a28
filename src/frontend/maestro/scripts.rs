//! One flow's JavaScript. It has a thread of its own, since `http` blocks, and other flows must go on.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::{LazyLock, mpsc};
use std::time;

use regex::Regex;
use rquickjs::{CatchResultExt, Function, Runtime};

use super::{faker, http};
use crate::common::prelude::*;
use crate::device::System;
use crate::engine::is_name_of_secret;

/// An expression runs to the last `}` before the next `$`.
static EXPRESSION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\\?)\$\{([^$]*)\}").expect("the pattern is well formed"));
/// QuickJS has no `Intl`, and would pass over a locale in silence.
static NEEDS_INTL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\bIntl\.[A-Z]\w+\(|\.toLocale(Date|Time)?String\(\s*[^\s)]")
        .expect("the pattern is well formed")
});
const THREAD_STACK_BYTES: usize = 16 << 20;
const MOST_LOG_LINES: usize = 200;
/// Of one script. A long list of records could have a token in each.
const MOST_SECRETS: usize = 200;

#[derive(Clone, Copy)]
pub struct Limits {
    /// For one script, apart from its requests.
    pub time: Duration,
    pub memory_bytes: usize,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { time: Duration::from_secs(120), memory_bytes: 256 << 20 }
    }
}

/// What `prelude.js` is asked to do.
#[derive(Serialize)]
pub struct Job {
    pub source: String,
    pub kind: Kind,
    pub env: BTreeMap<String, String>,
    pub copied: Option<String>,
    /// Where the files are that it uploads.
    #[serde(skip)]
    pub folder: PathBuf,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Check,
    Expression,
    File,
}

/// What a script has left besides its value.
#[derive(Default)]
pub struct Traces {
    pub log: Vec<String>,
    /// The texts under keys that are named like secrets, in `output` and in requests and responses.
    pub secrets: Vec<String>,
}

type Outcome = (Result<String>, Traces);

pub struct Scripts(mpsc::Sender<(Job, mpsc::Sender<Outcome>)>);

/// What the engine's own functions share with the job that is running.
#[derive(Default)]
struct Shared {
    deadline: Cell<Option<time::Instant>>,
    folder: RefCell<PathBuf>,
    traces: RefCell<Traces>,
}

pub fn expressions(text: &str) -> impl Iterator<Item = &str> {
    pieces(text).into_iter().filter_map(Result::ok)
}

/// The expressions of a text, and the plain text between them.
pub fn pieces(text: &str) -> Vec<Result<&str, &str>> {
    let (mut all, mut from) = (Vec::new(), 0);
    for found in EXPRESSION.captures_iter(text) {
        let (whole, [escape, source]) = found.extract();
        let start = found.get(0).map_or(0, |it| it.start());
        all.extend([
            Err(&text[from..start]),
            if escape.is_empty() { Ok(source) } else { Err(&whole[1..]) },
        ]);
        from = start + whole.len();
    }
    all.push(Err(&text[from..]));
    all
}

impl Scripts {
    pub fn start(platform: System, limits: Limits) -> Result<Scripts> {
        let (jobs, queue) = mpsc::channel();
        let thread = std::thread::Builder::new().stack_size(THREAD_STACK_BYTES);
        let serve = move || serve(&queue, platform, limits).unwrap_or_else(|why| warn!("{why}"));
        thread.spawn(serve).context(Code::Supervisor, "cannot start the JavaScript engine")?;
        Ok(Scripts(jobs))
    }

    /// Compiles a script, and runs none of it.
    pub fn check(&self, source: &str) -> Result<()> {
        faker::check(source)?;
        if NEEDS_INTL.is_match(source) {
            bail!(
                Usage,
                "formatting for a locale needs `Intl`, which is not supported; build the text from its parts"
            );
        }
        let (env, folder) = Default::default();
        self.submit(Job { source: source.into(), kind: Kind::Check, env, copied: None, folder })()
            .0
            .map(drop)
    }

    pub async fn run(&self, job: Job) -> Outcome {
        tokio::task::spawn_blocking(self.submit(job)).await.unwrap_or_else(|_| stopped())
    }

    /// Gives the wait for its outcome.
    fn submit(&self, job: Job) -> impl FnOnce() -> Outcome + use<> {
        let (answer, outcome) = mpsc::channel();
        _ = self.0.send((job, answer));
        move || outcome.recv().unwrap_or_else(|_| stopped())
    }
}

fn stopped() -> Outcome {
    (Err(Code::Usage.with("the JavaScript engine has stopped")), Traces::default())
}

fn serve(
    queue: &mpsc::Receiver<(Job, mpsc::Sender<Outcome>)>,
    platform: System,
    limits: Limits,
) -> rquickjs::Result<()> {
    let (runtime, shared) = (Runtime::new()?, Rc::new(Shared::default()));
    runtime.set_memory_limit(limits.memory_bytes);
    runtime.set_max_stack_size(THREAD_STACK_BYTES / 2);
    let (for_clock, for_calls) = (shared.clone(), shared.clone());
    runtime.set_interrupt_handler(Some(Box::new(move || for_clock.is_late())));
    rquickjs::Context::full(&runtime)?.with(|engine| {
        let host = Function::new(engine.clone(), move |name: String, arguments: String| {
            let arguments = serde_json::from_str::<Vec<Value>>(&arguments).unwrap_or_default();
            match for_calls.call(&name, &arguments) {
                Ok(value) => json!({"value": value}).to_string(),
                Err(why) => json!({"error": why.to_string()}).to_string(),
            }
        })?;
        let run: Function = engine
            .eval::<Function, _>(include_str!("prelude.js"))?
            .call((host, platform.word()))?;
        for (job, answer) in queue {
            shared.deadline.set(Some(time::Instant::now() + limits.time));
            shared.folder.replace(job.folder.clone());
            let said = run.call::<_, String>((json!(job).to_string(),)).catch(&engine);
            let said = said.map(|it| serde_json::from_str(&it).unwrap_or(Value::Null));
            let over = |limit: String| {
                Err(Code::Limit.with(format!("the script is over the limit of {limit}")))
            };
            let value = match said.as_ref().map(|it| (it["value"].as_str(), it["error"].as_str())) {
                Ok((Some(value), _)) => Ok(value.into()),
                Ok((_, Some(why))) if !why.contains("out of memory") => {
                    Err(Code::Usage.with(one_line(why)))
                }
                _ if shared.is_late() => over(format!("{} s", limits.time.as_secs())),
                _ => over(format!("{} MiB of memory", limits.memory_bytes >> 20)),
            };
            _ = answer.send((value, shared.traces.take()));
        }
        Ok(())
    })
}

impl Shared {
    fn is_late(&self) -> bool {
        self.deadline.get().is_some_and(|it| time::Instant::now() >= it)
    }

    fn note_secrets(&self, value: &Value) {
        // Page objects keep labels and identifiers under such keys: `password: "Your password"`.
        let is_label = |it: &str| is_name_of_secret(it) && !it.contains(char::is_numeric);
        value.as_array().into_iter().flatten().for_each(|it| self.note_secrets(it));
        for (key, value) in value.as_object().into_iter().flatten() {
            let secret = value.as_str().filter(|it| is_name_of_secret(key) && !is_label(it));
            let secrets = &mut self.traces.borrow_mut().secrets;
            secrets.extend(secret.filter(|_| secrets.len() < MOST_SECRETS).map(String::from));
        }
        value.as_object().into_iter().flatten().for_each(|it| self.note_secrets(it.1));
    }

    fn call(&self, name: &str, arguments: &[Value]) -> Result<Value> {
        let text = |at: usize| arguments.get(at).and_then(Value::as_str).unwrap_or_default();
        match name {
            "faker" => faker::value(text(0), text(1), arguments.get(2..).unwrap_or_default()),
            "http" => {
                let (began, options) =
                    (time::Instant::now(), arguments.get(2).unwrap_or(&Value::Null));
                let response = http::request(text(0), text(1), options, &self.folder.borrow());
                self.deadline.set(self.deadline.get().map(|it| it + began.elapsed()));
                for whole in response.iter().chain([options]) {
                    self.note_secrets(whole);
                    let body = whole["body"].as_str().and_then(|it| serde_json::from_str(it).ok());
                    body.iter().for_each(|it| self.note_secrets(it));
                }
                response
            }
            "output" => {
                arguments.iter().for_each(|it| self.note_secrets(it));
                Ok(Value::Null)
            }
            _ => {
                let log = &mut self.traces.borrow_mut().log;
                let has_room = log.len() < MOST_LOG_LINES;
                log.extend(has_room.then(|| format!("{:.2000}", one_line(text(0)))));
                Ok(Value::Null)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_is_ended_at_its_limits() {
        let limits = Limits { time: Duration::from_secs(1), memory_bytes: 8 << 20 };
        let scripts = Scripts::start(System::Ios, limits).unwrap();
        for (source, why) in [
            ("while (true) try { while (true); } catch {}", "limit of 1 s"),
            (
                "let all = []; while (true) all.push('x'.repeat(1e5) + all.length)",
                "8 MiB of memory",
            ),
            ("const f = () => f() + 1; f()", "stack"),
            ("let a;\nlet b;\na.b", "line 3: TypeError"),
            ("let a;\nlet b;\njson('<html>')", "line 3: SyntaxError: json() was given no JSON"),
        ] {
            let (env, folder) = Default::default();
            let job = Job { source: source.into(), kind: Kind::File, env, copied: None, folder };
            let failure = scripts.submit(job)().0.unwrap_err().to_string();
            assert!(failure.contains(why), "{failure}");
        }
    }
}
