//! Notices work that does not end.

use std::{
    sync::mpsc::{RecvTimeoutError, channel},
    thread,
    time::{Duration, Instant},
};

use cpu_time::ProcessTime;

/// Does `work`, and calls `on_hang` from another thread if that takes longer than `patience`.
pub fn watched<T>(patience: Duration, on_hang: impl FnOnce() + Send, work: impl FnOnce() -> T) -> T {
    thread::scope(|scope| {
        let (_working, ended) = channel::<()>();
        scope.spawn(move || {
            // A busy machine slows the processor's clock, and other threads hasten it, so both clocks must agree.
            let (wall, processor) = (Instant::now(), ProcessTime::now());
            while ended.recv_timeout(patience / 16) == Err(RecvTimeoutError::Timeout) {
                if wall.elapsed().min(processor.elapsed()) >= patience {
                    return on_hang();
                }
            }
        });
        work()
    })
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

    use super::*;

    #[test]
    fn only_endless_work_is_reported() {
        let has_hung = AtomicBool::new(false);
        let report = || has_hung.store(true, Relaxed);
        assert_eq!(watched(Duration::from_secs(600), report, || 7), 7);
        assert!(!has_hung.load(Relaxed));
        let start = Instant::now();
        watched(Duration::from_millis(30), report, || {
            while !has_hung.load(Relaxed) && start.elapsed().as_secs() < 60 {
                std::hint::spin_loop()
            }
        });
        assert!(has_hung.load(Relaxed));
    }
}
