//! When each schedule runs, and what it builds.

use chrono::{DateTime, FixedOffset, Local, TimeZone, Utc};
use chrono_tz::{TZ_VARIANTS, Tz};
use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule, Year};
use galley_extract::suggest;
use galley_model::settings::{ScheduleSettings, is_file_name};
use galley_model::{Date, Diagnostic, Diagnostics, Settings};
use galley_project::{Loading, Selection};
use galley_review::history::{CustomerChoice, Starter};

use super::{hooks, invalid};
use crate::BuildOptions;

#[derive(Clone)]
pub struct Schedule {
    pub name: String,
    pub(super) settings: ScheduleSettings,
    cron: Cron,
    /// The time zone, or None for the machine's own.
    zone: Option<Tz>,
}

impl Schedule {
    /// Reads the schedules of the settings, or reports all that is wrong with them.
    pub fn all(settings: &Settings) -> Result<Vec<Self>, Diagnostics> {
        let mut problems = Diagnostics::default();
        let all =
            settings.schedules.iter().filter_map(|(name, own)| problems.keep(Self::new(name, own, settings)));
        let all = all.collect();
        problems.or(all)
    }

    fn new(name: &str, own: &ScheduleSettings, settings: &Settings) -> Result<Self, Diagnostics> {
        let place = |problem, keys: &[&str]| settings.locate(problem, &[&["schedules", name], keys].concat());
        let mut problems = Diagnostics::default();
        if !is_file_name(name) {
            let message = format!("`{name}` cannot name a schedule");
            problems.push(place(invalid(message, "use up to 60 letters, digits, `-` and `_`"), &[]));
        }
        let cron = problems.keep(cron(&own.cron).map_err(|it| place(it, &["cron"])));
        let zone = own.time_zone.as_deref().map(zone).transpose();
        let zone = problems.keep(zone.map_err(|it| place(it, &["time_zone"])));
        problems.extend(unknown_names(own, settings).map(|(problem, key)| place(problem, &[key])));
        for (key, hook) in [("on_success", &own.on_success), ("on_failure", &own.on_failure)] {
            let fault = hook.webhook.as_deref().and_then(hooks::check_webhook);
            problems.extend(fault.map(|problem| place(problem, &[key, "webhook"])));
        }
        let (Some(cron), Some(zone)) = (cron, zone) else { return Err(problems) };
        problems.or(Self { name: name.to_owned(), settings: own.clone(), cron, zone })
    }

    /// The schedule's first time after `moment`, in its own time zone.
    pub fn next_after(&self, moment: DateTime<Utc>) -> Option<DateTime<FixedOffset>> {
        fn next<Z: TimeZone>(cron: &Cron, moment: DateTime<Z>) -> Option<DateTime<FixedOffset>> {
            Some(cron.find_next_occurrence(&moment, false).ok()?.fixed_offset())
        }
        match self.zone {
            Some(zone) => next(&self.cron, moment.with_timezone(&zone)),
            None => next(&self.cron, moment.with_timezone(&Local)),
        }
    }

    pub(super) fn options(&self, now: DateTime<Utc>) -> BuildOptions {
        let ScheduleSettings { publication, editions, date, pdf, strict, offline, queue, customers, .. } =
            self.settings.clone();
        BuildOptions {
            selection: Selection { publication, editions },
            date: date.unwrap_or_else(|| self.day_at(now)),
            pdf,
            force: false,
            strict,
            loading: Loading::new(false, offline),
            allow_lost_prices: false,
            queue,
            customers: CustomerChoice::new(customers, Vec::new()),
            started_by: Starter::Schedule { name: self.name.clone() },
        }
    }

    fn day_at(&self, now: DateTime<Utc>) -> Date {
        match self.zone {
            Some(zone) => now.with_timezone(&zone).date_naive(),
            None => now.with_timezone(&Local).date_naive(),
        }
    }
}

fn cron(typed: &str) -> Result<Cron, Diagnostic> {
    let remedy = "write minute, hour, day of the month, month and weekday, as in `30 2 * * MON-FRI`";
    // As in cron, `30 2,14 * * *` names fixed times, which a change of the clocks neither skips nor repeats.
    let parser =
        CronParser::builder().year(Year::Disallowed).fixed_time_rule(FixedTimeRule::NoWildcard).build();
    let cron = parser
        .parse(typed.trim())
        .map_err(|error| invalid(format!("this is no cron expression: {error}"), remedy))?;
    match cron.find_next_occurrence(&Utc::now(), false) {
        Ok(_) => Ok(cron),
        Err(_) => Err(invalid("this time never comes".to_owned(), remedy)),
    }
}

fn zone(typed: &str) -> Result<Tz, Diagnostic> {
    let found = TZ_VARIANTS.iter().find(|zone| zone.name().eq_ignore_ascii_case(typed.trim()));
    found.copied().ok_or_else(|| {
        let general = "name an IANA time zone, such as `Europe/Berlin` or `UTC`";
        let remedy = suggest(typed, TZ_VARIANTS.iter().map(|zone| zone.name()), general);
        invalid(format!("there is no time zone `{typed}`"), remedy)
    })
}

/// Finds a publication or edition that the project lacks, and the key that names it. Editions that are named after the
/// store's currencies cannot be checked before a build.
fn unknown_names(own: &ScheduleSettings, settings: &Settings) -> Option<(Diagnostic, &'static str)> {
    let publications = match &own.publication {
        Some(name) => match galley_project::select::publication(settings, name) {
            Ok((_, publication)) => vec![publication],
            Err(problem) => return Some((problem, "publication")),
        },
        None => settings.publications.values().collect(),
    };
    if !publications.iter().all(|publication| publication.names_editions()) {
        return None;
    }
    let editions: Vec<_> = publications.iter().flat_map(|it| it.editions(&settings.languages, &[])).collect();
    let known: Vec<_> = editions.iter().map(|edition| edition.name.as_str()).collect();
    let missing = own.editions.iter().find(|name| !known.contains(&name.as_str()))?;
    Some((
        galley_project::select::unknown("unknown-edition", "edition", missing.as_str(), &known),
        "editions",
    ))
}
