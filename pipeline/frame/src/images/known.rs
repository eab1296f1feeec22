//! What has been found out about picture files. A later build takes it up, and need not open the unchanged ones.

use std::collections::{BTreeMap, BTreeSet};

use galley_model::{Fingerprint, lock};
use galley_picture::{Header, Unusable};
use serde::{Deserialize, Serialize};

use super::ImageStore;
use crate::project_files::StampedFiles;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct KnownPictures {
    files: StampedFiles,
    findings: Findings,
}

/// The finding for each file, by the fingerprint of its bytes.
pub type Findings = BTreeMap<Fingerprint, Finding>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub headers: Result<Vec<Header>, Unusable>,
    /// Whether the pixels have been decoded. If that found damage, `headers` says so.
    pub is_checked: bool,
}

impl ImageStore {
    /// Takes up what an earlier build has found.
    pub fn recall(&self, known: KnownPictures) {
        self.files.recall(known.files);
        lock(&self.findings).extend(known.findings);
    }

    /// Gives what is known now, without the files that have changed or gone.
    pub fn known(&self) -> KnownPictures {
        let files = self.files.stamped();
        let mut present: BTreeSet<_> = files.values().map(|(_, content)| *content).collect();
        present.extend(lock(&self.met).iter());
        let mut findings = lock(&self.findings).clone();
        findings.retain(|content, _| present.contains(content));
        KnownPictures { files, findings }
    }
}
