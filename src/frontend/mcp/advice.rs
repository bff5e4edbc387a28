//! Words advice for an agent that has only the tools.

use super::schemas;
use crate::common::prelude::*;

/// `tool` is the one that was called.
pub fn wording(advice: &Advice, tool: &str) -> String {
    match advice {
        Advice::Step(_) if tool == "batch" => advice.to_string(),
        Advice::Step(_) => format!("the batch step {advice}"),
        Advice::Flag(_) if tool == "batch" => advice.to_string(),
        Advice::Flag(flag) => field_for(flag, tool).unwrap_or(format!("a batch step's {advice}")),
        Advice::Shell(_) => format!("{advice} (a shell command, for the user to run)"),
        Advice::See => "`screen`".into(),
        Advice::SeeMore => "`screen` with find, in or all".into(),
        Advice::Json => "the shell's --format json has them all".into(),
        Advice::Shot => "`screenshot`".into(),
        Advice::Batch => "`batch`".into(),
        Advice::Apps => "`apps`".into(),
        Advice::Status => "`simulators`".into(),
        Advice::Stop => "the user".into(),
        Advice::Boot => "a claim with `simulators`".into(),
        Advice::BootThis(udid) => format!("claim {udid} with `simulators`"),
        Advice::BootAny => "claim one with `simulators`".into(),
        Advice::ClaimFresh => "a fresh claim with `simulators`".into(),
        Advice::Force => "Only the user can override the claim, with --force in a shell".into(),
        Advice::Launch => "call `launch_app`".into(),
        Advice::Relaunch => "call `launch_app` with restart".into(),
        Advice::NameSimulator => {
            "name a simulator with udid, or claim one with `simulators`".into()
        }
        Advice::NameHost => "pass as udid a claim, or".into(),
        Advice::HostAndUdid => "the HOST/UDID that `simulators` lists".into(),
        Advice::ExportVariable => "the user must set it for the MCP server".into(),
    }
}

/// The tool's own field that does what a flag does.
fn field_for(flag: &str, tool: &str) -> Option<String> {
    let (field, value) = match flag {
        "label" => ("nth", ": 1"),
        "points" => ("inline", ""),
        "last" => ("seconds", ":"),
        same => (same, ""),
    };
    let tool = schemas::list().into_iter().find(|it| it.name == tool)?;
    tool.input_schema["properties"].get(field).map(|_| format!("{field}{value}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advice_names_what_the_agent_has_and_other_text_stays() {
        let check = |tool, message: Message, expected: &str| {
            assert_eq!(&*message.worded(|advice| wording(advice, tool)), expected);
        };
        let flags = message![flag("type"), " or ", flag("nth")];
        let mixed = message!["\"`see` --nth\" matches; use ", flags.clone(), ":\n  2 --type"];
        check("tap", mixed, "\"`see` --nth\" matches; use type or nth:\n  2 --type");
        check("tap", message!["unknown variant `fill`"], "unknown variant `fill`");
        check("tap", Advice::BootThis("0A1B".into()).into(), "claim 0A1B with `simulators`");
        check("tap", message![Advice::See, " shows the screen"], "`screen` shows the screen");
        let scroll = step("scroll --to \"Row 9\"");
        check("tap", scroll.into(), "the batch step `scroll --to \"Row 9\"`");
        let install = shell("brew install axe");
        check("tap", install.into(), "`brew install axe` (a shell command, for the user to run)");
        check("scroll", flag("nth").into(), "a batch step's --nth");
        let in_batch = message![flags, ", or ", step("rotate portrait")];
        check("batch", in_batch, "--type or --nth, or `rotate portrait`");
    }
}
