//! Shows what an upload would change, and carries it out once that is confirmed.
//!
//! Both work the upload out in the same way, as a `Plan`. The preview gives the plan's fingerprint as its version, and
//! a confirmation goes ahead only if its own plan has the same. So what happens is always what was shown.

use std::collections::{BTreeMap, HashSet};

use galley_load::edit::{flag_warning, flags};
use galley_model::file::{FileStamp, name_key};
use galley_model::{Diagnostic, Diagnostics, Fingerprint, ItemId, Place, Severity};
use galley_project::Project;
use galley_store::{Scope, Store};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::compare::{Content, ContentDifference, compare};
use crate::files::{ProjectFiles, is_picture, outside};
use crate::history::{self, UploadRecord};
use crate::names::FileKind;
use crate::pictures::{MissingPicture, NamedPictures};
use crate::placing::{self, Placing};
use crate::step::{FileEffect, FileOutcome, Step};
use crate::trial::{self, Trial};
use crate::upload::Upload;

const MOST_PICTURES: usize = 120;
const MOST_ITEMS_OF_A_PICTURE: usize = 3;

/// Who uploads, and into which project.
pub struct Uploader<'a> {
    pub project: &'a Project,
    pub store: &'a Store,
    pub name: &'a str,
    /// Whether the feeds may run even if the project has sources other than files.
    pub may_reach_sources: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UploadPlaces {
    /// The place of a data file, by its uploaded name, where Galley's choice is not wanted. An empty place leaves the
    /// file out.
    #[serde(default)]
    places: BTreeMap<String, String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Confirmation {
    /// The places with which the preview was asked for.
    #[serde(default)]
    places: BTreeMap<String, String>,
    /// The preview's version.
    version: String,
    /// Whether the losses in the preview's `shrinks` are meant.
    #[serde(default)]
    allow_shrink: bool,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct UploadPreview {
    /// What a confirmation has to send. It is null if there are errors, or if nothing would change.
    version: Option<String>,
    placings: Vec<Placing>,
    /// The data files and exports that would be written or removed.
    files: Vec<FileOutcome>,
    /// Why the data would not load.
    errors: Diagnostics,
    warnings: Diagnostics,
    /// A warning for each table that would lose over a fifth of its rows.
    shrinks: Diagnostics,
    /// A warning for each of people's edits that would be flagged, and is not yet.
    flagged: Diagnostics,
    /// Whether the content of the store would change at all.
    changes_content: bool,
    #[serde(flatten)]
    content: ContentDifference,
    pictures: PictureDifferences,
    /// Up to 100 pictures that the data would newly name, and that would not be there.
    missing_pictures: Vec<MissingPicture>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct PictureDifferences {
    new: usize,
    replaced: usize,
    removed: usize,
    same: usize,
    /// How many of the new and replaced ones no item has.
    unused: usize,
    /// Up to 120 of those that change, beginning with the removed and the replaced.
    first: Vec<PictureDifference>,
}

#[derive(Serialize, JsonSchema)]
pub struct PictureDifference {
    #[serde(flatten)]
    file: FileOutcome,
    /// The name under which it was uploaded.
    name: Option<String>,
    /// How many items have it.
    item_count: usize,
    /// The first of them, each as its id and its name.
    items: Vec<(ItemId, Option<String>)>,
}

/// All that an upload would do.
struct Plan {
    trial: Trial,
    /// The changes to files, each with its effect.
    steps: Vec<(Step, FileOutcome)>,
    /// The pictures that the data would name. It is None if no picture changes.
    named: Option<NamedPictures>,
    flagged: Diagnostics,
    changes_content: bool,
    version: String,
}

pub fn preview(
    uploader: &Uploader,
    upload: &Upload,
    chosen: &UploadPlaces,
) -> Result<UploadPreview, Diagnostics> {
    upload.check_whole()?;
    if upload.outcome.is_some() {
        return Err(conflict("this upload has been confirmed already").into());
    }
    let (project, files) = (uploader.project, ProjectFiles::of(uploader.project)?);
    let (placings, steps) = placing::place(&project.folder, &files, upload, &chosen.places)?;
    let mut warnings = upload.left_out.clone();
    warnings.extend(placings.iter().filter_map(|placing| placing.warning(&chosen.places)));
    let plan = match Plan::make(uploader, &files, upload, steps, &mut warnings) {
        Ok(plan) => plan,
        Err(problems) => {
            let (errors, others): (Vec<_>, Vec<_>) = problems.into_iter().partition(Diagnostic::is_error);
            warnings.extend(others);
            let (errors, warnings) = (Diagnostics::from_iter(errors).abridged(), warnings.abridged());
            return Ok(UploadPreview { placings, errors, warnings, ..UploadPreview::default() });
        }
    };
    let after = Content::of(&plan.trial.after)?;
    let content = if plan.changes_content {
        compare(&Content::of(&plan.trial.before)?, &after, &project.settings)?
    } else {
        ContentDifference::default()
    };
    let missing_pictures = if plan.changes_content {
        let (before, steps) =
            (NamedPictures::of(&plan.trial.before)?, plan.steps.iter().map(|(step, _)| step));
        NamedPictures::of(&plan.trial.after)?.newly_missing(&before, steps, project, &after)
    } else {
        Vec::new()
    };
    let with_name = |mut flag: Diagnostic| {
        if let Some(name) =
            flag.place.item.as_ref().and_then(|id| after.name(id, &project.settings.languages))
        {
            flag.message = format!("{name}: {}", flag.message);
        }
        flag
    };
    let outcomes = plan.steps.iter().map(|(_, outcome)| outcome);
    Ok(UploadPreview {
        version: plan.changes_anything().then(|| plan.version.clone()),
        placings,
        files: outcomes.filter(|outcome| !is_picture(&outcome.path)).cloned().collect(),
        errors: Diagnostics::default(),
        warnings: warnings.abridged(),
        shrinks: plan.trial.shrinks.clone(),
        flagged: plan.flagged.clone().abridged().into_iter().map(with_name).collect(),
        changes_content: plan.changes_content,
        content,
        pictures: plan.pictures(project, upload, &after),
        missing_pictures,
    })
}

/// Puts an upload's files into the project, and their rows into the store. If it fails, nothing has changed.
pub fn confirm(
    uploader: &Uploader,
    upload: &mut Upload,
    confirmation: &Confirmation,
) -> Result<UploadRecord, Diagnostics> {
    if let Some(record) = &upload.outcome {
        return Ok(record.clone());
    }
    upload.check_whole()?;
    let (project, files) = (uploader.project, ProjectFiles::of(uploader.project)?);
    let changed = || conflict("the project or its files have changed since the preview was made");
    let (_, steps) =
        placing::place(&project.folder, &files, upload, &confirmation.places).map_err(|_| changed())?;
    let plan = Plan::make(uploader, &files, upload, steps, &mut Diagnostics::default())?;
    if plan.version != confirmation.version {
        return Err(changed().into());
    }
    let Plan { trial: Trial { after, shrinks, before, .. }, mut steps, .. } = plan;
    drop(before);
    if !shrinks.is_empty() && !confirmation.allow_shrink {
        return Err(shrinks.into_iter().map(|it| it.with_severity(Severity::Error)).collect());
    }
    steps.retain(|(_, outcome)| outcome.effect != FileEffect::Same);
    let record = history::apply(&project.folder, uploader.name, upload, &steps, || after.commit())?;
    upload.clear();
    Ok(upload.outcome.insert(record).clone())
}

fn conflict(message: &str) -> Diagnostic {
    Diagnostic::error("upload-conflict", message, "look at what it would change now")
}

impl Plan {
    fn make(
        uploader: &Uploader,
        files: &ProjectFiles,
        upload: &Upload,
        mut steps: Vec<Step>,
        warnings: &mut Diagnostics,
    ) -> Result<Self, Diagnostics> {
        let folder = &uploader.project.folder;
        steps.extend(upload.given.iter().cloned());
        check(uploader.project, files, upload, &steps)?;
        let trial = trial::run(uploader, files, upload, &steps)?;
        // The pictures are placed by the names that the data has after the load.
        let has_pictures =
            upload.folder_of(FileKind::Picture).is_some() || steps.iter().any(|it| is_picture(&it.path));
        let named = has_pictures.then(|| NamedPictures::of(&trial.after)).transpose()?;
        if let Some(named) = &named {
            steps.extend(named.place(folder, upload, warnings)?);
            check(uploader.project, files, upload, &steps)?;
        }
        let outcomes = steps.iter().map(|step| step.outcome(folder)).collect::<Result<Vec<_>>>()?;

        let all_flags = |snapshot| -> Result<HashSet<String>> {
            Ok(flags(snapshot, Scope::All)?.iter().map(|flag| flag_warning(flag).to_string()).collect())
        };
        let earlier = all_flags(&trial.before)?;
        let flagged = Vec::from_iter(flags(&trial.after, Scope::All)?.iter().map(flag_warning));
        let codes = HashSet::<_>::from_iter(flagged.iter().map(|it| it.code.clone()));
        warnings.extend(trial.warnings.iter().filter(|it| !codes.contains(&it.code)).cloned());
        let flagged =
            Diagnostics::from_iter(flagged.into_iter().filter(|it| !earlier.contains(&it.to_string())));

        let stores = [trial.before.loaded_fingerprint()?, trial.after.loaded_fingerprint()?];
        let stamps = steps.iter().map(|step| format!("{:?}", FileStamp::of_output(&folder.join(&step.path))));
        let project = (uploader.project.settings.source(), &files.files, Vec::from_iter(stamps));
        let version = Fingerprint::of(&(project, stores, &outcomes, flagged.to_string())).to_string();
        let steps = steps.into_iter().zip(outcomes).collect();
        Ok(Self { trial, steps, named, flagged, changes_content: stores[0] != stores[1], version })
    }

    fn changes_anything(&self) -> bool {
        self.changes_content || self.steps.iter().any(|(_, outcome)| outcome.effect != FileEffect::Same)
    }

    fn pictures(&self, project: &Project, upload: &Upload, content: &Content) -> PictureDifferences {
        let items = self.named.as_ref().map(NamedPictures::items_by_path).unwrap_or_default();
        let items_of = |file: &FileOutcome| items.get(&name_key(&file.path)).map_or(&[][..], Vec::as_slice);
        let mut steps = Vec::from_iter(self.steps.iter().filter(|(step, _)| is_picture(&step.path)));
        steps.sort_by_key(|(_, file)| (file.effect, items_of(file).is_empty()));
        let count = |effect| steps.iter().filter(|(_, file)| file.effect == effect).count();
        let changing = steps.iter().filter(|(_, file)| file.effect != FileEffect::Same);
        let described = |(step, file): &&(Step, FileOutcome)| {
            let named = |id: &ItemId| (id.clone(), content.name(id, &project.settings.languages));
            let uploaded = step.content.as_deref().filter(|_| upload.takes_back.is_none());
            PictureDifference {
                file: file.clone(),
                name: uploaded.map(|path| upload.picture_name(path)),
                item_count: items_of(file).len(),
                items: items_of(file).iter().take(MOST_ITEMS_OF_A_PICTURE).map(named).collect(),
            }
        };
        PictureDifferences {
            new: count(FileEffect::New),
            replaced: count(FileEffect::Replaced),
            removed: count(FileEffect::Removed),
            same: count(FileEffect::Same),
            unused: changing
                .clone()
                .filter(|(step, it)| step.content.is_some() && items_of(it).is_empty())
                .count(),
            first: changing.take(MOST_PICTURES).map(described).collect(),
        }
    }
}

/// Checks that each step changes a file that uploads may change, and that no two change the same.
fn check(project: &Project, files: &ProjectFiles, upload: &Upload, steps: &[Step]) -> Result<()> {
    let mut taken = HashSet::new();
    for Step { path, content } in steps {
        files.check(&project.folder, path)?;
        let is_removable =
            files.get(path).is_some_and(|file| file.is_removable) || upload.takes_back.is_some();
        if content.is_none() && !is_removable {
            return Err(outside(path));
        }
        if !taken.insert(name_key(path)) {
            let problem =
                Diagnostic::error("invalid-place", "two files would take this place", "leave one out");
            return Err(problem.at(Place::file(path)));
        }
    }
    Ok(())
}
