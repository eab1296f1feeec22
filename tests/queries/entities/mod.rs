//! Entity queries give what a plain evaluation gives, whichever tests their connectors process.

mod plain;
mod tables;

use std::collections::BTreeSet;
use std::fs;

use fastrand::Rng;
use galley_find::{EntityQuery, Found, Handling, Reach};
use galley_model::Diagnostics;
use galley_project::{Finder, Project};
use galley_store::testing::TestDatabase;
use tempfile::TempDir;

use crate::seeds::seeds;
use crate::support::Mariadb;
use plain::{Filter, KINDS, World, any_step, pick, properties};
use tables::{Catalog, MODEL};

const QUESTIONS: usize = 120;

/// Each row's id, and the values of its other column.
type Answer = BTreeSet<(String, BTreeSet<String>)>;

/// A project whose sources `csv`, `views` and `typed` have the same tables, as do those in `more_sources`.
fn project(catalog: &Catalog, more_sources: &str) -> (TempDir, Project) {
    let folder = TempDir::new().unwrap();
    let settings = "format = 1\nsources.csv.path = 'csv'\nsources.views.url = 'sqlite:views.db'\n\
        sources.typed.url = 'sqlite:typed.db'\n";
    for (name, text) in
        catalog.files().into_iter().chain([("galley.toml".into(), settings.to_owned() + more_sources)])
    {
        fs::create_dir_all(folder.path().join(&name).parent().unwrap()).unwrap();
        fs::write(folder.path().join(name), text).unwrap();
    }
    let typed = catalog.script(|it| {
        it.replace("NUMBER", "REAL").replace("TEXT", "TEXT COLLATE NOCASE").replace("DAY", "TEXT")
    });
    for (name, script) in [("views.db", typed.clone() + &Catalog::hide_behind_views()), ("typed.db", typed)] {
        let database = rusqlite::Connection::open(folder.path().join(name)).unwrap();
        database.execute_batch(&format!("BEGIN; {script} COMMIT")).unwrap();
    }
    let project = Project::open(folder.path(), None).unwrap();
    (folder, project)
}

fn use_sources(project: &Project, a: &str, b: &str) {
    fs::write(project.folder.join("model.toml"), MODEL.replace("@a", a).replace("@b", b)).unwrap();
}

fn question(random: &mut Rng, world: &World) -> (EntityQuery, Answer) {
    let kind = pick(random, &KINDS);
    let filter = Filter::generate(random, kind, 3);
    let related = (random.usize(..4) == 0).then(|| any_step(random, kind));
    let given = related.map_or(kind, |(_, to)| to);
    let path = random.bool().then(|| any_step(random, given));
    let property = pick(random, &properties(path.map_or(given, |(_, to)| to))[1..]);

    let follow = |key: &plain::Key, step: Option<(&str, &str)>| match step {
        Some((step, _)) => world.follow(key, step),
        None => [key.clone()].into(),
    };
    let matches = world.entities.keys().filter(|key| key.0 == kind && world.meets(key, &filter));
    let rows = matches.flat_map(|key| follow(key, related)).map(|key| {
        let values =
            follow(&key, path).into_iter().flat_map(|it| world.values(&it, property)).map(str::to_owned);
        (key.1.clone(), values.collect())
    });
    let column = path.map_or(property.to_owned(), |(step, _)| format!("{step}.{property}"));
    let question = EntityQuery {
        entity: Some(kind.into()),
        filter: filter.typed(),
        related: related.map(|(step, _)| step.into()),
        select: vec!["id".into(), column],
        ..EntityQuery::default()
    };
    (question, rows.collect())
}

fn answer(found: &Found) -> Answer {
    let values = |cell: &str| cell.split("; ").filter(|it| !it.is_empty()).map(str::to_owned).collect();
    found.rows.iter().map(|row| (row[0].text().into_owned(), values(&row[1].text()))).collect()
}

/// For each pair of sources, the sets of ways in which its tables handled the tests of one question.
fn compare(
    random: &mut Rng,
    project: &Project,
    world: &World,
    sources: &[(&str, &str)],
) -> Vec<BTreeSet<BTreeSet<Handling>>> {
    let finder = Finder::open(project, Reach::Everywhere, &|_, _| {}).unwrap();
    let questions = Vec::from_iter((0..QUESTIONS).map(|_| question(random, world)));
    let sizes = BTreeSet::from_iter(questions.iter().map(|(_, expected)| expected.len()));
    assert!(sizes.len() > 6, "the filters should tell entities apart");
    let mut first_rows = Vec::new();
    let ask_all = |pair: &(&str, &str)| {
        use_sources(project, pair.0, pair.1);
        let ask = |(at, (question, expected)): (usize, &(EntityQuery, Answer))| {
            let found = finder.find(question, &mut Diagnostics::default());
            let found = found.unwrap_or_else(|problems| panic!("{question:?}\n{problems}"));
            assert!(!found.partial, "{pair:?} {question:?}");
            assert_eq!((&answer(&found), found.total), (expected, expected.len()), "{pair:?} {question:?}");
            if at == first_rows.len() {
                first_rows.push(found.rows.clone());
            }
            assert_eq!(found.rows, first_rows[at], "the order differs: {pair:?} {question:?}");
            found.plan.iter().filter(|step| step.source != "store").filter_map(|step| step.handling).collect()
        };
        questions.iter().enumerate().map(ask).collect()
    };
    sources.iter().map(ask_all).collect()
}

#[test]
fn answers_agree_with_a_plain_evaluation_whether_connectors_process_all_filters_some_or_none() {
    use Handling::{Left, Narrowed, Processed};
    for seed in seeds(0..4) {
        let mut random = Rng::with_seed(seed);
        let catalog = Catalog::generate(&mut random);
        let (_folder, project) = project(&catalog, "");
        let sources = [("csv", "csv"), ("views", "views"), ("typed", "typed"), ("typed", "csv")];
        let handled = compare(&mut random, &project, &catalog.world, &sources);
        assert_eq!(handled[0], [[].into(), [Left].into()].into());
        assert_eq!(handled[1], handled[0]);
        assert!(
            handled[2].contains(&[Processed].into()) && handled[2].contains(&[Processed, Narrowed].into())
        );
        assert!(handled[3].contains(&[Processed, Left].into()));
    }
}

fn agrees_on_server<Guard>(serve: impl Fn(&Catalog) -> (String, Guard)) {
    for seed in 10..12 {
        let mut random = Rng::with_seed(seed);
        let catalog = Catalog::generate(&mut random);
        let (url, _server) = serve(&catalog);
        let (_folder, project) = project(&catalog, &format!("sources.server.url = '{url}'"));
        let handled = compare(&mut random, &project, &catalog.world, &[("server", "server")]);
        assert!(handled[0].contains(&[Handling::Processed, Handling::Narrowed].into()));
    }
}

#[test]
#[ignore = "needs a server in GALLEY_TEST_POSTGRES"]
fn answers_from_postgres_agree_with_a_plain_evaluation() {
    agrees_on_server(|catalog| {
        let database = TestDatabase::postgres().unwrap();
        database.run(&catalog.script(|it| it.replace("NUMBER", "numeric").replace("DAY", "date"))).unwrap();
        (database.url().unwrap().to_owned(), database)
    });
}

#[test]
#[ignore = "needs a server in GALLEY_TEST_MARIADB"]
fn answers_from_mariadb_agree_with_a_plain_evaluation() {
    agrees_on_server(|catalog| {
        let database =
            Mariadb::new(&catalog.script(|it| it.replace("NUMBER", "DOUBLE").replace("DAY", "DATE")));
        (database.url(), database)
    });
}

#[test]
fn the_store_alone_opens_no_source() {
    let catalog = Catalog::generate(&mut Rng::with_seed(1));
    let (_folder, project) = project(&catalog, "sources.gone.url = 'sqlite:gone.db'");
    use_sources(&project, "gone", "gone");
    let finder = Finder::open(&project, Reach::Store, &|_, _| {}).unwrap();
    let ask = |entity: &str, filter: &str| EntityQuery {
        entity: Some(entity.into()),
        filter: filter.into(),
        ..Default::default()
    };
    let mut warnings = Diagnostics::default();
    let refused = [
        ask("supplier", ""),
        ask("product", "stock > 1"),
        ask("product", "supplied_by = *"),
        EntityQuery { related: Some("has_lot".into()), ..ask("package", "") },
        EntityQuery { select: vec!["shelf".into()], ..ask("product", "") },
    ];
    for question in refused {
        assert_eq!(finder.find(&question, &mut warnings).err().unwrap()[0].code, "outside-source");
    }
    let found =
        finder.find(&EntityQuery { text: Some("p3".into()), ..Default::default() }, &mut warnings).unwrap();
    assert_eq!((found.total, found.partial), (1, false));
    assert!(finder.describe().unwrap().entities.iter().any(|it| it.name == "lot" && it.outside));

    let common = finder.common_values("package", "has_price.currency", 1, &mut warnings).unwrap();
    let count = |code| catalog.world.entities.keys().filter(|(_, id)| id.ends_with(code)).count();
    assert_eq!(Vec::from_iter(common.iter().map(|it| it.count)), [count("/EUR").max(count("/USD"))]);
    assert_eq!(warnings, Diagnostics::default());
}

#[test]
fn no_filter_makes_the_parser_panic_and_those_past_a_limit_are_refused() {
    let mut random = Rng::with_seed(2);
    let (_folder, project) = project(&Catalog::generate(&mut random), "");
    let finder = Finder::open(&project, Reach::Store, &|_, _| {}).unwrap();
    let run = |filter: String| {
        let question = EntityQuery { entity: Some("product".into()), filter, ..EntityQuery::default() };
        finder
            .find(&question, &mut Diagnostics::default())
            .map(|found| found.total)
            .map_err(|it| it[0].code.clone())
    };
    let pieces =
        Vec::from_iter("tag parent not and ( ) { } , . - + @ * \\ \" ' = < ~ 1 é − \u{301} : ²".split(' '));
    for _ in 0..1000 {
        let filter = (0..random.usize(1..8))
            .map(|_| [pick(&mut random, &pieces), pick(&mut random, &["", " "])].concat());
        let _ = run(filter.collect());
    }
    assert_eq!(run("not ".repeat(64) + "id = *"), Ok(10));
    assert_eq!(run("has_package.has_package-.".repeat(32) + "id = \"none\""), Ok(0));
    let past = [
        "not ".repeat(65),
        "(".repeat(10_000),
        "parent.".repeat(65),
        "id = 1 or ".repeat(200),
        " ".repeat(50_000),
    ];
    for start in past {
        assert_eq!(run(start + "id = *").unwrap_err(), "input-too-large");
    }
}
