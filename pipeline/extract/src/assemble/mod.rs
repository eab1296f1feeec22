//! Stage 8: puts each node's XML in the place of its marker, and streams the whole into one file.

pub(crate) mod walk;

use std::io::{self, Write};

use galley_model::settings::Edition;
use galley_model::{Diagnostic, Diagnostics, Sort};
use galley_plan::stylesheets::{REORDER, Stylesheets};

use crate::extraction::Extraction;
use crate::log::StageLog;
use crate::retag;
use crate::retag::required::RequiredTexts;

use walk::OutlineWalk;
pub use walk::UnitCache;

/// A catalog or its front matter, ready to be written.
pub struct AssembledFile {
    root: retag::Root,
    is_catalog: bool,
}

impl Extraction<'_> {
    /// Runs stages 2 to 7 on every node. `progress` is told how many more are done.
    pub fn catalog(
        &self,
        cache: Option<&UnitCache>,
        progress: &(dyn Fn(usize) + Sync),
        log: &mut StageLog,
    ) -> AssembledFile {
        let outline = self.outline;
        let top = OutlineWalk { extraction: *self, cache, progress }.finish_children(
            &outline.top,
            outline.top_sort,
            log,
        );
        if !top.references.is_empty() {
            log.counts.cross_references -= top.references.len() as u64;
            let message =
                format!("{} cross references have no alphabetical section to go in", top.references.len());
            let remedy = "set `sort` to `alphabetical` on a section above their items, or empty `xrefs`";
            log.report(
                self.plan.locate(Diagnostic::warning("unfiled-references", message, remedy), &["xrefs"]),
            );
        }
        if top.members.is_empty() {
            let message = format!("base `{}` has nothing to print", outline.base);
            let remedy = "put an items table in data/, and check `root`, `status`, the restrictions and what is excluded";
            log.report(self.plan.locate(Diagnostic::error("empty-catalog", message, remedy), &[]));
        }
        log.problems.extend(self.locale.problems());
        AssembledFile { root: retag::catalog(self, &top.members, log), is_catalog: true }
    }

    /// Runs stages 2 to 7 on the edition's cover, introduction and back pages.
    pub fn front(&self, edition: &Edition, log: &mut StageLog) -> AssembledFile {
        let extraction = Self { is_front: true, ..*self };
        let walk = OutlineWalk { extraction, cache: None, progress: &|_| {} };
        let nodes =
            self.outline.fronts.iter().find(|(name, _)| *name == edition.name).map(|(_, nodes)| nodes);
        // The nodes are arranged one by one, because they print in the order in which the settings name them.
        let parts = [0, 1, 2].map(|part| {
            let nodes = nodes.map_or(&[][..], |nodes| &nodes[part]).chunks(1);
            nodes.flat_map(|node| walk.finish_children(node, Sort::Manual, log).members).collect()
        });
        let root = retag::front(&extraction, edition, parts, log);
        AssembledFile { root, is_catalog: false }
    }
}

impl AssembledFile {
    /// A part of a catalog. The reorder stylesheet is not run on it.
    pub(crate) fn excerpt(root: retag::Root) -> Self {
        Self { root, is_catalog: false }
    }

    /// Writes the file, through the reorder stylesheet if there is one. Diagnostics call the file `shown`.
    pub fn write(
        self,
        style: &Stylesheets,
        out: &mut impl Write,
        shown: &str,
    ) -> Result<Diagnostics, Diagnostic> {
        let failed = |error| Diagnostic::io("write", shown, &error);
        let Some(reorder) = style.reorder.as_ref().filter(|_| self.is_catalog) else {
            self.write_doctype(style, out).and_then(|()| self.write_root(out)).map_err(failed)?;
            return Ok(Diagnostics::default());
        };
        let (mut bytes, files) = (Vec::with_capacity(self.root.xml.size() + 256), &style.files);
        self.write_doctype(style, &mut bytes).and_then(|()| self.write_root(&mut bytes)).map_err(failed)?;
        drop(self.root);
        // Under this name its DTD is looked for beside the stylesheets.
        let input = reorder.parse_input(&bytes, "styles/(the assembled catalog)", files)?;
        let required = RequiredTexts::read(&bytes);
        drop(bytes);
        let Some(required) = required else {
            return Ok(retag::problems_of(reorder.transform(&input, &[], files, out)?, REORDER).collect());
        };
        let mut result = Vec::new();
        let mut problems =
            retag::problems_of(reorder.transform(&input, &[], files, &mut result)?, REORDER).collect();
        drop(input);
        out.write_all(&required.check_and_mark(&result, &mut problems)).map_err(failed)?;
        Ok(problems)
    }

    fn write_doctype(&self, style: &Stylesheets, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>")?;
        let sheet = style.publish();
        let (Some(root), Some(system)) =
            (self.root.xml.root_name().filter(|_| self.root.has_doctype), sheet.doctype_system())
        else {
            return Ok(());
        };
        let kind =
            sheet.doctype_public().map_or("SYSTEM".to_owned(), |public| format!("PUBLIC \"{public}\""));
        writeln!(out, "<!DOCTYPE {root} {kind} \"{system}\">")
    }

    fn write_root(&self, out: &mut impl Write) -> io::Result<()> {
        self.root.xml.write(out)?;
        writeln!(out)
    }
}
