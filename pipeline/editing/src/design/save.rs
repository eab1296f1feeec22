//! Saves a draft or undoes a change: checks it, records it, and replaces the files.

use galley_model::Diagnostic;

use super::check::check;
use super::draft::Drafted;
use super::files::Texts;
use super::places::at_settings;
use super::{DesignDraft, DesignFile, DesignRefusal, FileVersions, SavedDesign, ShownPages, fonts};
use crate::file_history::{FileChange, FileHistory, file_changes, undone};
use crate::live::EditionEditor;

impl EditionEditor<'_> {
    /// Saves `draft`, unless a file that it changes is no longer at its version in `from`. The check typesets `shown`.
    pub fn save_design(
        &self,
        who: &str,
        from: &FileVersions,
        draft: &DesignDraft,
        shown: &ShownPages,
    ) -> Result<SavedDesign, DesignRefusal> {
        let history = FileHistory::lock(&self.project.folder)?;
        let apply = |saved: Texts| -> Result<Drafted, DesignRefusal> {
            let drafted =
                Drafted::new(saved.clone(), draft).map_err(|problems| at_settings(problems, &saved))?;
            let is_stale = |file: DesignFile| from.get(file.name()) != Some(&saved.version(file));
            if !drafted.steps.is_empty() && drafted.changed_files().any(is_stale) {
                return Err(DesignRefusal::Conflict(drafted.conflict()));
            }
            Ok(drafted)
        };
        self.commit(&history, FileChange::new(who, Vec::new()), &apply, shown)
    }

    /// Undoes a change to the project's files, as a new change that passes the same checks as any other.
    pub fn undo_file_change(&self, who: &str, number: u64) -> Result<SavedDesign, DesignRefusal> {
        let folder = &self.project.folder;
        let (history, changes) = (FileHistory::lock(folder)?, file_changes(folder)?);
        let refuse = |why: &str| {
            let message = format!("change {number} to the files {why}");
            Diagnostic::error("cannot-undo-file", message, "look at the present state under Changes")
        };
        let change = changes.iter().find(|it| it.number == number).ok_or_else(|| refuse("does not exist"))?;
        if !change.can_undo {
            return Err(refuse("kept no copy of what it replaced, and cannot be undone").into());
        } else if undone(&changes).contains_key(&number) {
            return Err(refuse("has been undone already").into());
        }
        let undo = FileChange { undoes: Some(number), ..FileChange::new(who, Vec::new()) };
        match &change.steps[..] {
            [step] if DesignFile::named(&step.file).is_none() => Ok(fonts::undo(self, &history, undo, step)?),
            _ => {
                self.commit(&history, undo, &|saved| Drafted::undoing(saved, change), &ShownPages::default())
            }
        }
    }

    fn commit(
        &self,
        history: &FileHistory,
        change: FileChange,
        apply: &dyn Fn(Texts) -> Result<Drafted, DesignRefusal>,
        shown: &ShownPages,
    ) -> Result<SavedDesign, DesignRefusal> {
        let folder = &self.project.folder;
        let drafted = apply(Texts::read(folder)?)?;
        if drafted.steps.is_empty() {
            return Ok(SavedDesign { change: None, versions: drafted.saved.versions() });
        }
        check(self, &drafted, shown).map_err(|problems| at_settings(problems, &drafted.texts))?;
        // The check takes a while, and someone with a text editor takes no lock.
        let present = Texts::read(folder)?;
        if present != drafted.saved {
            return Err(DesignRefusal::Conflict(apply(present)?.conflict()));
        }
        let (steps, patches) = (drafted.steps.clone(), drafted.patches());
        // The record comes first, so that no crash leaves a change that nobody is known to have made.
        let number = history.add(FileChange { can_undo: true, steps, patches, ..change })?;
        drafted.texts.write(folder, &drafted.saved).inspect_err(|_| history.withdraw(number))?;
        Ok(SavedDesign { change: Some(number), versions: drafted.texts.versions() })
    }
}
