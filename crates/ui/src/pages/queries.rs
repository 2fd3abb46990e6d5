//! SQL queries, and the plan that each one ran with.

use firesteel_telemetry::event::QueryInfo;

use super::{Kind, Query};
use crate::History;
use crate::format::{count, duration};
use crate::view::{Section, link, number, state, styled, table};

const SHOWN_CHARACTERS: usize = 160;

pub fn all(history: &History, query: &Query) -> Vec<Section> {
    let (rows, links) = query.paged(history.queries.iter());
    let queries = table(
        "",
        rows,
        &[
            ("Query", &|(id, _)| link(id, query.to(Kind::Query, Some(*id)))),
            ("State", &|(_, info)| state(if info.error.is_some() { "failed" } else { "succeeded" })),
            ("Duration", &|(_, info)| number(duration(info.took))),
            ("Text", &|(_, info)| {
                let words = Vec::from_iter(info.text.split_whitespace()).join(" ");
                styled(String::from_iter(words.chars().take(SHOWN_CHARACTERS)), "message")
            }),
        ],
    );
    vec![queries, links]
}

pub fn one(info: &QueryInfo) -> Vec<Section> {
    let summary = table(
        "",
        [info],
        &[
            ("Text", &|info| styled(&info.text, "message")),
            ("Duration", &|info| number(duration(info.took))),
            ("Error", &|info| styled(info.error.as_deref().unwrap_or_default(), "message")),
        ],
    );
    let plan = table(
        "Plan",
        &info.plan,
        &[
            ("Step", &|step| styled(format!("{}{}", "· ".repeat(step.depth), step.name), "step")),
            ("Rows", &|step| number(count(step.rows as usize))),
            ("Detail", &|step| styled(&step.detail, "message")),
        ],
    );
    vec![summary, plan]
}
