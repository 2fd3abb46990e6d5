const KEPT_BYTES: usize = 16 << 10;

/// The end of what R wrote to standard error, which is where it says why it stopped.
#[derive(Default)]
pub struct StderrTail(Vec<u8>);

impl StderrTail {
    pub fn push(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
        self.0.drain(..self.0.len().saturating_sub(KEPT_BYTES));
    }

    /// Adds R's last error to `how` it ended, if an error is what stopped it.
    pub fn explain(&self, how: String) -> String {
        let text = String::from_utf8_lossy(&self.0);
        let Some(text) = text.trim_end().strip_suffix("Execution halted") else { return how };
        let lines: Vec<_> = text.lines().collect();
        let start = lines.iter().rposition(|line| line.starts_with("Error")).unwrap_or(0);
        let message =
            lines[start..].iter().take_while(|line| !line.starts_with("Calls: ")).map(|line| line.trim());
        let message = message.collect::<Vec<_>>().join(" ");
        let lacks_package =
            message.rsplit_once("no package called").is_some_and(|(_, name)| name.contains("SparkR"));
        format!(
            "{how}: {message}{}",
            if lacks_package { format!("; {}", crate::HOW_TO_INSTALL) } else { String::new() }
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn explain(stderr: &str) -> String {
        let mut tail = StderrTail::default();
        tail.push(stderr.as_bytes());
        tail.explain("exited".into())
    }

    #[test]
    fn the_last_error_is_quoted_without_the_noise_around_it() {
        let stderr = "Error in try(x) : caught\nLoading...\nError in f() : \n  no data\nCalls: g -> f\nExecution halted\n";
        assert_eq!(explain(stderr), "exited: Error in f() : no data");
    }

    #[test]
    fn an_error_that_the_script_survived_is_not_blamed() {
        assert_eq!(explain("Error in try(x) : caught\n"), "exited");
    }
}
