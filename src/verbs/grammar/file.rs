//! Several steps at once: the arguments of `do`, or a step file. All are checked before any runs.

use super::action::Action;
use super::step::Step;
use super::variables::{Variables, check_name};
use super::{MAX_STEPS, words};
use crate::common::prelude::*;
use crate::screen::Selector;

const MAX_DEPTH: usize = 32;

/// Gives a file's one true path, and its bytes.
pub type ReadFile<'a> = &'a dyn Fn(&Path) -> Result<(PathBuf, Vec<u8>)>;

/// A step file with its includes and variables filled in.
#[derive(Default)]
pub struct Flow {
    pub steps: Vec<Step>,
    /// Where each step is, and through which includes.
    pub places: Vec<String>,
    /// In lower case.
    pub tags: BTreeSet<String>,
    /// Those of its own file and of the included ones.
    pub declared: BTreeSet<String>,
}

struct Loader<'a> {
    read: ReadFile<'a>,
    flow: Flow,
    /// The files that are being read, the outermost first.
    open: Vec<PathBuf>,
    includes: usize,
}

/// A file, and how it was reached.
struct Source<'a> {
    /// `None` for standard input.
    path: Option<&'a Path>,
    chain: &'a str,
}

pub fn parse_batch(lines: &[String]) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    for (number, line) in (1..).zip(lines) {
        Step::parse(line)
            .and_then(|step| append(&mut steps, step))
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
        read: ReadFile,
    ) -> Result<Flow> {
        let open = true_path.into_iter().collect();
        let mut loader = Loader { read, flow: Flow::default(), open, includes: 0 };
        loader.load(&Source { path, chain: "" }, bytes, given)?;
        let named =
            |failure: Failure| path.iter().fold(failure, |it, path| it.prefixed(shown_path(path)));
        refuse_empty(&loader.flow.steps).map(|()| loader.flow).map_err(named)
    }
}

impl Loader<'_> {
    /// Gives the names that the file itself declares.
    fn load(&mut self, source: &Source, bytes: &[u8], given: &Variables) -> Result<Variables> {
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        let text = text.replace("\r\n", "\n");
        let all =
            (1..).zip(text.split(['\n', '\r']).map(str::trim)).filter(|(_, line)| !line.is_empty());
        let (comments, lines): (Vec<_>, Vec<_>) = all.partition(|(_, line)| line.starts_with('#'));
        if source.chain.is_empty() {
            self.flow.tags = comments.iter().flat_map(|(_, line)| tags(line)).collect();
        }
        let mut own = Variables::default();
        for &(number, line) in &lines {
            if malformed && line.contains(char::REPLACEMENT_CHARACTER) || line.contains('\0') {
                bail!(Usage, "{} is not UTF-8 text; save the file as UTF-8", source.place(number));
            }
            if let Some(declaration) = after_keyword("var", line) {
                declare(&mut own, declaration, given)
                    .map_err(|it| it.prefixed(source.place(number)))?;
            }
        }
        self.flow.declared.extend(own.0.keys().cloned());
        let variables = Some(&own).filter(|own| !own.0.is_empty());
        for (number, line) in lines.iter().filter(|_| variables.is_some()) {
            refuse_shell_habits(line, &own).map_err(|it| it.prefixed(source.place(*number)))?;
        }
        for (number, line) in
            lines.into_iter().filter(|(_, line)| after_keyword("var", line).is_none())
        {
            let place = source.place(number);
            match after_keyword("include", line) {
                Some(operands) => self.include(source, &place, operands, variables, given)?,
                None => {
                    let step = Step::parse_with(line, variables).map(|step| source.anchored(step));
                    step.and_then(|step| append(&mut self.flow.steps, step))
                        .map_err(|it| it.prefixed(&place))?;
                    self.flow.places.push(place);
                }
            }
        }
        Ok(own)
    }

    fn include(
        &mut self,
        source: &Source,
        place: &str,
        operands: &str,
        own: Option<&Variables>,
        given: &Variables,
    ) -> Result<()> {
        let opened = (|| {
            let expand = |word: &String| own.map_or(Ok(word.clone()), |own| own.expand(word));
            let words: Vec<String> =
                words::split_assignments(operands).iter().map(expand).collect::<Result<_>>()?;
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
        let layers = [Some(given), own, Some(&passed)].into_iter().flatten();
        let inherited = Variables(layers.flat_map(|it| it.0.clone()).collect());
        let chain = format!(", included from {place}");
        let declared =
            self.load(&Source { path: Some(&path), chain: &chain }, &bytes, &inherited)?;
        if let Some(stray) = passed.0.keys().find(|name| !declared.0.contains_key(*name)) {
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

    /// A baseline belongs with its flow, wherever that is run from.
    fn anchored(&self, mut step: Step) -> Step {
        if let Action::Shot(shot) = &mut step.action
            && let Some(comparison) = &mut shot.comparison
        {
            comparison.baseline.path = self.beside(&comparison.baseline.path);
        }
        step
    }
}

/// Taken as text, these would let `assert --gone` pass. A file with no variables must stay literal.
fn refuse_shell_habits(line: &str, own: &Variables) -> Result<()> {
    for word in words::split(line).iter().filter(|it| !it.quoted) {
        if word.text == "#" {
            bail!(
                Usage,
                "a comment needs a line of its own; if the # is text, put the text in quotes"
            );
        }
        if let Some(name) = word.text.strip_prefix('$').filter(|it| own.0.contains_key(*it)) {
            bail!(
                Usage,
                "write ${{{name}}} for the variable, or put ${name} in quotes if it is text"
            );
        }
    }
    Ok(())
}

fn after_keyword<'a>(keyword: &str, line: &'a str) -> Option<&'a str> {
    let (first, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    first.eq_ignore_ascii_case(keyword).then(|| rest.trim())
}

fn declare(own: &mut Variables, declaration: &str, given: &Variables) -> Result<()> {
    let (name, default) = declaration.split_once(char::is_whitespace).unwrap_or((declaration, ""));
    if name.contains('=') || default.trim().starts_with("= ") {
        let name = name.split('=').next().unwrap_or_default();
        bail!(Usage, "write `var {} DEFAULT`, with no `=`", one_line(name));
    }
    check_name(name)?;
    let value = match (given.0.get(name), default.trim()) {
        _ if own.0.contains_key(name) => bail!(Usage, "{name} is declared twice"),
        (Some(value), _) => value.clone(),
        (None, "") => {
            bail!(Usage, "{name} has no default; give it with -e {name}=VALUE, or on the include")
        }
        (None, default) => own.expand(words::unquoted(default))?,
    };
    own.0.insert(name.into(), value);
    Ok(())
}

fn tags(comment: &str) -> Vec<String> {
    let comment = comment.trim_start_matches('#').to_lowercase();
    let (heading, list) = comment.split_once(':').unwrap_or_default();
    let words = list.split(|c: char| c.is_whitespace() || ",;@".contains(c));
    let is_tag = |word: &&str| matches!(heading.trim(), "tags" | "tag") && !word.is_empty();
    words.filter(is_tag).map(String::from).collect()
}

fn append(steps: &mut Vec<Step>, mut step: Step) -> Result<()> {
    if steps.len() == MAX_STEPS {
        bail!(
            Limit,
            ["there are more steps than the limit of 1,000 in one ", Advice::Batch, "; split them"]
        );
    }
    let targets = [step.action.target(), step.action.other_target_mut().cloned()];
    if targets.iter().flatten().any(|it| matches!(it.selector, Selector::Index(_)))
        && !steps.is_empty()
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
