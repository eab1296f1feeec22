//! Tells whether a file has changed, without reading it.

use std::fs::Metadata;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// File times come from a clock that lags by up to a tick.
const CLOCK_RESOLUTION: Duration = Duration::from_millis(10);

/// A file's length, and the time of its last change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileStamp(u64, SystemTime);

impl FileStamp {
    /// The stamp of one of the user's files.
    pub fn of_input(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self(metadata.len(), last_change(&metadata)?))
    }

    /// The stamp of a file that Galley has written. Linking or renaming the file does not change it.
    pub fn of_output(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self(metadata.len(), metadata.modified().ok()?))
    }

    pub fn changed(self) -> SystemTime {
        self.1
    }

    /// Whether the last change was so long before `moment` that any change after it gives another stamp.
    pub fn is_settled_at(self, moment: SystemTime) -> bool {
        self.1 + CLOCK_RESOLUTION < moment
    }
}

/// The time of the file's last change. A copy or an archive can set the time of modification back, but not this one.
#[cfg(unix)]
fn last_change(metadata: &Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let since = Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
    SystemTime::UNIX_EPOCH.checked_add(since)
}

#[cfg(not(unix))]
fn last_change(metadata: &Metadata) -> Option<SystemTime> {
    metadata.modified().ok()
}
