//! Clearer messages for common TOML syntax errors.

pub const BACKSLASH_HINT: &str =
    "between double quotes a backslash starts an escape; write a path with / or in single quotes";

/// What a word processor or a web page puts in place of a plain character.
const LOOKALIKES: [(&str, &str); 3] = [
    ("“”„‘’«»", "this line has curly quotes; type straight ones, \" or '"),
    ("−–—", "this line has a typographic dash; type a plain minus, -"),
    (
        "\u{a0}\u{2009}\u{202f}\u{200b}",
        "this line has a no-break or invisible space; type a plain one",
    ),
];

/// Why a line is not valid TOML, in cases where the parser's message would not help.
pub fn likely_cause(line: &str) -> Option<&'static str> {
    let code = line.split('#').next().unwrap_or_default();
    // Any character is allowed between straight quotes.
    let (quoted, bare): (Vec<_>, Vec<_>) =
        code.split('"').enumerate().partition(|(nth, _)| nth % 2 == 1);
    let is_closed = bare.len() > quoted.len();
    let suspect = |letter| {
        if is_closed {
            bare.iter().any(|(_, part)| part.contains(letter))
        } else {
            code.contains(letter)
        }
    };
    let lookalike = LOOKALIKES.iter().find(|(letters, _)| letters.chars().any(suspect));
    lookalike
        .map(|(_, cause)| *cause)
        .or(quoted.iter().any(|(_, part)| part.contains('\\')).then_some(BACKSLASH_HINT))
}
