//! The place in a statement's tokens, and the steps that all rules share.

use std::fmt::Display;
use std::ops::Range;

use super::lexer::{Token, tokenize};
use super::tree::Path;
use crate::error::invalid;
use crate::{Error, Result};

/// How deep expressions, queries and types may nest. A chain of `AND`, `OR` or `UNION` counts once.
const MAX_DEPTH: usize = 2000;

/// Words that end what comes before them, and so are not taken as an alias without `AS`.
const CLAUSE_WORDS: &str = "anti by cluster cross distribute else end except for from full group having inner \
    intersect into join lateral left limit minus natural offset on order pivot qualify right select semi sort \
    tablesample then union unpivot using when where window with";

pub struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token, Range<usize>)>,
    pub(super) at: usize,
    depth: usize,
    /// How many `?` it has passed.
    pub(super) positions: usize,
}

pub fn syntax_error(text: &str, offset: usize, problem: impl Display) -> Error {
    let before = &text[..offset];
    let (line, column) =
        (before.matches('\n').count() + 1, before.chars().rev().take_while(|c| *c != '\n').count() + 1);
    invalid!(PARSE_SYNTAX_ERROR, "{problem}, at line {line} and column {column}")
}

impl<'a> Parser<'a> {
    pub(super) fn new(text: &'a str) -> Result<Self> {
        let mut tokens = tokenize(text)?;
        let select = |span: &Range<usize>| text[span.clone()].eq_ignore_ascii_case("select");
        let mut follows_select = false;
        tokens.retain(|(token, span)| {
            std::mem::replace(&mut follows_select, select(span)) || *token != Token::Hint
        });
        Ok(Self { text, tokens, at: 0, depth: 0, positions: 0 })
    }

    pub(super) fn finish(&self) -> Result<()> {
        if self.is_at_end() { Ok(()) } else { Err(self.expected("the end")) }
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.token(0).is_none() || self.sees(";")
    }

    pub(super) fn token(&self, ahead: usize) -> Option<&Token> {
        self.tokens.get(self.at + ahead).map(|(token, _)| token)
    }

    /// A token as it was written.
    pub(super) fn source(&self, ahead: usize) -> &'a str {
        self.tokens.get(self.at + ahead).map_or("", |(_, span)| &self.text[span.clone()])
    }

    /// Whether a token touches the one before it.
    pub(super) fn is_attached(&self, ahead: usize) -> bool {
        matches!(self.tokens.get(self.at + ahead - 1..=self.at + ahead), Some([(_, a), (_, b)]) if a.end == b.start)
    }

    /// Takes all the text that is left.
    pub(super) fn rest(&mut self) -> &'a str {
        let start = self.offset();
        self.at = self.tokens.len();
        self.text[start..].trim_end().trim_end_matches(';')
    }

    fn offset(&self) -> usize {
        self.tokens.get(self.at).map_or(self.text.len(), |(_, span)| span.start)
    }

    /// Whether these words and symbols, with spaces between them, come next.
    pub(super) fn sees(&self, words: &str) -> bool {
        self.sees_at(0, words)
    }

    pub(super) fn sees_at(&self, ahead: usize, words: &str) -> bool {
        words
            .split(' ')
            .enumerate()
            .all(|(index, word)| self.source(ahead + index).eq_ignore_ascii_case(word))
    }

    pub fn eat(&mut self, words: &str) -> bool {
        let is_next = self.sees(words);
        self.at += if is_next { words.split(' ').count() } else { 0 };
        is_next
    }

    /// Takes the first of `choices` that comes next.
    pub(super) fn eat_any<'w>(&mut self, choices: &[&'w str]) -> Option<&'w str> {
        choices.iter().copied().find(|words| self.eat(words))
    }

    pub fn expect(&mut self, words: &str) -> Result<()> {
        if self.eat(words) { Ok(()) } else { Err(self.expected(words)) }
    }

    /// What `rule` reads, if `words` come first.
    pub(super) fn after<T>(
        &mut self,
        words: &str,
        rule: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        self.eat(words).then(|| rule(self)).transpose()
    }

    /// Fails by name if one of these parts of Spark's grammar comes next.
    pub(super) fn refuse(&self, features: &[&str]) -> Result<()> {
        features.iter().find(|words| self.sees(words)).map_or(Ok(()), |words| Err(Error::unsupported(words)))
    }

    pub(super) fn expected(&self, what: &str) -> Error {
        match String::from_iter(self.source(0).chars().take(40)) {
            found if found.is_empty() => self.fault(format!("expected {what}, but the text ends")),
            found => self.fault(format!("expected {what}, but found {found}")),
        }
    }

    pub(super) fn fault(&self, problem: impl Display) -> Error {
        syntax_error(self.text, self.offset(), problem)
    }

    /// Runs a rule that may call itself, or build a chain with [`deepen`](Self::deepen).
    pub(super) fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        let parsed = self.deepen().and_then(|()| rule(self));
        self.depth = depth;
        parsed
    }

    pub(super) fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            Err(self.fault(format!("the statement nests over {MAX_DEPTH} deep")))
        } else {
            Ok(())
        }
    }

    /// One or more, with commas between them.
    pub fn list<T>(&mut self, mut rule: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![rule(self)?];
        while self.eat(",") {
            items.push(rule(self)?);
        }
        Ok(items)
    }

    pub(super) fn parenthesized<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("(")?;
        let inner = rule(self)?;
        self.expect(")").map(|()| inner)
    }

    /// Any number, in parentheses.
    pub(super) fn tuple<T>(&mut self, rule: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.parenthesized(|parser| if parser.sees(")") { Ok(Vec::new()) } else { parser.list(rule) })
    }

    /// One, or several in parentheses.
    pub(super) fn one_or_tuple<T>(&mut self, mut rule: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if self.sees("(") { self.tuple(rule) } else { Ok(vec![rule(self)?]) }
    }

    pub(super) fn is_name(&self, ahead: usize) -> bool {
        matches!(self.token(ahead), Some(Token::Word | Token::Quoted(_)))
    }

    pub fn name(&mut self) -> Result<String> {
        let name = match self.token(0) {
            Some(Token::Word) => self.source(0).to_owned(),
            Some(Token::Quoted(name)) => name.clone(),
            _ => return Err(self.expected("a name")),
        };
        self.at += 1;
        Ok(name)
    }

    pub fn path(&mut self) -> Result<Path> {
        let mut path = vec![self.name()?];
        while self.sees(".") && self.is_name(1) {
            self.at += 1;
            path.push(self.name()?);
        }
        Ok(path)
    }

    pub(super) fn sees_clause(&self) -> bool {
        CLAUSE_WORDS.split(' ').any(|word| self.source(0).eq_ignore_ascii_case(word))
    }

    pub(super) fn alias(&mut self) -> Result<Option<String>> {
        (self.eat("AS") || self.is_name(0) && !self.sees_clause()).then(|| self.name()).transpose()
    }

    pub(super) fn sees_text(&self, ahead: usize) -> bool {
        matches!(self.token(ahead), Some(Token::Text(_)))
    }

    /// Strings that follow each other are one.
    pub(super) fn text(&mut self) -> Result<String> {
        let (mut text, start) = (String::new(), self.at);
        while let Some(Token::Text(part)) = self.token(0) {
            text.push_str(part);
            self.at += 1;
        }
        if self.at > start { Ok(text) } else { Err(self.expected("a string")) }
    }

    pub(super) fn number<T: std::str::FromStr>(&mut self) -> Result<T> {
        let number = self.source(0).parse().map_err(|_| self.expected("a number"))?;
        self.at += 1;
        Ok(number)
    }
}
