//! SIGINT and SIGTERM as a request to finish the rows in hand, report and save.

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

/// The number of the signal that arrived, or 0.
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// From now on a signal sets [`requested`], and only a second Ctrl-C ends the program at once.
pub(crate) fn catch() -> std::io::Result<()> {
    let pressed_before = Arc::default();
    flag::register_conditional_default(SIGINT, Arc::clone(&pressed_before))?;
    flag::register(SIGINT, pressed_before)?;
    for signal in [SIGINT, SIGTERM] {
        flag::register_usize(signal, Arc::clone(&SIGNAL), signal as usize)?;
    }
    Ok(())
}

pub(crate) fn requested() -> bool {
    SIGNAL.load(Ordering::Relaxed) != 0
}

/// Success, or the shell's code for the signal, so that a script can tell that rows are left.
pub(crate) fn exit_code() -> ExitCode {
    match SIGNAL.load(Ordering::Relaxed) {
        0 => ExitCode::SUCCESS,
        signal => ExitCode::from(128 + signal as u8),
    }
}
