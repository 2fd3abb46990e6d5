use std::fmt;
use std::num::{NonZeroU32, NonZeroUsize};
use std::str::FromStr;

/// Where tasks run: the value of `--master` and `spark.master`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Master {
    /// `local`, `local[N]` or `local[*]`: threads of the driver.
    Local {
        /// How many tasks run at once; `None` means one for each core.
        threads: Option<NonZeroUsize>,
    },
    /// `local-cluster[N,CORES,MB]`: executor processes on this machine.
    LocalCluster {
        /// How many executors there are.
        executors: NonZeroU32,
        /// How many tasks each runs at once.
        cores: NonZeroU32,
        /// The memory of each, in mebibytes.
        memory_mib: NonZeroU32,
    },
    /// `k8s://`: executor pods.
    Kubernetes,
}

impl Master {
    fn parse(text: &str) -> Option<Self> {
        if text.starts_with("k8s://") {
            return Some(Self::Kubernetes);
        }
        if text == "local" {
            return Some(Self::Local { threads: Some(NonZeroUsize::MIN) });
        }
        let (scheme, arguments) = text.strip_suffix(']')?.split_once('[')?;
        match (scheme, &arguments.split(',').map(str::trim).collect::<Vec<_>>()[..]) {
            ("local", ["*"]) => Some(Self::Local { threads: None }),
            ("local", [threads]) => Some(Self::Local { threads: Some(threads.parse().ok()?) }),
            ("local-cluster", [executors, cores, memory]) => Some(Self::LocalCluster {
                executors: executors.parse().ok()?,
                cores: cores.parse().ok()?,
                memory_mib: memory.parse().ok()?,
            }),
            _ => None,
        }
    }
}

impl FromStr for Master {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::parse(text.trim()).ok_or_else(|| {
            format!(
                "{text:?} is not a supported master; write local[N], local[*], local-cluster[N,CORES,MB] or k8s://"
            )
        })
    }
}

impl fmt::Display for Master {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Local { threads: None } => write!(f, "local[*]"),
            Self::Local { threads: Some(threads) } => write!(f, "local[{threads}]"),
            Self::LocalCluster { executors, cores, memory_mib } => {
                write!(f, "local-cluster[{executors},{cores},{memory_mib}]")
            }
            Self::Kubernetes => write!(f, "k8s://https://kubernetes.default.svc"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spark_masters_are_read() {
        for (text, canonical) in [
            ("local", "local[1]"),
            ("local[*]", "local[*]"),
            ("local[8]", "local[8]"),
            ("local-cluster[2, 4, 1024]", "local-cluster[2,4,1024]"),
        ] {
            assert_eq!(text.parse::<Master>().unwrap().to_string(), canonical);
        }
    }

    #[test]
    fn other_masters_are_refused_by_name() {
        for text in ["yarn", "spark://host:7077", "local[0]", "local-cluster[2]"] {
            assert!(text.parse::<Master>().unwrap_err().contains(text));
        }
    }
}
