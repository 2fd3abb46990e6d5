//! Java's regular expressions, in the syntax of `fancy-regex`.

use std::cell::OnceCell;
use std::ops::Range;

use fancy_regex::{Captures, Expr, Regex, RegexOptionsBuilder};

use crate::error::invalid;
use crate::{Error, Result};

/// In Java, these classes hold only ASCII.
const CLASSES: [(char, &str); 4] =
    [('d', "0-9"), ('w', "0-9A-Za-z_"), ('s', r" \t\n\x0B\f\r"), ('h', r"\t\p{Zs}\x{180e}")];
const POSIX: [&str; 13] = [
    "Lower", "Upper", "ASCII", "Alpha", "Digit", "Alnum", "Punct", "Graph", "Print", "Blank", "Cntrl",
    "XDigit", "Space",
];

/// Matches that are on average closer than so many bytes are dense.
const DENSE_GAP: usize = 48;

pub struct JavaRegex {
    plain: Regex,
    /// In Java, `$` also matches before a line break that ends the text. That is slower to match, and seldom needed.
    for_ended_text: Option<Regex>,
    /// With no prefilter, which skips fast to a rare match and costs more than it saves among dense ones.
    for_dense_text: OnceCell<Option<Regex>>,
    /// What comes before a closing `.*`. That takes the rest of a line, which is slow to step through for groups.
    head: OnceCell<Option<Regex>>,
    pattern: String,
}

fn compile(translated: String, has_prefilter: bool) -> fancy_regex::Result<Regex> {
    RegexOptionsBuilder::new()
        .backtrack_limit(100_000_000)
        .build_delegate_prefilter(has_prefilter)
        .build(translated)
}

fn head(pattern: &str) -> Option<Regex> {
    let head = pattern.strip_suffix(".*$").or(pattern.strip_suffix(".*"))?;
    let translated = translate(head, "$");
    // In a comment, a quotation or one branch, the `.*` does not close the whole.
    let is_whole = !head.contains('#')
        && !head.contains(r"\Q")
        && !matches!(Expr::parse_tree(&translated).ok()?.expr, Expr::Alt(_));
    is_whole.then(|| compile(translated, true).ok()).flatten()
}

fn is_one_line(text: &str) -> bool {
    memchr::memchr2(b'\n', b'\r', text.as_bytes()).is_none()
        && (text.is_ascii() || !text.contains(['\u{85}', '\u{2028}', '\u{2029}']))
}

impl JavaRegex {
    pub fn new(pattern: &str) -> Result<Self> {
        let build = |end| {
            compile(translate(pattern, end), true).map_err(|error| {
                invalid!(INVALID_PARAMETER_VALUE, "the pattern '{pattern}' cannot be used: {error}")
            })
        };
        let for_ended_text =
            pattern.contains('$').then(|| build(r"(?:$|(?=(?:\r\n|(?<!\r)\n|\r)\z))")).transpose()?;
        Ok(Self {
            plain: build("$")?,
            for_ended_text,
            for_dense_text: OnceCell::new(),
            head: OnceCell::new(),
            pattern: pattern.into(),
        })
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
        let head = self.head.get_or_init(|| head(&self.pattern)).as_ref().filter(|_| is_one_line(text));
        successive(text, Match::range, move |start| {
            let found = head.unwrap_or(self.for_text(text)).captures_from_pos(text, start)?;
            Ok(found.map(|groups| {
                let Range { start, end } = groups.get(0).map_or(0..0, |whole| whole.range());
                Match { groups, start, whole: &text[start..if head.is_some() { text.len() } else { end }] }
            }))
        })
    }

    /// Faster than [`matches`](Self::matches), since it finds no groups.
    pub fn ranges<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Result<Range<usize>>> {
        let (usual, mut found) = (self.for_text(text), 0);
        successive(text, Range::clone, move |start| {
            let is_dense = found > 3 && start < found * DENSE_GAP && std::ptr::eq(usual, &self.plain);
            let unfiltered = || compile(usual.as_str().into(), false).ok();
            let regex = is_dense.then(|| self.for_dense_text.get_or_init(unfiltered).as_ref()).flatten();
            found += 1;
            Ok(regex.unwrap_or(usual).find_from_pos(text, start)?.map(|found| found.range()))
        })
    }
}

/// Unlike Rust's, Java's matches include an empty one right after another.
fn successive<T>(
    text: &str,
    range: fn(&T) -> Range<usize>,
    mut find: impl FnMut(usize) -> fancy_regex::Result<Option<T>>,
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

pub struct Match<'a> {
    groups: Captures<'a, str>,
    start: usize,
    whole: &'a str,
}

impl<'a> Match<'a> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.whole.len()
    }

    pub fn group(&self, index: usize) -> &'a str {
        if index == 0 { self.whole } else { self.groups.get(index).map_or("", |group| group.as_str()) }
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
                    out.push_str(self.groups.name(&name).ok_or_else(fault)?.as_str());
                }
                '$' => {
                    let mut index = None;
                    let longer = |index: Option<usize>, digit: &char| {
                        Some(index.unwrap_or(0) * 10 + digit.to_digit(10)? as usize)
                    };
                    while let Some(next) = letters
                        .peek()
                        .and_then(|digit| longer(index, digit))
                        .filter(|next| *next < self.groups.len())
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
