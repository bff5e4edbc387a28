//! The common calls of Java's Datafaker, which Maestro gives to scripts as `faker`.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::common::prelude::*;

const FIRST_NAMES: &str = "Ada Alan Amara Bruno Carmen Chen Dara Elif Emil Farah Grace Hana Hugo Imani Ivan Jonas Kofi \
    Lena Luis Maya Nadia Noah Olga Omar Priya Rosa Sami Tara Theo Uma Vera Yuki";
const LAST_NAMES: &str = "Abbott Baker Castro Dunn Eriksen Fischer Garcia Haddad Ito Jensen Khan Larsen Moreau Novak \
    Okafor Patel Quinn Rossi Silva Tanaka Ueda Vogel Walsh Young Zhang Reyes Kim Costa Meyer Singh";
const CITIES: &str = "Accra Bergen Cusco Dublin Geneva Hanoi Izmir Kyoto Lagos Lima Lyon Oslo Perth Porto Quito Riga";
const COUNTRIES: &str =
    "Brazil Canada Chile Denmark Egypt France Ghana India Japan Kenya Mexico Norway Peru Spain";
const STATES: &str =
    "Alaska Colorado Florida Georgia Idaho Maine Nevada Ohio Oregon Texas Utah Vermont";
const COLOURS: &str =
    "amber black blue cyan gold green grey indigo lime olive orange pink purple red teal white";
const WORDS: &str = "amet culpa dolor elit enim ipsum labore lorem magna minim nisi nulla porro quia sint tempor ullam velit";
const LETTERS: &str = "abcdefghijklmnopqrstuvwxyz";
const LONGEST: u64 = 10_000;

static CALL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\bfaker\.(\w+)\(\)\.(\w+)\(").expect("the pattern is well formed")
});
static DIRECTIVE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"#\{(\w+)\.(\w+)([^}]*)\}").expect("the pattern is well formed"));

/// Fails for a script that makes a call which is not here.
pub fn check(script: &str) -> Result<()> {
    CALL.captures_iter(script).try_for_each(|it| value(&it[1], &it[2], &[]).map(drop))
}

pub fn text(provider: &str, call: &str, arguments: &[Value]) -> Result<String> {
    value(provider, call, arguments).map(|it| it.as_str().map_or(it.to_string(), String::from))
}

/// The provider is empty for a call on `faker` itself.
pub fn value(provider: &str, call: &str, arguments: &[Value]) -> Result<Value> {
    let number = |at: usize| {
        arguments.get(at).and_then(|it| it.as_f64().or_else(|| it.as_str()?.parse().ok()))
    };
    let first = arguments.first().and_then(Value::as_str).unwrap_or_default();
    // One number is a length, and two are a range of lengths.
    let length = |usual: u64| {
        let [least, most] = [number(0), number(1).or(number(0))]
            .map(|it| it.map_or(usual, |it| it as u64).min(LONGEST));
        fastrand::u64(least..=most.max(least)) as usize
    };
    let user =
        || format!("{}.{}{}", one_of(FIRST_NAMES), one_of(LAST_NAMES), digits(4)).to_lowercase();
    let words = |count: usize| (0..count).map(|_| one_of(WORDS)).collect_vec();
    let sentence = |count: usize| format!("Lorem {}.", words(count.max(2) - 1).join(" "));
    let street = || format!("{} {} Street", fastrand::u16(1..999), one_of(LAST_NAMES));
    let filled = |marks: &str| {
        let fill = |c: char| match c {
            '#' if marks.contains(c) => digits(1),
            '?' if marks.contains(c) => drawn(LETTERS, 1),
            _ => c.into(),
        };
        first.chars().map(fill).collect::<String>()
    };
    let names = [provider, call].map(|it| it.replace('_', "").to_lowercase());
    Ok(match (&*names[0], &*names[1]) {
        ("name", "firstname") => json!(one_of(FIRST_NAMES)),
        ("name", "lastname") => json!(one_of(LAST_NAMES)),
        ("name", "name" | "fullname") => {
            json!(format!("{} {}", one_of(FIRST_NAMES), one_of(LAST_NAMES)))
        }
        ("name" | "internet" | "credentials", "username") => json!(user()),
        ("internet", "emailaddress" | "safeemailaddress") => {
            json!(format!("{}@example.com", if first.is_empty() { user() } else { first.into() }))
        }
        ("internet" | "credentials", "password") => {
            json!(format!("Aa1!{}", drawn(LETTERS, length(12).saturating_sub(4))))
        }
        ("internet", "domainname") => json!(format!("{}.example", one_of(WORDS))),
        ("internet", "url") => {
            json!(format!("https://{}.example/{}", one_of(WORDS), one_of(WORDS)))
        }
        ("internet", "uuid") => {
            let hex = |count| drawn("0123456789abcdef", count);
            json!(format!("{}-{}-4{}-a{}-{}", hex(8), hex(4), hex(3), hex(3), hex(12)))
        }
        ("phonenumber", "phonenumber" | "cellphone") => json!(format!("(202) 555-01{}", digits(2))),
        ("address", "city" | "cityname") => json!(one_of(CITIES)),
        ("address", "country") | ("country", "name") => json!(one_of(COUNTRIES)),
        ("address", "state") => json!(one_of(STATES)),
        ("address", "zipcode" | "postcode") => json!(digits(5)),
        ("address", "streetaddress") => json!(street()),
        ("address", "fulladdress") => {
            json!(format!("{}, {} {}", street(), one_of(CITIES), digits(5)))
        }
        ("company", "name") => json!(format!("{} and {}", one_of(LAST_NAMES), one_of(LAST_NAMES))),
        ("color", "name") => json!(one_of(COLOURS)),
        ("bool", "bool") => json!(fastrand::bool()),
        ("number", "digit") => json!(digits(1)),
        ("number", "digits") => json!(digits(length(1))),
        ("number", "randomdigit") => json!(fastrand::u8(..10)),
        ("number", "randomnumber") => {
            let text = drawn("123456789", 1)
                + &digits(number(0).map_or(8, |it| (it as u64).clamp(1, LONGEST) as usize) - 1);
            text.parse::<u32>().map_or(json!(text), |it| json!(it))
        }
        ("number", "numberbetween") => {
            let [least, most] = [number(0), number(1)].map(|it| it.unwrap_or(0.0) as i64);
            json!(if least < most { fastrand::i64(least..most) } else { least })
        }
        ("lorem", "word") => json!(one_of(WORDS)),
        ("lorem", "words") => json!(words(length(3))),
        ("lorem", "sentence") => json!(sentence(length(6))),
        ("lorem", "paragraph") => json!((0..length(3)).map(|_| sentence(6)).join(" ")),
        ("lorem", "characters") | ("text", "text") => json!(drawn(LETTERS, length(20))),
        ("", "numerify") => json!(filled("#")),
        ("", "letterify") => json!(filled("?")),
        ("", "bothify") => json!(filled("#?")),
        ("", "expression") => {
            let mut failure = None;
            let fill = |it: &Captures| {
                let arguments =
                    it[3].split('\'').skip(1).step_by(2).map(|it| json!(it)).collect_vec();
                text(&it[1], &it[2], &arguments)
                    .map_err(|why| failure = Some(why))
                    .unwrap_or_default()
            };
            let text = json!(DIRECTIVE.replace_all(first, fill));
            return failure.map_or(Ok(text), Err);
        }
        _ => {
            let call = [provider, call]
                .iter()
                .filter(|it| !it.is_empty())
                .map(|it| clipped(it))
                .join("().");
            let known = "name, internet, phoneNumber, address, company, color, bool, number, lorem and text";
            bail!(Unsupported, "faker.{call}() is not supported; the common calls of {known} are")
        }
    })
}

fn one_of(words: &'static str) -> &'static str {
    fastrand::choice(words.split_whitespace().collect_vec()).unwrap_or_default()
}

fn digits(count: usize) -> String {
    drawn("0123456789", count)
}

fn drawn(alphabet: &str, count: usize) -> String {
    (0..count).filter_map(|_| fastrand::choice(alphabet.bytes())).map(char::from).collect()
}
