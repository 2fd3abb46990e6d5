//! Missing and repeated values. NaN counts as missing.

use super::{Column, DataFrame, call, lit, when};
use crate::types::same_name;
use crate::{Result, Type};

impl DataFrame {
    /// Keeps the rows in which at least so many of these columns have a value.
    pub fn drop_missing(&self, least: usize, names: &[&str]) -> Result<Self> {
        let presence = |name: &&str| {
            let column = self.col(name)?;
            let present = without_nan(column.clone(), &self.type_of(&column)?);
            Ok(call("isnotnull", [present]).cast(Type::Int))
        };
        let tests = names.iter().map(presence).collect::<Result<Vec<_>>>()?;
        let count = itertools::Itertools::tree_reduce(tests.into_iter(), |a, b| a + b).unwrap_or(lit(0));
        self.filter(count.ge(lit(least as i64)))
    }

    /// Gives each of these columns its value where it has none. The value takes the column's type.
    pub fn fill_missing(&self, values: &[(String, Column)]) -> Result<Self> {
        values.iter().try_for_each(|(name, _)| self.col(name).map(drop))?;
        self.select(self.columns().into_iter().zip(self.schema()).map(|(column, field)| {
            match values.iter().find(|(name, _)| same_name(name.trim_matches('`'), &field.name)) {
                Some((_, value)) => {
                    call("coalesce", [without_nan(column, &field.ty), value.clone().cast(field.ty)])
                        .alias(&field.name)
                }
                None => column,
            }
        }))
    }

    /// Keeps the first of the rows that are equal in these columns.
    pub fn drop_duplicates(&self, names: &[&str]) -> Result<Self> {
        names.iter().try_for_each(|name| self.col(&crate::types::quote_name(name)).map(drop))?;
        let is_key = |name: &str| names.iter().any(|key| same_name(key, name));
        let (columns, fields) = (self.columns(), self.schema());
        let keys = Vec::from_iter(
            columns.iter().zip(&fields).filter(|(_, field)| is_key(&field.name)).map(|(key, _)| key.clone()),
        );
        let value = |(column, field): (Column, &crate::Field)| {
            if is_key(&field.name) { column } else { call("first", [column]) }
        };
        let mut firsts = self.group_by(keys.clone()).agg(columns.into_iter().zip(&fields).map(value))?;
        firsts.relation.columns.drain(..keys.len());
        Ok(firsts.in_place_of(self))
    }
}

pub(super) fn without_nan(column: Column, ty: &Type) -> Column {
    if ty.is_floating() { when([(!call("isnan", [column.clone()]), column)], None) } else { column }
}
