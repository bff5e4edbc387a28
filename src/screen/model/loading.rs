//! Recognises the signs that an app is still loading.

use super::element::Element;
use super::kind::Kind;
use super::occluder::Certainty;
use crate::common::prelude::*;

/// A longer text is content, and not a note on progress.
const LONGEST_NOTE: usize = 60;
const ASKS_TO_WAIT: &str = "please wait|one moment|just a moment|just a sec|hang on|hang tight|hold on|\
    bitte warten|veuillez patienter|por favor espere|espere por favor|attendere prego|aguarde|even geduld|\
    пожалуйста, подождите|подождите|お待ちください|しばらくお待ちください|请稍候|請稍候|잠시만 기다려";
const LOADING: &str = "loading|lädt|wird geladen|laden|chargement|cargando|caricamento|carregando|загрузка|\
    読み込み中|加载中|正在加载|載入中|로딩 중";
/// These begin a note on progress, but also a status that stays, such as an order's.
const WORK: &str = "authenticating|authorising|authorizing|calculating|checking|confirming|connecting|\
    contacting|creating|deleting|downloading|fetching|generating|loading|logging|paying|placing|preparing|\
    processing|refreshing|retrying|saving|searching|sending|signing|submitting|syncing|updating|uploading|\
    validating|verifying|waiting|working|in progress";

impl Element {
    /// Whether it shows that the app is at work: `Certain`, or `Likely` if it could also be content.
    pub fn shows_loading(&self) -> Option<Certainty> {
        if matches!(self.kind, Kind::ActivityIndicator | Kind::ProgressIndicator) {
            let has_percent = self.value.iter().any(|it| it.contains('%'));
            return Some(if has_percent { Certainty::Likely } else { Certainty::Certain });
        }
        let is_note = |it: &&str| it.chars().count() <= LONGEST_NOTE && !self.kind.is_field();
        let label = folded(self.label.as_deref().filter(is_note)?);
        let (words, trails_off) = (label.trim_end_matches(['.', '!', ' ']), label.ends_with("..."));
        let starts_with = |list: &str| {
            let mut rests = list.split('|').filter_map(|it| words.strip_prefix(it));
            rests.any(|rest| !rest.starts_with(|c: char| c.is_ascii_alphanumeric()))
        };
        let is_inert = !self.kind.is_control() || self.disabled;
        let is_gerund = words.split(' ').next().is_some_and(|it| it.ends_with("ing"));
        if trails_off && (starts_with(WORK) || starts_with(LOADING))
            || is_inert && (words.contains("please wait") || starts_with(ASKS_TO_WAIT))
            || is_inert && LOADING.split('|').any(|it| it == words)
            || self.kind == Kind::Other && words == "in progress"
        {
            Some(Certainty::Certain)
        } else {
            // A touchable "Share…" opens a sheet.
            let may = trails_off && (self.kind.is_plain() || self.disabled || is_gerund)
                || is_inert && starts_with(WORK)
                || is_inert && words.split([' ', ',', '.']).any(|it| it == "loading");
            may.then_some(Certainty::Likely)
        }
    }
}
