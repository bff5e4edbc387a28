//! `audit`.

use super::shared::prelude::*;
use super::shared::setting::NEW_LAYOUT;
use super::text_size::SIZES;
use crate::device::Setting;
use crate::engine::{CoveredPicture, Exhibits, canvas_of};
use crate::screen::audit::{self, Finding};

pub const SPEC: Spec = Spec {
    about: "Check the screen's accessibility: labels, target sizes, contrast and large text",
    details: "It fails on an error, but not on a warning. `--sizes` also tries the largest text size.",
    usage: "[--sizes | --from FILE]",
    examples: &["simfast audit", "simfast audit --sizes"],
    mcp_usage: "audit [--sizes]",
    flags: &[("sizes", Takes::Nothing), ("from", Takes::Phrase)],
    ..Spec::CHECK
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Audit {
    pub tries_largest_text: bool,
    /// A saved tree, which the command audits with no device.
    pub from: Option<PathBuf>,
}

pub fn parse(operands: &Operands) -> Result<Audit> {
    operands.refuse_words().and(operands.refuse_both("sizes", "from"))?;
    Ok(Audit {
        tries_largest_text: operands.has("sizes"),
        from: operands.value("from").map(PathBuf::from),
    })
}

#[async_trait]
impl Verb for Audit {
    fn print(&self, line: &mut Line) {
        line.flag("--sizes", self.tries_largest_text)
            .value("--from", self.from.as_deref().map(Path::display));
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::NeverMask
    }

    fn acts(&self) -> bool {
        self.tries_largest_text
    }

    fn undo(&self) -> Option<Undo> {
        self.tries_largest_text.then_some(Undo::AsFor("text-size"))
    }

    fn resolve_in_client(&mut self, _: &ClientOptions) -> Result<()> {
        if self.from.is_some() {
            bail!(
                Usage,
                [
                    "a step audits the device; for a saved tree, run ",
                    shell("simfast audit --from FILE")
                ]
            );
        }
        Ok(())
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        let seen = driver.observe(Look::Ready).await?;
        let deadline =
            Patience::of_check(driver, None, Duration::ZERO).deadline(driver, &seen, false);
        let is_loading = |it: &Observation| {
            it.screen().is_splash() || it.screen().elements.iter().any(Element::is_spinner)
        };
        if is_loading(&seen) {
            driver.until(|it| !is_loading(it), deadline).await?;
        }
        let (mut picture, seen) = CoveredPicture::take(driver, false, |_| Vec::new()).await?;
        let (snapshot, png) = (seen.snapshot.clone(), picture.png.clone());
        let measure = move || {
            canvas_of(&png, None, snapshot.screen.bounds)
                .map(|it| audit::of_picture(&snapshot, &it))
        };
        let (mut findings, unmeasured) =
            off_thread(Code::Device, "cannot read the screenshot", measure).await?;
        findings.extend(audit::of_tree(&seen.snapshot));
        if self.tries_largest_text {
            findings.extend(at_largest_text(driver, &seen).await?);
        }
        let findings = audit::grouped(findings);
        let remark = match unmeasured {
            _ if is_loading(&seen) && !seen.screen().elements.is_empty() => {
                "; the screen may still be loading".into()
            }
            0 => String::new(),
            count => format!("; the contrast of {} could not be measured", counted(count, "text")),
        };
        let sizes = if self.tries_largest_text { ", at the largest text size too" } else { "" };
        let mut verdict = audit::verdict(seen.screen(), &findings, &format!("{sizes}{remark}"));
        if verdict.is_ok() && seen.content().all(Element::is_spinner) {
            verdict =
                Err(Code::AssertionFailed.with("the page is empty, so the audit cannot pass"));
        }
        let is_reported = driver.options().lists_each_step && !findings.is_empty();
        if is_reported {
            let boxes = (1..)
                .zip(&findings)
                .flat_map(|(number, it)| it.elements.iter().map(move |it| (number, it.frame)));
            picture = picture.with_boxes(boxes.collect()).await?;
        }
        *driver.exhibits() = Exhibits { picture: is_reported.then_some(picture), findings };
        verdict.map(Effect::from)
    }
}

/// The size is put back whatever happens in between, even if the caller goes away.
async fn at_largest_text(driver: &mut Driver, usual: &Observation) -> Result<Vec<Finding>> {
    let (state, [.., largest]) = (driver.state(), SIZES);
    let unknown = "this simulator does not say what its text size is, so it could not be put back";
    let size = state.read(Setting::TextSize).await?.ok_or(Code::Unsupported.with(unknown))?;
    if size == largest {
        bail!(
            Unsupported,
            ["the text size is the largest already; first run ", step("text-size large")]
        );
    }
    let large = async {
        driver.change_apps(NEW_LAYOUT, state.write(Setting::TextSize, largest)).await?;
        if state.read(Setting::TextSize).await?.is_some_and(|now| now != largest) {
            bail!(
                NotVerified,
                "the device did not take the largest text size; try again once it has finished booting"
            );
        }
        driver.observe(Look::Ready).await
    };
    let large = large.await;
    let put_back = || state.write(Setting::TextSize, &size);
    if let Err(failure) = driver.change_apps(NEW_LAYOUT, put_back()).await {
        return put_back().await.and(Err(failure));
    }
    Ok(audit::of_largest_text(&usual.snapshot, &large?.snapshot))
}
