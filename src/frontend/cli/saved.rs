//! `see --from` and `audit --from`, which read a saved tree and need no supervisor.

use super::args::SeeArgs;
use crate::common::prelude::*;
use crate::engine::{Listing, Report, StepOutcome, Timing};
use crate::frontend::caller;
use crate::frontend::output::{self, Format, Output, ReplyContext};
use crate::platform::android::{is_dump, parse_dump};
use crate::platform::ios::{MAX_TREE_BYTES, parse_tree};
use crate::screen::{Search, Snapshot, audit};
use crate::supervisor::{Body, Reply};

pub fn see(file: &Path, args: &SeeArgs, format: Format) -> Result<Output> {
    let search = Search::of(args.find.clone(), args.within.clone())?;
    let (snapshot, timing) = read(file)?;
    let found = search.map(|it| snapshot.search(&it)).transpose()?;
    let listing = Some(Listing { found, ..Listing::of(snapshot.screen) });
    let reply =
        Reply::from(Body::Report(Box::new(Report { listing, timing, ..Report::default() })));
    let context = ReplyContext::Listing { is_saved: true, is_all: args.all };
    Ok(output::answer(&reply.with_ids(args.ids), &context, format))
}

pub fn audit(file: &Path, format: Format) -> Result<Output> {
    let (snapshot, timing) = read(file)?;
    let findings = audit::of_tree(&snapshot);
    let verdict = audit::verdict(&snapshot.screen, &findings, "; contrast needs a device");
    let (effect, failure) = (verdict.clone().ok().map(Into::into), verdict.err());
    let step = StepOutcome {
        step: "audit".into(),
        effect,
        failure: failure.clone(),
        findings,
        ..StepOutcome::default()
    };
    let report = Report { steps: vec![step], failure, timing, ..Report::default() };
    Ok(output::answer(&Body::Report(Box::new(report)).into(), &ReplyContext::Plain, format))
}

fn read(file: &Path) -> Result<(Snapshot, Timing)> {
    let bytes = caller::read_file(file, MAX_TREE_BYTES)?;
    let began = Instant::now();
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let tree = if is_dump(&text) { parse_dump(&text) } else { parse_tree(&text, None) };
    let Some(tree) = tree? else {
        let causes = "an app is starting or the accessibility service is stuck";
        bail!(Unreadable, "the tree is empty or 0 x 0, as it is when {causes}; capture it again");
    };
    Ok((Snapshot::of(tree), Timing { total: began.elapsed(), ..Timing::default() }))
}
