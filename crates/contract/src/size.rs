use std::fmt;
use std::str::FromStr;

/// A number of bytes, written Spark's way (`4g`, `512mb`) or Kubernetes' (`4Gi`, `1.5Gi`).
///
/// Every unit is a power of 1024, in either case, as in Spark: `512m` is 512 MiB.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ByteSize(pub u64);

impl ByteSize {
    /// One mebibyte.
    pub const MIB: Self = Self(1 << 20);

    /// A whole number of mebibytes.
    pub const fn mib(count: u64) -> Self {
        Self(count.saturating_mul(Self::MIB.0))
    }

    /// The size in mebibytes, rounded down.
    pub const fn as_mib(self) -> u64 {
        self.0 / Self::MIB.0
    }

    /// Reads a size in which a bare number counts `bare_unit`s. For memory settings that is [`Self::MIB`].
    pub fn parse_in(text: &str, bare_unit: Self) -> Result<Self, String> {
        let invalid = || format!("{text:?} is not a size; write 4g or 4Gi");
        let lower = text.trim().to_ascii_lowercase();
        let (number, unit) =
            lower.split_at(lower.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(lower.len()));
        let scale = match unit.trim_start().as_bytes() {
            [] => bare_unit.0,
            [b'b'] => 1,
            [prefix] | [prefix, b'b' | b'i'] | [prefix, b'i', b'b'] => {
                1 << (10 * (b"kmgtp".iter().position(|known| known == prefix).ok_or_else(invalid)? + 1))
            }
            _ => return Err(invalid()),
        };
        let bytes = number.parse::<f64>().map_err(|_| invalid())? * scale as f64;
        if bytes < i64::MAX as f64 { Ok(Self(bytes as u64)) } else { Err(invalid()) }
    }
}

impl FromStr for ByteSize {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::parse_in(text, Self(1))
    }
}

/// Writes a Kubernetes quantity in the largest unit that is exact.
impl fmt::Display for ByteSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = ["", "Ki", "Mi", "Gi", "Ti", "Pi"];
        let power =
            if self.0 == 0 { 0 } else { (self.0.trailing_zeros() as usize / 10).min(units.len() - 1) };
        write!(f, "{}{}", self.0 >> (10 * power), units[power])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn spark_and_kubernetes_spellings_agree() {
        for text in ["4g", "4G", "4gb", "4Gi", "4GiB", " 4 g ", "4096m", "4096Mi", "4096"] {
            assert_eq!(ByteSize::parse_in(text, ByteSize::MIB), Ok(ByteSize(4 << 30)), "{text}");
        }
        assert_eq!("1.5Gi".parse(), Ok(ByteSize::mib(1536)));
        assert_eq!("4096".parse(), Ok(ByteSize(4096)));
    }

    #[test]
    fn other_text_is_refused_with_an_example() {
        for text in ["4 gigs", "", "g", "-1g", "1,5g", "9999999p", "nan", "4é"] {
            assert_eq!(text.parse::<ByteSize>(), Err(format!("{text:?} is not a size; write 4g or 4Gi")));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_text_is_a_size_that_reads_back_or_is_named(text in r"[ -]?[0-9.e]{0,24} ?[kKmgtpPiIbBé\x00]{0,3}") {
            match text.parse::<ByteSize>() {
                Ok(size) => prop_assert!(size.to_string().parse::<ByteSize>().is_ok()),
                Err(problem) => prop_assert_eq!(problem, format!("{text:?} is not a size; write 4g or 4Gi")),
            }
        }

        #[test]
        fn a_written_size_reads_back(count in 0..1u64 << 20, shift in 0..40u32) {
            let size = ByteSize(count << shift);
            prop_assert_eq!(size.to_string().parse(), Ok(size));
        }
    }
}
