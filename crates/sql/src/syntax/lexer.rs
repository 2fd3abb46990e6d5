use std::ops::Range;

use super::parser::syntax_error;
use crate::Result;

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Word,
    /// A name in backticks.
    Quoted(String),
    Text(String),
    Number,
    Symbol,
    /// A comment that starts with `+`.
    Hint,
}

/// `>>` is two tokens, since it can end two types.
const SYMBOLS: [&str; 14] =
    ["<=>", "<=", ">=", "<>", "!=", "==", "<<", "||", "->", "=>", "::", "|>", "!<", "!>"];

pub fn tokenize(text: &str) -> Result<Vec<(Token, Range<usize>)>> {
    let (mut tokens, mut at) = (Vec::new(), 0);
    while at < text.len() {
        let (token, len) = next(&text[at..]).map_err(|problem| syntax_error(text, at, problem))?;
        tokens.extend(token.map(|token| (token, at..at + len)));
        at += len;
    }
    Ok(tokens)
}

/// A statement, and the line that it starts on.
type Located<'a> = (usize, &'a str);

/// The statements of a script, and what follows the last `;`.
pub fn split_statements(script: &str) -> (Vec<Located<'_>>, Option<Located<'_>>) {
    let (mut statements, mut start, mut at, mut line) = (Vec::new(), None, 0, 1);
    while at < script.len() {
        // The parser says what is wrong with a token that does not end.
        let (token, len) = next(&script[at..]).unwrap_or((Some(Token::Symbol), script.len() - at));
        match &script[at..at + len] {
            ";" => statements.extend(start.take().map(|(line, start)| (line, &script[start..at]))),
            _ if token.is_some() => _ = start.get_or_insert((line, at)),
            _ => {}
        }
        line += script[at..at + len].matches('\n').count();
        at += len;
    }
    (statements, start.map(|(line, start)| (line, &script[start..])))
}

/// The token that `rest` starts with, unless that is a space or a comment, and its length.
fn next(rest: &str) -> Result<(Option<Token>, usize), &'static str> {
    let bytes = rest.as_bytes();
    let first = rest.chars().next().unwrap_or_default();
    Ok(match bytes {
        _ if first.is_whitespace() || first == '\u{feff}' => (None, first.len_utf8()),
        [b'-', b'-', ..] => (None, rest.find(['\n', '\r']).unwrap_or(rest.len())),
        [b'/', b'*', more @ ..] => (more.starts_with(b"+").then_some(Token::Hint), comment_len(bytes)?),
        [b'r' | b'R', quote @ (b'\'' | b'"'), ..] => {
            let len = rest[2..].find(char::from(*quote)).ok_or("this string does not end")?;
            (Some(Token::Text(rest[2..2 + len].to_owned())), len + 3)
        }
        [b'\'' | b'"' | b'`', ..] => {
            let (content, len) = quoted(rest, first).ok_or("this quote is not closed")?;
            (Some(if first == '`' { Token::Quoted(content) } else { Token::Text(content) }), len)
        }
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] if let Some(len) = number_len(rest) => {
            (Some(Token::Number), len)
        }
        _ if is_in_word(first) => (Some(Token::Word), word_len(rest)),
        _ => {
            let symbol = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol));
            (Some(Token::Symbol), symbol.map_or(first.len_utf8(), |symbol| symbol.len()))
        }
    })
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn word_len(text: &str) -> usize {
    text.find(|letter| !is_in_word(letter)).unwrap_or(text.len())
}

/// Comments nest.
fn comment_len(bytes: &[u8]) -> Result<usize, &'static str> {
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        match bytes.get(at..at + 2).ok_or("this comment does not end")? {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    Ok(at)
}

/// A name may start with a digit, so `1st` is no number.
fn number_len(text: &str) -> Option<usize> {
    let digits = |from: usize| from + text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let mut len = digits(0);
    if text[len..].starts_with('.') {
        len = digits(len + 1);
    }
    if text[len..].starts_with(['e', 'E']) {
        let start = len + 1 + usize::from(text[len + 1..].starts_with(['+', '-']));
        len = Some(digits(start)).filter(|end| *end > start).unwrap_or(len);
    }
    let suffix = &text[len..len + word_len(&text[len..])];
    ["", "y", "s", "l", "f", "d", "bd"]
        .iter()
        .any(|known| suffix.eq_ignore_ascii_case(known))
        .then_some(len + suffix.len())
}

fn quoted(text: &str, quote: char) -> Option<(String, usize)> {
    let (mut content, mut units, mut at) = (String::new(), Vec::new(), 1);
    loop {
        let rest = &text[at..];
        // Two of these can make one character.
        if quote != '`'
            && let Some(unit) = rest.strip_prefix("\\u").and_then(|rest| digits(rest, 4, 16))
        {
            units.push(unit as u16);
            at += 6;
            continue;
        }
        content.push_str(&String::from_utf16_lossy(&std::mem::take(&mut units)));
        let mut letters = rest.chars();
        at += match (letters.next()?, letters.next()) {
            (letter, next) if letter == quote && next != Some(quote) => return Some((content, at + 1)),
            (letter, _) if letter == quote => {
                content.push(quote);
                2
            }
            ('\\', Some(next)) if quote != '`' => 1 + unescape(&rest[1..], next, &mut content),
            (letter, _) => {
                content.push(letter);
                letter.len_utf8()
            }
        };
    }
}

fn digits(text: &str, count: usize, radix: u32) -> Option<u32> {
    text.get(..count)?
        .chars()
        .try_fold(0, |sum: u32, digit| sum.checked_mul(radix)?.checked_add(digit.to_digit(radix)?))
}

/// Adds what follows a backslash, and tells how long that was.
fn unescape(rest: &str, first: char, content: &mut String) -> usize {
    let (letter, len) = match first {
        'U' if let Some(letter) = digits(&rest[1..], 8, 16).and_then(char::from_u32) => (letter, 9),
        '0' | '1' if let Some(letter) = digits(rest, 3, 8).and_then(char::from_u32) => (letter, 3),
        // These keep their backslash for LIKE.
        '%' | '_' => ('\\', 0),
        '0' => ('\0', 1),
        'b' => ('\u{8}', 1),
        'n' => ('\n', 1),
        'r' => ('\r', 1),
        't' => ('\t', 1),
        'Z' => ('\u{1a}', 1),
        other => (other, other.len_utf8()),
    };
    content.push(letter);
    len
}
