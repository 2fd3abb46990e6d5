use firesteel_contract::ByteSize;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

/// The memory that the settings give this process, or what its container allows if that is less.
pub fn usable(configured: ByteSize) -> ByteSize {
    let (Ok(mut system), pid) = (System::new(), Pid::from_u32(std::process::id())) else { return configured };
    let _ = system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[pid]),
        false,
        ProcessRefreshKind::nothing().without_tasks(),
    );
    let limits = system.process(pid).and_then(|process| process.cgroup_limits());
    limits.map_or(configured, |limits| configured.min(ByteSize(limits.total_memory)))
}
