//! How the process's limit on open files is divided. A quarter is never given to a plugin's watches or probes, so that
//! health checks, leases and writes always get a connection.

const ADVICE: &str = "raise the hard limit on open files (nofile) of the host's container";

/// The limit. The default is none.
#[derive(Clone, Copy, Debug)]
pub struct OpenFiles(usize);

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum TooFewFiles {
    #[error(
        "the plugin needs {new} more watches, one for each kind in each namespace, and the host's limit of {limit} \
         open files has room for {room}: grant it fewer namespaces or all of them, or {ADVICE}"
    )]
    Watches { new: usize, room: usize, limit: usize },
    #[error(
        "it was not sent, since other probes and calls hold their part of the host's {limit} open files: {ADVICE}"
    )]
    Egress { limit: usize },
}

impl Default for OpenFiles {
    fn default() -> Self {
        Self::new(usize::MAX)
    }
}

impl OpenFiles {
    pub fn new(limit: usize) -> Self {
        Self(limit.min(1 << 24))
    }

    /// Watches may use half of the limit. Of that, `spare` must stay free, but at most an eighth, so that a small plugin
    /// can still start after the large ones.
    pub(crate) fn check_watches(self, open: usize, new: usize, spare: usize) -> Result<(), TooFewFiles> {
        let most = self.0 / 2;
        let room = most.saturating_sub(open + spare.min(most / 8));
        if new <= room { Ok(()) } else { Err(TooFewFiles::Watches { new, room, limit: self.0 }) }
    }

    /// Probes and calls at once.
    pub(crate) fn egress(self) -> usize {
        (self.0 / 4 - self.idle_egress()).max(1)
    }

    /// Connections that are kept for later ones.
    pub(crate) fn idle_egress(self) -> usize {
        (self.0 / 32).min(256)
    }

    pub(crate) fn egress_of_plugin(self) -> usize {
        (self.0 / 16).max(1)
    }

    pub(crate) fn egress_is_busy(self) -> TooFewFiles {
        TooFewFiles::Egress { limit: self.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_set_of_watches_must_leave_room_for_a_small_one() {
        let fits = |open, new| OpenFiles::new(1024).check_watches(open, new, new).is_ok();
        assert!(fits(0, 448) && !fits(0, 449));
        assert!(fits(448, 20) && !fits(448, 60));
    }
}
