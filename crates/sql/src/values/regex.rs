//! Java's regular expressions, in the syntax of `fancy-regex`.

use std::ops::Range;

use fancy_regex::{Captures, Regex, RegexBuilder};

use crate::error::invalid;
use crate::{Error, Result};

/// In Java, these classes hold only ASCII.
const CLASSES: [(char, &str); 4] =
    [('d', "0-9"), ('w', "0-9A-Za-z_"), ('s', r" \t\n\x0B\f\r"), ('h', r"\t\p{Zs}\x{180e}")];
const POSIX: [&str; 13] = [
    "Lower", "Upper", "ASCII", "Alpha", "Digit", "Alnum", "Punct", "Graph", "Print", "Blank", "Cntrl",
    "XDigit", "Space",
];

pub struct JavaRegex {
    plain: Regex,
    /// In Java, `$` also matches before a line break that ends the text. That is slower to match, and seldom needed.
    for_ended_text: Option<Regex>,
}

impl JavaRegex {
    pub fn new(pattern: &str) -> Result<Self> {
        let build = |end| {
            let built = RegexBuilder::new(&translate(pattern, end)).backtrack_limit(100_000_000).build();
            built.map_err(|error| {
                invalid!(INVALID_PARAMETER_VALUE, "the pattern '{pattern}' cannot be used: {error}")
            })
        };
        let for_ended_text =
            pattern.contains('$').then(|| build(r"(?:$|(?=(?:\r\n|(?<!\r)\n|\r)\z))")).transpose()?;
        Ok(Self { plain: build("$")?, for_ended_text })
    }

    fn for_text(&self, text: &str) -> &Regex {
        self.for_ended_text.as_ref().filter(|_| text.ends_with(['\n', '\r'])).unwrap_or(&self.plain)
    }

    pub fn is_match(&self, text: &str) -> Result<bool> {
        self.for_text(text).is_match(text).map_err(Error::other)
    }

    /// Fails unless there is a group of this number.
    pub fn group(&self, index: i32) -> Result<usize> {
        let groups = self.plain.captures_len();
        let index = usize::try_from(index).ok().filter(|index| *index < groups);
        index.ok_or_else(|| {
            invalid!(INVALID_PARAMETER_VALUE, "the pattern has groups from 0 to {}", groups - 1)
        })
    }

    pub fn is_empty(&self) -> bool {
        self.plain.as_str().is_empty()
    }

    pub fn matches<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Result<Match<'a>>> {
        successive(text, Match::range, |start| {
            Ok(self.for_text(text).captures_from_pos(text, start)?.map(Match))
        })
    }

    /// Faster than [`matches`](Self::matches), since it finds no groups.
    pub fn ranges<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Result<Range<usize>>> {
        successive(text, Range::clone, |start| {
            Ok(self.for_text(text).find_from_pos(text, start)?.map(|found| found.range()))
        })
    }
}

/// Unlike Rust's, Java's matches include an empty one right after another.
fn successive<T>(
    text: &str,
    range: fn(&T) -> Range<usize>,
    find: impl Fn(usize) -> fancy_regex::Result<Option<T>>,
) -> impl Iterator<Item = Result<T>> {
    let mut next = Some(0);
    std::iter::from_fn(move || {
        let found = find(next.take()?).map_err(Error::other).transpose()?;
        next = found.as_ref().ok().map(range).and_then(|Range { start, end }| {
            if start < end {
                Some(end)
            } else {
                text[end..].chars().next().map(|letter| end + letter.len_utf8())
            }
        });
        Some(found)
    })
}

pub struct Match<'a>(Captures<'a, str>);

impl<'a> Match<'a> {
    pub fn range(&self) -> Range<usize> {
        self.0.get(0).map_or(0..0, |whole| whole.range())
    }

    pub fn group(&self, index: usize) -> &'a str {
        self.0.get(index).map_or("", |group| group.as_str())
    }

    /// Adds `replacement`, in which `$1` and `${name}` are groups and a backslash quotes.
    pub fn expand(&self, replacement: &str, out: &mut String) -> Result<()> {
        let fault =
            || invalid!(INVALID_REGEXP_REPLACE, "'{replacement}' names a group that the pattern lacks");
        let mut letters = replacement.chars().peekable();
        while let Some(letter) = letters.next() {
            match letter {
                '\\' => out.push(letters.next().ok_or_else(fault)?),
                '$' if letters.next_if_eq(&'{').is_some() => {
                    let name = String::from_iter(letters.by_ref().take_while(|letter| *letter != '}'));
                    out.push_str(self.0.name(&name).ok_or_else(fault)?.as_str());
                }
                '$' => {
                    let mut index = None;
                    let longer = |index: Option<usize>, digit: &char| {
                        Some(index.unwrap_or(0) * 10 + digit.to_digit(10)? as usize)
                    };
                    while let Some(next) = letters
                        .peek()
                        .and_then(|digit| longer(index, digit))
                        .filter(|next| *next < self.0.len())
                    {
                        (index, _) = (Some(next), letters.next());
                    }
                    out.push_str(self.group(index.ok_or_else(fault)?));
                }
                _ => out.push(letter),
            }
        }
        Ok(())
    }
}

fn translate(pattern: &str, end: &str) -> String {
    let has_flag = |flag| {
        pattern
            .split("(?")
            .skip(1)
            .any(|rest| rest.chars().take_while(char::is_ascii_alphabetic).any(|letter| letter == flag))
    };
    let (dot_is_all, is_unicode) = (has_flag('s'), has_flag('U'));
    let (mut out, mut rest, mut depth) = (String::new(), &*pattern.replace("(?U)", ""), 0);
    while let Some(letter) = rest.chars().next() {
        rest = &rest[letter.len_utf8()..];
        match letter {
            '\\' if let Some(next) = rest.chars().next() => {
                rest = &rest[next.len_utf8()..];
                let class =
                    CLASSES.iter().find(|(name, _)| *name == next.to_ascii_lowercase() && !is_unicode);
                let posix = POSIX
                    .iter()
                    .find(|name| matches!(next, 'p' | 'P') && rest.starts_with(&format!("{{{name}}}")));
                let not = if next.is_ascii_uppercase() { "^" } else { "" };
                out += &match (next, class, posix) {
                    (_, Some((_, members)), _) => format!("[{not}{members}]"),
                    (_, _, Some(name)) => {
                        rest = &rest[name.len() + 2..];
                        format!("[{not}[:{}:]]", name.to_lowercase())
                    }
                    ('Q', ..) => {
                        let quoted;
                        (quoted, rest) = rest.split_once(r"\E").unwrap_or((rest, ""));
                        fancy_regex::escape(quoted).into()
                    }
                    _ if next.is_ascii_alphanumeric() => format!("\\{next}"),
                    _ => format!("\\x{{{:x}}}", u32::from(next)),
                };
            }
            '.' if depth == 0 && !dot_is_all => out += r"[^\n\r\x{85}\x{2028}\x{2029}]",
            '$' if depth == 0 => out += end,
            // Java has no `[:name:]`, and no operators in a class but `&&`.
            ':' | '~' if depth > 0 => out += &format!("\\x{:x}", u32::from(letter)),
            _ => {
                depth += i32::from(letter == '[')
                    - i32::from(letter == ']' && depth > 0 && !out.ends_with('[') && !out.ends_with("[^"));
                out.push(letter);
            }
        }
    }
    out
}
