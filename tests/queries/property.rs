//! Any query gives the rows that plain SQLite gives when one database holds all the tables.

use std::cell::Cell;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use fastrand::Rng;
use galley_store::testing::TestDatabase;
use rusqlite::Connection;
use rusqlite::types::Value;

use crate::seeds::seeds;
use crate::support::{Mariadb, Project, ask, rows};

const TABLES: [&str; 3] = ["files.a", "one.b", "two.c"];
/// The columns, each with the values that it and the constants compared with it take.
const COLUMNS: [(&str, &[&str]); 4] = [
    ("id", &["1", "2", "3", "4", "5", "9", "10", "-1"]),
    (
        "code",
        &["'0017'", "'a'", "'A'", "'b'", "'ab'", "'é'", "'É'", "'e'", "'17'", "'o''x'", "'a\\b'", "'試'"],
    ),
    ("price", &["2.50", "9.00", "10.00", "0.00", "-3.25", "100.10"]),
    ("day", &["'2026-01-31'", "'2026-02-01'", "'2027-12-09'", "'1999-05-05'"]),
];

/// The cells of the three tables, as SQL. Their sizes differ, so that keys are worth sending.
fn contents(random: &mut Rng) -> [Vec<Vec<&'static str>>; 3] {
    let mut sizes = [3, 8, 24];
    random.shuffle(&mut sizes);
    sizes.map(|size| {
        let mut cell = |row, values: &[&'static str]| match row {
            0 => values[0],
            _ if random.u8(..6) == 0 => "NULL",
            _ => values[random.usize(..values.len())],
        };
        let rows = (0..size).map(|row| Vec::from_iter(COLUMNS.map(|(_, values)| cell(row, values))));
        rows.filter(|row| row.iter().any(|cell| *cell != "NULL")).collect()
    })
}

fn script(table: &str, code_type: &str, rows: &[Vec<&str>]) -> String {
    let values = Vec::from_iter(rows.iter().map(|row| format!("({})", row.join(", ")))).join(", ");
    format!(
        "CREATE TABLE {table} (id INTEGER, code {code_type}, price DECIMAL(9, 2), day DATE); INSERT INTO {table} VALUES {values};"
    )
}

fn csv(rows: &[Vec<&str>]) -> String {
    let cell = |cell: &&str| cell.trim_matches('\'').replace("''", "'").replace("NULL", "");
    let lines = rows.iter().map(|row| Vec::from_iter(row.iter().map(cell)).join(",") + "\n");
    format!("id,code,price,day\n{}", String::from_iter(lines))
}

struct Generator {
    random: Rng,
    aliases: usize,
}

impl Generator {
    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())].clone()
    }

    fn alias(&mut self) -> String {
        self.aliases += 1;
        format!("t{}", self.aliases)
    }

    fn condition(&mut self, scope: &[String], depth: u8) -> String {
        let (name, values) = self.pick(&COLUMNS);
        let (column, other) =
            (format!("{}.{name}", self.pick(scope)), format!("{}.{name}", self.pick(scope)));
        let (value, second, not) = (self.pick(values), self.pick(values), self.pick(&["", "", "NOT "]));
        let sign = self.pick(&["=", "=", "<>", "<", "<=", ">", ">=", "IS", "IS NOT"]);
        match self.random.u8(..if depth == 0 { 9 } else { 16 }) {
            0 | 1 => format!("{column} {sign} {value}"),
            2 => format!("{value} {sign} {column}"),
            3 => format!("{column} IS {not}NULL"),
            4 => format!("{column} {not}IN ({value}, {second}{})", self.pick(&["", ", NULL"])),
            5 => format!("{column} {not}BETWEEN {value} AND {second}"),
            6 => format!(
                "{}.code {not}LIKE {}",
                self.pick(scope),
                self.pick(&["'a%'", "'_'", "'%B'", "'é'", "'a\\b'"])
            ),
            7 => format!("{column} = {other}"),
            8 => format!("coalesce({column}, {other}) {} {value}", self.pick(&["=", "<", ">="])),
            9 | 10 => {
                format!("{} AND {}", self.condition(scope, depth - 1), self.condition(scope, depth - 1))
            }
            11 => format!("{} OR {}", self.condition(scope, depth - 1), self.condition(scope, depth - 1)),
            12 => format!("{not}({})", self.condition(scope, depth - 1)),
            13 => format!("CASE WHEN {} THEN 0 ELSE 1 END", self.condition(scope, depth - 1)),
            kind => {
                let (table, alias) = (self.pick(&TABLES), self.alias());
                let from =
                    format!("FROM {table} {alias} WHERE {}", self.condition(std::slice::from_ref(&alias), 0));
                match kind {
                    14 => format!("{column} {not}IN (SELECT {alias}.{name} {from})"),
                    _ => format!("{not}EXISTS (SELECT 1 {from} AND {alias}.{name} = {column})"),
                }
            }
        }
    }

    fn item(&mut self, table: &str) -> String {
        let alias = self.alias();
        match self.random.u8(..10) {
            0 => format!(
                "(SELECT * FROM {table} {alias} WHERE {})",
                self.condition(std::slice::from_ref(&alias), 1)
            ),
            1 => self.pick(&TABLES).to_uppercase(),
            _ => table.to_owned(),
        }
    }

    fn select(&mut self) -> String {
        let (mut tables, mut scope) = (TABLES, vec![self.alias()]);
        self.random.shuffle(&mut tables);
        let mut from = format!("{} {}", self.item(tables[0]), scope[0]);
        for table in &tables[1..self.random.usize(1..=3)] {
            let (before, alias, (name, _)) = (self.pick(&scope), self.alias(), self.pick(&COLUMNS));
            scope.push(alias.clone());
            let constraint = match self.random.u8(..5) {
                0 if scope.len() == 2 => format!("USING ({name})"),
                1 | 2 => format!("ON {before}.{name} = {alias}.{name} AND {}", self.condition(&scope, 1)),
                _ => format!("ON {alias}.{name} = {before}.{name}"),
            };
            let join = self.pick(&["", "", "", "LEFT", "LEFT", "LEFT OUTER", "RIGHT", "FULL"]);
            from += &format!(" {join} JOIN {} {alias} {constraint}", self.item(table));
        }
        let condition = if self.random.u8(..4) == 0 { "1".to_owned() } else { self.condition(&scope, 2) };
        let (a, b, (name, _)) = (self.pick(&scope), self.pick(&scope), self.pick(&COLUMNS));
        let rest = format!("FROM {from} WHERE {condition}");
        match self.random.u8(..5) {
            0 => format!("SELECT {a}.{name}, count(*), max({b}.price) {rest} GROUP BY 1"),
            1 => format!(
                "SELECT {a}.{name}, count({b}.id), sum({b}.id) {rest} GROUP BY 1 HAVING min({b}.price) < 9.5"
            ),
            2 => format!("SELECT DISTINCT {a}.price, {b}.code, {b}.id {rest} ORDER BY 1, 3, 2 LIMIT 4"),
            _ => format!("SELECT {a}.{name}, {b}.code, {b}.price {rest}"),
        }
    }

    fn query(&mut self) -> String {
        match self.random.u8(..8) {
            0 => format!(
                "WITH w AS ({}) SELECT * FROM w UNION ALL SELECT * FROM ({})",
                self.select(),
                self.select()
            ),
            _ => self.select(),
        }
    }
}

/// Sorts rows, and drops the trailing zeros that SQLite alone does not keep.
fn comparable(rows: Vec<String>) -> Vec<String> {
    let cell = |cell: &str| {
        if cell.contains('.') { cell.parse::<f64>().unwrap().to_string() } else { cell.to_owned() }
    };
    let mut rows = Vec::from_iter(rows.iter().map(|row| Vec::from_iter(row.split('|').map(cell)).join("|")));
    rows.sort();
    rows
}

fn expected(oracle: &Connection, sql: &str) -> Vec<String> {
    let plain = ["files.", "one.", "two.", "FILES.", "ONE.", "TWO."]
        .iter()
        .fold(sql.to_owned(), |sql, it| sql.replace(it, ""));
    let cell = |value| match value {
        Value::Integer(number) => number.to_string(),
        Value::Real(number) => number.to_string(),
        Value::Text(text) => text,
        _ => "NULL".to_owned(),
    };
    let mut statement = oracle.prepare(&plain).unwrap();
    let rows = statement.query_map([], |row| Ok([0, 1, 2].map(|at| cell(row.get_unwrap(at))).join("|")));
    rows.unwrap().map(Result::unwrap).collect()
}

/// `prepare` makes a project from the rows of `one.b` and `two.c`, and gives what has to outlive it.
fn check<T>(all: std::ops::Range<u64>, prepare: impl Fn(&[Vec<&str>], &[Vec<&str>]) -> (Project, T)) {
    let (mut queries, mut with_rows, mut with_filter, mut with_keys) = (0, 0, 0, 0);
    for seed in seeds(all) {
        let mut generator = Generator { random: Rng::with_seed(seed), aliases: 0 };
        let ([a, b, c], oracle) = (contents(&mut generator.random), Connection::open_in_memory().unwrap());
        oracle
            .execute_batch(
                &[("a", &a), ("b", &b), ("c", &c)].map(|(name, rows)| script(name, "TEXT", rows)).concat(),
            )
            .unwrap();
        let (project, _databases) = prepare(&b, &c);
        project.write("a.csv", csv(&a));
        let mut session = project.session();
        for _ in 0..150 {
            let sql = generator.query();
            let mut answer =
                ask(&mut session, &sql).unwrap_or_else(|problem| panic!("seed {seed}: {sql}\n{problem}"));
            let actual = comparable(rows(&mut answer));
            assert_eq!(actual, comparable(expected(&oracle, &sql)), "seed {seed}: {sql}");
            queries += 1;
            with_rows += usize::from(!actual.is_empty());
            with_filter += usize::from(answer.steps().iter().any(|step| step.filter.is_some()));
            with_keys += usize::from(answer.steps().iter().any(|step| step.keys.is_some()));
        }
    }
    println!("{queries} queries: {with_rows} with rows, {with_filter} with a filter, {with_keys} with keys");
    assert!(with_rows > queries / 3 && with_filter > queries / 12 && with_keys > queries / 12);
}

#[test]
fn files_and_sqlite_agree_with_one_database() {
    check(0..12, |b, c| {
        let project = Project::new("sources.one.url = 'sqlite:one.db'\nsources.two.url = 'sqlite:two.db'");
        project.sqlite("one.db", &script("b", "TEXT", b));
        project.sqlite("two.db", &script("c", "TEXT COLLATE NOCASE", c));
        (project, ())
    });
}

/// A node in a project's folder, which is killed when this is dropped. It knows the token `abc`.
struct Node(Child, String);

impl Node {
    fn start(project: &Project, settings: &str) -> Self {
        const TOKEN: &str =
            "node.tokens.hub.sha256 = 'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad'";
        project.write("galley.toml", format!("format = 1\n{TOKEN}\n{settings}"));
        let mut command = Command::new(env!("CARGO_BIN_EXE_galley"));
        command
            .args(["node", "--listen", "0"])
            .current_dir(project.path(""))
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self(child, line.split(' ').find(|word| word.starts_with("http")).unwrap().to_owned())
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// One table is a file at a node. The other is split in three, by a different column for each seed.
#[test]
fn nodes_and_split_tables_agree_with_one_database() {
    const SPLITS: [[&str; 3]; 4] = [
        ["id < 3", "id BETWEEN 3 AND 5", "id > 5 OR id IS NULL"],
        ["code IN ('a', '17')", "code NOT IN ('a', '17')", "code IS NULL"],
        ["price <= 2.5", "price > 2.5", "price IS NULL"],
        ["day = '2026-01-31'", "day <> '2026-01-31'", "day IS NULL"],
    ];
    let turn = Cell::new(0);
    check(200..204, |b, c| {
        let (site, mut sources, mut parts) = (Project::new(""), String::new(), String::new());
        site.write("b.csv", csv(b));
        for (at, predicate) in SPLITS[turn.replace(turn.get() + 1)].iter().enumerate() {
            let own = script("c", "TEXT", c) + &format!("DELETE FROM c WHERE NOT coalesce({predicate}, 0);");
            site.sqlite(&format!("{at}.db"), &own);
            sources += &format!("sources.part{at}.url = 'sqlite:{at}.db'\n");
            parts += &format!("{{ tables = ['c'], where = \"{predicate}\", nodes = ['@/part{at}'] }}, ");
        }
        let node = Node::start(
            &site,
            &format!(
                "{sources}sources.one.path = 'b.csv'\nnode.sources = ['one', 'part0', 'part1', 'part2']"
            ),
        );
        let office = Project::new("");
        let directory =
            Node::start(&office, &format!("node.directory.two = [{}]", parts.replace('@', &node.1)));
        let source = |name: &str, node: &Node| {
            format!("sources.{name} = {{ url = '{}/{name}', token = 'abc' }}\n", node.1)
        };
        (Project::new(&(source("one", &node) + &source("two", &directory))), (node, directory, site, office))
    });
}

#[test]
#[ignore = "needs servers in GALLEY_TEST_POSTGRES and GALLEY_TEST_MARIADB"]
fn servers_agree_with_one_database() {
    check(100..108, |b, c| {
        let (postgres, mariadb) =
            (TestDatabase::postgres().unwrap(), Mariadb::new(&script("c", "VARCHAR(9)", c)));
        postgres.run(&(script("b", "VARCHAR(9)", b) + "ANALYZE b")).unwrap();
        let sources =
            format!("sources.one.url = '{}'\nsources.two.url = '{}'", postgres.url().unwrap(), mariadb.url());
        (Project::new(&sources), (postgres, mariadb))
    });
}
