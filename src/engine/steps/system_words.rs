//! The system's own words, in its commonest languages. An app's wording is not guessed at.

use crate::common::folded;
use crate::screen::Element;

pub const BACK: &str = "back|zurück|retour|atrás|indietro|voltar|terug|tillbaka|tilbage|wstecz|geri|назад|戻る|뒤로|返回|رجوع";
pub const ACCEPTING: &str = "ok|okay|allow|yes|continue|accept|confirm|open|erlauben|ja|autoriser|oui|permitir|aceptar|sí|consenti|sì|sim|sta toe|разрешить|да|許可|はい|허용|확인|允许|允許|好";
pub const DISMISSING: &str = "cancel|don't allow|no|not now|no thanks|later|dismiss|close|deny|ask app not to track|abbrechen|nicht erlauben|nein|annuler|ne pas autoriser|refuser|non|cancelar|no permitir|annulla|non consentire|não permitir|annuleer|sta niet toe|отменить|отмена|не разрешать|запретить|キャンセル|許可しない|いいえ|취소|허용 안 함|取消|不允许|不允許";

pub fn is_among(words: &str, button: &Element) -> bool {
    button
        .label
        .as_deref()
        .map(folded)
        .is_some_and(|label| words.split('|').any(|word| word == label))
}
