//! Keeps a text answer within a number of tokens. A real tokenizer takes longer to load than a step
//! takes to run, so the count is an estimate, which errs on the high side.

use itertools::Itertools;

/// The most that a text answer costs by default.
pub const MOST_TOKENS: usize = 1200;

/// A line's tokens, with its line end.
pub fn tokens(line: &str) -> usize {
    let is_consonant = |c: char| c.is_ascii_alphabetic() && !"aeiouyAEIOUY".contains(c);
    // A word costs a token for its first letter, and a share of one for each further letter.
    let twelfths = |(first, second, before, c): (char, char, char, char)| match c {
        ' ' => 0,
        // Four consonants in a row mark a random code, which costs far more than a word.
        _ if [first, second, before, c].into_iter().all(is_consonant) => 21,
        'a'..='z' if before.is_ascii_alphabetic() => 2,
        'A'..='Z' if before.is_ascii_uppercase() => 6,
        '0'..='9' if before.is_ascii_digit() => 3,
        '0'..='9' if before == ' ' => 24,
        _ if c.is_ascii() => 12,
        // Tokenizers know the letters of the common scripts. Any other character can cost a token for each byte.
        '\u{B7}'..='\u{17F}' | '\u{386}'..='\u{45F}' | '\u{531}'..='\u{6FF}' => 7,
        '\u{900}'..='\u{E7F}' | '\u{1E00}'..='\u{1EFF}' | '\u{2013}'..='\u{2026}' => 14,
        '\u{3000}'..='\u{30FF}' | '\u{AC00}'..='\u{D7A3}' => 14,
        '\u{4E00}'..='\u{9FFF}' => 20,
        _ => 12 * c.len_utf8(),
    };
    let windows = ['\n'; 3].into_iter().chain(line.chars()).tuple_windows();
    1 + windows.map(twelfths).sum::<usize>().div_ceil(12)
}

pub fn of_all(lines: impl IntoIterator<Item: AsRef<str>>) -> usize {
    lines.into_iter().map(|it| tokens(it.as_ref())).sum()
}

pub fn shortened(line: String, room: usize) -> String {
    let ends = line.char_indices().map(|it| it.0).collect_vec();
    match ends.partition_point(|end| tokens(&line[..*end]) + 2 <= room) {
        _ if tokens(&line) <= room => line,
        fitting => format!("{}…", &line[..ends[fitting.saturating_sub(1)]]),
    }
}

/// An error can repeat any amount of its input.
pub fn with_short_lines(text: &str) -> String {
    text.split('\n').map(|line| shortened(line.into(), MOST_TOKENS / 2)).join("\n")
}

/// Says of each line whether it is kept. Lines are taken by rank, the lowest first, while they fit.
pub fn fitting<Rank: Ord>(
    lines: &[impl AsRef<str>],
    mut room: usize,
    rank: impl Fn(usize) -> Rank,
) -> Vec<bool> {
    let mut is_kept = vec![false; lines.len()];
    for index in (0..lines.len()).sorted_by_cached_key(|index| rank(*index)) {
        let Some(left) = room.checked_sub(tokens(lines[index].as_ref())) else { break };
        (room, is_kept[index]) = (left, true);
    }
    is_kept
}

/// The lines that fit. `note` is given the number of the others, and stands where the first of those was.
pub fn fitted<Rank: Ord>(
    lines: Vec<String>,
    room: usize,
    rank: impl Fn(usize) -> Rank,
    note: impl Fn(usize) -> String,
) -> Vec<String> {
    if of_all(&lines) <= room {
        return lines;
    }
    let is_kept = fitting(&lines, room.saturating_sub(tokens(&note(lines.len()))), rank);
    let mut note = Some(note(is_kept.iter().filter(|it| !**it).count()));
    let kept = |(line, is_kept)| if is_kept { Some(line) } else { note.take() };
    lines.into_iter().zip(is_kept).filter_map(kept).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_estimate_is_above_a_real_tokenizers_count_and_near_it() {
        for label in [
            "Privacy & Security",
            "Cell 417",
            "Re: order #48213-B has shipped, 12/31/2026, $1,249.99",
            "Datenschutzeinstellungen für Benachrichtigungen",
            "Конфиденциальность и безопасность",
            "プライバシーとセキュリティ、通知",
            "隐私与安全性、无障碍",
            "糖醋鳜鱼、蚝油芥蓝、豉汁蒸鲈鱼、榨菜肉丝、酸辣藕丁、韭菜炒蛤蜊",
            "الخصوصية والأمان",
            "ความเป็นส่วนตัวและความปลอดภัย",
            "የእርስዎ ትዕዛዝ በተሳካ ሁኔታ ተልኳል",
            "ຄວາມເປັນສ່ວນຕົວ ແລະ ຄວາມປອດໄພ",
            "🎉🇫🇮👩‍👩‍👧 🥑",
            "#3F2504E0-4F89-11D3-9A0C-0305E82C3301",
            "aGVsbG8gd29ybGQsIHRoaXMgaXMgYmFzZTY0Cg==",
            "#com.example.shop:id/row_item_checkout_button",
        ] {
            let line = format!("117\tStaticText\t{label} [selected]\t(201,84)");
            let real =
                tiktoken_rs::o200k_base_singleton().encode_ordinary(&format!("{line}\n")).len();
            let estimate = super::tokens(&line);
            assert!((real..=real * 5 / 2).contains(&estimate), "{label}: {estimate} for {real}");
        }
    }
}
