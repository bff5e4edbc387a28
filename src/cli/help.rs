//! The help that is not about one command or step.

pub const OVERVIEW: &str = "\
Examples:
  simfast see
  simfast tap General
  simfast --virtual do \"launch com.apple.Preferences\" \"tap General\"

Exit status: 0 done, 1 failed, 2 wrong usage.";

pub const STEP_FLAGS: &str = "\
A TARGET is an index from the last listing, a label, #identifier or X,Y. Narrow it with --near LABEL,
--type T or --nth N; --label makes digits a label. --exact takes no partial match, and --regex
takes a regular expression.

Every step takes --no-see (print no listing), --confirm (also require two equal reads) and
--settle MS (wait a fixed time instead of adaptively). With --escapes, its text may hold \\n, \\t
and \\uXXXX.";
