//! Several steps at once: the arguments of `do`, or a step file. All are checked before any runs.

use super::action::Action;
use super::branches::{self, Keyword, Outline, Statement, WhichPlatform, after_keyword};
use super::late_step::{self, LateStep};
use super::step::{Step, check_size};
use super::variables::{Variables, check_name, mistakes};
use super::{MAX_STEP_BYTES, MAX_STEPS, words};
use crate::common::prelude::*;
use crate::engine::is_name_of_secret;
use crate::screen::Selector;
use crate::verbs::read::Read;

const RANDOM: &str = "RANDOM";
const MAX_DEPTH: usize = 32;
/// Of a flow with all its includes.
pub const MAX_FLOW_BYTES: usize = MAX_STEPS * MAX_STEP_BYTES;
const MAX_LINES: usize = 100_000;
const MAX_VARIABLES: usize = 1000;
/// Of the values of all the variables that one file can use.
const MAX_VALUE_BYTES: usize = 1 << 20;

/// Gives a file's one true path, and its bytes.
pub type ReadFile<'a> = &'a dyn Fn(&Path) -> Result<(PathBuf, Vec<u8>)>;

/// A step file with its includes and variables filled in.
#[derive(Default)]
pub struct Flow {
    /// Each of its steps and conditions once, in the order of the lines.
    pub steps: Vec<Step>,
    pub statements: Vec<Statement>,
    /// By their place among the steps, which hold only samples of them.
    pub(super) late: BTreeMap<usize, LateStep>,
    /// Where each step is, and through which includes.
    pub places: Vec<String>,
    /// In lower case.
    pub tags: BTreeSet<String>,
    /// Those of its own file and of the included ones.
    pub declared: BTreeSet<String>,
    /// The values of the variables that are named as secrets are.
    pub(super) secret_values: Vec<String>,
    /// What parses, but must be written another way before the flow may run. Each gives its place.
    pub mistakes: Vec<String>,
}

struct Loader<'a> {
    read: ReadFile<'a>,
    platform: WhichPlatform<'a>,
    flow: Flow,
    outline: Outline,
    /// The variables that need no `var`.
    built_in: Variables,
    /// The files that are being read, the outermost first.
    open: Vec<PathBuf>,
    includes: usize,
    bytes_read: usize,
    lines_read: usize,
}

/// A file, and how it was reached.
struct Source<'a> {
    /// `None` for standard input.
    path: Option<&'a Path>,
    chain: &'a str,
}

/// The variables that a file is read with, and those that it leaves to the file that included it.
#[derive(Default)]
struct Scope {
    /// From `-e` and the files that include this one. They replace its defaults.
    given: Variables,
    /// From files that were included earlier. They only stand in where there is no default.
    earlier: Variables,
    own: Variables,
    included: Variables,
}

pub fn parse_batch(lines: &[String]) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    for (number, line) in (1..).zip(lines) {
        Step::parse(line)
            .and_then(|step| step.refuse_variable().and_then(|()| append(&mut steps, step, false)))
            .map_err(|it| it.prefixed(format!("step {number}")))?;
    }
    refuse_empty(&steps).map(|()| steps)
}

impl Flow {
    /// One step a line. Blank lines, and lines that start with `#`, are passed over.
    pub fn parse(
        path: Option<&Path>,
        (true_path, bytes): (Option<PathBuf>, &[u8]),
        given: &Variables,
        platform: WhichPlatform,
        read: ReadFile,
    ) -> Result<Flow> {
        let open = true_path.into_iter().collect();
        let random = given.0.get(RANDOM).cloned();
        let random = random.unwrap_or_else(|| fastrand::u32(10_000_000..100_000_000).to_string());
        let mut loader = Loader {
            outline: Outline::default(),
            built_in: Variables([(RANDOM.into(), random)].into()),
            read,
            platform,
            flow: Flow::default(),
            open,
            includes: 0,
            bytes_read: 0,
            lines_read: 0,
        };
        loader.load(
            &Source { path, chain: "" },
            bytes,
            &mut Scope { given: given.clone(), ..Scope::default() },
        )?;
        let named =
            |failure: Failure| path.iter().fold(failure, |it, path| it.prefixed(shown_path(path)));
        loader.flow.statements = loader.outline.statements;
        loader.flow.declared.insert(RANDOM.into());
        refuse_empty(&loader.flow.steps).map(|()| loader.flow).map_err(named)
    }

    /// A step, with what `read` has kept so far.
    pub fn step(&self, number: usize, read: &Variables) -> Result<Step> {
        let Some(late) = self.late.get(&number) else { return Ok(self.steps[number].clone()) };
        let step = late.step(read).map_err(|it| it.prefixed(&self.places[number]))?;
        Ok(anchored(step, &late.folder))
    }

    /// The steps that are known in full before the run.
    pub fn known_steps(&self) -> impl Iterator<Item = (&Step, &String)> {
        let all = self.steps.iter().zip(&self.places).enumerate();
        all.filter(|(number, _)| !self.late.contains_key(number)).map(|it| it.1)
    }
}

impl Loader<'_> {
    fn load(&mut self, source: &Source, bytes: &[u8], scope: &mut Scope) -> Result<()> {
        scope.included = self.built_in.clone();
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        let text = text.replace("\r\n", "\n");
        self.bytes_read += bytes.len();
        self.lines_read += text.split(['\n', '\r']).count();
        if self.bytes_read > MAX_FLOW_BYTES || self.lines_read > MAX_LINES {
            bail!(
                Limit,
                "{}: the flow is over the limit of 100,000 lines or 62 MiB, with its includes",
                source.place(1)
            );
        }
        let all =
            (1..).zip(text.split(['\n', '\r']).map(str::trim)).filter(|(_, line)| !line.is_empty());
        let (comments, lines): (Vec<_>, Vec<_>) = all.partition(|(_, line)| line.starts_with('#'));
        if source.chain.is_empty() {
            self.flow.tags = comments.iter().flat_map(|(_, line)| tags(line)).collect();
        }
        let [lines, for_others] = branches::sort(lines, self.platform)
            .map_err(|(number, why)| why.prefixed(source.place(number)))?;
        // One command line can then serve both platforms.
        let declarations = for_others.iter().filter_map(|(_, line)| after_keyword("var", line));
        self.flow
            .declared
            .extend(declarations.filter_map(|it| it.split_whitespace().next()).map_into());
        // A `var` holds for the whole file, unless it needs a variable that an include brings.
        let mut declared_early = BTreeSet::new();
        for &(number, line) in &lines {
            if malformed && line.contains(char::REPLACEMENT_CHARACTER) || line.contains('\0') {
                bail!(Usage, "{} is not UTF-8 text; save the file as UTF-8", source.place(number));
            }
            check_size(line.len()).map_err(|it| it.prefixed(source.place(number)))?;
            match after_keyword("var", line).map(|it| scope.declare(it)) {
                Some(Ok(())) => _ = declared_early.insert(number),
                Some(Err(why)) if why.code == Code::Limit => {
                    return Err(why.prefixed(source.place(number)));
                }
                _ => {}
            }
        }
        let mut variables = scope.visible();
        for (number, line) in lines {
            let place = source.place(number);
            let found = mistakes(line, Some(&variables));
            if let Some(declaration) = after_keyword("var", line) {
                if !declared_early.contains(&number) {
                    scope.declare(declaration).map_err(|it| it.prefixed(&place))?;
                    variables = scope.visible();
                }
            } else if let Some(operands) = after_keyword("include", line) {
                variables.refuse_undeclared(operands).map_err(|it| it.prefixed(&place))?;
                self.include(source, &place, operands, scope)?;
                variables = scope.visible();
            } else {
                let why = |failure| found.first().map_or(failure, |it| Code::Usage.with(&**it));
                self.statement(source, line, &variables, &place)
                    .map_err(|it| why(it).prefixed(&place))?;
                let last =
                    self.flow.steps.last().filter(|_| self.flow.places.last() == Some(&place));
                if let Some(Step {
                    action: Action::Read(Read { variable: Some(name), .. }), ..
                }) = last
                {
                    scope.keep_read(name).map_err(|it| it.prefixed(&place))?;
                    variables = scope.visible();
                }
            }
            self.flow.mistakes.extend(found.iter().map(|it| format!("{place}: {it}")));
        }
        self.flow.declared.extend(scope.own.0.keys().cloned());
        let secrets = scope.own.0.iter().filter(|(name, _)| is_name_of_secret(name));
        self.flow.secret_values.extend(secrets.map(|(_, value)| value.clone()));
        Ok(())
    }

    fn statement(
        &mut self,
        source: &Source,
        line: &str,
        variables: &Variables,
        place: &str,
    ) -> Result<()> {
        let (keyword, number) = (Keyword::of(line)?, self.flow.steps.len());
        let step_line = match keyword {
            None => Some(line.to_owned()),
            Some(Keyword::If(condition) | Keyword::Repeat(_, Some(condition))) => {
                Some(format!("assert {condition}"))
            }
            Some(_) => None,
        };
        match &keyword {
            Some(keyword) => self.outline.follow(keyword, number),
            None => self.outline.add(Statement::Step(number)),
        }
        let Some(line) = step_line else { return Ok(()) };
        let folder = source.beside("".as_ref());
        let late = LateStep::of(&line, variables, folder.clone());
        let step = late
            .as_ref()
            .map_or_else(|| Step::parse_with(&line, Some(variables)), LateStep::sample)?;
        append(&mut self.flow.steps, anchored(step, &folder), self.outline.is_in_block())?;
        self.flow.late.extend(late.map(|it| (number, it)));
        self.flow.places.push(place.into());
        Ok(())
    }

    fn include(
        &mut self,
        source: &Source,
        place: &str,
        operands: &str,
        scope: &mut Scope,
    ) -> Result<()> {
        let opened = (|| {
            let variables = scope.visible();
            // This checks the size of all the words together.
            variables.expand(operands)?;
            let words: Vec<_> = words::split_assignments(operands)
                .iter()
                .map(|it| variables.expand(it))
                .try_collect()?;
            let [file, assignments @ ..] = &words[..] else { bail!(Usage, "include needs a file") };
            let path = source.beside(file.as_ref());
            let passed = Variables::from_assignments(assignments.iter().map(String::as_str))?;
            let (true_path, bytes) = (self.read)(&path)?;
            self.includes += 1;
            if self.open.contains(&true_path) {
                let path = shown_path(&path);
                bail!(Usage, "{path} includes itself; take one include out of the cycle");
            }
            if self.includes > MAX_STEPS || self.open.len() > MAX_DEPTH {
                bail!(
                    Limit,
                    "there are more includes than the limit of 1,000, or of {MAX_DEPTH} within one another"
                );
            }
            self.open.push(true_path);
            Ok((path, bytes, passed))
        })();
        let (path, bytes, passed) = opened.map_err(|it: Failure| it.prefixed(place))?;
        let given = merged([&scope.given, &scope.own, &passed]);
        let mut inner =
            Scope { given, earlier: merged([&scope.earlier, &scope.included]), ..Scope::default() };
        let chain = format!(", included from {place}");
        self.load(&Source { path: Some(&path), chain: &chain }, &bytes, &mut inner)?;
        scope.included.0.extend(inner.visible().0);
        scope.check_size().map_err(|it| it.prefixed(place))?;
        if let Some(stray) = passed.0.keys().find(|name| !inner.own.0.contains_key(*name)) {
            bail!(Usage, "{place}: {} declares no variable {}", shown_path(&path), quoted(stray));
        }
        self.open.pop();
        Ok(())
    }
}

impl Source<'_> {
    fn place(&self, line: usize) -> String {
        self.path.map_or(format!("line {line}"), |path| {
            format!("{}:{line}{}", shown_path(path), self.chain)
        })
    }

    fn beside(&self, path: &Path) -> PathBuf {
        self.path.and_then(Path::parent).map_or(path.into(), |folder| folder.join(path))
    }
}

/// A baseline belongs with its flow, wherever that is run from.
fn anchored(mut step: Step, folder: &Path) -> Step {
    if let Action::Shot(shot) = &mut step.action
        && let Some(comparison) = &mut shot.comparison
    {
        comparison.baseline.path = folder.join(&comparison.baseline.path);
    }
    step
}

impl Scope {
    fn visible(&self) -> Variables {
        merged([&self.included, &self.own])
    }

    /// A loop would otherwise use the `var`'s value on some lines, and what was read on others.
    fn keep_read(&mut self, name: &str) -> Result<()> {
        let mark = late_step::mark(name);
        if self.visible().0.get(name).is_some_and(|it| *it != mark) {
            bail!(Usage, "{name} is a variable already; give `read` a name of its own");
        }
        self.included.0.insert(name.into(), mark);
        self.check_size()
    }

    fn declare(&mut self, declaration: &str) -> Result<()> {
        let (name, default) =
            declaration.split_once(char::is_whitespace).unwrap_or((declaration, ""));
        if name.contains('=') || default.trim().starts_with("= ") {
            let name = name.split('=').next().unwrap_or_default();
            bail!(Usage, "write `var {} DEFAULT`, with no `=`", one_line(name));
        }
        check_name(name)?;
        let earlier = self.included.0.get(name).or(self.earlier.0.get(name));
        let value = match (self.given.0.get(name), default.trim(), earlier) {
            _ if self.own.0.contains_key(name) => bail!(Usage, "{name} is declared twice"),
            (Some(value), ..) | (None, "", Some(value)) => value.clone(),
            (None, "", None) => bail!(
                Usage,
                "{name} has no default; give it with -e {name}=VALUE, or on the include"
            ),
            (None, default, _) if default.contains("${") => {
                let variables = self.visible();
                variables
                    .refuse_undeclared(default)
                    .and(variables.expand(words::unquoted(default)))?
            }
            (None, default, _) => words::unquoted(default).into(),
        };
        self.own.0.insert(name.into(), value);
        self.check_size()
    }

    fn check_size(&self) -> Result<()> {
        let values = || self.own.0.values().chain(self.included.0.values());
        if values().count() > MAX_VARIABLES
            || values().map(String::len).sum::<usize>() > MAX_VALUE_BYTES
        {
            bail!(
                Limit,
                "there are more variables than the limit of 1,000, or of 1 MiB for their values"
            );
        }
        Ok(())
    }
}

/// A later layer replaces an earlier one's values.
fn merged<const N: usize>(layers: [&Variables; N]) -> Variables {
    Variables(layers.into_iter().flat_map(|it| it.0.clone()).collect())
}

fn tags(comment: &str) -> Vec<String> {
    let comment = comment.trim_start_matches('#').to_lowercase();
    let (heading, list) = comment.split_once(':').unwrap_or_default();
    let words = list.split(|c: char| c.is_whitespace() || ",;@".contains(c));
    let is_tag = |word: &&str| matches!(heading.trim(), "tags" | "tag") && !word.is_empty();
    words.filter(is_tag).map(String::from).collect()
}

fn append(steps: &mut Vec<Step>, mut step: Step, is_in_block: bool) -> Result<()> {
    if steps.len() == MAX_STEPS {
        bail!(
            Limit,
            [
                "there are more steps than the limit of 1,000 in one flow or ",
                Advice::Batch,
                "; split them"
            ]
        );
    }
    let targets = [step.action.target(), step.action.other_target_mut().cloned()];
    if targets.iter().flatten().any(|it| matches!(it.selector, Selector::Index(_)))
        && (is_in_block || !steps.is_empty())
    {
        bail!(
            Usage,
            "an index is valid in the first step only, as the screen changes after it; use a label, with --label if it is a number"
        );
    }
    steps.push(step);
    Ok(())
}

fn refuse_empty(steps: &[Step]) -> Result<()> {
    if steps.is_empty() {
        bail!(Usage, "there are no steps to do");
    }
    Ok(())
}
