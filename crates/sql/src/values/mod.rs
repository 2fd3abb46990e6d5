//! Single values as Spark reads, prints and rounds them. Functions, casts and file formats all use these.

pub mod arrays;
pub mod decimal;
pub mod interval;
pub mod number;
pub mod pattern;
pub mod regex;
pub mod text;
pub mod time;
