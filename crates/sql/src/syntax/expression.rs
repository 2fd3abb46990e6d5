//! Expressions, from the operators that bind least to those that bind most.

use super::Parser;
use super::tree::Expr;
use crate::Result;

/// Each row binds more tightly than the one before.
const OPERATORS: [&[&str]; 7] = [
    &["=", "==", "<=>", "<>", "!=", "<", "<=", "!>", ">", ">=", "!<"],
    &["|"],
    &["^"],
    &["&"],
    &["<<", ">>", ">>>"],
    &["+", "-", "||"],
    &["*", "/", "%", "div"],
];

impl Parser<'_> {
    /// An expression, and its alias if it has one.
    pub fn named_expression(&mut self) -> Result<Expr> {
        let value = self.expression()?;
        let names = if self.sees("AS (") && self.eat("AS") {
            self.tuple(Self::name)?
        } else {
            Vec::from_iter(self.alias()?)
        };
        Ok(if names.is_empty() { value } else { Expr::Alias(Box::new(value), names) })
    }

    pub fn expression(&mut self) -> Result<Expr> {
        self.nested(|parser| parser.chain("or", |parser| parser.chain("and", Self::negation)))
    }

    fn chain(&mut self, operator: &str, term: fn(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let mut terms = vec![term(self)?];
        while self.eat(operator) {
            terms.push(term(self)?);
        }
        Ok(Expr::balanced(operator, terms))
    }

    fn negation(&mut self) -> Result<Expr> {
        if self.eat("NOT") || self.eat("!") {
            Ok(not(self.nested(Self::negation)?))
        } else {
            self.predicate()
        }
    }

    fn predicate(&mut self) -> Result<Expr> {
        let value = self.value()?;
        if self.eat("IS") {
            return self.test(value);
        }
        let is_negated =
            ["BETWEEN", "IN", "LIKE", "ILIKE", "RLIKE", "REGEXP"].iter().any(|word| self.sees_at(1, word))
                && self.eat_any(&["NOT", "!"]).is_some();
        let negate = |test| if is_negated { not(test) } else { test };
        Ok(match self.eat_any(&["BETWEEN", "IN", "like", "ilike", "RLIKE", "REGEXP"]) {
            None => value,
            Some("BETWEEN") => {
                let low = self.value()?;
                self.expect("AND")?;
                negate(Expr::call("between", [value, low, self.value()?]))
            }
            Some("IN") if self.sees_subquery() => {
                let values = match value {
                    Expr::Call(call) if call.name == "struct" => call.args,
                    value => vec![value],
                };
                negate(Expr::In(values, Box::new(self.parenthesized(Self::query)?)))
            }
            Some("IN") => negate(Expr::call("in", [value].into_iter().chain(self.tuple(Self::expression)?))),
            Some("RLIKE" | "REGEXP") => negate(Expr::call("rlike", [value, self.value()?])),
            Some(like)
                if self.sees_at(1, "(")
                    && let Some(quantifier) = self.eat_any(&["ANY", "SOME", "ALL"]) =>
            {
                let tests = self.tuple(Self::expression)?.into_iter();
                let tests = tests.map(|pattern| negate(Expr::call(like, [value.clone(), pattern])));
                Expr::balanced(if quantifier == "ALL" { "and" } else { "or" }, tests.collect())
            }
            Some(like) => {
                let pattern = self.value()?;
                negate(Expr::call(
                    like,
                    [value, pattern].into_iter().chain(self.after("ESCAPE", Self::text)?.map(Expr::from)),
                ))
            }
        })
    }

    /// What follows `IS`.
    fn test(&mut self, value: Expr) -> Result<Expr> {
        let is_negated = self.eat("NOT");
        let same = match self.eat_any(&["NULL", "UNKNOWN", "TRUE", "FALSE", "DISTINCT FROM"]) {
            Some("NULL" | "UNKNOWN") => {
                return Ok(Expr::call(if is_negated { "isnotnull" } else { "isnull" }, [value]));
            }
            Some("DISTINCT FROM") => {
                let same = Expr::call("<=>", [value, self.value()?]);
                return Ok(if is_negated { same } else { not(same) });
            }
            Some(truth) => Expr::call("<=>", [value, (truth == "TRUE").into()]),
            None => return Err(self.expected("NULL, TRUE, FALSE or DISTINCT FROM")),
        };
        Ok(if is_negated { not(same) } else { same })
    }

    pub(super) fn value(&mut self) -> Result<Expr> {
        self.binary(0)
    }

    fn binary(&mut self, least: usize) -> Result<Expr> {
        let mut left = self.unary()?;
        while let Some((level, operator, tokens)) = self.operator().filter(|(level, ..)| *level >= least) {
            self.at += tokens;
            self.deepen()?;
            let args = [left, self.binary(level + 1)?];
            left = match operator {
                "<>" | "!=" => not(Expr::call("=", args)),
                "==" => Expr::call("=", args),
                "!>" => Expr::call("<=", args),
                "!<" => Expr::call(">=", args),
                "||" => Expr::call("concat", args),
                _ => Expr::call(operator, args),
            };
        }
        Ok(left)
    }

    /// The operator that comes next: its level, itself and how many tokens it is.
    fn operator(&self) -> Option<(usize, &'static str, usize)> {
        let tokens = 1
            + (1..3)
                .take_while(|ahead| self.sees(">") && self.sees_at(*ahead, ">") && self.is_attached(*ahead))
                .count();
        let text = if tokens > 1 { &">>>"[..tokens] } else { self.source(0) };
        OPERATORS.iter().enumerate().find_map(|(level, operators)| {
            Some((level, *operators.iter().find(|operator| text.eq_ignore_ascii_case(operator))?, tokens))
        })
    }

    fn unary(&mut self) -> Result<Expr> {
        let mut value = match self.literal()? {
            Some(literal) => literal,
            None => match self.eat_any(&["-", "+", "~"]) {
                Some(operator) => return Ok(Expr::call(operator, [self.nested(Self::unary)?])),
                None => self.primary()?,
            },
        };
        while let Some(suffix) = self.eat_any(&["[", ".", "::"]) {
            self.deepen()?;
            value = match suffix {
                "::" => Expr::Cast { value: Box::new(value), to: self.data_type()?, is_try: false },
                "." => Expr::Member(Box::new(value), self.name()?),
                _ => {
                    let index = self.expression()?;
                    self.expect("]").map(|()| Expr::Index(Box::new(value), Box::new(index)))?
                }
            };
        }
        self.refuse(&["COLLATE"]).map(|()| value)
    }

    pub(super) fn sees_subquery(&self) -> bool {
        self.sees("(")
            && ["SELECT", "WITH", "VALUES", "FROM", "TABLE", "( SELECT"]
                .iter()
                .any(|word| self.sees_at(1, word))
    }

    fn primary(&mut self) -> Result<Expr> {
        if let Some(parameters) = self.lambda_parameters()? {
            return Ok(Expr::Lambda(parameters, Box::new(self.expression()?)));
        }
        if self.sees_subquery()
            && let Some(query) = self.attempt_subquery()?
        {
            return Ok(Expr::Subquery(Box::new(query)));
        }
        if self.sees("(") {
            let mut items = self.parenthesized(|parser| parser.list(Self::named_expression))?;
            return Ok(if items.len() == 1 { items.remove(0) } else { Expr::call("struct", items) });
        }
        if self.sees("EXISTS")
            && ["( SELECT", "( WITH", "( ( SELECT", "( VALUES"].iter().any(|words| self.sees_at(1, words))
        {
            self.at += 1;
            return Ok(Expr::Exists(Box::new(self.parenthesized(Self::query)?)));
        }
        match self.eat_any(&["*", "?", ":", "$", "CASE", "CAST (", "TRY_CAST ("]) {
            Some("*") => self.star(Vec::new()),
            Some("?") => {
                self.positions += 1;
                Ok(Expr::Parameter(self.positions.to_string()))
            }
            Some(":") => self.name().map(Expr::Parameter),
            Some("$") => self.number::<usize>().map(|position| Expr::name(format!("${position}"))),
            Some("CASE") => self.case(),
            Some(cast) => {
                let value = Box::new(self.expression()?);
                self.expect("AS")?;
                let to = self.data_type()?;
                self.expect(")").map(|()| Expr::Cast { value, to, is_try: cast != "CAST (" })
            }
            None if self.is_name(0) && self.sees_at(1, "(") => Ok(Expr::Call(Box::new(self.call()?))),
            None if !self.is_name(0) || self.sees("FROM") || self.sees("SELECT") => {
                Err(self.expected("an expression"))
            }
            None => {
                let path = self.path()?;
                if self.eat(". *") { self.star(path) } else { Ok(Expr::Name(path)) }
            }
        }
    }

    /// `((SELECT 1) + 2)` starts as `((SELECT 1) UNION (SELECT 2))` does. What follows the inner query tells which.
    fn attempt_subquery(&mut self) -> Result<Option<super::tree::Query>> {
        if self.sees("( (") {
            let (mut ahead, mut depth) = (2, 1);
            while depth > 0 && self.token(ahead).is_some() {
                depth += i32::from(self.sees_at(ahead, "(")) - i32::from(self.sees_at(ahead, ")"));
                ahead += 1;
            }
            if !["UNION", "INTERSECT", "EXCEPT", "MINUS", "ORDER", "LIMIT"]
                .iter()
                .any(|word| self.sees_at(ahead, word))
            {
                return Ok(None);
            }
        }
        self.parenthesized(Self::query).map(Some)
    }

    fn lambda_parameters(&mut self) -> Result<Option<Vec<String>>> {
        let commas =
            (0..).take_while(|index| self.is_name(1 + 2 * index) && self.sees_at(2 + 2 * index, ",")).count();
        let is_lambda = self.is_name(0) && self.sees_at(1, "->")
            || self.sees("(") && self.sees_at(2 + 2 * commas, ") ->");
        let parameters = is_lambda.then(|| self.one_or_tuple(Self::name)).transpose()?;
        Ok(parameters.filter(|_| self.eat("->")))
    }

    fn star(&mut self, qualifier: Vec<String>) -> Result<Expr> {
        let has_exceptions = self.sees("EXCEPT (") && !self.sees_at(2, "SELECT") && self.eat("EXCEPT");
        Ok(Expr::Star {
            qualifier,
            except: if has_exceptions { self.tuple(Self::path)? } else { Vec::new() },
        })
    }

    fn case(&mut self) -> Result<Expr> {
        let operand = (!self.sees("WHEN")).then(|| self.expression()).transpose()?;
        let mut branches = Vec::new();
        while self.sees("WHEN") || branches.is_empty() {
            self.expect("WHEN")?;
            let test = self.expression()?;
            self.expect("THEN")?;
            let test = operand.iter().fold(test, |test, operand| Expr::call("=", [operand.clone(), test]));
            branches.push((test, self.expression()?));
        }
        let otherwise = self.after("ELSE", Self::expression)?.map(Box::new);
        self.expect("END").map(|()| Expr::Case { branches, otherwise })
    }
}

fn not(test: Expr) -> Expr {
    Expr::call("not", [test])
}
